package actions

import (
	"cmp"
	"context"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const mostKeys = 200

type typeInput struct {
	Target a11y.Target `arg:"target,required"`
	Text   *string     `arg:"text"`
	Secret string      `arg:"secret" about:"In place of text: the name of a configured secret"`
	Submit bool        `arg:"submit" about:"Then press Enter"`
	Append bool        `arg:"append"`
	onTab
}

func (in *typeInput) validate() error {
	return exactlyOne("text and secret", in.Text != nil && (*in.Text != "" || in.Secret == ""), in.Secret != "")
}

func typeTool() *Tool {
	return define(Tool{
		Name: "type", Capability: guards.Actions, Effect: Changes,
		Description: "Replace the text of a field or editor. Also sets date (2026-03-31), time, range and colour inputs.",
	}, func(ctx context.Context, c *call, in *typeInput) error {
		tab, element, err := c.element(ctx, in.onTab, &in.Target)
		if err != nil {
			return err
		}
		typing := cdp.Typing{Append: in.Append, Submit: in.Submit}
		if in.Text != nil {
			typing.Text = *in.Text
		}
		return c.typeInto(ctx, tab, *element, typing, in.Secret)
	})
}

func (c *call) typeInto(ctx context.Context, tab *guards.Handle, element cdp.Element, typing cdp.Typing, secret string) error {
	field, facts, err := tab.Field(ctx, element)
	if err != nil {
		return err
	}
	return c.typeInField(ctx, tab, field, facts, typing, secret)
}

func (c *call) typeInField(ctx context.Context, tab *guards.Handle, field cdp.Field, facts a11y.Facts, typing cdp.Typing, secret string) (err error) {
	pin := guards.Pin{Element: field.Element, Facts: facts}
	if typing.IsSecret = secret != ""; typing.IsSecret {
		if typing.Text, err = tab.Secret(secret, pin); err != nil {
			return err
		}
	}
	c.filled[field.Element] = typing.Text
	change := on(guards.Type, pin)
	if change.Secret, change.Submits, change.Appends = secret, typing.Submit, typing.Append; !typing.IsSecret {
		change.Text = typing.Text
	}
	return c.apply(ctx, tab, "Typed.", change, func(a *cdp.Action) error { return a.Type(ctx, field, typing) })
}

type pressInput struct {
	Keys   string       `arg:"keys,required" about:"\"Enter\", \"Control+a Delete\""`
	Target *a11y.Target `arg:"target" about:"Focused first"`
	onTab

	chords []cdp.Chord
}

func (in *pressInput) validate() (err error) {
	if in.chords, err = cdp.ParseChords(in.Keys); len(in.chords) > mostKeys {
		return fault.New(fault.TooLarge, "a call presses %d keys at most. To enter text, use browser_type.", mostKeys)
	}
	return err
}

func pressTool() *Tool {
	return define(Tool{
		Name: "press", Capability: guards.Actions, Effect: Changes,
		Description: "Press keys, one after another.",
	}, func(ctx context.Context, c *call, in *pressInput) error {
		tab, element, err := c.element(ctx, in.onTab, in.Target)
		if err != nil {
			return err
		}
		var focus cdp.Element
		// Each key is judged by where the one before it left the focus.
		for i := range in.chords {
			if focus, err = c.press(ctx, tab, element, in.chords[i:]); err != nil {
				return err
			}
			if element = nil; i < len(in.chords)-1 && tab.Dialog() != nil {
				return fault.New(fault.DialogOpen, "key %d opened a dialog, so the rest weren't pressed.", i+1)
			}
		}
		if now, err := tab.Focused(ctx); err == nil && now != focus && now.Document == tab.Document() {
			line, _ := tab.Describe(ctx, now)
			c.show("focus: "+line, "")
		}
		return nil
	})
}

// press presses the first of some chords on an element or, given none, on what has the focus. It returns that element.
func (c *call) press(ctx context.Context, tab *guards.Handle, target *cdp.Element, chords []cdp.Chord) (cdp.Element, error) {
	change := guards.Change{Verb: guards.Press, Keys: chords, Pins: make([]guards.Pin, 1)}
	pin := func(element *cdp.Element) (err error) {
		if element == nil {
			element = new(cdp.Element)
			if *element, err = tab.Focused(ctx); err != nil {
				return err
			}
		}
		change.Pins[0], err = tab.Pin(ctx, *element)
		return err
	}
	if target != nil {
		// A wrapper hands the focus to its one field.
		if field, _, err := tab.Field(ctx, *target); err == nil {
			target = &field.Element
		}
	}
	if err := pin(cmp.Or(target, c.foreseenFocus)); err != nil {
		return cdp.Element{}, err
	}
	err := c.apply(ctx, tab, "Pressed.", change, func(a *cdp.Action) error {
		if target != nil {
			if err := a.Focus(ctx, *target); err != nil {
				return err
			}
		}
		// The key goes to wherever the focus has ended up, also while a card was open, so that is judged too.
		if meant := change.Pins[0].Element; target != nil || c.visit.HasAsked {
			if err := pin(nil); err != nil {
				return err
			}
			if target == nil && change.Pins[0].Element != meant {
				return fault.New(fault.Stale, "the focus moved while the card was open, so the key wasn't pressed. Give a target.")
			}
			if err := tab.Recheck(change); err != nil {
				return err
			}
		}
		return a.Press(ctx, change.Pins[0].Document, chords[0])
	})
	return change.Pins[0].Element, err
}

type dialogInput struct {
	Accept bool    `arg:"accept,required"`
	Text   *string `arg:"text" about:"For a prompt"`
	onTab
}

func dialogTool() *Tool {
	return define(Tool{
		Name: "dialog", Capability: guards.Actions, Effect: Changes,
		Description: "Accept or dismiss the open alert, confirm or prompt.",
	}, func(ctx context.Context, c *call, in *dialogInput) error {
		tab, err := c.tab(ctx, in.onTab)
		if err != nil {
			return err
		}
		dialog := tab.Dialog()
		if dialog == nil {
			return fault.New(fault.NotFound, "no alert, confirm or prompt is open. A dialog in the tree is part of the page: click its buttons.")
		}
		text, done := dialog.Default, "Dismissed."
		if in.Text != nil {
			text = *in.Text
		}
		if in.Accept {
			done = "Accepted."
		}
		change := guards.Change{Verb: guards.Answer, Dialog: dialog, Accepts: in.Accept}
		if in.Accept {
			change.Text = text
		}
		return c.apply(ctx, tab, done, change, func(a *cdp.Action) error { return a.Answer(ctx, dialog, in.Accept, text) })
	})
}
