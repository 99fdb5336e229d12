package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
)

type args = map[string]any

// way is one script for a job. A server may have several, as its quickest is seldom its leanest.
//
// A script knows the task's wording, and the roles, names and refs in earlier results of the same
// trial; it may guess that a result will appear in a status region or list that it has seen. It knows
// no ids or classes, and runs no JavaScript in the page. It returns the text that shows the outcome.
type way struct {
	name string
	run  func(t *trial) string
}

func oneCall(tool string, arguments args) []way {
	return []way{{tool, func(t *trial) string { return t.call(tool, arguments) }}}
}

// trial is one run of one way. After its first error it makes no more calls, so scripts needn't check.
type trial struct {
	ctx    context.Context
	server *server
	log    io.Writer

	url  string // the page that the row is about
	view string // that page as the server showed it, in rows that start with it open

	took     time.Duration
	calls    int
	exchange []string // the arguments and results
	err      error
}

func (t *trial) failf(format string, values ...any) {
	if t.err == nil {
		t.err = fmt.Errorf(format, values...)
	}
}

func (t *trial) record(name, arguments, result string, took time.Duration) {
	t.took += took
	t.calls++
	t.exchange = append(t.exchange, arguments, result)
	_, _ = fmt.Fprintf(t.log, "> %s %s [%.1f ms]\n%s\n", name, arguments, milliseconds(took), abridge(result, 2500))
}

// startCounting leaves what has been done so far out of the figures.
func (t *trial) startCounting() {
	t.took, t.calls, t.exchange = 0, 0, nil
	_, _ = fmt.Fprintln(t.log, "(counted from here)")
}

// call returns a tool's text. A copy of it in structuredContent isn't counted.
func (t *trial) call(tool string, arguments args) string {
	var result struct {
		Content []struct{ Text, Data string }
		IsError bool
	}
	took := t.request(mcp.MethodToolsCall, args{"name": tool, "arguments": arguments}, &result)
	if t.err != nil {
		return ""
	}
	var parts []string
	for _, part := range result.Content {
		if parts = append(parts, part.Text); part.Data != "" {
			parts = append(parts, pictureMark)
		}
	}
	text := strings.Join(parts, "\n")
	t.record(tool, compactJSON(arguments), text, took)
	if result.IsError {
		t.failf("%s: %s", tool, abridge(text, 300))
	}
	return text
}

func (t *trial) request(method mcp.MCPMethod, params args, result any) time.Duration {
	if t.err != nil {
		return 0
	}
	raw, took, err := t.server.request(t.ctx, method, params)
	if err == nil {
		err = json.Unmarshal(raw, result)
	}
	if err != nil {
		t.failf("%s: %w", method, err)
	}
	return took
}

// listTools counts what clients hand to a model: each tool's name, description and input schema.
func listTools(t *trial) string {
	var all strings.Builder
	for params := (args{}); ; {
		var page struct {
			Tools []struct {
				Name        string          `json:"name"`
				Description string          `json:"description"`
				InputSchema json.RawMessage `json:"inputSchema"`
			}
			NextCursor string
		}
		took := t.request(mcp.MethodToolsList, params, &page)
		text := compactJSON(page.Tools)
		t.record(string(mcp.MethodToolsList), "", text, took)
		all.WriteString(text)
		if page.NextCursor == "" {
			return all.String()
		}
		params = args{"cursor": page.NextCursor}
	}
}

// ref returns the reference on the first line of a view that shows an element.
func (t *trial) ref(view, element string) string {
	for line := range strings.Lines(view) {
		if strings.Contains(line, element) {
			if match := t.server.ref.FindStringSubmatch(line); match != nil {
				return match[1]
			}
		}
	}
	t.failf("no ref for %s in: %s", element, abridge(view, 300))
	return ""
}

// checkboxOf returns the reference of the checkbox on or before the last line that mentions a todo.
// An earlier mention may be context for the box that ticks them all.
func (t *trial) checkboxOf(view, todo string) string {
	latest, found := "", ""
	for line := range strings.Lines(view) {
		if strings.Contains(line, "checkbox") {
			latest = line
		}
		if strings.Contains(line, todo) {
			found = latest
		}
	}
	return t.ref(found, "checkbox")
}

// lookUntil looks again, at once, for as long as what was seen isn't the outcome. Every look is counted.
func (t *trial) lookUntil(done func(seen string) bool, seen string, look func() string) string {
	for start := time.Now(); !done(seen) && t.err == nil && time.Since(start) < 5*time.Second; {
		seen = look()
	}
	return seen
}

// compactJSON leaves < and > as a model would write them.
func compactJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

func abridge(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s [%d bytes left out] %s", text[:most*3/4], len(text)-most, text[len(text)-most/4:]), "")
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
