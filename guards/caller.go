package guards

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/origin"
)

const blankURL = "about:blank"

// Caller is one client's standing with the guard: its tabs, its refs and what it has read.
type Caller struct {
	guard *Guard
	refs  *a11y.Refs

	// mu is taken by the browser's reader, so it must never be held while calling into cdp.
	mu       sync.Mutex
	history  History
	tabs     []*tabEntry
	lastName int
	current  *tabEntry
}

// tabEntry is a tab that a caller has been told of. We attach to it only when a call uses it.
type tabEntry struct {
	name, id string
	// isOwn says that the caller opened it, so that none of the person's work is in it.
	isOwn bool
	// turn is held for the length of a call, and guards page.
	turn chan struct{}
	page *a11y.Page
	// tab is guarded by the caller's mu.
	tab *cdp.Tab
}

// NewCaller returns a caller that has no tabs and has read nothing.
func (g *Guard) NewCaller() *Caller {
	return &Caller{guard: g, refs: a11y.NewRefs(), history: History{Loopback: map[origin.Origin]bool{}}}
}

// CurrentTab returns the name of the tab that calls use by default, or "".
func (c *Caller) CurrentTab() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == nil {
		return ""
	}
	return c.current.name
}

// entryFor returns the entry of a tab, making it if it is new.
func (c *Caller) entryFor(id string, tab *cdp.Tab) *tabEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.tabs, func(entry *tabEntry) bool { return entry.id == id }); i >= 0 {
		return c.tabs[i]
	}
	c.lastName++
	entry := &tabEntry{name: "t" + strconv.Itoa(c.lastName), id: id, tab: tab, isOwn: tab != nil, turn: make(chan struct{}, 1)}
	c.tabs = append(c.tabs, entry)
	return entry
}

func (c *Caller) tabOf(entry *tabEntry) *cdp.Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	return entry.tab
}

func (c *Caller) judge(source cdp.Source) (Access, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.guard.policy.Judge(source, c.history)
}

// judgeIn is judge for a document in a tab, where the caller's own blank page is allowed too.
func (c *Caller) judgeIn(entry *tabEntry, source cdp.Source) (Access, error) {
	if source.URL == blankURL && entry.isOwn {
		return Access{MayAct: true, Approve: config.ApproveNever, OpensSensitive: true}, nil
	}
	return c.judge(source)
}

// admit decides on a document that is about to be read, and notes that it was.
func (c *Caller) admit(ctx context.Context, entry *tabEntry, document *cdp.Document) error {
	access, err := c.judgeIn(entry, document.Source())
	if err != nil || document.IsErrorPage() {
		return err
	}
	if !access.OpensSensitive {
		kind, err := a11y.SensitiveFieldShown(ctx, document)
		if err != nil {
			return err
		}
		if kind != "" {
			return sensitivePage(access.Origin, "it has a "+kind+" field")
		}
	}
	c.noteRead(access)
	return nil
}

func (c *Caller) noteRead(access Access) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !access.Origin.IsWeb():
	case access.zone == public:
		c.history.HasReadPublic = true
	case access.zone == loopback && !c.history.HasReadPublic:
		c.history.Loopback[access.Origin] = true
	}
}

// MayHear reports whether words from this source may be passed on, and if so notes that they were read.
func (c *Caller) MayHear(source cdp.Source) bool {
	access, err := c.judge(source)
	if err == nil {
		c.noteRead(access)
	}
	return err == nil
}

// warden is a caller as the browser's tabs see it.
type warden struct{ *Caller }

func (w warden) MayNavigate(navigation cdp.Navigation) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.guard.policy.MayNavigate(navigation, w.history)
}

func (w warden) MayRead(source cdp.Source) error {
	_, err := w.judge(source)
	return err
}

func (w warden) Adopt(tab *cdp.Tab) {
	w.entryFor(tab.ID(), tab)
}
