package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const mostTroubles = 20

type expectInput struct {
	Text           string       `arg:"text"`
	Gone           string       `arg:"gone"`
	URL            string       `arg:"url"`
	Target         *a11y.Target `arg:"target"`
	Value          *string      `arg:"value"`
	State          string       `arg:"state" enum:"visible,hidden,checked,unchecked,enabled,disabled,expanded,collapsed,selected,pressed,required,readonly,invalid,current,focused"`
	Count          *int         `arg:"count" range:"0,100000"`
	ConsoleErrors  *int         `arg:"console_errors" range:"0,100000"`
	FailedRequests *int         `arg:"failed_requests" range:"0,100000"`
	onTab
}

func (in *expectInput) validate() error {
	if in.Target == nil && (in.Value != nil || in.State != "" || in.Count != nil) {
		return fault.New(fault.BadInput, "value, state and count need a target.")
	}
	// A mistyped target would pass for a text that is never there.
	if _, err := a11y.ParseTarget(in.Gone); err != nil && strings.Contains(err.Error(), "Did you mean the role") {
		return err
	}
	if *in == (expectInput{onTab: in.onTab}) {
		return fault.New(fault.BadInput, "say what to expect: text, gone, url, target, console_errors or failed_requests.")
	}
	return nil
}

// expectTool looks once. A run's step tries it again.
func expectTool() *Tool {
	return define(Tool{Name: "expect", Capability: guards.Snapshot}, func(ctx context.Context, c *call, in *expectInput) error {
		tab, err := c.tab(ctx, in.onTab)
		if err == nil && in.Target != nil {
			err = c.expectOf(ctx, tab, in)
		} else if err == nil && in.Text != "" {
			err = c.expectOnPage(ctx, tab, waitInput{Text: in.Text}, "the page doesn't show that text.")
		}
		if err == nil && in.Gone != "" {
			err = c.expectOnPage(ctx, tab, waitInput{Gone: in.Gone}, "the page still shows it.")
		}
		if err == nil && in.URL != "" {
			err = c.expectOnPage(ctx, tab, waitInput{URL: in.URL}, "the tab is at another address.")
		}
		if err == nil && (in.ConsoleErrors != nil || in.FailedRequests != nil) {
			err = c.expectCalm(ctx, in)
			c.isHopeless = fault.Is(err, fault.Unmet)
		}
		return err
	})
}

func (c *call) expectOnPage(ctx context.Context, tab *guards.Handle, wanted waitInput, otherwise string) error {
	if isMet, err := c.isMet(ctx, tab, &wanted); isMet || err != nil {
		return err
	}
	nearest := tab.Document().URL()
	if wanted.URL == "" {
		nearest = tab.Nearest(ctx, wanted.Text+wanted.Gone)
	}
	return fault.New(fault.Unmet, "%s", otherwise).Quoting(nearest)
}

func (c *call) expectOf(ctx context.Context, tab *guards.Handle, in *expectInput) error {
	shown, err := tab.Shown(ctx, *in.Target)
	if err != nil {
		return err
	}
	wanted := in.Count
	if in.State == "hidden" {
		wanted = new(0)
	}
	if wanted != nil && len(shown) != *wanted {
		return fault.New(fault.Unmet, "%d elements that match are shown, and not %d.", len(shown), *wanted)
	}
	if wanted == nil && len(shown) != 1 {
		// This says what there is in its place, or which ones match.
		if _, err := tab.Resolve(ctx, *in.Target); err != nil {
			return err
		}
		return fault.New(fault.Unmet, "the element is there, but isn't shown.")
	}
	for _, element := range shown {
		if err := c.visit.Confine(element.Document.Source().URL); err != nil {
			return err
		}
		if err := c.expectOfElement(ctx, tab, element, in); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) expectOfElement(ctx context.Context, tab *guards.Handle, element cdp.Element, in *expectInput) error {
	seen, err := tab.Observe(ctx, element)
	if err != nil {
		return err
	}
	// Only what a result could show is compared, or expecting would be a way to test hidden values.
	redact, problem := c.visit.Redactor().Text, ""
	if in.Text != "" {
		text, err := tab.Text(ctx, &element)
		if err != nil {
			return err
		}
		if !strings.Contains(loosen(redact(text)), loosen(in.Text)) {
			return fault.New(fault.Unmet, "the element doesn't show that text.").Quoting(text)
		}
	}
	switch {
	case in.Value != nil && seen.IsSensitive:
		return fault.New(fault.Sensitive, "the value of a password, card or code field can't be tested.")
	case in.Value != nil && redact(seen.Value) != *in.Value:
		problem = "the element has another value."
	case in.State == "" || in.State == "visible":
	case !slices.Contains(seen.States, in.State):
		problem = "the element isn't " + in.State + "."
	}
	if problem == "" {
		return nil
	}
	line, _ := tab.Describe(ctx, element)
	return fault.New(fault.Unmet, "%s", problem).Quoting(line)
}

// expectCalm counts the troubles of all the tab's pages so far.
func (c *call) expectCalm(ctx context.Context, in *expectInput) error {
	if err := c.need(guards.Diagnostics); err != nil {
		return err
	}
	_, records, err := c.inspect(ctx, in.onTab, diagnostics.Selection{Console: diagnostics.All, Requests: diagnostics.All})
	if err != nil {
		return err
	}
	messages, count := records.Messages("error", func(string) bool { return true }), 0
	for _, message := range messages {
		count += message.Count
	}
	if in.ConsoleErrors != nil && count > *in.ConsoleErrors {
		return fault.New(fault.Unmet, "the console has %d errors, where %d may be.", count, *in.ConsoleErrors).
			Quoting(records.ListMessages(messages[max(0, len(messages)-mostTroubles):]))
	}
	var failed []*diagnostics.Exchange
	for i := range records.Requests {
		if exchange := &records.Requests[i]; exchange.HasFailed() && !exchange.IsUnbidden() {
			failed = append(failed, exchange)
		}
	}
	if latest := failed[max(0, len(failed)-mostTroubles):]; in.FailedRequests != nil && len(failed) > *in.FailedRequests {
		return fault.New(fault.Unmet, "%d requests have failed, where %d may.", len(failed), *in.FailedRequests).
			Quoting(records.ListRequests(func(exchange *diagnostics.Exchange) bool { return slices.Contains(latest, exchange) }))
	}
	return nil
}
