package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

const longestQuestion = 200_000

// ErrBusy is for a question that comes while a turn is running.
var ErrBusy = errors.New("this chat is still answering. Wait, or stop it")

var errStopped = fault.New(fault.Denied, "the person stopped the turn.")

// Chat is a session that has a caller, and so can be lent a tab and take turns.
type Chat struct {
	*transcript.Session
	agent *Agent
	tools *actions.Session
	// isUnattended marks the chat of a run's prompt step, which works in the run's own tab.
	isUnattended bool
	// What history holds, and told, are the running turn's alone.
	reading sync.Mutex
	history *history
	told    map[string]bool

	mu sync.Mutex
	// turn is the latest.
	turn     *Turn
	isClosed bool
}

func newChat(a *Agent, session *transcript.Session, tools *actions.Session) *Chat {
	return &Chat{Session: session, agent: a, tools: tools, told: map[string]bool{}}
}

// historyFor returns the history, read afresh if it was trimmed for another model. Given none, it only reads ahead.
func (c *Chat) historyFor(answerer *model.Model) (*history, error) {
	c.reading.Lock()
	defer c.reading.Unlock()
	if c.history == nil || (answerer != nil && c.history.model != nil && c.history.model != answerer) {
		entries, err := c.Entries(0, c.End())
		if err != nil {
			return nil, err
		}
		c.history = &history{}
		for _, entry := range entries {
			c.history.add(entry)
		}
	}
	c.history.model = cmp.Or(answerer, c.history.model)
	return c.history, nil
}

// Caller is the chat's name on the panel's bus.
func (c *Chat) Caller() string {
	return c.tools.Caller().ID()
}

// Turn returns the latest turn since the chat was opened, or nil.
func (c *Chat) Turn() *Turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turn
}

// IsRunning reports whether a turn is under way.
func (c *Chat) IsRunning() bool {
	return c.Turn().isRunning()
}

func (c *Chat) isInUse() bool {
	return c.tools.Caller().Loan() != nil || c.IsRunning()
}

func (c *Chat) closeIfIdle() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosed = !c.turn.isRunning(); c.isClosed {
		c.tools.End()
	}
	return c.isClosed
}

func (c *Chat) close(why string) {
	c.mu.Lock()
	c.isClosed = true
	turn := c.turn
	c.mu.Unlock()
	c.tools.Caller().DenyCards(why)
	turn.Stop()
	c.tools.End()
}

// Ask starts a turn, which gather gets the attachments for. An error means that nothing was stored or sent.
// The request's end matters only until then.
func (c *Chat) Ask(request context.Context, text string, gather func(context.Context) ([]transcript.Attachment, error)) (*Turn, error) {
	if len(text) > longestQuestion {
		return nil, fault.New(fault.TooLarge, "a question may be 200 kB at most.")
	}
	ctx, turn, err := c.beginTurn()
	if err != nil {
		return nil, err
	}
	ignore := context.AfterFunc(request, func() { turn.stop(errStopped) })
	r := &run{Chat: c, turn: turn}
	err = r.prepare(ctx, c.agent.guard.Conceal(strings.TrimSpace(text)), gather)
	if ignore(); err != nil {
		turn.end()
		return nil, err
	}
	go r.finish(ctx)
	return turn, nil
}

func (c *Chat) beginTurn() (context.Context, *Turn, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isClosed {
		return nil, nil, transcript.ErrNoSession
	}
	if c.turn.isRunning() {
		return nil, nil, ErrBusy
	}
	ctx, stop := context.WithCancelCause(c.agent.life)
	// Stop, in the panel or on the page, also ends a turn that is waiting for its model.
	ignore := context.AfterFunc(c.tools.Caller().Visit().Going, func() { stop(errStopped) })
	context.AfterFunc(ctx, func() { ignore() })
	c.turn = newTurn(stop)
	return ctx, c.turn, nil
}
