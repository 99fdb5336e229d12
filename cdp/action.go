package cdp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	// settleLimit leaves room for a timer after the slowest request that is waited for.
	settleLimit = requestPatience + 1500*time.Millisecond
	mostRemarks = 20

	popupPromise    = "popup"
	downloadPromise = "download"
)

// Remark is something that a document did, in words that may be the page's.
type Remark struct {
	Source Source
	// Document is nil for a worker, and for a frame that has yet to load.
	Document *Document
	Text     string
}

// Outcome is what an action led to, apart from changes to the tree.
type Outcome struct {
	// SentInput says that the page got the input, even if the action then failed.
	SentInput bool
	// HasEarlierInput says that the page was scrolled or got other input on the way, and so may have changed anyway.
	HasEarlierInput bool
	// Navigated says that the tab has a new document.
	Navigated bool
	// Refusal is the warden's reason for stopping a navigation that the action caused.
	Refusal error
	// LoadError is Chrome's reason for a navigation that failed.
	LoadError     string
	Popups        []*Tab
	OpenedChooser bool
	Errors        []Remark
	Failures      []Remark
	// Fleeting holds messages that appeared and went again.
	Fleeting []Remark
	UnderWay []Remark
}

// Action is the only way to send input to a tab. It spans one change and all that follows from it.
type Action struct {
	browser      *Browser
	tab          *Tab
	session      *session
	givesInput   bool
	intercepting []*session
	// deaf is a document that listens to none of its fields, until something happens that may run its scripts.
	deaf  *Document
	heard map[Element]audience

	// Guarded by browser.mu.
	outcome     Outcome
	acted       *Document
	isLoad      bool
	isUnsettled bool
	isBrisk     bool
	// left is what each document said was left when it last settled.
	left map[*Document]rest
	// expectedTab is the link that is being opened in a tab with no opener, and newPages are the candidates.
	expectedTab string
	newPages    []target.ID
	deadline    time.Time
	// activity counts events that give the page reason to change again.
	activity, activityAtInput int
	// promises are things that the page has announced, with the time until which we wait for each.
	promises   map[string]time.Time
	answered   map[network.RequestID]bool
	firstEnded map[uint64]time.Time
	alike      map[uint64]chain
	chooser    *page.EventFileChooserOpened
	dragData   *input.DragData
}

// Begin starts an action, or goes on with one that was left open. The caller must End it in the end.
// givesInput says that the page will get a user's gesture, without which it can open no popup or file chooser.
func (t *Tab) Begin(givesInput bool) *Action {
	b := t.browser
	t.keepDrawing()
	if open := locked(b, func() *Action { return t.action }); open != nil && open.tab == t {
		open.resume()
		return open
	}
	a := &Action{browser: b, tab: t, promises: map[string]time.Time{}, left: map[*Document]rest{}, heard: map[Element]audience{}}
	a.forgetChains()
	if a.givesInput = givesInput; givesInput {
		b.watchPopups(1)
	}
	b.mu.Lock()
	t.action, a.session = a, t.session
	t.allowDownloads(givesInput)
	isResuming := t.dialog != nil
	t.isReloading = t.isReloading && isResuming
	documents := t.openDocuments()
	b.mu.Unlock()
	// After a dialog, the action that opened it is still being watched.
	if !isResuming {
		for _, document := range documents {
			document.Tell("watch", false)
		}
	}
	for _, document := range documents {
		if givesInput && !slices.Contains(a.intercepting, document.session) {
			a.intercepting = append(a.intercepting, document.session)
		}
	}
	a.interceptChoosers(true)
	return a
}

func (a *Action) forgetChains() {
	a.answered, a.firstEnded, a.alike = map[network.RequestID]bool{}, map[uint64]time.Time{}, map[uint64]chain{}
}

func (a *Action) resume() {
	documents := locked(a.browser, func() []*Document {
		a.forgetChains()
		a.isBrisk, a.isUnsettled = false, true
		a.outcome.HasEarlierInput, a.outcome.SentInput = true, false
		return a.tab.openDocuments()
	})
	for _, document := range documents {
		if document != a.deaf {
			document.Tell("watch", true)
		}
	}
}

// Hurry says that more input follows at once. Settling then waits for all that is known to be under way and
// for the page's queued tasks, but for no frame. That is left to the last input, with the action still open.
func (a *Action) Hurry() {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.isBrisk = true
}

// IsUneventful reports whether the action has so far led to nothing that calls for ending it.
func (a *Action) IsUneventful() bool {
	return locked(a.browser, func() bool {
		o := a.outcome
		return !o.Navigated && o.Refusal == nil && o.LoadError == "" && len(o.Popups) == 0 && a.tab.blocked() == nil
	})
}

// interceptChoosers keeps a native file dialog from opening over a person's work, or unseen.
func (a *Action) interceptChoosers(enabled bool) {
	for _, s := range a.intercepting {
		post(s, page.SetInterceptFileChooserDialog, page.SetInterceptFileChooserDialogParams{Enabled: enabled})
	}
}

func (t *Tab) openDocuments() (open []*Document) {
	for _, document := range t.documents {
		if document.dispatcher != "" {
			open = append(open, document)
		}
	}
	return open
}

// End stops watching, and returns what the action led to.
func (a *Action) End() Outcome {
	b, t := a.browser, a.tab
	// With a dialog open, the page is still in the middle of what it does.
	if t.Dialog() == nil {
		for _, document := range locked(b, t.openDocuments) {
			document.Tell("unwatch")
		}
	}
	a.interceptChoosers(false)
	if a.givesInput {
		b.watchPopups(-1)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	var underWay, fleeting []Remark
	for document, left := range a.left {
		for _, text := range left.UnderWay {
			if !document.isGone {
				underWay = append(underWay, Remark{document.source(), document, text})
			}
		}
		for _, text := range left.Fleeting {
			fleeting = append(fleeting, Remark{document.source(), document, text})
		}
	}
	for _, tab := range append([]*Tab{t}, a.outcome.Popups...) {
		if tab.action == a {
			tab.action = nil
			for _, document := range tab.documents {
				document.isNewborn = false
			}
		}
	}
	for _, r := range t.traffic.requests {
		if r.owner == a && !r.isQuiet {
			underWay = append(underWay, r.remark(r.method+" "+r.url))
			// When a long poll is made again, it shouldn't be waited for again.
			t.traffic.noteLoop(r, 1)
		}
	}
	outcome := a.outcome
	outcome.UnderWay, outcome.Fleeting = append(outcome.UnderWay, underWay...), fleeting
	outcome.Popups = slices.DeleteFunc(slices.Clone(outcome.Popups), func(popup *Tab) bool { return errors.Is(popup.ended, errTabClosed) })
	return outcome
}

func (t *Tab) remark(frame protocol.FrameID, text string) Remark {
	document := t.documents[frame]
	if document == nil {
		return Remark{Text: text}
	}
	return Remark{document.source(), document, text}
}

func (a *Action) actedIn(frame protocol.FrameID) bool {
	return a != nil && a.acted != nil && a.acted.frame == frame
}

// actIn notes that input is about to go to a document.
func (a *Action) actIn(document *Document) {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.acted, a.isUnsettled = document, true
}

// noteInput comes just before the page gets something that mustn't be repeated unseen.
func (a *Action) noteInput() {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.outcome.SentInput, a.activityAtInput = true, a.activity
}

func (a *Action) promise(key string) {
	if _, known := a.promises[key]; !known {
		a.promises[key] = time.Now().Add(promiseLife)
		a.activity++
	}
}

func (a *Action) fulfil(key string) bool {
	if a == nil {
		return false
	}
	_, known := a.promises[key]
	delete(a.promises, key)
	if known {
		a.activity++
		a.tab.notify()
	}
	return known
}

func (a *Action) extendDeadline() {
	a.deadline = time.Now().Add(settleLimit)
	a.activity++
}

// unlessInterrupted drops the errors that are an action's result and no failure of it.
func unlessInterrupted(err error) error {
	if errors.Is(err, errDialogOpen) || errors.Is(err, errTabClosed) || errors.Is(err, errTabLeft) {
		return nil
	}
	return err
}

// confirm reads back in a document whether input took effect. A document that has since been left, or
// is held by a dialog, has shown that it did.
func (a *Action) confirm(ctx context.Context, document *Document, result any, function string, args ...any) error {
	err := locked(a.browser, document.blocked)
	if err == nil {
		err = document.Call(ctx, result, function, args...)
	}
	if errors.Is(err, ErrDocumentGone) {
		return nil
	}
	return unlessInterrupted(err)
}

// settleAndConfirm is how input ends.
func (a *Action) settleAndConfirm(ctx context.Context, document *Document, function string, args ...any) error {
	if err := a.Settle(ctx); err != nil {
		return err
	}
	return a.confirm(ctx, document, nil, function, args...)
}

// dispatch pipelines input events, and waits until the page has handled the last.
func dispatch[P any](ctx context.Context, a *Action, command protocol.Command[P, protocol.Empty], events ...P) error {
	if len(events) == 0 {
		return nil
	}
	// Input goes to whatever the tab shows, which must still be the document that it is meant for.
	if err := cmp.Or(context.Cause(ctx), locked(a.browser, func() error { return a.acted.blocked() })); err != nil {
		return err
	}
	a.noteInput()
	for _, event := range events[:len(events)-1] {
		post(a.session, command, event)
	}
	_, err := call(ctx, a.session, command, events[len(events)-1])
	if isProtocolError(err) {
		return fault.New(fault.Stale, "Chrome couldn't deliver the input (%v). Look at the page before trying again.", err)
	}
	return unlessInterrupted(err)
}
