package cdp

import (
	"fmt"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
)

// Observer hears what a tab's pages do, for as long as we are attached. Its methods are called as a
// Warden's are. Nothing in what it is told has been redacted.
type Observer interface {
	Navigated(main Remark)
	Logged(Message)
	// Signalled gets what the isolated world sent with signal().
	Signalled(Remark)
	// DoubtValues hears that storage which is being watched has changed.
	DoubtValues()
	Sent(Request)
	// Progressed adds to a request that was sent. An ID that it doesn't know is to be ignored.
	Progressed(id string, progress Progress)
}

// Place is a position in a script, counted from 1.
type Place struct {
	Function, URL string
	Line, Column  int
}

// Headers has its names in lower case.
type Headers map[string]string

// Request is a request as it is sent. A redirect is a new one with the same ID.
type Request struct {
	// Remark says who made it.
	Remark
	// Sender is the document that a navigation leaves.
	Sender                Remark
	ID, Method, URL, Type string
	IsPage, BlocksRender  bool
	Headers               Headers
	Body                  string
	Initiator             Place
	Started               time.Time
	// At is on Chrome's own clock, in seconds.
	At float64
}

// Response is the head of an answer.
type Response struct {
	Status                         int
	StatusText, MimeType, Protocol string
	Headers                        Headers
	Source                         Source
	// Cache is "disk", "memory", "prefetch", "service worker" or "".
	Cache  string
	Phases Phases
}

// Phases are the parts of a request's time up to its response, in ms. TLS is a part of Connect.
type Phases struct {
	DNS, Connect, TLS, Send, Wait float64
	// HeadAt is when the head had arrived, on Chrome's own clock.
	HeadAt float64
}

// Progress is news of a request. Most of it is zero each time.
type Progress struct {
	Response *Response
	// WireHeaders are the request's headers as they really went out, and SetCookie what the response set.
	WireHeaders Headers
	SetCookie   string
	FromMemory  bool
	Decoded     int64
	// EndedAt is set when it is over, with the bytes transferred or the reason why it failed.
	EndedAt     float64
	Transferred int64
	Failure     string
	// Message is one of a WebSocket or an event stream, which the page sent or received.
	Message   *string
	IsOutward bool
}

func headersOf(given network.Headers) Headers {
	headers := make(Headers, len(given))
	for name, value := range given {
		headers[strings.ToLower(name)] = fmt.Sprint(value)
	}
	return headers
}

func placesOf(stack *runtime.StackTrace) (places []Place) {
	for ; stack != nil && len(places) < 8; stack = stack.Parent {
		for _, frame := range stack.CallFrames {
			// Our proxies around the timer functions have no URL.
			if frame.URL != "" && len(places) < 8 {
				places = append(places, Place{frame.FunctionName, frame.URL, int(frame.LineNumber) + 1, int(frame.ColumnNumber) + 1})
			}
		}
	}
	return places
}

func responseOf(given *network.Response) *Response {
	response := &Response{
		Status: int(given.Status), StatusText: given.StatusText, MimeType: given.MimeType, Protocol: given.Protocol,
		Headers: headersOf(given.Headers), Source: Source{URL: given.URL, Address: serverAddress(given)},
	}
	switch {
	case given.FromServiceWorker:
		response.Cache = "service worker"
	case given.FromPrefetchCache:
		response.Cache = "prefetch"
	case given.FromDiskCache:
		response.Cache = "disk"
	}
	if t := given.Timing; t != nil {
		response.Phases = Phases{t.DNSEnd - t.DNSStart, t.ConnectEnd - t.ConnectStart, t.SslEnd - t.SslStart, t.SendEnd - t.SendStart, t.ReceiveHeadersEnd - max(0, t.SendEnd), t.RequestTime + t.ReceiveHeadersEnd/1000}
	}
	return response
}

// author says who is behind something that happened in a session's frame.
func (s *session) author(frame protocol.FrameID) Remark {
	if s.isWorker {
		return Remark{Source: Source{URL: s.workerURL}}
	}
	return s.tab.remark(frame, "")
}

// rootAuthor is author for events that name no frame. Frames of other origins may share the session,
// so what it returns is only a guess for those.
func (s *session) rootAuthor() Remark {
	for _, document := range s.tab.documents {
		if parent := s.tab.documents[document.parentFrame]; document.session == s && (parent == nil || parent.session != s) {
			return s.author(document.frame)
		}
	}
	return s.author("")
}

func (s *session) progress(id network.RequestID, progress Progress) {
	s.tab.observer.Progressed(string(id), progress)
}

// cdproto reads every frame's payload as base64, which only a binary one is.
type socketFrame struct {
	RequestID network.RequestID `json:"requestId"`
	Response  struct {
		Opcode      int    `json:"opcode"`
		PayloadData string `json:"payloadData"`
	} `json:"response"`
}

var (
	socketFrameSent     = protocol.Event[socketFrame]{Method: network.WebSocketFrameSent.Method}
	socketFrameReceived = protocol.Event[socketFrame]{Method: network.WebSocketFrameReceived.Method}
)

func (f *socketFrame) text() *string {
	if f.Response.Opcode != 1 {
		return new(fmt.Sprintf("(%d binary bytes)", len(strings.TrimRight(f.Response.PayloadData, "="))*3/4))
	}
	return &f.Response.PayloadData
}

func observeNetwork(table handlers) {
	on(table, network.RequestWillBeSent, (*session).observeRequest)
	on(table, network.RequestWillBeSentExtraInfo, func(s *session, event *network.EventRequestWillBeSentExtraInfo) {
		s.progress(event.RequestID, Progress{WireHeaders: headersOf(event.Headers)})
	})
	on(table, network.ResponseReceivedExtraInfo, func(s *session, event *network.EventResponseReceivedExtraInfo) {
		if cookies := headersOf(event.Headers)["set-cookie"]; cookies != "" {
			s.progress(event.RequestID, Progress{SetCookie: cookies})
		}
	})
	on(table, network.ResponseReceived, func(s *session, event *network.EventResponseReceived) {
		s.progress(event.RequestID, Progress{Response: responseOf(event.Response)})
	})
	on(table, network.RequestServedFromCache, func(s *session, event *network.EventRequestServedFromCache) {
		s.progress(event.RequestID, Progress{FromMemory: true})
	})
	on(table, network.DataReceived, func(s *session, event *network.EventDataReceived) {
		s.progress(event.RequestID, Progress{Decoded: event.DataLength})
	})
	on(table, network.LoadingFinished, func(s *session, event *network.EventLoadingFinished) {
		s.progress(event.RequestID, Progress{EndedAt: float64(event.Timestamp), Transferred: int64(event.EncodedDataLength)})
	})
	on(table, network.LoadingFailed, func(s *session, event *network.EventLoadingFailed) {
		s.progress(event.RequestID, Progress{EndedAt: float64(event.Timestamp), Failure: s.failureText(event)})
	})
	on(table, network.EventSourceMessageReceived, func(s *session, event *network.EventEventSourceMessageReceived) {
		s.progress(event.RequestID, Progress{Message: &event.Data})
	})
	observeSockets(table)
}

func (s *session) observeRequest(event *network.EventRequestWillBeSent) {
	if !strings.HasPrefix(event.Request.URL, "http") {
		return
	}
	if event.RedirectResponse != nil {
		s.progress(event.RequestID, Progress{Response: responseOf(event.RedirectResponse), EndedAt: float64(event.Timestamp)})
	}
	request := Request{
		Remark: s.author(event.FrameID), ID: string(event.RequestID), Method: event.Request.Method, URL: event.Request.URL,
		Type: strings.ToLower(string(event.Type)), Headers: headersOf(event.Request.Headers),
		BlocksRender: event.RenderBlockingBehavior == "Blocking",
		Started:      time.UnixMicro(int64(event.WallTime * 1e6)), At: float64(event.Timestamp),
	}
	if event.Type == network.ResourceTypeDocument {
		request.Sender = request.Remark
		request.Remark, request.IsPage = Remark{Source: Source{URL: request.URL}}, s.tab.isMain(event.FrameID)
	}
	for _, entry := range event.Request.PostDataEntries {
		request.Body += string(entry.Bytes)
	}
	if event.Request.HasPostData && request.Body == "" {
		request.Body = "(a file, or too long to keep)"
	}
	if initiator := event.Initiator; initiator != nil {
		request.Initiator = append(placesOf(initiator.Stack), Place{URL: initiator.URL, Line: int(initiator.LineNumber) + 1})[0]
	}
	s.tab.observer.Sent(request)
}

func observeSockets(table handlers) {
	on(table, network.WebSocketCreated, func(s *session, event *network.EventWebSocketCreated) {
		request := Request{ID: string(event.RequestID), Method: "GET", URL: event.URL, Type: "websocket", Started: time.Now()}
		if event.Initiator != nil {
			request.Initiator = append(placesOf(event.Initiator.Stack), Place{})[0]
		}
		request.Remark = s.soleAuthor(request.Initiator.URL)
		s.tab.observer.Sent(request)
	})
	on(table, network.WebSocketHandshakeResponseReceived, func(s *session, event *network.EventWebSocketHandshakeResponseReceived) {
		answer := event.Response
		s.progress(event.RequestID, Progress{
			Response: &Response{Status: int(answer.Status), StatusText: answer.StatusText, Headers: headersOf(answer.Headers)}, WireHeaders: headersOf(answer.RequestHeaders),
		})
	})
	on(table, socketFrameSent, func(s *session, event *socketFrame) {
		s.progress(event.RequestID, Progress{Message: event.text(), IsOutward: true})
	})
	on(table, socketFrameReceived, func(s *session, event *socketFrame) {
		s.progress(event.RequestID, Progress{Message: event.text()})
	})
	on(table, network.WebSocketFrameError, func(s *session, event *network.EventWebSocketFrameError) {
		s.progress(event.RequestID, Progress{EndedAt: float64(event.Timestamp), Failure: event.ErrorMessage})
	})
	on(table, network.WebSocketClosed, func(s *session, event *network.EventWebSocketClosed) {
		s.progress(event.RequestID, Progress{EndedAt: float64(event.Timestamp)})
	})
}

// soleAuthor credits an event that names no frame, only perhaps a script or page. If a frame that may not
// be read shares the session, the event is taken for that frame's unless it names another document.
func (s *session) soleAuthor(url string) Remark {
	author := s.rootAuthor()
	for _, document := range s.tab.documents {
		if document.session != s || s.isWorker {
			continue
		}
		if source := document.source(); url != "" && source.URL == url {
			return s.author(document.frame)
		} else if document != author.Document && !document.isErrorPage && s.tab.warden.MayRead(source) != nil {
			author = s.author(document.frame)
		}
	}
	return author
}
