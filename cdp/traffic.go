package cdp

import (
	"hash/maphash"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
)

// How long an action waits for its requests.
const (
	requestPatience = 5 * time.Second
	// sidePatience is for frames that weren't acted in, and for a body that has stopped arriving.
	sidePatience = 2 * time.Second
	// chainPatience is for a request that repeats and a body that keeps arriving, which may never end.
	chainPatience     = time.Second
	loadChainPatience = 200 * time.Millisecond
	// Chrome never finishes an uncacheable fetch whose body the page doesn't read.
	unreadPatience = 250 * time.Millisecond
	mostAlike      = 8
	mostTracked    = 2000
)

// request is a request in flight that could change the page.
type request struct {
	session             *session
	frame               protocol.FrameID
	loader              protocol.LoaderID
	isDocument, isImage bool
	method, url         string
	// exact identifies a repeat of this request, and alike one that differs only in its query or body.
	exact, alike uint64
	started      time.Time
	// owner is the action that caused it. That waits for it until patientUntil.
	owner        *Action
	patientUntil time.Time
	// isQuiet says that the request is as good as done, and not worth a mention.
	isQuiet            bool
	expected, received int64
	chunks             int
	firstChunk         time.Time
	mayGoUnread        bool
}

// chain counts the requests of one kind that an action has seen end.
type chain struct {
	count int
	first time.Time
}

// traffic is what a tab has in flight, and which requests its page makes by itself.
type traffic struct {
	requests map[network.RequestID]*request
	// loops counts how often each kind of request was made with no action behind it.
	loops map[uint64]int
}

func (t *traffic) forget(matches func(*request) bool) {
	maps.DeleteFunc(t.requests, func(_ network.RequestID, r *request) bool { return matches(r) })
}

func (t *traffic) noteLoop(r *request, sightings int) {
	if t.loops == nil || len(t.loops) > mostTracked {
		t.loops = map[uint64]int{}
	}
	t.loops[r.alike] += sightings
}

func (t *traffic) isLoop(r *request) bool {
	return t.loops[r.alike] >= 2
}

func handleRequests(table handlers) {
	on(table, network.RequestWillBeSent, (*session).requestStarted)
	on(table, network.ResponseReceived, (*session).responseArrived)
	on(table, network.DataReceived, func(s *session, event *network.EventDataReceived) {
		if r := s.tab.traffic.requests[event.RequestID]; r != nil {
			r.dataArrived(event.DataLength)
			s.tab.notify()
		}
	})
	on(table, network.LoadingFinished, func(s *session, event *network.EventLoadingFinished) {
		s.tab.requestEnded(event.RequestID)
	})
	on(table, network.LoadingFailed, func(s *session, event *network.EventLoadingFailed) {
		if r := s.tab.traffic.requests[event.RequestID]; r != nil && !event.Canceled && !s.sieve.hasStopped(event.RequestID) {
			r.failed(s.failureText(event))
		}
		s.tab.documentFailed(event)
		s.tab.requestEnded(event.RequestID)
	})
	// What a page sends on a socket is usually answered there.
	on(table, socketFrameSent, func(s *session, event *socketFrame) {
		if a := s.tab.action; a != nil && !a.answered[event.RequestID] {
			a.promise(string(event.RequestID))
		}
	})
	on(table, socketFrameReceived, func(s *session, event *socketFrame) {
		if a := s.tab.action; a != nil && a.fulfil(string(event.RequestID)) {
			a.answered[event.RequestID] = true
		}
	})
}

func (s *session) failureText(event *network.EventLoadingFailed) string {
	switch {
	case s.sieve.hasStopped(event.RequestID):
		return BlockedByUs
	case event.CorsErrorStatus != nil:
		return "CORS " + string(event.CorsErrorStatus.CorsError)
	case event.BlockedReason != "":
		return "blocked by " + string(event.BlockedReason)
	}
	return event.ErrorText
}

var (
	signatureSeed = maphash.MakeSeed()
	cacheBuster   = regexp.MustCompile(`\d{9,}`)
)

// signatures tell a poll from an action's own request to the same address, by the code that made each.
func signatures(event *network.EventRequestWillBeSent) (exact, alike uint64) {
	var hash maphash.Hash
	hash.SetSeed(signatureSeed)
	path, query, _ := strings.Cut(event.Request.URL, "?")
	_, _ = hash.WriteString(event.Request.Method + path)
	if event.Initiator != nil && event.Initiator.Stack != nil {
		for _, frame := range event.Initiator.Stack.CallFrames {
			maphash.WriteComparable(&hash, [2]int64{frame.LineNumber, frame.ColumnNumber})
		}
	}
	alike = hash.Sum64()
	_, _ = hash.WriteString(cacheBuster.ReplaceAllString(query, ""))
	for _, entry := range event.Request.PostDataEntries {
		_, _ = hash.Write(entry.Bytes)
	}
	return hash.Sum64(), alike
}

func (s *session) requestStarted(event *network.EventRequestWillBeSent) {
	t := s.tab
	if r := t.traffic.requests[event.RequestID]; r != nil {
		r.method, r.url = event.Request.Method, event.Request.URL
		return
	}
	switch event.Type {
	case network.ResourceTypeDocument, network.ResourceTypeFetch, network.ResourceTypeXHR, network.ResourceTypeScript, network.ResourceTypeStylesheet:
	case network.ResourceTypeImage:
		// Script may be waiting for an image that it asked for.
		if a := t.action; a == nil || a.isLoad || a.outcome.Navigated || event.Initiator == nil || event.Initiator.Type == network.InitiatorTypeParser {
			return
		}
	default:
		return
	}
	if s.workerKind == "service_worker" {
		// It works for other tabs too, and a request of ours that it serves is tracked as ours.
		return
	}
	isDocument := event.Type == network.ResourceTypeDocument
	// The scripts of shared and service workers have no loader, and end in sessions that we don't have.
	if (isDocument && t.isMain(event.FrameID)) || (event.LoaderID == "" && !s.isWorker) || !strings.HasPrefix(event.Request.URL, "http") {
		return
	}
	r := &request{
		session: s, frame: event.FrameID, loader: event.LoaderID, isDocument: isDocument, isImage: event.Type == network.ResourceTypeImage,
		method: event.Request.Method, url: event.Request.URL, started: time.Now(), expected: -1,
	}
	r.exact, r.alike = signatures(event)
	if t.traffic.requests == nil || len(t.traffic.requests) > mostTracked {
		t.traffic.requests = map[network.RequestID]*request{}
	}
	t.traffic.requests[event.RequestID] = r
	switch a := t.action; {
	case a == nil:
		t.traffic.noteLoop(r, 1)
	case a.tab == t && !t.traffic.isLoop(r):
		a.claim(r)
	}
}

// claim makes a request the action's own, unless it has been repeating for too long.
func (a *Action) claim(r *request) {
	patience := chainPatience
	if a.isLoad || a.outcome.Navigated {
		patience = loadChainPatience
	}
	first, isRepeat := a.firstEnded[r.exact]
	chain := a.alike[r.alike]
	if (isRepeat && r.started.Sub(first) > patience) || (chain.count >= mostAlike && r.started.Sub(chain.first) > patience) {
		a.tab.traffic.noteLoop(r, 2)
		a.outcome.UnderWay = append(a.outcome.UnderWay, r.remark("polling "+r.url))
		return
	}
	r.owner, r.patientUntil = a, r.started.Add(requestPatience)
	if r.frame != "" && !r.isDocument && !a.tab.isMain(r.frame) && !a.actedIn(r.frame) {
		r.patientUntil = r.started.Add(sidePatience)
	}
	if r.isImage {
		r.patientUntil, r.isQuiet = r.started.Add(chainPatience), true
	}
	a.activity++
	a.tab.notify()
}

func (s *session) responseArrived(event *network.EventResponseReceived) {
	t, response := s.tab, event.Response
	if event.Type == network.ResourceTypeDocument {
		t.responses.add(event.LoaderID, response)
	}
	r := t.traffic.requests[event.RequestID]
	if r == nil {
		return
	}
	if response.Status >= 400 {
		r.failed(strconv.FormatInt(response.Status, 10))
	}
	headers := headersOf(response.Headers)
	if length, err := strconv.ParseInt(headers["content-length"], 10, 64); err == nil && headers["content-encoding"] == "" {
		r.expected = length
	}
	r.mayGoUnread = event.Type == network.ResourceTypeFetch && strings.Contains(headers["cache-control"], "no-store")
	isEmpty := r.expected == 0 || response.Status == 204 || r.method == "HEAD"
	if isEmpty && event.Type == network.ResourceTypeFetch {
		t.requestEnded(event.RequestID)
	}
}

func (r *request) dataArrived(length int64) {
	now := time.Now()
	r.received += length
	if r.chunks++; r.chunks == 1 {
		r.firstChunk = now
	}
	var limit time.Time
	switch {
	case r.isDocument || r.isImage || r.received < r.expected:
		return
	case r.expected >= 0:
		// All of it is here, and the page is told a moment later or, if it doesn't ask, never.
		limit, r.isQuiet = now.Add(20*time.Millisecond), true
		if !r.mayGoUnread {
			limit = now.Add(unreadPatience)
		}
	case r.chunks >= 3:
		limit, r.isQuiet = r.firstChunk.Add(chainPatience), false
	case r.mayGoUnread && r.chunks == 1:
		limit = now.Add(chainPatience)
	default:
		limit = now.Add(sidePatience)
	}
	if final := r.started.Add(requestPatience); limit.After(final) {
		limit = final
	}
	r.patientUntil = limit
}

// remark credits words about a request to whoever made it. A frame's own address is that frame's business.
func (r *request) remark(text string) Remark {
	author := r.session.author(r.frame)
	if r.isDocument {
		author = Remark{Source: Source{URL: r.url}}
	}
	author.Text = text
	return author
}

func (r *request) failed(reason string) {
	if a := r.owner; a != nil && a == a.tab.action && len(a.outcome.Failures) < mostRemarks {
		a.outcome.Failures = append(a.outcome.Failures, r.remark(r.method+" "+r.url+" "+reason))
	}
}

func (t *Tab) requestEnded(id network.RequestID) {
	r := t.traffic.requests[id]
	if r == nil {
		return
	}
	delete(t.traffic.requests, id)
	if a := r.owner; a != nil && a == t.action {
		if _, known := a.firstEnded[r.exact]; !known {
			a.firstEnded[r.exact] = r.started
		}
		chain := a.alike[r.alike]
		if chain.count++; chain.count == 1 {
			chain.first = time.Now()
		}
		a.alike[r.alike] = chain
		a.activity++
		t.notify()
	}
}
