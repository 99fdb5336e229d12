package actions

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

type tabsInput struct {
	Action string  `arg:"action" enum:"list,open,select,focus,close,request"`
	URL    address `arg:"url" about:"For open"`
	Reason string  `arg:"reason" about:"For request"`
	onTab
}

func (in *tabsInput) validate() error {
	if in.Action == "select" && in.Tab == "" {
		return fault.New(fault.BadInput, "select needs a tab, such as t2.")
	}
	if in.URL != "" && in.Action != "open" && in.Action != "request" {
		return fault.New(fault.BadInput, `url goes with the action "open".`)
	}
	return nil
}

func tabsTool() *Tool {
	return define(Tool{
		Name: "tabs", Capability: guards.Tabs, Effect: Changes,
		Description: "List (default), open, select or close tabs. Tools use the selected tab unless given one, such as t2. focus also raises it; request asks the person for one.",
	}, func(ctx context.Context, c *call, in *tabsInput) error {
		switch cmp.Or(in.Action, "list") {
		case "list":
			return c.listTabs(ctx)
		case "open":
			return c.openTab(ctx, in.URL)
		}
		var tab *guards.Handle
		var err error
		if in.Action == "request" {
			tab, err = c.visit.RequestLease(ctx, string(in.URL), in.Reason)
		} else {
			tab, err = c.tab(ctx, in.onTab)
		}
		if err != nil {
			return err
		}
		switch in.Action {
		case "close":
			if err := tab.Close(ctx); err != nil {
				return err
			}
			c.note("Closed %s.", tab.Name())
			// It may have been the only tab that was lent.
			_ = c.listTabs(ctx)
			return nil
		case "focus":
			if err := tab.Raise(ctx); err != nil {
				return err
			}
		}
		tab.Select()
		tab.Forget()
		c.touch(tab)
		c.note("Selected %s.", tab.Name())
		return nil
	})
}

func (c *call) listTabs(ctx context.Context) error {
	tabs, err := c.visit.ListTabs(ctx)
	if err != nil {
		return err
	}
	lines := make([]string, len(tabs))
	for i, tab := range tabs {
		tab.Title = c.visit.Redactor().Message(tab.Title)
		lines[i] = tabLine(tab)
	}
	c.show(strings.Join(lines, "\n"), "There are no tabs that you may use. browser_navigate opens one.")
	return nil
}

func (c *call) openTab(ctx context.Context, url address) error {
	if url != "" {
		if err := c.need(guards.Navigation); err != nil {
			return err
		}
	}
	tab, err := c.visit.TabFor(ctx, "", cmp.Or(string(url), cdp.BlankURL), true)
	if err != nil {
		return err
	}
	if c.note("Opened and selected %s.", tab.Name()); url == "" {
		return nil
	}
	return c.open(ctx, tab, url)
}
