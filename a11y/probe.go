package a11y

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
)

// mostProbes bounds the rounds of one look. Each round enters one more level of closed shadow roots.
const mostProbes = 8

// look runs a script that looks at a document. Where it was unsure of something that only Chrome can
// tell, it is told, and run again; see page/probe.js.
func look[T any](ctx context.Context, p *Page, document *cdp.Document, function string, args ...any) (T, error) {
	for round := 0; ; round++ {
		var answer struct {
			Value     T        `json:"value"`
			Probe     bool     `json:"probe"`
			Semantics bool     `json:"semantics"`
			Concealed []string `json:"concealed"`
		}
		err := document.Call(ctx, &answer, function, args...)
		if len(answer.Concealed) > 0 {
			p.censor.Conceal(answer.Concealed)
		}
		if err != nil || round == mostProbes {
			return answer.Value, err
		}
		hasNews := answer.Semantics
		if answer.Semantics {
			err = tellSemantics(ctx, document)
		} else if answer.Probe {
			hasNews, err = p.probe(ctx, document)
		}
		if err != nil || !hasNews {
			return answer.Value, err
		}
	}
}

// lookAfresh is look, having first asked Chrome about all of the document.
func lookAfresh[T any](ctx context.Context, p *Page, document *cdp.Document, function string, args ...any) (found T, err error) {
	if err := p.doubt(ctx, document, true); err != nil {
		return found, err
	}
	return look[T](ctx, p, document, function, args...)
}

// doubt makes the next look ask Chrome afresh, and with wholePage asks about all of the document now.
func (p *Page) doubt(ctx context.Context, document *cdp.Document, wholePage bool) error {
	if !wholePage {
		document.Tell("doubt", false)
		return nil
	}
	err := document.Call(ctx, nil, "doubt", true)
	for hasNews, round := true, 0; err == nil && hasNews && round < mostProbes; round++ {
		hasNews, err = p.probe(ctx, document)
	}
	return err
}

func tellSemantics(ctx context.Context, document *cdp.Document) error {
	nodes, err := document.Nodes(ctx, "semanticsSubjects")
	if err != nil {
		return err
	}
	ids := make([]cdp.NodeID, len(nodes))
	for i, node := range nodes {
		ids[i] = node.ID
	}
	semantics, err := document.SemanticsOf(ctx, ids)
	if err != nil {
		return err
	}
	return document.Call(ctx, nil, "tellSemantics", semantics)
}

// probe looks for closed shadow roots and listeners where the script is in doubt, and reports whether it found new ones.
func (p *Page) probe(ctx context.Context, document *cdp.Document) (hasNews bool, err error) {
	subjects, err := document.Nodes(ctx, "probeSubjects")
	if err != nil || len(subjects) == 0 {
		return false, err
	}
	if hasNews, err = p.adoptClosedRoots(ctx, document, subjects[1:]); err != nil {
		return false, err
	}
	foundListeners, err := p.probeListeners(ctx, document, subjects[0].ID)
	return hasNews || foundListeners, unlessCollected(document, err)
}

// findRoots is doubt of the whole page for those who need its shadow roots, and not its listeners.
func (p *Page) findRoots(ctx context.Context, document *cdp.Document) error {
	for round := range mostProbes {
		hosts, err := document.Nodes(ctx, "allSuspectedHosts", round == 0)
		if err != nil {
			return err
		}
		if hasNews, err := p.adoptClosedRoots(ctx, document, hosts); err != nil || !hasNews {
			return err
		}
	}
	return nil
}

func (p *Page) adoptClosedRoots(ctx context.Context, document *cdp.Document, hosts []cdp.Node) (hasNews bool, err error) {
	for _, host := range hosts {
		if host.ClosedRoot != 0 {
			hasNews = true
			err = errors.Join(err, document.CallWithNode(ctx, nil, "adoptClosedRoot", host.ClosedRoot))
		}
	}
	if !hasNews {
		return false, nil
	}
	// What the roots hold may make the page a sensitive one.
	return true, cmp.Or(p.censor.Admit(ctx, document), unlessCollected(document, err))
}

// unlessCollected drops the error of a node that was collected between two steps, which loses nothing.
func unlessCollected(document *cdp.Document, err error) error {
	if errors.Is(err, cdp.ErrDocumentGone) && !document.IsGone() {
		return nil
	}
	return err
}

// affordances lists, by precedence, the events whose listeners make an element something to operate.
var affordances = []struct {
	name   string
	events []string
}{
	{"drop", []string{"drop"}},
	{"click", []string{"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "contextmenu"}},
	{"hover", []string{"mouseenter", "mouseover", "pointerenter"}},
}

// A framework's root listens for every event there is, on behalf of what it holds.
const mostOwnListeners = 40

func affordanceOf(events []string) string {
	if len(events) > mostOwnListeners {
		return ""
	}
	for _, affordance := range affordances {
		if slices.ContainsFunc(events, func(event string) bool { return slices.Contains(affordance.events, event) }) {
			return affordance.name
		}
	}
	return ""
}

// operableAnyway are the tags whose listeners tell nothing new. A document has no tag.
var operableAnyway = []string{"", "html", "body", "button", "input", "select", "textarea", "option", "summary", "form"}

func (p *Page) probeListeners(ctx context.Context, document *cdp.Document, within cdp.NodeID) (bool, error) {
	// Listeners only decide what gets a ref.
	if p.tab.OnlyReads() {
		return false, nil
	}
	listeners, err := document.Listeners(ctx, within)
	if err != nil {
		return false, err
	}
	listened := p.listenedIn(document)
	var fresh []cdp.NodeID
	for node, events := range listeners {
		if !listened[node] && affordanceOf(events) != "" {
			listened[node] = true
			fresh = append(fresh, node)
		}
	}
	markups, err := document.Markups(ctx, fresh)
	markups = slices.DeleteFunc(markups, func(markup cdp.Markup) bool { return markup.IsLink || slices.Contains(operableAnyway, markup.Tag) })
	if err != nil || len(markups) == 0 {
		return false, err
	}
	candidates, err := document.Nodes(ctx, "listenerCandidates", markups)
	if err != nil {
		return false, err
	}
	kinds := make([]string, len(candidates))
	for i, candidate := range candidates {
		kinds[i] = affordanceOf(listeners[candidate.ID])
	}
	return slices.ContainsFunc(kinds, func(kind string) bool { return kind != "" }), document.Call(ctx, nil, "markListening", kinds)
}
