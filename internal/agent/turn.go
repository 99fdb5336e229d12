package agent

import (
	"context"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/internal/markdown"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

// draftPace is the least time between two drawings of an answer, each of which parses all of it.
const draftPace = 30 * time.Millisecond

// Turn is what has come of one question so far. Any number may follow it, from its start.
type Turn struct {
	stop context.CancelCauseFunc
	done chan struct{}

	mu sync.Mutex
	// changed is closed and replaced at each change.
	changed chan struct{}
	entries []Shown
	draft   strings.Builder
	waiting string
}

func newTurn(stop context.CancelCauseFunc) *Turn {
	return &Turn{stop: stop, done: make(chan struct{}), changed: make(chan struct{})}
}

func (t *Turn) isRunning() bool {
	if t == nil {
		return false
	}
	select {
	case <-t.done:
		return false
	default:
		return true
	}
}

// Stop ends the turn, if there is one, and waits until it has.
func (t *Turn) Stop() {
	if t != nil {
		t.stop(errStopped)
		<-t.done
	}
}

func (t *Turn) update(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.waiting = ""
	change()
	close(t.changed)
	t.changed = make(chan struct{})
}

func (t *Turn) show(entry transcript.Entry) {
	shown := Brief(entry)
	t.update(func() {
		t.entries = append(t.entries, shown)
		t.draft.Reset()
	})
}

func (t *Turn) write(text string) {
	t.update(func() { t.draft.WriteString(text) })
}

func (t *Turn) wait(reason string) {
	t.update(func() { t.waiting = reason })
}

func (t *Turn) end() {
	t.stop(nil)
	t.update(func() { close(t.done) })
}

// Event is one message of a turn's stream; see docs/chat-api.md.
type Event struct {
	Type   string `json:"type"`
	Entry  *Shown `json:"entry,omitempty"`
	Text   string `json:"text,omitempty"`
	From   *int   `json:"from,omitempty"`
	Blocks []any  `json:"blocks,omitzero"`
}

// Follow passes on the turn's events, if there is a turn, until it is over or the context ends.
func (t *Turn) Follow(ctx context.Context, send func(Event)) {
	var sent struct {
		entries        int
		draft, waiting string
		blocks         []any
	}
	for t != nil {
		t.mu.Lock()
		entries, draft, waiting, changed, isRunning := t.entries[sent.entries:], t.draft.String(), t.waiting, t.changed, t.isRunning()
		t.mu.Unlock()
		for _, entry := range entries {
			send(Event{Type: "entry", Entry: &entry})
			sent.entries, sent.draft, sent.blocks = sent.entries+1, "", nil
		}
		var pace <-chan time.Time
		if draft != sent.draft {
			started, blocks, same := time.Now(), markdown.Blocks(draft), 0
			for same < min(len(blocks), len(sent.blocks)) && reflect.DeepEqual(blocks[same], sent.blocks[same]) {
				same++
			}
			send(Event{Type: "draft", Text: draft[len(sent.draft):], From: &same, Blocks: blocks[same:]})
			sent.draft, sent.blocks, pace = draft, blocks, time.After(draftPace+4*time.Since(started))
		}
		if waiting != sent.waiting && waiting != "" {
			send(Event{Type: "waiting", Text: waiting})
		}
		if sent.waiting = waiting; !isRunning {
			break
		}
		if pace != nil {
			select {
			case <-pace:
			case <-t.done:
			}
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
	send(Event{Type: "done"})
}
