package guards

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

const longestName = 40

// The credentials of the panel's own callers. No client's name has a space.
const (
	// PanelChat is that of each of its chats.
	PanelChat = "side panel"
	// FramedPage is that of a team's own chat page, which gets no grant and no file.
	FramedPage = "framed page"
	// TeachMode is that of a recording, and PanelReplay that of a routine that the person runs.
	TeachMode   = "teach mode"
	PanelReplay = "panel replay"
)

// Caller is one client's standing with the guard: its tabs, its refs and what it has read.
type Caller struct {
	guard          *Guard
	refs           *a11y.Refs
	id, credential string
	// glimpsed is set in a caller that exists for one read of a page on this origin.
	glimpsed origin.Origin

	// The desk's mu guards these. going ends when the person presses Stop, and is then replaced.
	name    string
	approve map[origin.Origin]string
	going   context.Context
	stop    context.CancelCauseFunc

	// mu is taken by the browser's reader, so it must never be held while calling into cdp.
	mu            sync.Mutex
	hasReadPublic bool
	readLoopback  map[origin.Origin]bool
	tabs          []*tabEntry
	lastName      int
	current       *tabEntry
	space         *cdp.Space
	// refusedAddresses holds where the origins are that were refused for that, as a tab doesn't say when we attach again.
	refusedAddresses map[origin.Origin]netip.Addr
	// examined holds the latest documents whose fields were looked at, and sensitive those that were refused for them.
	examined, sensitive []*cdp.Document
	recorders           map[string]*diagnostics.Recorder
	// fieldValues are the values that password, card and code fields have had, and redactor hides them.
	fieldValues []string
	redactor    *diagnostics.Redactor
}

// tabEntry is a tab that a caller has been told of. We attach to it only when it is lent, or a call uses it.
type tabEntry struct {
	name, id string
	// isOwn says that the caller opened it, so that none of the person's work is in it.
	isOwn    bool
	recorder *diagnostics.Recorder
	// turn is held for the length of a call, by any caller, and guards page and measured.
	turn     chan struct{}
	page     *a11y.Page
	measured *cdp.Document
	tab      atomic.Pointer[cdp.Tab]
	// ended is why its last lease is over, or why it never had one. The tab is the person's from then on.
	ended atomic.Pointer[error]
	// licence is that of the action under way.
	licence atomic.Int32
	// mustAsk says that an ordinary step proved to be more, so that the next takes a card.
	mustAsk atomic.Bool
}

// NewCaller returns a caller that has no tabs and has read nothing. It is named after the credential that it proved.
func (g *Guard) NewCaller(credential string) *Caller {
	c := g.unlistedCaller(credential)
	g.desk.update(func() {
		c.id = g.desk.nextID("c")
		g.desk.callers = append(g.desk.callers, c)
		c.rename(credential)
	})
	return c
}

func (g *Guard) unlistedCaller(credential string) *Caller {
	c := &Caller{
		guard: g, refs: a11y.NewRefs(), redactor: g.redactor, credential: credential, name: credential,
		readLoopback: map[origin.Origin]bool{}, refusedAddresses: map[origin.Origin]netip.Addr{}, recorders: map[string]*diagnostics.Recorder{},
	}
	c.going, c.stop = context.WithCancelCause(context.Background())
	return c
}

// ID is the caller's name on the panel's bus.
func (c *Caller) ID() string {
	return c.id
}

// Rename changes the name that the caller claims. Once it holds a lease or has a card open, its name stands.
func (c *Caller) Rename(name string) {
	d := c.guard.desk
	d.update(func() {
		if !slices.ContainsFunc(d.leases, func(l *lease) bool { return l.caller == c }) && !slices.ContainsFunc(d.cards, func(k *card) bool { return k.caller == c }) {
			c.rename(name)
		}
	})
}

func (c *Caller) rename(name string) {
	name = cmp.Or(words.Shorten(words.Plain(name), longestName), c.credential)
	c.name = name
	for count := 2; c.credential != PanelChat && slices.ContainsFunc(c.guard.desk.callers, func(other *Caller) bool { return other != c && other.name == c.name }); count++ {
		c.name = fmt.Sprintf("%s #%d", name, count)
	}
}

// title names the caller in the log.
func (c *Caller) title() string {
	if c.name == c.credential {
		return c.name
	}
	return c.name + " (" + c.credential + ")"
}

// End ends the caller's lease, cards and calls, and lets go of its tabs.
func (c *Caller) End() {
	d, gone := c.guard.desk, fault.New(fault.Denied, "this client's connection or credential has ended.")
	d.update(func() {
		d.dismiss(c, gone, "ended", "the agent disconnected")
		d.callers = slices.DeleteFunc(d.callers, func(other *Caller) bool { return other == c })
		c.stop(gone)
	})
	c.letGoOfTabs(gone)
	c.mu.Lock()
	space := c.space
	c.mu.Unlock()
	if space != nil {
		space.Close()
	}
}

// spaceIn returns the empty context that the caller's tabs share, if its guard gives callers one.
func (c *Caller) spaceIn(ctx context.Context, browser *cdp.Browser) (space *cdp.Space, err error) {
	c.mu.Lock()
	space = c.space
	c.mu.Unlock()
	if !c.guard.isolates || space.IsIn(browser) {
		return space, nil
	}
	space, err = browser.NewSpace(ctx, c.guard.isForRuns)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.space = space
	return space, err
}

// TakesAdvice reports whether the caller is told the notes and playbooks of the sites that it comes to.
func (c *Caller) TakesAdvice() bool {
	return c.credential != FramedPage
}

// DenyCards answers all the caller's cards with a no, for a reason that goes into the log.
func (c *Caller) DenyCards(why string) {
	d := c.guard.desk
	d.update(func() {
		for _, k := range d.close(fault.New(fault.Denied, "%s.", why), func(k *card) bool { return k.caller == c }) {
			d.record("decision", "denied", c, k.site, why+": "+k.summary())
		}
	})
}

// Loan is a caller's lease as the caller may know it.
type Loan struct {
	Tab, Origin string
	IsActive    bool
}

// Loan returns the caller's lease, or nil.
func (c *Caller) Loan() *Loan {
	d := c.guard.desk
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.leases {
		if l.caller == c {
			return &Loan{l.entry.name, l.site.String(), l.state == active}
		}
	}
	return nil
}

func (c *Caller) letGoOfTabs(reason error) {
	for _, entry := range c.entries() {
		if tab := entry.tab.Load(); tab != nil {
			tab.LetGo(reason)
		}
	}
}

func (c *Caller) entries() []*tabEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.tabs)
}

// CurrentTab returns the name of the tab that calls use by default, or "".
func (c *Caller) CurrentTab() string {
	if current := c.named(""); current != nil {
		return current.name
	}
	return ""
}

func (c *Caller) makeCurrent(entry *tabEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current = entry
}

// named returns the tab of a name or, given none, the current one.
func (c *Caller) named(name string) *tabEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name == "" {
		return c.current
	}
	if i := slices.IndexFunc(c.tabs, func(entry *tabEntry) bool { return entry.name == name }); i >= 0 {
		return c.tabs[i]
	}
	return nil
}

// withID needs mu to be held.
func (c *Caller) withID(id string) *tabEntry {
	if i := slices.IndexFunc(c.tabs, func(entry *tabEntry) bool { return entry.id == id }); i >= 0 {
		return c.tabs[i]
	}
	return nil
}

// entryFor returns the entry of a tab, making it if it is new. Given the tab itself, it is the caller's own.
func (c *Caller) entryFor(id string, tab *cdp.Tab) *tabEntry {
	c.mu.Lock()
	defer c.mu.Unlock()
	if entry := c.withID(id); entry != nil {
		return entry
	}
	c.lastName++
	entry := &tabEntry{name: "t" + strconv.Itoa(c.lastName), id: id, isOwn: tab != nil, turn: c.guard.turnOf(id), recorder: c.recorderOf(id)}
	entry.tab.Store(tab)
	c.tabs = append(c.tabs, entry)
	return entry
}

// forget drops all that the caller keeps of a tab that has closed.
func (c *Caller) forget(tabID string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tabs = slices.DeleteFunc(c.tabs, func(entry *tabEntry) bool { return entry.id == tabID })
	delete(c.recorders, tabID)
	// A document would keep its whole tab in memory.
	c.examined = slices.DeleteFunc(c.examined, func(document *cdp.Document) bool { return document.Tab().ID() == tabID })
	if c.current != nil && c.current.id == tabID {
		c.current = nil
	}
}

// tabClosed forgets a tab that its page or the person closed. Of the current one, the next call is yet to be told.
func (c *Caller) tabClosed(tabID string) {
	if current := c.named(""); current == nil || current.id != tabID {
		c.forget(tabID)
	}
}

// withHistory adds what the caller has read to its standing. mu must be held for as long as the result is used.
func (c *Caller) withHistory(standing Standing) Standing {
	standing.HasReadPublic, standing.Loopback = c.hasReadPublic, c.readLoopback
	return standing
}

// judge decides on a document in a tab or, given no tab, in one that has yet to be opened.
func (c *Caller) judge(tabID string, source cdp.Source) (Access, error) {
	standing, err := c.guard.desk.standing(c, tabID)
	if err != nil {
		return Access{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	site, _ := origin.Of(source.URL)
	if !source.Address.IsValid() {
		source.Address = c.refusedAddresses[site]
	}
	if c.glimpses(site, source.Address) {
		standing.Lent = site
	}
	policy, standing := c.guard.policy.Load(), c.withHistory(standing)
	access, err := policy.Judge(source, standing)
	if err != nil {
		if _, byName := policy.Judge(cdp.Source{URL: source.URL}, standing); byName == nil {
			c.refusedAddresses[site] = source.Address
		}
	}
	return access, err
}

func (c *Caller) mayOpen(tabID, url string) error {
	_, err := c.judge(tabID, cdp.Source{URL: url})
	return err
}

// judgeIn is judge, where a blank page is allowed too if it is the caller's own, or is about to show what is lent.
func (c *Caller) judgeIn(entry *tabEntry, source cdp.Source) (Access, error) {
	if source.URL == cdp.BlankURL {
		if l := c.guard.desk.leaseOf(c, entry.id); l.state != "" && l.isOpening {
			source.URL = l.site.String()
		} else if entry.isOwn && l.state == "" && entry.ended.Load() == nil {
			return Access{MayAct: true, Approve: config.ApproveNever, OpensSensitive: true}, c.guard.desk.barred()
		}
	}
	return c.judge(entry.id, source)
}

func (c *Caller) noteRead(access Access) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !access.Origin.IsWeb():
	case access.zone == public:
		c.hasReadPublic = true
	case access.zone == loopback && !c.hasReadPublic:
		c.readLoopback[access.Origin] = true
	}
}
