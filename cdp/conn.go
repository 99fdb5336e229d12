// Package cdp drives Chrome through the DevTools protocol: launching and attaching, tabs and frames,
// the isolated world, input and settling. It decides nothing about what is allowed; a Warden does.
//
// chromedp supplies the transports and key tables, and cdproto the typed commands. The router here
// exists because input must be pipelined in order and frames in other processes need their own sessions.
package cdp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const answerTimeout = 10 * time.Second

var (
	errBrowserGone = fault.New(fault.BrowserGone, "the connection to the browser was lost, and its tabs with it. Navigate again to start afresh.")
	errNoAnswer    = fault.New(fault.Timeout, "the page didn't answer for %s. A script may be stuck, or a dialog open from before we attached. Look again, or navigate elsewhere.", answerTimeout)
	none           = protocol.Empty{}
)

// session is the browser's own channel, or that of one page, frame or worker.
type session struct {
	browser *Browser
	id      target.SessionID
	tab     *Tab
	// channel names this session's isolated world and timer hook.
	channel  string
	isWorker bool
	// workerURL is the script of a worker, and workerKind its type of target.
	workerURL, workerKind string

	// Guarded by browser.mu.
	// page is the page that a tab target's session holds.
	page        target.ID
	logCount    int
	styleSheets map[protocol.StyleSheetID]Place
	contexts    map[int64]pageContext
	mainWorld   runtime.ExecutionContextID
	// hasFrames and hasChildren say that its frame tree has been read, and its child sessions attached.
	hasFrames, hasChildren bool
	isStuck                bool
	// isReplaying says that messages from before we attached are coming, and aren't wanted.
	isReplaying bool
	// ownHandlers, if set, hear its events in place of the browser's.
	ownHandlers handlers
	caster      *Caster
	sifting
}

// handlers run on the reader's goroutine with browser.mu held, so they must never wait for a reply.
type handlers map[string]interface{ deliver(*session, jsonv2.Value) }

// route is the handlers of one event, which is decoded once for all of them.
type route[E any] []func(*session, *E)

func (r route[E]) deliver(s *session, params jsonv2.Value) {
	var decoded E
	if err := decode(params, &decoded); err != nil {
		s.browser.log.Debug().Err(err).Type("event", decoded).Msg("unreadable event")
		return
	}
	for _, handle := range r {
		handle(s, &decoded)
	}
}

func on[E any](table handlers, event protocol.Event[E], handle func(*session, *E)) {
	var earlier route[E]
	if known := table[event.Method]; known != nil {
		earlier = known.(route[E])
	}
	table[event.Method] = append(earlier, handle)
}

func decode(data []byte, into any) error {
	return jsonv2.Unmarshal(data, into, chromedp.DefaultUnmarshalOptions)
}

func encode(value any) jsonv2.Value {
	data, err := jsonv2.Marshal(value, chromedp.DefaultMarshalOptions)
	if err != nil {
		panic(fmt.Sprintf("encoding %T: %v", value, err))
	}
	return data
}

func (b *Browser) readMessages() {
	defer b.disconnect()
	for {
		var message cdproto.Message
		if err := b.transport.Read(context.Background(), &message); err != nil {
			b.log.Debug().Err(err).Msg("browser connection ended")
			return
		}
		b.dispatch(&message)
	}
}

// outbox queues commands, so that a browser which has stopped reading blocks nobody.
type outbox struct {
	mu       sync.Mutex
	messages []*cdproto.Message
	filled   chan struct{}
}

func (o *outbox) put(message *cdproto.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.messages = append(o.messages, message); len(o.filled) == 0 {
		o.filled <- struct{}{}
	}
}

func (o *outbox) take() (messages []*cdproto.Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	messages, o.messages = o.messages, nil
	return messages
}

func (b *Browser) writeMessages() {
	for {
		select {
		case <-b.done:
			return
		case <-b.outbox.filled:
		}
		for _, message := range b.outbox.take() {
			if err := b.transport.Write(context.Background(), message); err != nil {
				// The reader fails too, and that wakes every waiter.
				b.log.Debug().Err(err).Msg("can't write to the browser")
			}
		}
	}
}

func (b *Browser) dispatch(message *cdproto.Message) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.sessions[message.SessionID]
	if message.ID == 0 {
		if s != nil {
			s.hear(message)
		}
		return
	}
	if s != nil {
		s.isStuck = false
	}
	if deliver, ok := b.awaited.LoadAndDelete(message.ID); ok {
		deliver.(func(*cdproto.Message))(message)
	}
}

func (s *session) hear(event *cdproto.Message) {
	b := s.browser
	deliver := func(table handlers) {
		if handle := table[string(event.Method)]; handle != nil {
			handle.deliver(s, event.Params)
		}
	}
	if s.sieve != nil {
		deliver(b.siftingHandlers)
	}
	switch {
	case s.ownHandlers != nil:
		deliver(s.ownHandlers)
	// A bare session has no tab for the handlers to work on.
	case s.tab != nil || s == b.root || string(event.Method) == target.AttachedToTarget.Method:
		deliver(b.handlers)
	}
}

// write sends a command. deliver, if any, runs as a handler does.
func (s *session) write(method string, params any, deliver func(*cdproto.Message)) int64 {
	b := s.browser
	id := b.lastMessageID.Add(1)
	if deliver != nil {
		b.awaited.Store(id, deliver)
	}
	message := cdproto.Message{ID: id, SessionID: s.id, Method: cdproto.MethodType(method), Params: encode(params)}
	b.outbox.put(&message)
	return id
}

// post sends a command whose result doesn't matter.
func post[P, R any](s *session, command protocol.Command[P, R], params P) {
	s.write(command.Method, params, nil)
}

// postThen sends a command whose result must be applied in order with the events around it.
func postThen[P, R any](s *session, command protocol.Command[P, R], params P, apply func(R, error)) {
	s.write(command.Method, params, func(message *cdproto.Message) { apply(resultOf[R](message)) })
}

func resultOf[R any](message *cdproto.Message) (result R, err error) {
	if message.Error != nil {
		return result, message.Error
	}
	return result, decode(message.Result, &result)
}

// reply is the answer to a command that has been sent.
type reply[R any] struct {
	session *session
	id      int64
	message chan *cdproto.Message
	timeout time.Duration
}

func (r reply[R]) within(timeout time.Duration) reply[R] {
	r.timeout = timeout
	return r
}

func send[P, R any](s *session, command protocol.Command[P, R], params P) reply[R] {
	arrived := make(chan *cdproto.Message, 1)
	id := s.write(command.Method, params, func(message *cdproto.Message) { arrived <- message })
	return reply[R]{s, id, arrived, answerTimeout}
}

// call sends a command and waits for it. A command to a page is given up when the page is blocked.
func call[P, R any](ctx context.Context, s *session, command protocol.Command[P, R], params P) (R, error) {
	return send(s, command, params).wait(ctx)
}

func (r reply[R]) wait(ctx context.Context) (R, error) {
	if tab := r.session.tab; tab != nil {
		return r.waitUnless(ctx, tab.blocked)
	}
	return r.waitUnless(ctx, nil)
}

// waitUnless waits for the answer. obstacle is asked, with browser.mu held, each time the tab changes.
func (r reply[R]) waitUnless(ctx context.Context, obstacle func() error) (result R, err error) {
	s, b := r.session, r.session.browser
	defer b.awaited.Delete(r.id)
	timeout := time.NewTimer(r.timeout)
	defer timeout.Stop()
	for {
		var changed <-chan struct{}
		if obstacle != nil {
			b.mu.Lock()
			changed, err = s.tab.changed, obstacle()
			b.mu.Unlock()
		}
		if err != nil && len(r.message) == 0 {
			return result, err
		}
		select {
		case message := <-r.message:
			return resultOf[R](message)
		case <-changed:
		case <-b.done:
			return result, errBrowserGone
		case <-timeout.C:
			s.markStuck()
			return result, errNoAnswer
		case <-ctx.Done():
			if errors.Is(context.Cause(ctx), errSlowFrame) {
				s.markStuck()
			}
			return result, context.Cause(ctx)
		}
	}
}

func (s *session) markStuck() {
	s.browser.mu.Lock()
	defer s.browser.mu.Unlock()
	s.isStuck = true
}

// isProtocolError reports whether Chrome itself turned a command down.
func isProtocolError(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}
