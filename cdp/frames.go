package cdp

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// Source is where a document came from. A blank or srcdoc document has its creator's.
type Source struct {
	URL string
	// Address is the server's, unless it isn't known or a proxy stood in between.
	Address netip.Addr
}

// pageContext is a script context of the page's own.
type pageContext struct {
	frame  protocol.FrameID
	unique string
}

// documentResponse is what the network told us of a document before it was committed.
type documentResponse struct {
	loader  protocol.LoaderID
	address netip.Addr
	status  int64
}

// recentResponses is long enough to cover the pages that Back can restore without a request.
type recentResponses []documentResponse

func (r *recentResponses) add(loader protocol.LoaderID, response *network.Response) {
	*r = append((*r)[max(0, len(*r)-1000):], documentResponse{loader, serverAddress(response), response.Status})
}

func serverAddress(response *network.Response) (address netip.Addr) {
	// Chrome doesn't say when it used a proxy, but then it reports the proxy's port and not the URL's.
	if site, err := origin.Of(response.URL); err == nil && int64(site.Port) == response.RemotePort {
		address, _ = netip.ParseAddr(strings.Trim(response.RemoteIPAddress, "[]"))
	}
	return address
}

func (r *recentResponses) find(loader protocol.LoaderID) documentResponse {
	for _, noted := range slices.Backward(*r) {
		if noted.loader == loader {
			return noted
		}
	}
	return documentResponse{}
}

func handleFrames(table handlers) {
	on(table, page.FrameAttached, func(s *session, event *page.EventFrameAttached) {
		if s.tab.documents[event.FrameID] == nil {
			s.commit(&protocol.Frame{ID: event.FrameID, ParentID: event.ParentFrameID, URL: BlankURL})
		}
	})
	on(table, page.FrameNavigated, func(s *session, event *page.EventFrameNavigated) {
		isRestored := event.Type == page.NavigationTypeBackForwardCacheRestore
		if document := s.commit(event.Frame); document != nil && isRestored {
			// Its world was announced ahead of it.
			document.needsHook, document.announcedWorld = true, s.mainWorld
			s.readFrameTree(true)
		}
		if s.tab.isMain(event.Frame.ID) {
			s.tab.committed(event.Frame.LoaderID, isRestored)
		}
	})
	on(table, page.NavigatedWithinDocument, func(s *session, event *page.EventNavigatedWithinDocument) {
		if document := s.tab.documents[event.FrameID]; document != nil {
			if document.url = event.URL; s.tab.isMain(event.FrameID) {
				s.tab.leaveIfRefused()
			}
			s.tab.notify()
		}
	})
	on(table, page.FrameDetached, func(s *session, event *page.EventFrameDetached) {
		// A frame that moves to another process may already have its new document.
		document := s.tab.documents[event.FrameID]
		if document != nil && (event.Reason == page.FrameDetachedReasonRemove || document.session == s) {
			s.tab.dropDocument(document)
		}
		if event.Reason == page.FrameDetachedReasonRemove {
			s.tab.traffic.forget(func(r *request) bool { return r.frame == event.FrameID })
		}
		s.tab.notify()
	})
	on(table, runtime.ExecutionContextCreated, func(s *session, event *runtime.EventExecutionContextCreated) {
		var about struct {
			FrameID   protocol.FrameID `json:"frameId"`
			IsDefault bool             `json:"isDefault"`
		}
		_ = decode(event.Context.AuxData, &about)
		if document := s.tab.documents[about.FrameID]; document != nil && document.session == s && event.Context.Name == s.channel {
			if document.announcedWorld = event.Context.ID; s.tab.isMain(about.FrameID) {
				s.mainWorld = event.Context.ID
			}
		}
		if about.IsDefault {
			s.contexts[int64(event.Context.ID)] = pageContext{about.FrameID, event.Context.UniqueID}
		}
	})
	on(table, runtime.ExecutionContextDestroyed, func(s *session, event *runtime.EventExecutionContextDestroyed) {
		maps.DeleteFunc(s.contexts, func(_ int64, known pageContext) bool { return known.unique == event.ExecutionContextUniqueID })
	})
	on(table, runtime.ExecutionContextsCleared, func(s *session, _ *runtime.EventExecutionContextsCleared) {
		clear(s.contexts)
		s.mainWorld = 0
	})
}

func (t *Tab) isMain(frame protocol.FrameID) bool {
	return string(frame) == string(t.id)
}

func (t *Tab) main() *Document {
	return t.documents[t.mainFrame]
}

// readFrameTree takes in the documents that a session already has.
func (s *session) readFrameTree(needHook bool) {
	postThen(s, page.GetFrameTree, none, func(result page.GetFrameTreeResult, err error) {
		var add func(*page.FrameTree)
		add = func(tree *page.FrameTree) {
			known := s.tab.documents[tree.Frame.ID]
			if known != nil && known.session == s && known.loader == "" && known.needsHook && known.url == tree.Frame.URL+tree.Frame.URLFragment {
				known.loader = tree.Frame.LoaderID
			}
			if known == nil || known.session != s || known.loader != tree.Frame.LoaderID {
				if document := s.commit(tree.Frame); document != nil {
					document.needsHook = needHook
				}
			}
			for _, child := range tree.ChildFrames {
				add(child)
			}
		}
		if err == nil {
			add(result.FrameTree)
		}
		if s.hasFrames = true; !s.hasChildren {
			s.attachChildren()
		}
		s.noteIfReady()
		s.tab.notify()
	})
}

// commit replaces a frame's document.
func (s *session) commit(frame *protocol.Frame) *Document {
	if t := s.tab; s == t.session && frame.ParentID == "" && frame.ID != t.mainFrame {
		if former := t.main(); former != nil {
			t.dropDocument(former)
		}
		t.mainFrame = frame.ID
	}
	t := s.tab
	parent := t.documents[frame.ParentID]
	if parent == nil && !t.isMain(frame.ID) && s.isStale(frame) {
		return nil
	}
	if old := t.documents[frame.ID]; old != nil {
		t.dropDocument(old)
		t.traffic.forget(func(r *request) bool { return r.frame == frame.ID && r.loader != frame.LoaderID && !r.isDocument })
	}
	response := t.responses.find(frame.LoaderID)
	document := &Document{
		session: s, frame: frame.ID, parentFrame: frame.ParentID, loader: frame.LoaderID,
		url: frame.URL + frame.URLFragment, address: response.address, status: response.status,
		isNewborn: t.action != nil,
	}
	if frame.UnreachableURL != "" {
		document.url, document.isErrorPage = frame.UnreachableURL, true
	}
	if frame.URL == "" || frame.URL == ":" {
		document.url = BlankURL
	}
	t.documents[frame.ID] = document
	if t.isMain(frame.ID) && document.url != BlankURL {
		t.hasLoaded = true
		t.observer.Navigated(t.remark(frame.ID, ""))
	}
	if t.trace != nil {
		t.trace.seen = append(t.trace.seen, document)
	}
	t.notify()
	return document
}

// isStale reports whether a frame belongs to a page that the tab has left.
func (s *session) isStale(frame *protocol.Frame) bool {
	return s == s.tab.session && frame.ParentID != ""
}

func (t *Tab) dropDocument(document *Document) {
	// The records of what it did keep it in memory.
	document.isGone, document.owners = true, nil
	delete(t.documents, document.frame)
	for _, child := range t.documents {
		if child.parentFrame == document.frame {
			t.dropDocument(child)
			t.traffic.forget(func(r *request) bool { return r.frame == child.frame })
		}
	}
}

// leaveIfRefused lets go of a person's tab once it shows something that isn't ours to see.
func (t *Tab) leaveIfRefused() {
	main := t.main()
	if t.browser.IsThrowaway() || main == nil || t.ended != nil || (main.url == BlankURL && !t.hasLoaded) {
		return
	}
	if err := t.warden.MayStay(main.source()); err != nil {
		if a := t.action; a != nil && a.tab == t && a.outcome.Refusal == nil {
			a.outcome.Refusal = err
		}
		t.letGo(errTabLeft)
	}
}

func (d *Document) source() Source {
	t := d.session.tab
	if strings.HasPrefix(d.url, "about:") || strings.HasPrefix(d.url, "blob:") {
		creator := t.opener
		if parent := t.documents[d.parentFrame]; parent != nil {
			creator = new(parent.source())
		}
		switch {
		case creator != nil && strings.HasPrefix(d.url, "about:"):
			return *creator
		case creator != nil && sameOrigin(creator.URL, d.url):
			return Source{URL: d.url, Address: creator.Address}
		}
	}
	return Source{URL: d.url, Address: d.address}
}

func sameOrigin(a, b string) bool {
	first, _ := origin.Of(a)
	second, _ := origin.Of(b)
	return first.IsWeb() && first == second
}
