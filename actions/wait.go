package actions

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	defaultWait = 10_000
	// recheck bounds the time between two checks, for changes that cause no mutation in the main document.
	recheck = 200 * time.Millisecond
)

type waitInput struct {
	Text      string `arg:"text" about:"To appear"`
	Gone      string `arg:"gone" about:"Text or a target to disappear"`
	URL       string `arg:"url" about:"Part of it; * is a wildcard"`
	Approval  string `arg:"approval" about:"The id of a pending card"`
	TimeoutMS int    `arg:"timeout_ms" about:"Default 10000" range:"0,45000"`
	onTab
}

func (in *waitInput) validate() error {
	return exactlyOne("text, gone, url and approval", in.Text != "", in.Gone != "", in.URL != "", in.Approval != "")
}

func waitTool() *Tool {
	return define(Tool{
		Name: "wait", Capability: guards.Snapshot,
		Description: "Wait for something slow. Needed only when an action says that something is still under way.",
	}, func(ctx context.Context, c *call, in *waitInput) error {
		if in.Approval != "" {
			return c.pickUp(ctx, in.Approval, time.Duration(in.TimeoutMS)*time.Millisecond)
		}
		tab, err := c.tab(ctx, in.onTab)
		if err != nil {
			return err
		}
		limit := time.Duration(cmp.Or(in.TimeoutMS, defaultWait)) * time.Millisecond
		for deadline := time.Now().Add(limit); ; {
			isMet, err := c.isMet(ctx, tab, in)
			if err != nil {
				return err
			}
			if isMet {
				c.touch(tab)
				c.note("It is so now.")
				return nil
			}
			if time.Now().After(deadline) {
				c.touch(tab)
				return fault.New(fault.Timeout, "it didn't happen within %s. Look at the page, or wait longer.", limit)
			}
			main, err := tab.Main(ctx)
			if err == nil {
				err = main.Call(ctx, nil, "nextMutation", min(recheck, time.Until(deadline)).Milliseconds())
			}
			if err != nil && !errors.Is(err, cdp.ErrDocumentGone) {
				return err
			}
		}
	})
}

func (c *call) isMet(ctx context.Context, tab *guards.Handle, in *waitInput) (bool, error) {
	// Only what a result could show is matched, or waiting would be a way to test hidden values.
	redact := c.visit.Redactor().Text
	if in.URL != "" {
		main, err := tab.Main(ctx)
		if err != nil {
			return false, err
		}
		return regexp.MatchString(strings.ReplaceAll(regexp.QuoteMeta(in.URL), `\*`, ".*"), redact(main.URL()))
	}
	if target, err := a11y.ParseTarget(in.Gone); err == nil && !target.IsBareWord() {
		shown, err := tab.Shown(ctx, target)
		if fault.Is(err, fault.Stale) {
			return true, nil
		}
		return len(shown) == 0, err
	}
	holds := func(text string) bool { return strings.Contains(loosen(redact(text)), loosen(in.Text+in.Gone)) }
	// The edge of the view could cut a hidden value, whose rest the redactor wouldn't know.
	if len(c.visit.Redactor().Values()) == 0 {
		if text, err := tab.TextInView(ctx); err != nil || holds(text) {
			return err == nil && in.Text != "", err
		}
	}
	text, err := tab.Text(ctx, nil)
	return holds(text) == (in.Text != ""), err
}

func loosen(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(text), " "))
}
