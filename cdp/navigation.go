package cdp

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

const (
	loadTimeout = 30 * time.Second
	// promiseLife is how long we wait for a navigation or popup that a page asked for to begin.
	promiseLife = 500 * time.Millisecond
)

var (
	errLoadTimeout  = fault.New(fault.Timeout, "the page didn't load within %s, so loading was stopped. Check the server, or look at what has arrived.", loadTimeout)
	errStillLoading = fault.New(fault.Timeout, "the tab is still loading a page after %s. You didn't begin that, so it goes on. Look again later.", loadTimeout)
	errResend       = fault.New(fault.Denied, "the page is the answer to a form, which a reload would send again, so it wasn't reloaded. Open a url instead, or go back to the form.")
)

// navigation is the main frame's way from a request to DOMContentLoaded.
type navigation struct {
	loader      protocol.LoaderID
	isCommitted bool
}

func handleNavigation(table handlers) {
	on(table, page.FrameRequestedNavigation, func(s *session, event *page.EventFrameRequestedNavigation) {
		a := s.tab.action
		switch {
		case a == nil:
		case event.Disposition == page.ClientNavigationDispositionCurrentTab:
			if s.tab.navigation == nil && strings.HasPrefix(event.URL, "http") {
				a.promise(string(event.FrameID))
			}
		case len(a.outcome.Popups) == 0:
			a.promise(popupPromise)
		}
	})
	on(table, page.FrameStartedNavigating, func(s *session, event *page.EventFrameStartedNavigating) {
		t := s.tab
		if t.isMain(event.FrameID) && !staysInDocument(event) {
			t.navigation = &navigation{loader: event.LoaderID}
			t.hasCrashed = false
		}
		t.action.fulfil(string(event.FrameID))
		t.notify()
	})
	on(table, page.NavigatedWithinDocument, func(s *session, event *page.EventNavigatedWithinDocument) {
		s.tab.action.fulfil(string(event.FrameID))
	})
	on(table, page.DomContentEventFired, func(s *session, _ *page.EventDomContentEventFired) {
		if t := s.tab; s == t.session && t.navigation != nil && t.navigation.isCommitted {
			t.endNavigation()
		}
	})
	on(table, page.FrameStoppedLoading, func(s *session, event *page.EventFrameStoppedLoading) {
		if s.tab.isMain(event.FrameID) {
			s.tab.endNavigation()
		}
	})
}

func staysInDocument(event *page.EventFrameStartedNavigating) bool {
	return strings.HasSuffix(strings.ToLower(string(event.NavigationType)), "samedocument")
}

func (t *Tab) endNavigation() {
	t.navigation = nil
	if t.action != nil {
		t.action.fulfil(t.ID())
	}
	t.notify()
}

func (t *Tab) committed(loader protocol.LoaderID, isRestored bool) {
	t.traffic.loops = nil
	t.dialog, t.isReloading = nil, false
	// It was on only for the timers of the document before; see hookTimers.
	post(t.session, debugger.Disable, none)
	if t.navigation == nil || t.navigation.loader == loader || t.navigation.isCommitted {
		t.navigation = &navigation{loader: loader, isCommitted: true}
	}
	if isRestored {
		t.endNavigation()
	}
	if a := t.action; a != nil && a.tab == t {
		a.outcome.Navigated = true
		a.extendDeadline()
	}
	t.leaveIfRefused()
	t.notify()
}

// documentFailed hears of a main-frame request that brought no document.
func (t *Tab) documentFailed(event *network.EventLoadingFailed) {
	if t.navigation == nil || string(t.navigation.loader) != string(event.RequestID) || t.navigation.isCommitted {
		return
	}
	if event.Canceled {
		// A download, an empty answer or a refusal: the page stays. After other errors Chrome commits its own.
		t.endNavigation()
	} else if t.action != nil && t.action.tab == t {
		t.action.outcome.LoadError = event.ErrorText
	}
}

// Main waits out a navigation that is under way, and returns the tab's document.
func (t *Tab) Main(ctx context.Context) (main *Document, err error) {
	err = t.until(ctx, loadTimeout, errLoadTimeout, func() (bool, error) {
		main = t.main()
		return main != nil && t.isReady && t.navigation == nil, t.blocked()
	})
	if err != errLoadTimeout { //nolint:errorlint // The very value that was passed in.
		return main, err
	}
	if !locked(t.browser, t.isLoadOurs) {
		return main, errStillLoading
	}
	t.stopLoading()
	return main, err
}

// isLoadOurs is false for what may be a person's own long upload.
func (t *Tab) isLoadOurs() bool {
	a := t.action
	return t.isOurs || t.browser.IsThrowaway() || (a != nil && (a.isLoad || a.outcome.SentInput))
}

// Current returns the tab's document as it is this moment, whether or not it can answer.
func (t *Tab) Current() *Document {
	return locked(t.browser, t.main)
}

// Departure returns a function that waits until the tab no longer shows what it does now: that document, at that
// address, with that dialog if it has one.
func (t *Tab) Departure() func(context.Context) error {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	main, dialog, hadCrashed := t.main(), t.dialog, t.hasCrashed
	address := withoutAnchor(main.url)
	return func(ctx context.Context) error {
		return t.until(ctx, math.MaxInt64, nil, func() (bool, error) {
			return main.isGone || (t.hasCrashed && !hadCrashed) || withoutAnchor(main.url) != address || (dialog != nil && t.dialog != dialog), nil
		})
	}
}

// withoutAnchor drops a fragment that is no route, as pages rewrite those while they scroll.
func withoutAnchor(url string) string {
	rest, _, _ := strings.Cut(url, "#")
	return rest + origin.RouteOf(url)
}

// Documents returns the tab's document and those of all its frames.
func (t *Tab) Documents() []*Document {
	return locked(t.browser, func() []*Document { return slices.Collect(maps.Values(t.documents)) })
}

func (t *Tab) stopLoading() {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	post(t.session, page.StopLoading, none)
	t.endNavigation()
}

// Navigate loads a URL.
func (a *Action) Navigate(ctx context.Context, url string) error {
	a.beforeLeaving()
	result, err := send(a.session, page.Navigate, page.NavigateParams{URL: url}).within(loadTimeout).waitUnless(ctx, a.tab.blockedButForCrash)
	if err == errNoAnswer { //nolint:errorlint // Never wrapped.
		a.tab.stopLoading()
		return errLoadTimeout
	}
	if isProtocolError(err) {
		return fault.New(fault.BadInput, "Chrome can't open that URL (%v).", err)
	}
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	if result.IsDownload && len(a.tab.downloads) == 0 {
		a.promise(downloadPromise)
	} else if !result.IsDownload && result.ErrorText != "" && a.outcome.LoadError == "" {
		a.outcome.LoadError = result.ErrorText
	}
	return unlessInterrupted(err)
}

func (t *Tab) blockedButForCrash() error {
	if t.hasCrashed && t.ended == nil {
		return nil
	}
	return t.blocked()
}

// IsStuck reports whether the page left the last question unanswered.
func (t *Tab) IsStuck() bool {
	return locked(t.browser, func() bool { return t.session != nil && t.session.isStuck })
}

// beforeLeaving frees a page of ours that is stuck in a script, which would block its own replacement.
func (a *Action) beforeLeaving() {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.isUnsettled, a.isLoad = true, true
	if a.session.isStuck && (a.tab.isOurs || a.browser.IsThrowaway()) {
		post(a.session, runtime.TerminateExecution, none)
	}
}

// Reload loads the page again, unless that would send a form again.
func (a *Action) Reload(ctx context.Context) error {
	a.beforeLeaving()
	a.expectNavigation()
	a.browser.mu.Lock()
	a.tab.isReloading = true
	a.browser.mu.Unlock()
	_, err := send(a.session, page.Reload, page.ReloadParams{}).within(loadTimeout).waitUnless(ctx, a.tab.blockedButForCrash)
	return unlessInterrupted(err)
}

func (a *Action) expectNavigation() {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.promise(a.tab.ID())
}

// HistoryEntry is a page that the tab can go back or forward to.
type HistoryEntry struct {
	id  int64
	URL string
}

// History returns the entry that lies so many steps from the current one.
func (t *Tab) History(ctx context.Context, steps int64) (HistoryEntry, error) {
	s := locked(t.browser, func() *session { return t.session })
	history, err := send(s, page.GetNavigationHistory, none).waitUnless(ctx, t.blockedButForCrash)
	if err != nil {
		return HistoryEntry{}, err
	}
	index := history.CurrentIndex + steps
	if index < 0 || index >= int64(len(history.Entries)) || history.Entries[index].URL == BlankURL {
		return HistoryEntry{}, fault.New(fault.NavigationFailed, "the tab's history has no page in that direction.")
	}
	return HistoryEntry{history.Entries[index].ID, history.Entries[index].URL}, nil
}

// Revisit goes to an entry of the tab's history.
func (a *Action) Revisit(ctx context.Context, entry HistoryEntry) error {
	a.beforeLeaving()
	a.expectNavigation()
	_, err := call(ctx, a.session, page.NavigateToHistoryEntry, page.NavigateToHistoryEntryParams{EntryID: entry.id})
	return unlessInterrupted(err)
}
