package actions

import (
	"context"
	"slices"
	"strconv"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

var checkableRoles = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}

// fillWork returns the step that gives a control a value, by typing, selecting or clicking as its kind demands.
func fillWork(pair []string) (work, error) {
	if len(pair) != 2 {
		return nil, fault.New(fault.BadInput, `give a target and a value, such as ["@e4", "Ada"].`)
	}
	target, err := a11y.ParseTarget(pair[0])
	value := pair[1]
	fill := func(ctx context.Context, c *call) error {
		c.visit.Needs = []guards.Capability{guards.Actions}
		tab, element, err := c.element(ctx, onTab{}, &target)
		if err != nil {
			return err
		}
		// Most are text fields, so that is tried first.
		field, facts, fieldErr := tab.Field(ctx, *element)
		if fieldErr == nil && field.ID == element.ID {
			return c.typeInField(ctx, tab, field, facts, cdp.Typing{Text: value}, "")
		}
		own, err := tab.Pin(ctx, *element)
		switch {
		case err != nil:
			return err
		case slices.Contains(checkableRoles, own.Role):
			wanted, err := strconv.ParseBool(value)
			if err != nil || (!wanted && own.Checked && own.Role == "radio") {
				return fault.New(fault.BadInput, `a checkbox takes "true" or "false", and a radio button only "true".`)
			}
			if c.touch(tab); wanted == own.Checked {
				return nil
			}
			return c.clickPin(ctx, tab, own, cdp.PlainPress)
		case own.Select != 0 || own.Role == "combobox" || own.Role == "listbox" || own.Discloses:
			return c.choose(ctx, tab, *element, []string{value})
		case fieldErr != nil:
			return fieldErr
		}
		return c.typeInField(ctx, tab, field, facts, cdp.Typing{Text: value}, "")
	}
	return func(ctx context.Context, c *call) error {
		return c.tracing("fill", argumentsOf(map[string]string{"target": pair[0], "text": value}), func() error { return fill(ctx, c) })
	}, err
}
