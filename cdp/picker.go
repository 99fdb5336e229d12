package cdp

import (
	"context"
	"math"

	"github.com/chromedp/cdproto/accessibility"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/overlay"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var errNotPicked = fault.New(fault.NotFound, "no element was picked.")

// picked is the node that the person clicked, or none if they pressed Escape.
type picked struct {
	session *session
	node    NodeID
}

func handlePicking(table handlers) {
	note := func(s *session, node NodeID) {
		if s.tab != nil {
			s.tab.picked = &picked{s, node}
			s.tab.notify()
		}
	}
	on(table, overlay.InspectNodeRequested, func(s *session, event *overlay.EventInspectNodeRequested) { note(s, NodeID(event.BackendNodeID)) })
	on(table, overlay.InspectModeCanceled, func(s *session, _ *overlay.EventInspectModeCanceled) { note(s, 0) })
}

// AwaitPick returns the element that the person clicks next. Chrome highlights as they point, and the page gets no click.
func (t *Tab) AwaitPick(ctx context.Context) (Element, error) {
	choice, err := t.inspect(ctx)
	if err != nil {
		return Element{}, err
	}
	for _, document := range t.Documents() {
		element := Element{Document: document}
		if document.session == choice.session && document.CallWithNode(ctx, &element.ID, "idIfOwn", choice.node) == nil && element.ID != 0 {
			post(document.session, accessibility.Enable, none)
			document.keepRoles()
			return element, nil
		}
	}
	return Element{}, errNotPicked
}

func (t *Tab) inspect(ctx context.Context) (choice *picked, err error) {
	main := locked(t.browser, func() *Document {
		t.picked = nil
		return t.main()
	})
	isInspected := map[*session]bool{}
	for _, document := range t.Documents() {
		if s := document.session; !isInspected[s] {
			isInspected[s] = true
			post(s, dom.Enable, dom.EnableParams{})
			post(s, overlay.Enable, none)
			post(s, overlay.SetInspectMode, overlay.SetInspectModeParams{
				Mode: overlay.InspectModeSearchForNode, HighlightConfig: &overlay.HighlightConfig{ContentColor: &protocol.RGBA{R: 217, G: 119, B: 6, A: 0.3}},
			})
			defer post(s, dom.Disable, none)
			defer post(s, overlay.Disable, none)
		}
	}
	err = t.until(ctx, math.MaxInt64, nil, func() (bool, error) {
		if choice = t.picked; main.isGone {
			return false, errNotPicked
		}
		return choice != nil, t.blocked()
	})
	return choice, err
}
