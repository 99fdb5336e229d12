package cdp

import (
	"context"
	"strings"
)

// pick sets an input that is picked and not typed, and returns the value as the input spells it.
func (a *Action) pick(ctx context.Context, field Field, text string) (string, error) {
	var picked struct {
		Keys  []string `json:"keys"`
		Value string   `json:"value"`
	}
	if err := field.Document.Call(ctx, &picked, "pickValue", field.ID, text); err != nil {
		return "", err
	}
	return picked.Value, a.nudge(ctx, field.Document, picked.Keys)
}

// nudge presses the keys that make Chrome announce a value that was put in place; see pickers.js.
func (a *Action) nudge(ctx context.Context, document *Document, keys []string) error {
	defer document.Tell("endNudge")
	if len(keys) == 0 {
		return nil
	}
	return a.Press(ctx, document, mustParseChords(strings.Join(keys, " "))...)
}

// Select chooses options of a select element, by label or value.
func (a *Action) Select(ctx context.Context, element Element, values []string) error {
	d := element.Document
	var found struct {
		Options []int `json:"options"`
		IsList  bool  `json:"isList"`
	}
	if err := d.Call(ctx, &found, "findOptions", element.ID, values); err != nil {
		return err
	}
	if found.IsList {
		press := PlainPress
		for _, option := range found.Options {
			if err := a.Click(ctx, Element{d, option}, press); err != nil {
				return err
			}
			if press.Modifiers = control; a.browser.isMac {
				press.Modifiers = meta
			}
		}
		return a.confirm(ctx, d, nil, "confirmPick", element.ID, found.Options)
	}
	heard, err := a.readyField(ctx, element, a.within(ctx, element))
	if err != nil {
		return err
	}
	var keys []string
	if err := d.Call(ctx, &keys, "pickOption", element.ID, found.Options[0]); err != nil {
		return err
	}
	if err := a.nudge(ctx, d, keys); err != nil {
		return err
	}
	return a.settleField(ctx, element, heard, "confirmPick", element.ID, found.Options)
}
