package cdp

import (
	"context"
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
)

// Rule is a block of CSS that applies to an element.
type Rule struct {
	// Selector is "" for the element's style attribute.
	Selector  string
	Condition string
	// Place has no URL for the browser's own rules.
	Place     Place
	IsBrowser bool
	// Depth is 0 for the element's own rules, and counts up through the ancestors that it inherits from.
	Depth        int
	Declarations []Declaration
}

// Declaration is one property of a rule.
type Declaration struct {
	Name, Value          string
	IsImportant, IsValid bool
	// Longhands are the properties that it sets.
	Longhands []string
}

func handleStyleSheets(table handlers) {
	on(table, css.StyleSheetAdded, func(s *session, event *css.EventStyleSheetAdded) {
		if s.styleSheets != nil {
			s.styleSheets[event.Header.StyleSheetID] = Place{URL: event.Header.SourceURL, Line: int(event.Header.StartLine)}
		}
	})
}

// Rules returns the rules for an element, the one that takes precedence first.
func (e Element) Rules(ctx context.Context) (rules []Rule, err error) {
	d, s := e.Document, e.Document.session
	nodes, err := d.Nodes(ctx, "elementsOf", []int{e.ID})
	if err != nil {
		return nil, err
	}
	sheets := map[protocol.StyleSheetID]Place{}
	s.browser.mu.Lock()
	s.styleSheets = sheets
	s.browser.mu.Unlock()
	// These domains slow the page down, so they are on only for the moment.
	post(s, dom.GetDocument, dom.GetDocumentParams{Depth: new(int64(0))})
	defer post(s, dom.Disable, none)
	defer post(s, css.Disable, none)
	if _, err := ask(ctx, d, css.Enable, none); err != nil {
		return nil, err
	}
	pushed, err := ask(ctx, d, dom.PushNodesByBackendIDsToFrontend, dom.PushNodesByBackendIDsToFrontendParams{BackendNodeIDs: []protocol.BackendNodeID{protocol.BackendNodeID(nodes[0].ID)}})
	if err != nil {
		return nil, err
	}
	matched, err := ask(ctx, d, css.GetMatchedStylesForNode, css.GetMatchedStylesForNodeParams{NodeID: pushed.NodeIDs[0]})
	s.browser.mu.Lock()
	defer s.browser.mu.Unlock()
	s.styleSheets = nil
	own := &css.InheritedStyleEntry{InlineStyle: matched.InlineStyle, MatchedCSSRules: matched.MatchedCSSRules}
	for depth, level := range append([]*css.InheritedStyleEntry{own}, matched.Inherited...) {
		if level.InlineStyle != nil {
			rules = append(rules, Rule{Depth: depth, Declarations: declarationsOf(level.InlineStyle)})
		}
		for _, match := range slices.Backward(level.MatchedCSSRules) {
			given := match.Rule
			rule := Rule{Selector: given.SelectorList.Text, IsBrowser: given.Origin == css.StyleSheetOriginUserAgent, Depth: depth, Declarations: declarationsOf(given.Style)}
			if rule.Place = sheets[given.StyleSheetID]; given.Style.Range != nil {
				rule.Place.Line += int(given.Style.Range.StartLine) + 1
			}
			for _, media := range given.Media {
				rule.Condition += "@media " + media.Text + " "
			}
			rules = append(rules, rule)
		}
	}
	return rules, err
}

func declarationsOf(style *css.Style) (declarations []Declaration) {
	for _, property := range style.CSSProperties {
		// A page's rule lists what was written, with a range, and then all that this expands to.
		if property.Disabled || (style.Range != nil && property.Range == nil) {
			continue
		}
		declaration := Declaration{Name: property.Name, Value: property.Value, IsImportant: property.Important, IsValid: property.Range == nil || property.ParsedOk}
		for _, longhand := range property.LonghandProperties {
			declaration.Longhands = append(declaration.Longhands, longhand.Name)
		}
		if declaration.Longhands == nil {
			declaration.Longhands = []string{property.Name}
		}
		declarations = append(declarations, declaration)
	}
	return declarations
}
