package a11y

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

// View is one look at a page, frames included.
type View struct {
	Lines []Line  `json:"lines"`
	Title string  `json:"title"`
	Modal bool    `json:"modal"`
	Above *beyond `json:"above"`
	Below *beyond `json:"below"`
	// Elsewhere holds what actions changed outside the viewport.
	Elsewhere []change `json:"elsewhere"`
	// HasChanges says that the document holds a note of some, in view or not.
	HasChanges bool `json:"hasChanges"`

	document *cdp.Document
	url      string
}

// beyond is what lies on one side of the viewport.
type beyond struct {
	Screens  float64  `json:"screens"`
	Headings []string `json:"headings"`
}

// walk says which script makes the lines of a document, given the line of the frame that it is in.
type walk func(ctx context.Context, document *cdp.Document, frame Line) (*View, error)

var wholeWindow = Line{Window: []float64{0, 0, 1, 1}}

// gather walks a document and puts the lines of its frames in their places.
func (p *Page) gather(ctx context.Context, document *cdp.Document, frame Line, walkDocument walk) (*View, error) {
	view, err := walkDocument(ctx, document, frame)
	if err != nil {
		return nil, err
	}
	view.document, view.url = document, document.URL()
	for i := range view.Elsewhere {
		view.Elsewhere[i].Line.document = document
	}
	frames := framesOf(ctx, document)
	var ids []int
	var windows [][]float64
	for _, line := range view.Lines {
		if line.Role == "iframe" {
			ids, windows = append(ids, line.ID), append(windows, line.Window)
		}
	}
	inners := make([]*View, len(ids))
	failures := p.inFrames(ctx, frames, ids, func(ctx context.Context, i int, child *cdp.Document) (err error) {
		inners[i], err = p.gather(ctx, child, Line{Window: windows[i]}, walkDocument)
		return err
	})
	if len(ids) > 0 && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	lines := make([]Line, 0, len(view.Lines))
	for _, line := range view.Lines {
		line.document = document
		if line.Role != "iframe" {
			lines = append(lines, line)
			continue
		}
		inner, err := inners[0], failures[0]
		if inners, failures = inners[1:], failures[1:]; err != nil {
			line.ID, line.States = 0, unreadFrame(frames()[line.ID], err)
			lines = append(lines, line)
			continue
		}
		lines = append(lines, line)
		for _, child := range inner.Lines {
			child.Depth += line.Depth + 1
			lines = append(lines, child)
		}
		view.Elsewhere = append(view.Elsewhere, inner.Elsewhere...)
	}
	view.Lines = lines
	return view, nil
}

// unreadFrame says in a few words why a frame's content is missing.
func unreadFrame(frame *cdp.Document, err error) string {
	reason := "still loading"
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		switch failure.Code {
		case fault.Denied:
			reason = "not granted"
		case fault.Sensitive:
			reason = "sensitive, not granted"
		case fault.Timeout:
			reason = "doesn't answer"
		case fault.TooLarge:
			reason = "nested too deep"
		case fault.NavigationFailed:
			reason = "failed to load"
		default:
		}
	}
	if frame != nil {
		if site, err := origin.Of(frame.Source().URL); err == nil {
			reason += ": " + site.String()
		}
	}
	return "(" + reason + ")"
}

func (p *Page) viewport(ctx context.Context, afresh bool) (*View, error) {
	return onMain(ctx, p, func(main *cdp.Document) (*View, error) {
		return p.gather(ctx, main, wholeWindow, func(ctx context.Context, document *cdp.Document, frame Line) (*View, error) {
			if afresh {
				document.Tell("doubt", false)
			}
			view, err := look[*View](ctx, p, document, "viewport", frame.Window, !afresh)
			if err != nil || view.HasChanges {
				document.Tell("forgetChanges")
			}
			return view, err
		})
	})
}

// Viewport returns what is in view.
func (p *Page) Viewport(ctx context.Context) (string, error) {
	view, err := p.viewport(ctx, true)
	if err != nil {
		return "", err
	}
	p.seen = view
	return p.renderView(view), nil
}

// walkStyle is the second argument of the subtree script.
type walkStyle struct {
	TextOnly bool `json:"textOnly"`
	TextRefs bool `json:"textRefs"`
}

// subtree walks all of an element or, given none, of the page.
func (p *Page) subtree(ctx context.Context, root *cdp.Element, style walkStyle) (*View, error) {
	walkDocument := func(ctx context.Context, document *cdp.Document, frame Line) (*View, error) {
		if err := p.doubt(ctx, document, frame.ID == 0); err != nil {
			return nil, err
		}
		return look[*View](ctx, p, document, "subtree", frame.ID, style)
	}
	if root != nil {
		return p.gather(ctx, root.Document, Line{ID: root.ID}, walkDocument)
	}
	return onMain(ctx, p, func(main *cdp.Document) (*View, error) { return p.gather(ctx, main, Line{}, walkDocument) })
}

// Tree returns the whole tree of an element or, given none, of the page.
func (p *Page) Tree(ctx context.Context, root *cdp.Element) (string, error) {
	view, err := p.subtree(ctx, root, walkStyle{})
	if err != nil {
		return "", err
	}
	if root != nil {
		return p.Render(view.Lines), nil
	}
	return p.renderView(view), nil
}

// Text returns the visible text of an element or, given none, of the page.
func (p *Page) Text(ctx context.Context, root *cdp.Element) (string, error) {
	view, err := p.subtree(ctx, root, walkStyle{TextOnly: true})
	if err != nil {
		return "", err
	}
	return view.text(), nil
}

// TextInView returns the part of the page's text that is in the viewport, at a cost that doesn't grow with the page. It leaves out frames.
func (p *Page) TextInView(ctx context.Context) (string, error) {
	view, err := onMain(ctx, p, func(main *cdp.Document) (*View, error) {
		main.Tell("doubt", false)
		return look[*View](ctx, p, main, "textInView")
	})
	if err != nil {
		return "", err
	}
	return view.text(), nil
}

func (v *View) text() string {
	var texts []string
	for _, line := range v.Lines {
		if line.Role == "" {
			texts = append(texts, line.Name)
		} else if line.ID == 0 {
			texts = append(texts, line.Role+" "+line.States)
		}
	}
	return strings.Join(texts, "\n")
}

func (p *Page) renderView(view *View) string {
	parts := view.header(&View{})
	if view.Modal {
		parts = append(parts, "modal: the page behind this dialog is left out")
	}
	parts = append(parts, view.Above.describe("above:", "under")...)
	if len(view.Lines) > 0 {
		parts = append(parts, p.Render(view.Lines))
	}
	return strings.Join(append(parts, view.Below.describe("below:", "with")...), "\n")
}

// header returns the lines that identify the page, where they differ from an earlier view's.
func (v *View) header(earlier *View) (lines []string) {
	if v.url != earlier.url {
		lines = append(lines, "url: "+v.url)
	}
	if v.Title != earlier.Title && v.Title != "" {
		lines = append(lines, "title: "+v.Title)
	}
	if v.document != earlier.document && v.document.Status() >= 400 {
		lines = append(lines, fmt.Sprintf("status: %d", v.document.Status()))
	}
	return lines
}

func (b *beyond) describe(label, preposition string) []string {
	if b == nil || b.Screens < 0.02 {
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s %g screens", label, max(0.1, math.Round(b.Screens*10)/10))
	for i, heading := range b.Headings {
		if text.WriteString(", "); i == 0 {
			text.WriteString(preposition + " ")
		}
		text.WriteString(words.Quote(heading))
	}
	return []string{text.String()}
}
