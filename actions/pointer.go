package actions

import (
	"cmp"
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

type clickInput struct {
	Target    *a11y.Target `arg:"target"`
	X         *float64     `arg:"x" about:"With y, in place of target: viewport pixels"`
	Y         *float64     `arg:"y"`
	Button    string       `arg:"button" enum:"left,right,middle"`
	Count     int          `arg:"count" range:"0,3"`
	Modifiers []string     `arg:"modifiers" about:"Control, Shift, Alt, Meta"`
	onTab

	press cdp.Press
}

func (in *clickInput) validate() (err error) {
	if (in.X == nil) != (in.Y == nil) {
		return fault.New(fault.BadInput, "x and y go together.")
	}
	if err := exactlyOne("target and x with y", in.Target != nil, in.X != nil); err != nil {
		return err
	}
	in.press = cdp.Press{Button: cmp.Or(in.Button, "left"), Count: int64(max(in.Count, 1))}
	if in.X != nil {
		in.press.At = &cdp.Point{X: *in.X, Y: *in.Y}
	}
	in.press.Modifiers, err = cdp.ParseModifiers(in.Modifiers)
	return err
}

func clickTool() *Tool {
	return define(Tool{
		Name: "click", Capability: guards.Actions, Effect: Changes,
		Description: `Click. Like all actions it waits for the page to settle and returns what changed (+ - ~). ` +
			`In every tool a target is: @e12 | button "Save" (role and whole name) | searchbox | text "Sign in" | css=… | ` +
			`listitem "Pay rent" > checkbox (B inside A) | link "Edit" #2.`,
	}, func(ctx context.Context, c *call, in *clickInput) error {
		tab, element, err := c.element(ctx, in.onTab, in.Target)
		if err == nil && element == nil {
			element = new(cdp.Element)
			if *element, err = tab.At(ctx, *in.press.At); err == nil {
				c.noteElement(ctx, tab, *element)
			}
		}
		if err != nil {
			return err
		}
		return c.click(ctx, tab, *element, in.press)
	})
}

func (c *call) click(ctx context.Context, tab *guards.Handle, element cdp.Element, press cdp.Press) error {
	pin, err := tab.Pin(ctx, element)
	if err != nil {
		return err
	}
	return c.clickPin(ctx, tab, pin, press)
}

func (c *call) clickPin(ctx context.Context, tab *guards.Handle, pin guards.Pin, press cdp.Press) error {
	if pin.Dropdown != 0 && press.Button == "left" {
		// Its popup is outside the page, where it would swallow the next input.
		return fault.New(fault.BadInput, "that is a native dropdown. Choose from it with browser_select.")
	}
	change := on(guards.Click, pin)
	change.Press = press
	return c.apply(ctx, tab, "Clicked.", change, func(a *cdp.Action) error {
		if pin.Link != "" && (press.Button == "middle" || press.Modifiers != 0) {
			a.ExpectTab(pin.Link)
		}
		return a.Click(ctx, pin.Element, press)
	})
}

type hoverInput struct {
	Target a11y.Target `arg:"target,required"`
	onTab
}

func hoverTool() *Tool {
	return define(Tool{
		Name: "hover", Capability: guards.Actions, Effect: Moves,
		Description: "Move the pointer onto an element.",
	}, func(ctx context.Context, c *call, in *hoverInput) error {
		tab, pin, err := c.pin(ctx, in.onTab, in.Target)
		if err != nil {
			return err
		}
		return c.apply(ctx, tab, "Hovering.", on(guards.Hover, pin), func(a *cdp.Action) error { return a.Hover(ctx, pin.Element) })
	})
}

type scrollInput struct {
	Target    *a11y.Target `arg:"target"`
	Direction string       `arg:"direction" enum:"up,down,left,right,top,bottom"`
	onTab
}

func (in *scrollInput) validate() error {
	if in.Target == nil && in.Direction == "" {
		return fault.New(fault.BadInput, "give a target, a direction, or both.")
	}
	return nil
}

func scrollTool() *Tool {
	return define(Tool{
		Name: "scroll", Capability: guards.Actions, Effect: Moves,
		Description: "Bring target into view, or scroll a screen in a direction (inside target if both). Other actions scroll by themselves.",
	}, func(ctx context.Context, c *call, in *scrollInput) error {
		tab, element, err := c.element(ctx, in.onTab, in.Target)
		if err == nil && element == nil {
			element = new(cdp.Element)
			element.Document, err = tab.Main(ctx)
		}
		if err != nil {
			return err
		}
		var wasAtEnd bool
		err = c.apply(ctx, tab, "Scrolled.", on(guards.Scroll, guards.Pin{Element: *element}), func(a *cdp.Action) (err error) {
			if in.Direction == "" {
				return a.ScrollTo(ctx, *element, "center")
			}
			wasAtEnd, err = a.Scroll(ctx, *element, in.Direction)
			return err
		})
		if wasAtEnd {
			c.done = "It can't scroll further in that direction."
		}
		return err
	})
}

type dragInput struct {
	Target a11y.Target `arg:"target,required"`
	To     a11y.Target `arg:"to,required"`
	onTab
}

func dragTool() *Tool {
	return define(Tool{
		Name: "drag", Capability: guards.Actions, Effect: Changes,
		Description: "Drag target onto another target.",
	}, func(ctx context.Context, c *call, in *dragInput) error {
		tab, from, err := c.pin(ctx, in.onTab, in.Target)
		if err != nil {
			return err
		}
		_, to, err := c.pin(ctx, in.onTab, in.To)
		if err != nil {
			return err
		}
		change := guards.Change{Verb: guards.Drag, Pins: []guards.Pin{from, to}}
		return c.apply(ctx, tab, "Dragged.", change, func(a *cdp.Action) error { return a.Drag(ctx, from.Element, to.Element) })
	})
}

type uploadInput struct {
	Target a11y.Target `arg:"target,required" about:"A file input, or what opens its chooser"`
	Paths  []string    `arg:"paths,required"`
	onTab
}

func uploadTool() *Tool {
	return define(Tool{
		Name: "upload", Capability: guards.Actions, Effect: Changes,
		Description: "Give the page files from the workspace.",
	}, func(ctx context.Context, c *call, in *uploadInput) error {
		tab, pin, err := c.pin(ctx, in.onTab, in.Target)
		if err != nil {
			return err
		}
		files, err := tab.Uploads(in.Paths, pin)
		if err != nil {
			return err
		}
		change := on(guards.Upload, pin)
		change.Text = strings.Join(files, "\n")
		return c.apply(ctx, tab, "Files chosen.", change, func(a *cdp.Action) error { return a.Upload(ctx, pin.Element, files) })
	})
}
