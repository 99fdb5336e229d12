package actions

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

func (c *call) inspect(ctx context.Context, in onTab, wanted diagnostics.Selection) (*guards.Handle, *guards.Inspection, error) {
	tab, err := c.tab(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	inspection, err := tab.Inspect(ctx, wanted)
	return tab, inspection, err
}

func (c *call) noteDropped(count int, what string) {
	if count > 0 {
		c.note("%d older %s were dropped.", count, what)
	}
}

func extentFor(filters string) diagnostics.Extent {
	if filters == "" {
		return diagnostics.Recent
	}
	return diagnostics.All
}

func (c *call) noteLeftOut(count int, widestFilter string) {
	if count > 0 {
		c.note("%d more are from earlier pages. Any filter searches those too, and %s lists all.", count, widestFilter)
	}
}

// pattern is a regular expression that ignores case. Text that isn't one matches as it is.
type pattern struct {
	text       string
	expression *regexp.Regexp
}

// UnmarshalText lets a pattern be a tool's argument.
func (p *pattern) UnmarshalText(text []byte) error {
	if err := checkPattern(string(text)); err != nil {
		return err
	}
	p.text = strings.ToLower(string(text))
	p.expression, _ = regexp.Compile("(?i)" + string(text))
	return nil
}

func (p pattern) matches(text string) bool {
	return p.text == "" || strings.Contains(strings.ToLower(text), p.text) || (p.expression != nil && p.expression.MatchString(text))
}

type consoleInput struct {
	Level   string  `arg:"level" enum:"error,warning,info,debug" about:"This and graver"`
	Pattern pattern `arg:"pattern" about:"Text or a regular expression"`
	paged
	onTab
}

func consoleTool() *Tool {
	return define(Tool{
		Name: "query_console", Capability: guards.Diagnostics,
		Description: "Console messages, uncaught errors with source-mapped stacks, and Chrome's own issues.",
	}, func(ctx context.Context, c *call, in *consoleInput) error {
		if in.Cursor != "" {
			return c.resume(in.Cursor)
		}
		_, found, err := c.inspect(ctx, in.onTab, diagnostics.Selection{Console: extentFor(in.Level + in.Pattern.text)})
		if err != nil {
			return err
		}
		entries := found.Messages(in.Level, in.Pattern.matches)
		found.Locate(ctx, entries)
		c.show(found.ListMessages(entries), "No messages.")
		c.noteLeftOut(found.LeftOut, `level "debug"`)
		c.noteDropped(found.DroppedConsole, "messages")
		return nil
	})
}

type networkInput struct {
	URL    pattern `arg:"url" about:"Part of it"`
	Method string  `arg:"method"`
	Status string  `arg:"status" about:"\"404\", \"5xx\" or \"failed\""`
	ID     string  `arg:"id" about:"One request in full, such as r17"`
	paged
	onTab
}

var statusForm = regexp.MustCompile(`^([1-5](\d\d|xx)|failed|pending|)$`)

func (in *networkInput) validate() error {
	if in.Status = strings.ToLower(in.Status); !statusForm.MatchString(in.Status) {
		return fault.New(fault.BadInput, `status must be such as "404", "5xx", "failed" or "pending".`)
	}
	return nil
}

func networkTool() *Tool {
	return define(Tool{
		Name: "query_network", Capability: guards.Diagnostics,
		Description: "The tab's requests, or one with its timing, headers, bodies and socket messages.",
	}, func(ctx context.Context, c *call, in *networkInput) error {
		if in.Cursor != "" {
			return c.resume(in.Cursor)
		}
		_, found, err := c.inspect(ctx, in.onTab, diagnostics.Selection{Requests: extentFor(in.URL.text + in.Method + in.Status + in.ID)})
		if err != nil {
			return err
		}
		if in.ID == "" {
			c.show(found.ListRequests(func(e *diagnostics.Exchange) bool {
				return in.URL.matches(e.Request.URL) && (in.Method == "" || strings.EqualFold(in.Method, e.Request.Method)) && e.HasStatus(in.Status)
			}), "No requests. Only those since tabwarden first used the tab are known.")
			c.noteLeftOut(found.LeftOut, `url "/"`)
			c.noteDropped(found.DroppedTraffic, "requests")
			return nil
		}
		number, _ := strconv.Atoi(strings.TrimPrefix(in.ID, "r"))
		i := slices.IndexFunc(found.Requests, func(e diagnostics.Exchange) bool { return e.Number == number })
		if i < 0 {
			return fault.New(fault.NotFound, "the tab has no request %.20q, or it has been dropped. List them without id.", in.ID)
		}
		c.show(found.Hide(found.Detail(&found.Requests[i], found.Body(ctx, &found.Requests[i]))), "")
		return nil
	})
}
