package cdp

import (
	"context"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// ScrollTo brings an element into view, at the "center" or the "nearest" place. What is rendered or loaded only
// once it is near may push the element away again.
func (a *Action) ScrollTo(ctx context.Context, element Element, align string) error {
	for range 4 {
		a.actIn(element.Document)
		var isAway bool
		err := element.Document.Call(ctx, nil, "scrollToElement", element.ID, align)
		if err == nil {
			err = a.Settle(ctx)
		}
		if err == nil {
			err = a.confirm(ctx, element.Document, &isAway, "wasPushedAway", element.ID)
		}
		if !isAway {
			return err
		}
	}
	return fault.New(fault.Covered, "the page was scrolled, but the element doesn't come into view or stay there.")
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
	size, err := element.Document.measure(ctx)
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
