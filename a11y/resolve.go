package a11y

import (
	"context"
	"fmt"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	// These ranks are page/match.js's.
	frameRank  = -1
	outOfReach = 10

	mostListed = 10
)

type match struct {
	cdp.Element
	rank int
}

// search is one run of a target over a page.
type search struct {
	page *Page
	// partly lets names match in part, and keeps every rank of match.
	partly bool
	// thoroughly first asks Chrome about the whole page; see page/probe.js.
	thoroughly bool
}

// inDocument returns the matches of a step inside some of a document's elements (or all of it), frames included.
func (s search) inDocument(ctx context.Context, document *cdp.Document, wanted step, scopes []int) ([]match, error) {
	if s.thoroughly {
		if err := s.page.doubt(ctx, document, true); err != nil {
			return nil, err
		}
	}
	if err := s.page.checkSelector(ctx, document, wanted.CSS); err != nil {
		return nil, err
	}
	found, err := look[[]struct {
		ID   int `json:"id"`
		Rank int `json:"rank"`
	}](ctx, s.page, document, "match", wanted, scopes, s.partly)
	if err != nil {
		return nil, err
	}
	var ids []int
	for _, each := range found {
		if each.Rank == frameRank {
			ids = append(ids, each.ID)
		}
	}
	inner := make([][]match, len(ids))
	// A frame that can't be read has no matches.
	_ = s.page.inFrames(ctx, framesOf(ctx, document), ids, func(ctx context.Context, i int, child *cdp.Document) (err error) {
		inner[i], err = s.inDocument(ctx, child, wanted, nil)
		return err
	})
	var matches []match
	for _, each := range found {
		if each.Rank == frameRank {
			matches, inner = append(matches, inner[0]...), inner[1:]
		} else {
			matches = append(matches, match{cdp.Element{Document: document, ID: each.ID}, each.Rank})
		}
	}
	return matches, context.Cause(ctx)
}

// checkSelector refuses a selector whose matching would tell something of a hidden value.
func (p *Page) checkSelector(ctx context.Context, document *cdp.Document, selector string) error {
	if selector == "" {
		return nil
	}
	values, err := look[[]*string](ctx, p, document, "testedValues", selector)
	if slices.ContainsFunc(values, func(value *string) bool { return value == nil || p.censor.Redact(*value) != *value }) {
		return fault.New(fault.Denied, "the selector could test a password, card number or token on this page. Use a role and name.")
	}
	return err
}

func (s search) run(ctx context.Context, main *cdp.Document, target Target) (matches []match, err error) {
	partly := s.partly
	for i, wanted := range target.steps {
		// Only the last step's matches are shown, and so can be checked against what is hidden.
		s.partly = partly && i == len(target.steps)-1
		switch {
		case wanted.ref != 0:
			element, err := s.page.elementOf(ctx, wanted.ref)
			if err != nil {
				return nil, err
			}
			matches = []match{{Element: element}}
		case i == 0:
			matches, err = s.inDocument(ctx, main, wanted, nil)
		default:
			matches, err = s.inside(ctx, matches, wanted)
		}
		if err != nil || len(matches) == 0 {
			return nil, err
		}
		if best := slices.MinFunc(matches, func(a, b match) int { return a.rank - b.rank }).rank; !s.partly {
			matches = slices.DeleteFunc(matches, func(each match) bool { return each.rank != best })
		}
	}
	return matches, nil
}

func (s search) inside(ctx context.Context, containers []match, wanted step) (matches []match, err error) {
	documents, ids := byDocument(elementsOf(containers))
	isKnown := map[cdp.Element]bool{}
	for _, document := range documents {
		inner, err := s.inDocument(ctx, document, wanted, ids[document])
		if err != nil {
			return nil, err
		}
		for _, each := range inner {
			if !isKnown[each.Element] {
				isKnown[each.Element] = true
				matches = append(matches, each)
			}
		}
	}
	return matches, nil
}

func elementsOf(matches []match) []cdp.Element {
	elements := make([]cdp.Element, len(matches))
	for i, each := range matches {
		elements[i] = each.Element
	}
	return elements
}

func byDocument(elements []cdp.Element) (documents []*cdp.Document, ids map[*cdp.Document][]int) {
	ids = map[*cdp.Document][]int{}
	for _, element := range elements {
		if ids[element.Document] == nil {
			documents = append(documents, element.Document)
		}
		ids[element.Document] = append(ids[element.Document], element.ID)
	}
	return documents, ids
}

// elementOf returns the element of a ref, if it and the documents around it may still be read.
func (p *Page) elementOf(ctx context.Context, ref int) (cdp.Element, error) {
	element, err := p.refs.elementOf(ref)
	if err != nil {
		return element, err
	}
	if element.Document.Tab() != p.tab {
		return element, fault.New(fault.NotFound, "@e%d is in another tab. Pass that tab, or select it first.", ref)
	}
	for document := element.Document; document.Parent() != nil; document = document.Parent() {
		if err := p.admit(ctx, document); err != nil {
			return element, err
		}
	}
	return element, nil
}

func (p *Page) matchesOf(ctx context.Context, target Target, partly bool) ([]match, error) {
	return onMain(ctx, p, func(main *cdp.Document) ([]match, error) {
		matches, err := search{p, partly, false}.run(ctx, main, target)
		if err == nil && (len(matches) == 0 || matches[0].rank >= outOfReach) {
			return search{p, partly, true}.run(ctx, main, target)
		}
		return matches, err
	})
}

// Shown returns the elements that a target means, less those that are hidden or behind a modal dialog.
func (p *Page) Shown(ctx context.Context, target Target) ([]cdp.Element, error) {
	matches, err := p.matchesOf(ctx, target, false)
	matches = slices.DeleteFunc(matches, func(each match) bool { return each.rank >= outOfReach })
	if err == nil && len(matches) == 1 && target.steps[len(target.steps)-1].ref != 0 {
		var isShown bool
		if err = matches[0].Document.Call(ctx, &isShown, "isStillShown", matches[0].ID); !isShown {
			return nil, err
		}
	}
	return elementsOf(target.pick(matches)), err
}

// pick narrows matches down to the nth, if the target names one.
func (t Target) pick(matches []match) []match {
	if t.nth == 0 {
		return matches
	}
	return matches[min(t.nth-1, len(matches)):min(t.nth, len(matches))]
}

// Resolve returns the one element that a target means.
func (p *Page) Resolve(ctx context.Context, target Target) (cdp.Element, error) {
	matches, err := p.matchesOf(ctx, target, false)
	if err != nil {
		return cdp.Element{}, err
	}
	picked := target.pick(matches)
	if len(picked) == 1 {
		return picked[0].Element, nil
	}
	if len(matches) == 0 {
		return cdp.Element{}, p.notFound(ctx, target)
	}
	failure := fault.New(fault.Ambiguous, "%d elements match %s. Use one's ref, put its container first (A > B), or add #2:", len(matches), target)
	if len(picked) == 0 {
		failure = fault.New(fault.NotFound, "%s has only %d matches:", target, len(matches))
	}
	lines, err := p.describe(ctx, elementsOf(matches[:min(len(matches), mostListed)]))
	if err != nil {
		return cdp.Element{}, err
	}
	listing := p.Render(lines)
	if len(matches) > mostListed {
		listing += fmt.Sprintf("\nand %d more", len(matches)-mostListed)
	}
	return cdp.Element{}, failure.Quoting(listing)
}

func (p *Page) notFound(ctx context.Context, target Target) error {
	// Suggestions are a courtesy, and failing to find any shouldn't hide the real answer.
	similar, _ := p.findByTarget(ctx, target, mostListed)
	for _, wanted := range slices.Backward(target.steps) {
		if len(similar) == 0 && wanted.Name != nil {
			similar, _ = p.findByWords(ctx, *wanted.Name)
		}
	}
	if last := target.steps[len(target.steps)-1]; len(similar) == 0 && last.Name != nil && last.Role != "text" {
		similar, _ = p.findByTarget(ctx, Target{steps: []step{{Role: last.Role, Tags: last.Tags}}}, mostListed)
	}
	if len(similar) == 0 {
		return fault.New(fault.NotFound, "nothing on the page matches %s. Look at the tree, or use browser_find_elements.", target)
	}
	return fault.New(fault.NotFound, "nothing matches %s, and names must match whole. The closest are:", target).Quoting(p.Render(similar[:min(len(similar), 5)]))
}

// describe returns a line for each element that makes sense away from the tree.
func (p *Page) describe(ctx context.Context, elements []cdp.Element) ([]Line, error) {
	documents, ids := byDocument(elements)
	described := map[cdp.Element]Line{}
	for _, document := range documents {
		lines, err := look[[]Line](ctx, p, document, "describe", ids[document])
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			line.document = document
			described[line.element()] = line
		}
	}
	var lines []Line
	for _, element := range elements {
		if line, isLeft := described[element]; isLeft {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// Describe returns an element's tree line.
func (p *Page) Describe(ctx context.Context, element cdp.Element) (string, error) {
	lines, err := p.describe(ctx, []cdp.Element{element})
	return p.Render(lines), err
}
