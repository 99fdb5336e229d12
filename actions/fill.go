package actions

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

var checkableRoles = []string{"checkbox", "radio", "switch", "menuitemcheckbox", "menuitemradio"}

type setInput struct {
	Target a11y.Target `arg:"target,required"`
	Value  *string     `arg:"value,required"`
}

// setTool gives a control a value, by typing, selecting or clicking as its kind demands.
func setTool() *Tool {
	return define(Tool{Name: "set", Capability: guards.Actions, Effect: Changes}, func(ctx context.Context, c *call, in *setInput) error {
		target, value := in.Target, *in.Value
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
			c.filled[own.Element] = value
			return c.clickPin(ctx, tab, own, cdp.PlainPress)
		case own.Select != 0 || own.Role == "combobox" || own.Role == "listbox" || own.Discloses:
			return c.choose(ctx, tab, *element, []string{value})
		case fieldErr != nil:
			return fieldErr
		}
		return c.typeInField(ctx, tab, field, facts, cdp.Typing{Text: value}, "")
	})
}

// fillWork returns the work of one of fill's pairs.
func fillWork(pair []string) (work, error) {
	if len(pair) != 2 {
		return nil, fault.New(fault.BadInput, `give a target and a value, such as ["@e4", "Ada"].`)
	}
	set, _ := ToolNamed("set")
	return set.prepare(argumentsOf(map[string]string{"target": pair[0], "value": pair[1]}))
}

// confirmFilled fails if the page has changed one field in answer to another, so that no later step sends that unseen.
func confirmFilled(ctx context.Context, c *call) error {
	tab := c.used
	outcome, err := tab.CatchUp(ctx)
	if err := c.keep(tab, outcome, err); err != nil || tab.HasLeft || tab.Ended() != nil || tab.Dialog() != nil {
		return err
	}
	changed, err := tab.ChangedSinceFilled(ctx, slices.Collect(maps.Keys(c.filled)))
	if changed != "" {
		return fault.New(fault.Stale, "the page then changed these. If that isn't right, set them again after the fields that they depend on:").Quoting(changed)
	}
	return err
}
