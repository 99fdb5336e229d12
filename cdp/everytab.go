package cdp

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/blocker"
)

// This file takes the ad blocker to the tabs that nobody drives. Their sessions have no Tab, so nothing can read or act through them.

// SiftEveryTab extends the ad blocker to all of the browser's tabs, or takes it back to those that we drive.
func (b *Browser) SiftEveryTab(ctx context.Context, isOn bool) error {
	b.switchingSieves.Lock()
	defer b.switchingSieves.Unlock()
	if overseer := locked(b, func() *session { return b.overseer }); isOn == (overseer != nil) {
		return nil
	} else if !isOn {
		b.dismissOverseer()
		return nil
	}
	// On a session of its own, every target that is announced is one that Chrome attached for this.
	attached, err := call(ctx, b.root, target.AttachToBrowserTarget, none)
	if err != nil {
		return err
	}
	overseer := &session{browser: b, id: attached.SessionID, ownHandlers: handlers{}}
	overseer.overseer = overseer
	handleEveryTab(overseer.ownHandlers)
	b.mu.Lock()
	b.sessions[overseer.id], b.overseer = overseer, overseer
	b.mu.Unlock()
	// Chrome doesn't always hold a new tab's first request back for us, but it does stop it at this gate.
	post(overseer, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{documentRequests}})
	_, err = call(ctx, overseer, target.SetAutoAttach, pausingNew(target.Filter{{Type: "page"}}))
	return err
}

func pausingNew(kinds target.Filter) target.SetAutoAttachParams {
	return target.SetAutoAttachParams{AutoAttach: true, WaitForDebuggerOnStart: true, Flatten: new(true), Filter: kinds}
}

// dismissOverseer lets go of the tabs, once their hidden elements have had a moment to be shown again.
func (b *Browser) dismissOverseer() {
	b.mu.Lock()
	defer b.mu.Unlock()
	dismissed := b.overseer
	b.overseer = nil
	for _, s := range b.sessions {
		if s.overseer == dismissed && s.sieve != nil && !s.defersToDriver() {
			s.resift()
		}
	}
	// A frozen tab never answers.
	time.AfterFunc(promiseLife, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		post(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: dismissed.id})
		maps.DeleteFunc(b.sessions, func(_ target.SessionID, s *session) bool { return s.overseer == dismissed })
	})
}

// rulesFor returns the blocker's rules for a page, or nil if this session is to leave it alone.
func (s *session) rulesFor(url string) *blocker.Page {
	if s.overseer != nil && s.overseer != s.browser.overseer {
		return nil
	}
	return s.browser.options.Blocker(url)
}

// defersToDriver leaves a tab that is driven to that session, which can tell its diagnostics what was blocked.
func (s *session) defersToDriver() bool {
	driven := s.browser.tabs[s.sieve.tab]
	return s.tab == nil && driven != nil && driven.sieve != nil
}

func (b *Browser) expectPage(tab target.ID, url string) {
	for _, s := range b.sessions {
		if s.sieve != nil && s.sieve.tab == tab && !s.isChild {
			s.expectDocument(s.sieve.main, url)
		}
	}
}

// leaveIfAutomated lets go of a tab in a context that a program made, such as a run's, which must see pages as they are.
func (s *session) leaveIfAutomated(home protocol.BrowserContextID) {
	postThen(s.browser.root, target.GetBrowserContexts, none, func(made target.GetBrowserContextsResult, _ error) {
		if slices.Contains(made.BrowserContextIDs, home) {
			post(s.overseer, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.id})
		}
	})
}

func handleEveryTab(table handlers) {
	on(table, target.AttachedToTarget, func(parent *session, event *target.EventAttachedToTarget) {
		b, info := parent.browser, event.TargetInfo
		s := &session{browser: b, id: event.SessionID, ownHandlers: parent.ownHandlers, sifting: sifting{sieve: parent.sieve, overseer: parent.overseer}, isWorker: info.Type == "service_worker", workerURL: info.URL, workerKind: info.Type}
		// A page's own workers are attached to only because Chrome would otherwise leave them waiting.
		if info.Type == "worker" || strings.HasPrefix(info.URL, "chrome-extension:") || strings.HasPrefix(info.URL, "devtools:") {
			post(s, runtime.RunIfWaitingForDebugger, none)
			post(parent, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.id})
			return
		}
		if b.sessions[s.id] = s; parent == parent.overseer {
			s.leaveIfAutomated(info.BrowserContextID)
			s.sieve, info = newSieve(info.TargetID), nil
		}
		if !s.isWorker {
			s.installGate()
			post(s, page.Enable, page.EnableParams{})
			post(s, target.SetAutoAttach, pausingNew(childTargets))
		}
		s.startSifting(info)
		post(s, runtime.RunIfWaitingForDebugger, none)
	})
	on(table, target.DetachedFromTarget, func(parent *session, event *target.EventDetachedFromTarget) {
		if gone := parent.browser.sessions[event.SessionID]; gone != nil {
			maps.DeleteFunc(parent.browser.sessions, func(_ target.SessionID, s *session) bool {
				return s == gone || (!gone.isChild && s.sieve == gone.sieve)
			})
		}
	})
	on(table, fetch.RequestPaused, func(s *session, event *fetch.EventRequestPaused) {
		if s == s.overseer {
			s.browser.expectPage(target.ID(event.FrameID), event.Request.URL)
		}
		if !s.sift(event) {
			post(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: event.RequestID})
		}
	})
}
