package cdp

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var (
	errTabClosed = fault.New(fault.NotFound, "the tab was closed. Use browser_tabs to pick another, or navigate to open one.")
	errTabLeft   = fault.New(fault.Denied, "the tab went to a page that isn't granted, so we let go of it. Navigate to open another.")
	errTakenOver = fault.New(fault.Stale, "another caller has used the tab since. Look again.")
	errCrashed   = fault.New(fault.BrowserGone, "the tab crashed. Navigate or reload to go on.")
)

// Warden decides what a tab may load and show. Its methods are called from the reader's goroutine, so
// they must be quick and must not call back into this package.
type Warden interface {
	// MayNavigate judges a document request before it is sent, and again at each redirect.
	MayNavigate(Navigation) error
	// MayRead judges a document by where it came from.
	MayRead(Source) error
	// MayDownload judges a download that an action has begun.
	MayDownload() error
	// MayStay judges the top document of a person's tab. On a refusal we let go of the tab.
	MayStay(Source) error
	// ForPopup returns the warden of a tab that this one opened, whose Adopt is called next.
	ForPopup(id string) Warden
	Adopt(*Tab)
	// Observer returns who is to hear what the tab does.
	Observer() Observer
}

// Tab is a page that we are attached to.
type Tab struct {
	browser  *Browser
	id       target.ID
	warden   Warden
	observer Observer
	// isOurs says that we opened it, so that none of a person's work is in it.
	isOurs bool
	// abandoned is set a moment ahead of ended.
	abandoned atomic.Pointer[error]

	// Guarded by browser.mu.
	session *session
	// mainFrame has the tab's own ID, unless the tab has ever shown a page that was prerendered.
	mainFrame protocol.FrameID
	// changed is closed and replaced whenever something that a waiter may care about happens.
	changed chan struct{}
	isReady bool
	// hasLoaded says that it has shown more than its first blank page. A later one may be any origin's.
	hasLoaded   bool
	forgetsPast bool
	// onlyReads spares it all that acting and recording need, which takes most of the time of attaching.
	onlyReads  bool
	hasCrashed bool
	// isReloading lasts through a beforeunload dialog, until the page comes.
	isReloading bool
	ended       error
	// context is that of its Space, if it is in one.
	context   protocol.BrowserContextID
	emulation Emulation
	trace     *trace
	// opener is where the page came from that opened this one, which a blank popup inherits.
	opener        *Source
	documents     map[protocol.FrameID]*Document
	responses     recentResponses
	navigation    *navigation
	traffic       traffic
	sieve         *sieve
	dialog        *Dialog
	downloads     []*Download
	downloadsLeft int
	action        *Action
	stopDrawing   *time.Timer
	picked        *picked
	hearDeed      func(Remark)
}

func handleTargets(table handlers) {
	on(table, target.TargetCreated, func(s *session, event *target.EventTargetCreated) {
		if event.TargetInfo.Type == "page" {
			s.browser.noteNewPage(event.TargetInfo)
		} else {
			s.browser.observeSharedWorker(event.TargetInfo)
		}
	})
	on(table, target.TargetDestroyed, func(s *session, event *target.EventTargetDestroyed) {
		s.browser.options.TabClosed(string(event.TargetID))
	})
	on(table, target.AttachedToTarget, func(parent *session, event *target.EventAttachedToTarget) {
		if info := event.TargetInfo; parent.tab == nil && parent.id != "" && info.Subtype == "" {
			parent.page = info.TargetID
		}
		if parent.tab != nil {
			child := parent.tab.newSession(event.SessionID)
			child.isWorker, child.workerURL, child.workerKind = event.TargetInfo.Type != "iframe", event.TargetInfo.URL, event.TargetInfo.Type
			if info := event.TargetInfo; !child.isWorker && !event.WaitingForDebugger {
				// It can be judged by this at once, even if it never answers.
				if document := child.commit(&protocol.Frame{ID: protocol.FrameID(info.TargetID), ParentID: info.ParentFrameID, URL: info.URL}); document != nil {
					document.needsHook = true
				}
			}
			child.prepare(event.WaitingForDebugger, event.TargetInfo)
		}
	})
	on(table, target.DetachedFromTarget, func(parent *session, event *target.EventDetachedFromTarget) {
		if s := parent.browser.sessions[event.SessionID]; s != nil && s.tab != nil {
			delete(s.browser.sessions, s.id)
			s.tab.dropSession(s)
		}
	})
	on(table, inspector.TargetCrashed, func(s *session, _ *inspector.EventTargetCrashed) {
		if s.tab != nil && s == s.tab.session {
			s.tab.hasCrashed = true
			s.tab.navigation = nil
			s.tab.notify()
		}
	})
	on(table, debugger.Paused, func(s *session, _ *debugger.EventPaused) {
		post(s, debugger.Resume, debugger.ResumeParams{})
	})
}

func (b *Browser) newTab(id target.ID, warden Warden, isBlank bool) *Tab {
	tab := &Tab{browser: b, id: id, mainFrame: protocol.FrameID(id), warden: warden, observer: warden.Observer(), isOurs: isBlank, downloadsLeft: 1, changed: make(chan struct{}), documents: map[protocol.FrameID]*Document{}}
	b.tabs[id] = tab
	params := target.AttachToTargetParams{TargetID: id, Flatten: new(true)}
	postThen(b.root, target.AttachToTarget, params, func(attached target.AttachToTargetResult, err error) {
		if err != nil {
			tab.end(errTabClosed)
			return
		}
		if tab.ended != nil {
			post(b.root, target.DetachFromTarget, target.DetachFromTargetParams(attached))
			return
		}
		if b.options.Blocker != nil && !tab.onlyReads {
			tab.sieve = newSieve(id)
		}
		tab.session = tab.newSession(attached.SessionID)
		// A popup can open a dialog before it has told us of its document.
		tab.session.commit(&protocol.Frame{ID: protocol.FrameID(id), URL: BlankURL})
		tab.session.prepare(isBlank && tab.opener == nil, nil)
		tab.notify()
	})
	return tab
}

func (t *Tab) newSession(id target.SessionID) *session {
	s := &session{browser: t.browser, id: id, tab: t, channel: "_" + rand.Text()[:12], contexts: map[int64]pageContext{}, sifting: sifting{sieve: t.sieve}}
	t.browser.sessions[id] = s
	return s
}

// prepare switches on what we need from a new session, without waiting for any of it.
// isEmpty says that no document of interest has been loaded in it yet. The tab's own session has no child.
func (s *session) prepare(isEmpty bool, child *target.Info) {
	b, tab := s.browser, s.tab
	post(s, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(10 << 20)), MaxPostDataSize: new(int64(4096))})
	// Chrome replays what it has kept before it answers the commands that switch a domain on.
	s.isReplaying = tab.forgetsPast && !isEmpty
	defer postThen(s, runtime.RunIfWaitingForDebugger, none, func(protocol.Empty, error) { s.isReplaying = false })
	if s.sieve != nil {
		defer s.startSifting(child)
	}
	if tab.emulation != (Emulation{}) {
		s.emulate()
	}
	// Frames that are there already are attached to once their parents are known.
	if isEmpty || s.isWorker || tab.opener != nil {
		s.attachChildren()
	}
	if s.isWorker {
		post(s, runtime.Enable, none)
		return
	}
	if !tab.onlyReads {
		s.installGate()
	}
	post(s, page.Enable, page.EnableParams{})
	if s == tab.session {
		post(s, inspector.Enable, none)
		// Background tabs otherwise stall input, frames and timers.
		post(s, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
		// A prerendered page would arrive without passing the gate.
		post(s, page.SetPrerenderingAllowed, page.SetPrerenderingAllowedParams{IsAllowed: false})
		tab.emulateScreen()
	}
	if s.readFrameTree(!isEmpty); tab.onlyReads {
		return
	}
	post(s, runtime.Enable, none)
	post(s, accessibility.Enable, none)
	if b.options.Observes {
		post(s, log.Enable, none)
		post(s, protocol.Command[protocol.Empty, protocol.Empty]{Method: "Audits.enable"}, none)
		post(s, runtime.AddBinding, runtime.AddBindingParams{Name: signalFunction, ExecutionContextName: s.channel})
	}
	post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: b.script.forWorld(s.channel), WorldName: s.channel, IncludeCommandLineAPI: new(true),
	})
	post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{
		Source: inHook("timers", fmt.Sprintf("reportTimers(%q, %s)", s.channel, encode(timerFunctions))),
	})
}

var childTargets = target.Filter{{Type: "iframe"}, {Type: "worker"}, {Type: "service_worker"}}

// attachChildren asks for a session on each worker, and on each frame in another process.
func (s *session) attachChildren() {
	postThen(s, target.SetAutoAttach, pausingNew(childTargets), func(protocol.Empty, error) {
		s.hasChildren = true
		s.noteIfReady()
	})
}

func (s *session) noteIfReady() {
	if t := s.tab; s == t.session && s.hasFrames && s.hasChildren {
		t.isReady = true
		t.leaveIfRefused()
		t.notify()
	}
}

func (t *Tab) dropSession(s *session) {
	if s == t.session {
		t.end(errTabClosed)
		return
	}
	for _, document := range t.documents {
		if document.session == s {
			t.dropDocument(document)
		}
	}
	t.traffic.forget(func(r *request) bool { return r.session == s })
	t.notify()
}

// end marks the tab as no longer ours, for a reason that later calls are told.
func (t *Tab) end(reason error) {
	if t.ended != nil {
		return
	}
	t.ended = reason
	delete(t.browser.tabs, t.id)
	for id, s := range t.browser.sessions {
		if s.tab == t {
			delete(t.browser.sessions, id)
		}
	}
	for _, document := range t.documents {
		document.isGone = true
	}
	t.notify()
}

// letGo detaches from a person's tab.
func (t *Tab) letGo(reason error) {
	if t.ended == nil && t.session != nil {
		post(t.browser.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: t.session.id})
	}
	t.end(reason)
}

// Abandon is LetGo for a Warden, which may not wait. No input is sent and nothing is asked once it has returned.
func (t *Tab) Abandon(reason error) {
	t.abandoned.CompareAndSwap(nil, &reason)
	go t.LetGo(reason)
}

// LetGo detaches from the tab and leaves it open. All that is under way in it fails with the reason.
func (t *Tab) LetGo(reason error) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.letGo(reason)
}

func (t *Tab) notify() {
	close(t.changed)
	t.changed = make(chan struct{})
	if t.action != nil && t.action.tab != t {
		t.action.tab.notify()
	}
}

func (t *Tab) ending() error {
	if reason := t.abandoned.Load(); reason != nil && t.ended == nil {
		return *reason
	}
	return t.ended
}

// blocked says why the page can't answer, if it can't.
func (t *Tab) blocked() error {
	switch {
	case t.ending() != nil:
		return t.ending()
	case t.hasCrashed:
		return errCrashed
	case t.dialog != nil:
		return errDialogOpen
	}
	return nil
}

// until waits for a condition on the tab, which is tested with browser.mu held.
func (t *Tab) until(ctx context.Context, limit time.Duration, overdue error, holds func() (bool, error)) error {
	timeout := time.NewTimer(limit)
	defer timeout.Stop()
	for {
		t.browser.mu.Lock()
		isMet, err := holds()
		changed := t.changed
		t.browser.mu.Unlock()
		if isMet || err != nil {
			return err
		}
		select {
		case <-changed:
		case <-timeout.C:
			return overdue
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// locked reads or changes the browser's state.
func locked[T any](b *Browser, access func() T) T {
	b.mu.Lock()
	defer b.mu.Unlock()
	return access()
}

// ID is the browser's name for the tab, as in PageInfo.
func (t *Tab) ID() string {
	return string(t.id)
}

// OnlyReads reports whether the tab was attached to for a moment's reading.
func (t *Tab) OnlyReads() bool {
	return t.onlyReads
}

// Ended says why the tab can no longer be used, if it can't.
func (t *Tab) Ended() error {
	return locked(t.browser, t.ending)
}

// Lost says why the tab has no page any more, if it has ended or crashed.
func (t *Tab) Lost() error {
	return locked(t.browser, func() error {
		if t.hasCrashed && t.ending() == nil {
			return errCrashed
		}
		return t.ending()
	})
}

// Close closes the tab, without asking the page.
func (t *Tab) Close(ctx context.Context) error {
	if _, err := call(ctx, t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id}); err != nil {
		return err
	}
	return t.until(ctx, answerTimeout, errNoAnswer, func() (bool, error) { return t.ended != nil, nil })
}

// Raise brings the tab to the front of its window.
func (t *Tab) Raise(ctx context.Context) error {
	_, err := call(ctx, t.browser.root, target.ActivateTarget, target.ActivateTargetParams{TargetID: t.id})
	return err
}

// drawingLinger is as long as a call can be.
const drawingLinger = 45 * time.Second

// keepDrawing makes a tab that may be in the background draw at full rate for a while, without raising it.
// Chrome gives a tab that nobody watches ten frames a second and no screenshots; a tiny screencast is a watcher.
func (t *Tab) keepDrawing() {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	if t.ended != nil || (b.IsThrowaway() && !b.options.Headed && len(b.tabs) == 1) {
		return
	}
	if t.stopDrawing != nil && t.stopDrawing.Reset(drawingLinger) {
		return
	}
	post(t.session, page.StartScreencast, page.StartScreencastParams{MaxWidth: 16, MaxHeight: 16, EveryNthFrame: 1 << 20})
	if t.stopDrawing == nil {
		// The timer outlives a tab that closes, and mustn't keep its records in memory.
		bare := &session{browser: b, id: t.session.id}
		t.stopDrawing = time.AfterFunc(drawingLinger, func() { post(bare, page.StopScreencast, none) })
	}
}
