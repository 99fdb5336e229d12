package cdp

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/chromedp/cdproto/runtime"
)

// Field is an element that takes text.
type Field struct {
	Element
	// Kind is line, area, rich or code, or the type of an input that is picked and not typed.
	Kind string
}

// audience is the kinds of event that a page listens for on a field.
type audience struct {
	own, delegated []string
	// isDeaf says that its whole document listens to no field at all.
	isDeaf bool
}

func (e Element) audience(ctx context.Context) (heard audience, err error) {
	d := e.Document
	var path []Node
	var found [2]map[NodeID][]string
	var failures [3]error
	var lookups sync.WaitGroup
	lookups.Go(func() { path, failures[2] = d.Nodes(ctx, "keyPath", e.ID) })
	for i, subject := range []string{"document", "window"} {
		lookups.Go(func() {
			var object runtime.RemoteObjectID
			if object, failures[i] = d.evaluateInPage(ctx, subject); failures[i] == nil {
				found[i], failures[i] = d.listenersOf(ctx, object, int64(i-1))
			}
		})
	}
	lookups.Wait()
	// The window is no node, so its listeners come under 0.
	heard.delegated = found[1][0]
	for i, node := range path {
		if i == 0 {
			heard.own = found[0][node.ID]
		} else {
			heard.delegated = slices.Concat(heard.delegated, found[0][node.ID])
		}
	}
	heard.isDeaf = !hears(fieldEvent, append(slices.Collect(maps.Values(found[0])), heard.delegated)...)
	return heard, cmp.Or(failures[:]...)
}

func hears(kind *regexp.Regexp, listeners ...[]string) bool {
	return slices.ContainsFunc(slices.Concat(listeners...), kind.MatchString)
}

// readyField runs ready, which brings a field within reach, and meanwhile finds out what the page listens for on it.
func (a *Action) readyField(ctx context.Context, field Element, ready func() error) (heard audience, err error) {
	var lookupErr error
	var lookup sync.WaitGroup
	// A field that is known to be listened to needn't be asked about again in the same batch.
	if heard = a.heard[field]; a.deaf != field.Document && !hears(keyEvent, heard.own, heard.delegated) {
		lookup.Go(func() {
			if heard, lookupErr = field.audience(ctx); heard.isDeaf {
				a.deaf = field.Document
			}
		})
	}
	a.actIn(field.Document)
	err = ready()
	lookup.Wait()
	a.heard[field] = heard
	// A page that hears of the focus may only then start listening for keys.
	if err == nil && lookupErr == nil && hears(focusEvent, heard.own) && !hears(keyEvent, heard.own) {
		heard, lookupErr = field.audience(ctx)
	}
	return heard, cmp.Or(err, lookupErr)
}

// within returns the step that brings an element within reach.
func (a *Action) within(ctx context.Context, element Element) func() error {
	return func() error {
		_, err := a.reach(ctx, element, true)
		return err
	}
}

var (
	keyEvent   = regexp.MustCompile(`^key`)
	focusEvent = regexp.MustCompile(`^focus`)
	fieldEvent = regexp.MustCompile(`^key|input|change|focus|blur|select|composition`)
)

// settleField is settleAndConfirm, but in a hurry it doesn't wait for a page that hears nothing of the field.
func (a *Action) settleField(ctx context.Context, field Element, heard audience, function string, args ...any) error {
	a.browser.mu.Lock()
	if a.isBrisk && !hears(fieldEvent, heard.own, heard.delegated) {
		a.isUnsettled = false
	}
	a.browser.mu.Unlock()
	return a.settleAndConfirm(ctx, field.Document, function, args...)
}
