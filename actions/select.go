package actions

import (
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/words"
)

type selectInput struct {
	Target a11y.Target `arg:"target,required"`
	Values []string    `arg:"values,required" about:"Labels or values"`
	onTab
}

func selectTool() *Tool {
	return define(Tool{
		Name: "select", Capability: guards.Actions, Effect: Changes,
		Description: "Choose options of a native or custom dropdown or list.",
	}, func(ctx context.Context, c *call, in *selectInput) error {
		tab, element, err := c.element(ctx, in.onTab, &in.Target)
		if err != nil {
			return err
		}
		return c.choose(ctx, tab, *element, in.Values)
	})
}

func (c *call) choose(ctx context.Context, tab *guards.Handle, element cdp.Element, values []string) error {
	element, err := tab.Dropdown(ctx, element)
	if err != nil {
		return err
	}
	pin, err := tab.Pin(ctx, element)
	if err != nil {
		return err
	}
	change := on(guards.Select, pin)
	if change.Text = strings.Join(values, ", "); pin.Select != 0 {
		native := cdp.Element{Document: pin.Document, ID: pin.Select}
		if c.filled[native] = change.Text; c.session.guard.HasPanel() {
			// A value can stand for an option that reads quite differently.
			var labels []string
			if err := pin.Document.Call(ctx, &labels, "optionLabels", native.ID, values); err != nil {
				return err
			}
			change.Text = strings.Join(labels, ", ")
		}
		return c.apply(ctx, tab, "Selected.", change, func(a *cdp.Action) error { return a.Select(ctx, native, values) })
	}
	if !pin.Chooses {
		return fault.New(fault.BadInput, "the element is no dropdown or list. Click it, and then click the option.")
	}
	// Each of its own steps needs the one before to have settled in full.
	c.inHurry = false
	if err := c.finish(ctx); err != nil {
		return err
	}
	if err := tab.Approve(ctx, change); err != nil {
		return err
	}
	var isOpen bool
	for _, value := range values {
		if isOpen, err = c.selectCustom(ctx, tab, pin.Element, value); err != nil {
			return err
		}
	}
	if c.touch(tab); isOpen && pin.Discloses {
		// An open list would cover what comes next.
		escape, _ := cdp.ParseChords("Escape")
		if _, err := c.press(ctx, tab, nil, escape); err != nil {
			return err
		}
	}
	c.done = "Selected."
	return nil
}

// selectCustom works a dropdown that the page draws itself, as a person would: it opens it, looks
// for the option, types into the search box if that doesn't show it, and clicks it.
func (c *call) selectCustom(ctx context.Context, tab *guards.Handle, dropdown cdp.Element, value string) (isOpen bool, err error) {
	choice, err := tab.Choice(ctx, dropdown, value, false)
	if err == nil && !choice.IsOpen {
		if err = c.click(ctx, tab, dropdown, cdp.PlainPress); err == nil {
			choice, err = tab.Choice(ctx, dropdown, value, true)
		}
	}
	if err == nil && choice.Option == 0 && choice.Search != 0 {
		if err = c.typeInto(ctx, tab, cdp.Element{Document: dropdown.Document, ID: choice.Search}, cdp.Typing{Text: value}, ""); err == nil {
			choice, err = tab.Choice(ctx, dropdown, value, true)
		}
	}
	switch {
	case err != nil:
		return false, err
	case choice.Option == 0:
		return false, fault.New(fault.NotFound, "the dropdown shows no option %s, and was left open.", words.Quote(value)).Quoting(strings.Join(choice.Others, "\n"))
	case choice.IsChosen:
		// A second click would take it out of a multiple choice again.
		return true, nil
	}
	option := cdp.Element{Document: dropdown.Document, ID: choice.Option}
	if err := c.click(ctx, tab, option, cdp.PlainPress); err != nil || tab.Dialog() != nil || option.Document.IsGone() {
		return false, err
	}
	return tab.ConfirmChoice(ctx, dropdown, option)
}
