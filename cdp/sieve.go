package cdp

import (
	"cmp"
	"maps"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/blocker"
)

// BlockedByUs is the failure of a request that the ad blocker stopped.
const BlockedByUs = "blocked by tabwarden's ad blocker"

// sieve is the ad blocker at work in one tab. Its sessions share it, and browser.mu guards it.
type sieve struct {
	tab    target.ID
	main   *siftedFrame
	frames map[protocol.FrameID]*siftedFrame
	// count is of the requests that were blocked on the page.
	count int
	// stopped holds the latest of those, and firstURLs where the latest requests were sent before any redirect.
	stopped   map[network.RequestID]bool
	firstURLs map[fetch.RequestID]string
}

// sifting is a session's own part in that.
type sifting struct {
	sieve *sieve
	// overseer is set in a session that does nothing else.
	overseer *session
	// isChild says that it is a frame's or a worker's.
	isChild bool
	// pausesAll says that every request waits for us, and not only those for documents.
	pausesAll   bool
	workerRules *blocker.Page
	scripts     []*coverScript
	holes       map[protocol.FrameID][]string
}

type siftedFrame struct {
	id, parent protocol.FrameID
	session    *session
	now        siftedDocument
	// next is the document that is on its way. Its first requests can reach us ahead of the news that it is there.
	next *siftedDocument
}

type siftedDocument struct {
	url string
	// rules is nil on a page that is left alone.
	rules *blocker.Page
	// early counts what was blocked before it was announced.
	early int
}

func newSieve(tab target.ID) *sieve {
	v := &sieve{tab: tab, frames: map[protocol.FrameID]*siftedFrame{}, stopped: map[network.RequestID]bool{}, firstURLs: map[fetch.RequestID]string{}}
	v.main = v.frame(protocol.FrameID(tab))
	return v
}

func (v *sieve) frame(id protocol.FrameID) *siftedFrame {
	if id == "" {
		return v.main
	}
	if v.frames[id] == nil {
		v.frames[id] = &siftedFrame{id: id}
	}
	return v.frames[id]
}

// hasStopped reports whether a request failed because of the blocker.
func (v *sieve) hasStopped(id network.RequestID) bool {
	return v != nil && v.stopped[id]
}

// handleSifting keeps track of frames for the sessions that have a sieve, whether or not their tab is driven.
func handleSifting(table handlers) {
	on(table, page.FrameAttached, func(s *session, event *page.EventFrameAttached) {
		s.sieve.frame(event.FrameID).parent = event.ParentFrameID
	})
	// A page that a service worker serves passes no gate.
	on(table, page.FrameStartedNavigating, func(s *session, event *page.EventFrameStartedNavigating) {
		if f := s.sieve.frame(event.FrameID); f == s.sieve.main && !staysInDocument(event) {
			s.expectDocument(f, event.URL)
		}
	})
	on(table, page.FrameNavigated, func(s *session, event *page.EventFrameNavigated) { s.siftDocument(event.Frame) })
	on(table, page.NavigatedWithinDocument, func(s *session, event *page.EventNavigatedWithinDocument) {
		s.sieve.frame(event.FrameID).now.url = event.URL
	})
	on(table, page.FrameStoppedLoading, func(s *session, event *page.EventFrameStoppedLoading) {
		if f := s.sieve.frames[event.FrameID]; f != nil {
			f.next = nil
		}
	})
	on(table, page.FrameDetached, func(s *session, event *page.EventFrameDetached) {
		if event.Reason == page.FrameDetachedReasonRemove {
			delete(s.sieve.frames, event.FrameID)
		}
	})
}

// documentAt judges a page by its own address, and a frame by its page's.
func (s *session) documentAt(f *siftedFrame, url string) siftedDocument {
	main := s.sieve.main
	switch {
	case f == main:
		return siftedDocument{url: url, rules: s.rulesFor(url)}
	case main.now.rules == nil && main.next != nil:
		return siftedDocument{url: url, rules: main.next.rules}
	}
	return siftedDocument{url: url, rules: main.now.rules}
}

// expectDocument readies the session for a document before it is requested, so that nothing in it is ahead of us.
func (s *session) expectDocument(f *siftedFrame, url string) {
	if f.next == nil || f.next.url != url {
		f.next = new(s.documentAt(f, url))
		s.cover(*f.next, f == s.sieve.main)
	}
}

func (s *session) siftDocument(frame *protocol.Frame) {
	v, f := s.sieve, s.sieve.frame(frame.ID)
	early := cmp.Or(f.next, &siftedDocument{}).early
	if frame.ParentID == "" && !s.isChild {
		v.main, v.count = f, early
		maps.DeleteFunc(v.frames, func(_ protocol.FrameID, other *siftedFrame) bool { return other != f && other.next == nil })
	}
	f.session, f.parent, f.next = s, frame.ParentID, nil
	f.now = s.documentAt(f, frame.URL)
	if s.cover(f.now, f == v.main); f == v.main && f.now.rules == nil {
		s.pauseAllRequests(false)
	}
}

// startSifting takes in the documents that a new session has or, in a frame or worker of its own, is about to have.
func (s *session) startSifting(info *target.Info) {
	if s.isChild = info != nil; s.isWorker {
		if info.Type == "service_worker" {
			s.workerRules = s.rulesFor(info.URL)
			s.pauseAllRequests(s.workerRules != nil)
		}
		return
	}
	if s.isChild {
		if next := s.sieve.frame(protocol.FrameID(info.TargetID)).next; next != nil {
			s.cover(*next, false)
			return
		}
	}
	s.siftFrameTree()
}

func (s *session) siftFrameTree() {
	postThen(s, page.GetFrameTree, none, func(result page.GetFrameTreeResult, err error) {
		for trees := []*page.FrameTree{result.FrameTree}; err == nil && len(trees) > 0; trees = append(trees[1:], trees[0].ChildFrames...) {
			if f := s.sieve.frame(trees[0].Frame.ID); f.session == nil && f.next == nil {
				s.siftDocument(trees[0].Frame)
			}
		}
	})
}

var requestKinds = map[network.ResourceType]blocker.Kind{
	network.ResourceTypeDocument: blocker.Frame, network.ResourceTypeScript: blocker.Script, network.ResourceTypeImage: blocker.Image,
	network.ResourceTypeStylesheet: blocker.Stylesheet, network.ResourceTypeFont: blocker.Font, network.ResourceTypeMedia: blocker.Media,
	network.ResourceTypeXHR: blocker.Fetch, network.ResourceTypeFetch: blocker.Fetch, network.ResourceTypeEventSource: blocker.Fetch,
	network.ResourceTypePing: blocker.Ping,
}

// sift fails a paused request if it is an ad's, and reports whether it did. A page itself always opens.
func (s *session) sift(event *fetch.EventRequestPaused) bool {
	v, url := s.sieve, event.Request.URL
	if v == nil {
		return false
	}
	kind, f := cmp.Or(requestKinds[event.ResourceType], blocker.Other), v.frame(event.FrameID)
	if s.isWorker && s.browser.isPageOnItsWay(url) {
		return false
	}
	if kind == blocker.Frame && f == v.main && !s.isWorker {
		s.expectDocument(f, url)
		return false
	}
	if kind == blocker.Frame {
		f = cmp.Or(v.frames[f.parent], v.main)
	}
	sender := v.senderIn(f, event.Request)
	if s.isWorker {
		sender = &siftedDocument{url: s.workerURL, rules: s.workerRules}
	}
	isBlocked := false
	if sender.rules != nil && !s.defersToDriver() {
		isBlocked, _ = sender.rules.Judge(blocker.Request{URL: url, Method: event.Request.Method, Document: sender.url, Kind: kind})
	}
	first := cmp.Or(v.firstURLs[event.RedirectedRequestID], url)
	leavesHole := kind&(blocker.Image|blocker.Frame|blocker.Media) != 0 && sender.rules != nil && !s.isWorker
	if !isBlocked {
		if leavesHole {
			remember(v.firstURLs, event.RequestID, first)
		}
		if kind == blocker.Frame && !s.isWorker {
			s.expectDocument(v.frame(event.FrameID), url)
		}
		return false
	}
	if v.count++; sender == v.main.next {
		sender.early++
	}
	if remember(v.stopped, event.NetworkID, true); leavesHole {
		cmp.Or(f.session, s).closeHole(f.id, first)
	}
	post(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: network.ErrorReasonBlockedByClient})
	return true
}

// isPageOnItsWay recognises a page that a service worker fetches, which Chrome reports as any other request.
func (b *Browser) isPageOnItsWay(url string) bool {
	for _, s := range b.sessions {
		if s.sieve != nil && s.sieve.main.next != nil {
			if wanted, _, _ := strings.Cut(s.sieve.main.next.url, "#"); wanted == url {
				return true
			}
		}
	}
	return false
}

func remember[K comparable, V any](latest map[K]V, key K, value V) {
	if len(latest) >= mostTracked {
		clear(latest)
	}
	latest[key] = value
}

// senderIn returns the document of a frame that made a request. A blank one goes by the document around it.
func (v *sieve) senderIn(f *siftedFrame, request *network.Request) *siftedDocument {
	if referrer, _ := request.Headers["Referer"].(string); f.next != nil && (referrer == "" || sameOrigin(referrer, f.next.url) || !sameOrigin(referrer, f.now.url)) {
		return f.next
	}
	if strings.HasPrefix(f.now.url, "http") || f == v.main {
		return &f.now
	}
	return v.senderIn(cmp.Or(v.frames[f.parent], v.main), request)
}

// Sifted is a page that the blocker is at work on.
type Sifted struct {
	URL     string `json:"url"`
	Blocked int    `json:"blocked"`
}

// SiftedPages returns the page of each tab that the blocker can reach, also where its settings leave that alone.
func (b *Browser) SiftedPages() (pages []Sifted) {
	b.mu.Lock()
	defer b.mu.Unlock()
	byTab := map[target.ID]Sifted{}
	for _, s := range b.sessions {
		if v := s.sieve; v != nil && !s.isChild {
			byTab[v.tab] = Sifted{v.main.now.url, byTab[v.tab].Blocked + v.count}
		}
	}
	for _, sifted := range byTab {
		if strings.HasPrefix(sifted.URL, "http") {
			pages = append(pages, sifted)
		}
	}
	return pages
}

// Resift puts a change of the blocker's settings in force in the pages that are open.
func (b *Browser) Resift() {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, s := range b.sessions {
		if s.sieve != nil {
			s.resift()
		}
	}
}

func (s *session) resift() {
	if s.isWorker {
		s.startSifting(&target.Info{Type: s.workerKind, URL: s.workerURL})
	}
	if s.isChild {
		return
	}
	rules := s.rulesFor(s.sieve.main.now.url)
	for _, f := range s.sieve.frames {
		wasCovered := f.now.rules != nil
		if f.now.rules = rules; f.session != nil && rules != nil {
			f.session.cover(f.now, false)
		} else if f.session != nil && wasCovered {
			f.session.dropScripts(nil)
			f.session.inBlockersWorld(f.id, "uncover()")
			f.session.pauseAllRequests(false)
		}
	}
}
