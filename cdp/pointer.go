package cdp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/input"
)

// Press says how to click.
type Press struct {
	// Button is left, middle or right.
	Button    string
	Count     int64
	Modifiers Modifiers
	// At, if set, is the point to press, which must be on the element.
	At *Point
}

// PlainPress is one click of the left button.
var PlainPress = Press{Button: "left", Count: 1}

var buttonBits = map[string]int64{"left": 1, "right": 2, "middle": 4}

// SavesLink reports whether the press downloads a link in place of following it.
func (p Press) SavesLink() bool {
	return p.Modifiers&alt != 0
}

func move(to Point) input.DispatchMouseEventParams {
	return input.DispatchMouseEventParams{Type: input.DispatchMouseEventTypeMouseMoved, X: to.X, Y: to.Y}
}

func (p Press) events(at Point) []input.DispatchMouseEventParams {
	events := []input.DispatchMouseEventParams{move(at)}
	for count := range p.Count {
		up := input.DispatchMouseEventParams{
			Type: input.DispatchMouseEventTypeMouseReleased, X: at.X, Y: at.Y,
			Button: input.MouseButton(p.Button), ClickCount: count + 1, Modifiers: int64(p.Modifiers),
		}
		down := up
		down.Type, down.Buttons, down.Force = input.DispatchMouseEventTypeMousePressed, buttonBits[p.Button], 0.5
		events = append(events, down, up)
	}
	return events
}

// Click presses an element once, and fails unless the press reached it.
func (a *Action) Click(ctx context.Context, element Element, press Press) error {
	d := element.Document
	var seen sighting
	isAnnounced := false
	if press.At != nil {
		seen.Points = []Point{*press.At}
	} else if d.Parent() == nil {
		// The usual case, in one round trip.
		if err := d.Call(ctx, &seen, "aimToPress", element.ID, press.Count); err != nil {
			return err
		}
		isAnnounced = len(seen.Points) > 0
	}
	if len(seen.Points) == 0 {
		point, err := a.reach(ctx, element, true)
		if err != nil {
			return err
		}
		seen.Points = []Point{point}
	}
	guarded, err := element.withFrames(ctx)
	if err == nil && !isAnnounced {
		err = announcePress(ctx, guarded, press.Count)
	}
	if err != nil {
		return err
	}
	hasMoreToCheck, err := a.press(ctx, guarded, press.events(seen.Points[0]))
	if err != nil {
		return err
	}
	if !hasMoreToCheck {
		return a.Settle(ctx)
	}
	return a.settleAndConfirm(ctx, d, "confirmEffect", press.Button == "left" && press.Count == 1)
}

// announcePress puts the landing check in place in each element's document; see page/landing.js.
func announcePress(ctx context.Context, guarded []Element, count int64) error {
	for _, each := range guarded {
		if err := each.Document.Call(ctx, nil, "expectPress", each.ID, count); err != nil {
			return err
		}
	}
	return nil
}

// press sends announced mouse events, and fails unless they reached the last of the elements.
func (a *Action) press(ctx context.Context, guarded []Element, events []input.DispatchMouseEventParams) (hasMoreToCheck bool, err error) {
	last := len(guarded) - 1
	a.actIn(guarded[last].Document)
	err = dispatch(ctx, a, input.DispatchMouseEvent, events...)
	// At once, as a page that has moved on can't say any more. Each is asked, as that also lifts its check.
	for i, each := range guarded {
		if errors.Is(err, errNoAnswer) {
			each.Document.Tell("confirmLanding", i == last)
		} else {
			err = cmp.Or(err, a.confirm(ctx, each.Document, &hasMoreToCheck, "confirmLanding", i == last))
		}
	}
	return hasMoreToCheck, err
}

// ExpectTab says that the action opens a link in a new tab, which Chrome doesn't tie to its opener.
func (a *Action) ExpectTab(link string) {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.expectedTab, _, _ = strings.Cut(link, "#")
}

// Hover moves the pointer onto an element.
func (a *Action) Hover(ctx context.Context, element Element) error {
	at, err := a.reach(ctx, element, false)
	if err != nil {
		return err
	}
	a.actIn(element.Document)
	// Some menus open only for a pointer that moves within them.
	return dispatch(ctx, a, input.DispatchMouseEvent, move(at), move(Point{at.X + 0.5, at.Y}))
}
