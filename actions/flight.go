package actions

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// mostPending is how many results of pending calls are kept to be picked up.
const mostPending = 32

// flight is a call under way. One that is waiting for the person outlasts the request that started it.
type flight struct {
	id     string
	cancel context.CancelCauseFunc
	// hasAsked says that it has had a card, and isAsking that one is open now.
	hasAsked, isAsking atomic.Bool
	// result is set once done is closed.
	result Result
	done   chan struct{}
}

type cardListener struct{}

// OnCard returns a context whose calls tell when they have put a card before the person.
func OnCard(ctx context.Context, tell func()) context.Context {
	return context.WithValue(ctx, cardListener{}, tell)
}

// launch runs a call's work, whose time limit stands still while a card is open.
func (c *call) launch(request context.Context, work func(context.Context) error) Result {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(request))
	f := &flight{cancel: cancel, done: make(chan struct{})}
	if request.Err() != nil {
		cancel(context.Cause(request))
	}
	limit := time.AfterFunc(callLimit, func() { cancel(errCallTimeout) })
	c.visit.Asking = func(isAsking bool) {
		f.hasAsked.Store(true)
		if f.isAsking.Store(isAsking); isAsking {
			limit.Stop()
			if tell, ok := request.Value(cardListener{}).(func()); ok {
				tell()
			}
		} else {
			limit.Reset(callLimit)
		}
	}
	going := c.visit.Going
	ignoreStop := context.AfterFunc(going, func() { cancel(context.Cause(going)) })
	go func() {
		defer c.visit.End()
		defer c.visit.Tidy()
		defer close(f.done)
		defer cancel(nil)
		defer ignoreStop()
		defer limit.Stop()
		crash := func() (crash error) {
			defer fault.Contain(&crash)
			f.result = c.result(work(ctx))
			return nil
		}()
		if crash != nil {
			f.result = Failure(crash)
		}
	}()
	return c.session.await(request, f, c.session.patience)
}

// await returns a flight's result or, if the person is taking longer, pending. To cancel the wait cancels the flight.
func (s *Session) await(request context.Context, f *flight, patience time.Duration) Result {
	for overdue := time.After(patience); ; overdue = time.After(50 * time.Millisecond) {
		select {
		case <-f.done:
			return f.result
		case <-request.Done():
			if cause := context.Cause(request); cause != errCallTimeout { //nolint:errorlint // Never wrapped.
				f.cancel(cause)
				<-f.done
				return f.result
			}
			return s.pend(f)
		case <-overdue:
			// One that has asked nobody ends by its own limit.
			if f.hasAsked.Load() {
				return s.pend(f)
			}
		}
	}
}

func (s *Session) pend(f *flight) Result {
	s.mu.Lock()
	defer s.mu.Unlock()
	if f.id == "" {
		s.lastPending++
		f.id = "p" + strconv.Itoa(s.lastPending)
		if s.pending = append(s.pending, f); len(s.pending) > mostPending {
			s.pending[0].cancel(context.Canceled)
			s.pending = s.pending[1:]
		}
	}
	state := "the person has answered, and the call is still running"
	if f.isAsking.Load() {
		state = "the person hasn't answered the card yet, and it stays open"
	}
	return Failure(fault.New(fault.Pending, "%s. Don't repeat the call: get its result from browser_wait with approval %q.", state, f.id))
}

// pendingSince reports whether a call has come to be pending since so many had.
func (s *Session) pendingSince(count int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastPending > count
}

// pickUp makes this call return the result of one that was pending.
func (c *call) pickUp(ctx context.Context, id string, patience time.Duration) error {
	s := c.session
	s.mu.Lock()
	pending := slices.Clone(s.pending)
	s.mu.Unlock()
	i := slices.IndexFunc(pending, func(f *flight) bool { return f.id == id })
	if i < 0 {
		return fault.New(fault.NotFound, "no call of yours is pending under that id.")
	}
	c.relayed = new(s.await(ctx, pending[i], cmp.Or(patience, s.patience)))
	return nil
}
