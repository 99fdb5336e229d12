package cdp

import (
	"cmp"
	"context"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// Point is a place in the tab's viewport, in CSS pixels.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// sighting is where an element can be reached in one document's viewport.
type sighting struct {
	Points []Point `json:"points"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	// Cover describes what was found on top instead.
	Cover string `json:"cover"`
}

// lift carries a sighting out through each frame around a document.
func (d *Document) lift(ctx context.Context, seen sighting, reachableOnly, scrolled bool) (sighting, error) {
	for child, parent := d, d.Parent(); parent != nil; child, parent = parent, parent.Parent() {
		owner, err := parent.ownerOf(ctx, child)
		if err != nil {
			return seen, err
		}
		var outer sighting
		if err := parent.Call(ctx, &outer, "lift", owner, seen, reachableOnly, scrolled); err != nil {
			return seen, err
		}
		seen = outer
	}
	return seen, nil
}

// Corners returns the top left and bottom right corner of each of a document's elements.
func (d *Document) Corners(ctx context.Context, ids []int) ([]Point, error) {
	var seen sighting
	if err := d.Call(ctx, &seen, "corners", ids); err != nil {
		return nil, err
	}
	seen, err := d.lift(ctx, seen, false, false)
	return seen.Points, err
}

// sight looks for points of the viewport that are on the element, after scrolling it to align, if given.
func (e Element) sight(ctx context.Context, align string, needsEnabled bool) (seen sighting, err error) {
	if err := e.Document.Call(ctx, &seen, "aim", e.ID, align, needsEnabled); err != nil {
		return seen, err
	}
	return e.Document.lift(ctx, seen, true, align != "")
}

// reach finds a point at which the pointer hits the element. Where that takes scrolling, it tries the
// middle of the viewport and then its edges, to get clear of sticky bars.
func (a *Action) reach(ctx context.Context, element Element, needsEnabled bool) (Point, error) {
	var cover string
	for _, align := range []string{"", "center", "end", "start"} {
		if align != "" {
			a.actIn(element.Document)
			a.browser.mu.Lock()
			a.outcome.HasEarlierInput = true
			a.browser.mu.Unlock()
		}
		seen, err := element.sight(ctx, align, needsEnabled)
		if err != nil {
			return Point{}, err
		}
		if len(seen.Points) > 0 {
			return seen.Points[0], nil
		}
		if cover == "" || (align == "center" && seen.Cover != "") {
			cover = seen.Cover
		}
	}
	if cover == "" {
		return Point{}, fault.New(fault.Covered, "the element is clipped, or lies where scrolling can't bring it into view. Open the menu or panel that holds it first.")
	}
	return Point{}, fault.New(fault.Covered, "another element is on top of it. Close or dismiss that first:").Quoting(cover)
}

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
	at := press.At
	if at == nil {
		point, err := a.reach(ctx, element, true)
		if err != nil {
			return err
		}
		at = &point
	}
	if err := a.press(ctx, element, press.Count, press.events(*at)); err != nil {
		return err
	}
	return a.settleAndConfirm(ctx, element.Document, "confirmEffect", press.Button == "left" && press.Count == 1)
}

// press sends mouse events with the landing check in place, in the element's document and those around it.
func (a *Action) press(ctx context.Context, element Element, count int64, events []input.DispatchMouseEventParams) error {
	guarded := []Element{element}
	for child := element.Document; child.Parent() != nil; child = child.Parent() {
		owner, err := child.Parent().ownerOf(ctx, child)
		if err != nil {
			return err
		}
		guarded = slices.Insert(guarded, 0, Element{child.Parent(), owner})
	}
	for _, each := range guarded {
		if err := each.Document.Call(ctx, nil, "expectPress", each.ID, count); err != nil {
			return err
		}
	}
	a.actIn(element.Document)
	failure := dispatch(ctx, a, input.DispatchMouseEvent, events...)
	// At once, as a page that has moved on can't say any more. Each is asked, as that also lifts its check.
	for _, each := range guarded {
		failure = cmp.Or(failure, a.confirm(ctx, each.Document, "confirmLanding", each == element))
	}
	return failure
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

// ScrollTo brings an element into view, at the "center" or the "nearest" place.
func (a *Action) ScrollTo(ctx context.Context, element Element, align string) error {
	a.actIn(element.Document)
	return element.Document.Call(ctx, nil, "scrollToElement", element.ID, align)
}

// Scroll scrolls the pane of an element, or with ID 0 the page, and reports whether that is known to
// have been at its end already.
func (a *Action) Scroll(ctx context.Context, element Element, direction string) (wasAtEnd bool, err error) {
	a.actIn(element.Document)
	var pane struct {
		Scroller int  `json:"scroller"`
		Moved    bool `json:"moved"`
	}
	if err := element.Document.Call(ctx, &pane, "scrollPane", element.ID, direction); err != nil || pane.Scroller != 0 {
		return !pane.Moved, err
	}
	// Editors, maps and some grids scroll by listening for the wheel.
	size, err := element.Document.Metrics(ctx)
	at := Point{size.Width / 2, size.Height / 2}
	if err == nil && element.ID != 0 {
		at, err = a.reach(ctx, element, false)
	}
	if err != nil {
		return false, err
	}
	delta := map[string]Point{
		"up": {0, -400}, "down": {0, 400}, "left": {-400, 0}, "right": {400, 0}, "top": {0, -1e6}, "bottom": {0, 1e6},
	}[direction]
	if err := element.Document.Call(ctx, nil, "expectWheel"); err != nil {
		return false, err
	}
	// Chrome wants both deltas, and cdproto would drop the one that is 0.
	turnWheel := protocol.Command[map[string]any, protocol.Empty]{Method: input.CommandDispatchMouseEvent}
	wheel := map[string]any{"type": input.DispatchMouseEventTypeMouseWheel, "x": at.X, "y": at.Y, "deltaX": delta.X, "deltaY": delta.Y}
	if err := dispatch(ctx, a, turnWheel, wheel); err != nil {
		return false, err
	}
	if err := a.Settle(ctx); err != nil {
		return false, err
	}
	var wasHeard bool
	err = element.Document.Call(ctx, &wasHeard, "wheelHadEffect")
	return !wasHeard, err
}
