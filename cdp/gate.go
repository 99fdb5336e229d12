package cdp

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/security"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// Navigation is a document request that has not been sent yet.
type Navigation struct {
	URL, Method string
	// ByAgent says that it comes from an action: the tab's own, or that of the frame that was acted in.
	ByAgent bool
}

// Site says how to connect to one origin.
type Site struct {
	Origin           origin.Origin
	AcceptSelfSigned bool
	Headers          map[string]string
}

// cdproto leaves these out as deprecated, but their replacement accepts every certificate of every origin.
var (
	overrideCertificateErrors = protocol.Command[map[string]any, protocol.Empty]{Method: "Security.setOverrideCertificateErrors"}
	handleCertificateError    = protocol.Command[map[string]any, protocol.Empty]{Method: "Security.handleCertificateError"}
	certificateError          = protocol.Event[struct {
		EventID    int64  `json:"eventId"`
		ErrorType  string `json:"errorType"`
		RequestURL string `json:"requestURL"`
	}]{Method: "Security.certificateError"}
)

var documentRequests = &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument}

// installGate makes the session's document requests, and those to configured sites, wait for us.
func (s *session) installGate() {
	if s.tab != nil && s == s.tab.session && slices.ContainsFunc(s.browser.options.Sites, func(site Site) bool { return site.AcceptSelfSigned }) {
		post(s, security.Enable, none)
		post(s, overrideCertificateErrors, map[string]any{"override": true})
	}
	s.pauseRequests()
}

func (s *session) pauseRequests() {
	patterns := []*fetch.RequestPattern{documentRequests}
	for _, site := range s.browser.options.Sites {
		if len(site.Headers) > 0 && s.tab != nil {
			patterns = append(patterns, &fetch.RequestPattern{URLPattern: site.Origin.String() + "/*"})
		}
	}
	if s.pausesAll {
		patterns = []*fetch.RequestPattern{{URLPattern: "http*"}, documentRequests}
	}
	post(s, fetch.Enable, fetch.EnableParams{Patterns: patterns})
}

// pauseAllRequests widens the gate for the ad blocker, or narrows it again.
func (s *session) pauseAllRequests(isWanted bool) {
	if s.pausesAll != isWanted {
		s.pausesAll = isWanted
		s.pauseRequests()
	}
}

// watchPopups counts those who need the gate on the browser itself. A popup's first request is made
// before anything can attach to it, so only that gate sees it in time.
func (b *Browser) watchPopups(change int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.popupWatches += change
	switch b.popupWatches {
	case 0:
		post(b.root, fetch.Disable, none)
	case change:
		post(b.root, fetch.Enable, fetch.EnableParams{Patterns: []*fetch.RequestPattern{documentRequests}})
	}
}

func handleGate(table handlers) {
	on(table, fetch.RequestPaused, func(s *session, event *fetch.EventRequestPaused) {
		if s.tab != nil {
			s.tab.pass(s, event)
			return
		}
		s.browser.adoptExpected(target.ID(event.FrameID), event.Request.URL)
		popup := s.browser.tabs[target.ID(event.FrameID)]
		if popup == nil || popup.opener == nil {
			post(s, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: event.RequestID})
			return
		}
		go func() {
			// Its dialogs and its response would be missed if it went on before we had attached.
			_ = popup.until(context.Background(), answerTimeout, nil, func() (bool, error) { return popup.session != nil, popup.ended })
			s.browser.mu.Lock()
			defer s.browser.mu.Unlock()
			popup.pass(s, event)
		}()
	})
	on(table, certificateError, func(s *session, event *struct {
		EventID    int64  `json:"eventId"`
		ErrorType  string `json:"errorType"`
		RequestURL string `json:"requestURL"`
	}) {
		answer := "cancel"
		// A socket has the origin of the https site that it belongs to.
		site := s.browser.siteOf(strings.Replace(event.RequestURL, "wss://", "https://", 1))
		if site.AcceptSelfSigned && event.ErrorType == "ERR_CERT_AUTHORITY_INVALID" {
			answer = "continue"
		} else if a := s.tab.action; a != nil && s.tab.navigation != nil && !s.tab.navigation.isCommitted {
			a.outcome.LoadError = "net::" + event.ErrorType
		}
		post(s, handleCertificateError, map[string]any{"eventId": event.EventID, "action": answer})
	})
	on(table, page.WindowOpen, func(s *session, _ *page.EventWindowOpen) {
		if a := s.tab.action; a != nil && len(a.outcome.Popups) == 0 {
			a.promise(popupPromise)
		}
	})
}

// pass sends a paused request on its way, or refuses it.
func (t *Tab) pass(s *session, event *fetch.EventRequestPaused) {
	// A worker that fetches a page does so for a navigation that is judged in its own tab.
	if event.ResourceType == network.ResourceTypeDocument && !s.isWorker {
		if err := t.judge(event); err != nil {
			// An aborted navigation leaves the page as it is. A blocked frame gets an error page, to show as refused.
			reason := network.ErrorReasonAborted
			if !t.isMain(event.FrameID) && !t.action.actedIn(event.FrameID) {
				reason = network.ErrorReasonBlockedByClient
			}
			post(s, fetch.FailRequest, fetch.FailRequestParams{RequestID: event.RequestID, ErrorReason: reason})
			return
		}
	}
	if s.sift(event) {
		return
	}
	params := fetch.ContinueRequestParams{RequestID: event.RequestID}
	if !s.isWorker {
		params.Headers = t.browser.headersFor(event.Request)
	}
	post(s, fetch.ContinueRequest, params)
}

func (t *Tab) judge(event *fetch.EventRequestPaused) error {
	a, isFrame := t.action, !t.isMain(event.FrameID)
	byAgent := a != nil && (!isFrame || a.actedIn(event.FrameID))
	err := t.warden.MayNavigate(Navigation{URL: event.Request.URL, Method: event.Request.Method, ByAgent: byAgent})
	// Chrome would ask a person first, and doesn't ask us.
	if byAgent && t.isReloading && event.Request.Method != http.MethodGet {
		err = errResend
	}
	if err == nil {
		return nil
	}
	if byAgent && a.outcome.Refusal == nil {
		a.outcome.Refusal = err
	}
	if main := t.main(); !isFrame && t.opener != nil && (main == nil || main.url == BlankURL) {
		post(t.browser.root, target.CloseTarget, target.CloseTargetParams{TargetID: t.id})
		t.end(errTabClosed)
	}
	return err
}

func (b *Browser) siteOf(url string) Site {
	if len(b.options.Sites) > 0 {
		wanted, _ := origin.Of(url)
		for _, site := range b.options.Sites {
			if site.Origin == wanted {
				return site
			}
		}
	}
	return Site{}
}

// headersFor returns a request's headers with its site's added, or nil to leave them alone.
// Chrome applies them to this one hop, so they never follow a redirect.
func (b *Browser) headersFor(request *network.Request) (headers []*fetch.HeaderEntry) {
	added := b.siteOf(request.URL).Headers
	if len(added) == 0 {
		return nil
	}
	replaced := map[string]bool{}
	for name, value := range added {
		headers = append(headers, &fetch.HeaderEntry{Name: name, Value: value})
		replaced[strings.ToLower(name)] = true
	}
	for name, value := range request.Headers {
		if !replaced[strings.ToLower(name)] {
			headers = append(headers, &fetch.HeaderEntry{Name: name, Value: fmt.Sprint(value)})
		}
	}
	return headers
}
