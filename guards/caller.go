package guards

import (
	"net/netip"
	"slices"
	"strconv"
	"sync"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/origin"
)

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
	// refusedAddresses holds where the origins are that were refused for that, as a tab doesn't say when we attach again.
	refusedAddresses map[origin.Origin]netip.Addr
	// examined holds the latest documents whose fields were looked at, and sensitive those that were refused for them.
	examined, sensitive []*cdp.Document
	recorders           map[string]*diagnostics.Recorder
	// secretOrigins are where a named secret has been typed.
	secretOrigins map[origin.Origin]bool
	// fieldValues are the values that password, card and code fields have had, and redactor hides them.
	fieldValues []string
	redactor    *diagnostics.Redactor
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
	return &Caller{
		guard: g, refs: a11y.NewRefs(), redactor: g.redactor,
		history: History{Loopback: map[origin.Origin]bool{}}, refusedAddresses: map[origin.Origin]netip.Addr{},
		recorders: map[string]*diagnostics.Recorder{}, secretOrigins: map[origin.Origin]bool{},
	}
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
	site, _ := origin.Of(source.URL)
	if !source.Address.IsValid() {
		source.Address = c.refusedAddresses[site]
	}
	access, err := c.guard.policy.Judge(source, c.history)
	if _, byName := c.guard.policy.Judge(cdp.Source{URL: source.URL}, c.history); err != nil && byName == nil {
		c.refusedAddresses[site] = source.Address
	}
	return access, err
}

// judgeIn is judge for a document in a tab, where the caller's own blank page is allowed too.
func (c *Caller) judgeIn(entry *tabEntry, source cdp.Source) (Access, error) {
	if source.URL == cdp.BlankURL && entry.isOwn {
		return Access{MayAct: true, Approve: config.ApproveNever, OpensSensitive: true}, nil
	}
	return c.judge(source)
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
