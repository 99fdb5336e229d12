package cdp

import (
	"context"
	"slices"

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
	elements, err := Element{Document: d}.withFrames(ctx)
	if err != nil {
		return seen, err
	}
	for _, frame := range slices.Backward(elements[:len(elements)-1]) {
		var outer sighting
		if err := frame.Document.Call(ctx, &outer, "lift", frame.ID, seen, reachableOnly, scrolled); err != nil {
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

// Reveal scrolls the element into view, unless it is there.
func (e Element) Reveal(ctx context.Context) error {
	seen, err := e.sight(ctx, "", false)
	if err == nil && len(seen.Points) == 0 {
		_, err = e.sight(ctx, "center", false)
	}
	return err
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

// Outermost returns the element of the top document that is, or whose frame holds, this one.
func (e Element) Outermost(ctx context.Context) (Element, error) {
	elements, err := e.withFrames(ctx)
	if err != nil {
		return e, err
	}
	return elements[0], nil
}

// withFrames returns the frame elements around an element, from the outermost, and then the element.
func (e Element) withFrames(ctx context.Context) ([]Element, error) {
	elements := []Element{e}
	for child, parent := e.Document, e.Document.Parent(); parent != nil; child, parent = parent, parent.Parent() {
		owner, err := parent.ownerOf(ctx, child)
		if err != nil {
			return nil, err
		}
		elements = slices.Insert(elements, 0, Element{parent, owner})
	}
	return elements, nil
}
