package guards

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

const (
	mostActivity = 100
	// panelPatience is the time that the extension gets to connect, once it is loaded or its worker has gone.
	panelPatience = 5 * time.Second
)

var (
	errAccessOff = fault.New(fault.Denied, "agent access to this browser is switched off. The person can switch it on in the panel's settings.")
	errStopped   = fault.New(fault.Denied, "the person pressed Stop, which ended the lease and all that was under way. Don't go on unless they ask you to; browser_tabs with the action request asks for a tab again.")
	errNoPanel   = fault.New(fault.NeedsApproval, "that needs the person's word, and no side panel is connected. They open tabwarden's panel in their browser, and pair it if it asks.")
	errNoBrowser = fault.New(fault.BrowserGone, "the connection to the browser was lost, and the lease with it.")
)

// Chrome says how the connection to the browser stands.
type Chrome struct {
	Connected bool   `json:"connected"`
	Problem   string `json:"problem"`
}

// desk is where callers meet the person: it holds the leases, the cards and the log of both.
// The browser's reader takes mu, so it must never be held while calling into cdp. It is taken before a caller's.
type desk struct {
	mu sync.Mutex
	// changed is closed and replaced whenever something that the panel shows has changed.
	changed  chan struct{}
	lastID   int
	callers  []*Caller
	leases   []*lease
	cards    []*card
	activity []Entry
	audit    *auditLog
	// auditFailed hears why an entry couldn't be written.
	auditFailed func(error)
	chrome      Chrome
	isAccessOff bool
	// chatApproval says which changes ask in a tab that is lent to one of the panel's chats.
	chatApproval string
	panels       int
	// panelDue is the time until which a panel is waited for.
	panelDue time.Time
	banners  sync.WaitGroup
}

func newDesk() *desk {
	return &desk{changed: make(chan struct{})}
}

// update changes the desk, and tells those who watch it.
func (d *desk) update(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	close(d.changed)
	d.changed = make(chan struct{})
}

func (d *desk) nextID(prefix string) string {
	d.lastID++
	return prefix + strconv.Itoa(d.lastID)
}

func (d *desk) record(kind, event string, c *Caller, site origin.Origin, detail string) {
	if d.audit == nil {
		return
	}
	entry := Entry{Version: auditVersion, Time: time.Now().UnixMilli(), Kind: kind, Event: event, Detail: detail}
	if c != nil {
		entry.Caller = c.title()
	}
	if site.IsWeb() {
		entry.Origin = site.String()
	}
	if event != starting {
		d.show(entry)
	}
	if err := json.NewEncoder(d.audit).Encode(entry); err != nil {
		d.auditFailed(err)
	}
}

// mayChange refuses changes while the log lacks a line, so that nothing happens off the record.
func (d *desk) mayChange() error {
	if d.audit == nil {
		return nil
	}
	if err := d.audit.check(); err != nil {
		return fault.New(fault.Denied, "the audit log can't be written (%v), so nothing more is changed. The person makes room on the disk; reading still works.", err)
	}
	return nil
}

// commitLog returns once all that was recorded is on the disk.
func (d *desk) commitLog() error {
	if d.audit == nil {
		return nil
	}
	return d.audit.commit()
}

func (d *desk) show(entry Entry) {
	d.activity = append(d.activity[max(0, len(d.activity)-mostActivity+1):], entry)
}

func (d *desk) chromeProblem() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.chrome.Problem
}

func (d *desk) setChrome(state Chrome, expectsPanel bool) {
	d.update(func() {
		if d.chrome.Connected {
			for _, c := range d.callers {
				d.dismiss(c, errNoBrowser, "ended", "the browser went")
			}
		}
		if d.chrome = state; expectsPanel {
			d.panelDue = time.Now().Add(panelPatience)
		}
	})
}

func (d *desk) tabClosed(id string) {
	d.update(func() {
		closed := fault.New(fault.NotFound, "the tab was closed or discarded. Ask for another with browser_navigate or browser_tabs.")
		d.withdraw(closed, "its tab was closed or discarded", func(k *card) bool { return k.entry != nil && k.entry.id == id })
		for _, l := range slices.Clone(d.leases) {
			if l.entry.id == id {
				d.endLease(l, closed, "ended", "its tab was closed or discarded")
			}
		}
	})
}

// dismiss ends a caller's lease and cards.
func (d *desk) dismiss(c *Caller, reason error, event, why string) {
	d.withdraw(reason, why, func(k *card) bool { return k.caller == c })
	for _, l := range slices.Clone(d.leases) {
		if l.caller == c {
			d.endLease(l, reason, event, why)
		}
	}
}

// halt is dismiss that also ends the calls under way, and forgets what the person had approved.
func (d *desk) halt(c *Caller, reason error, event, why string) {
	d.dismiss(c, reason, event, why)
	c.stop(reason)
	c.going, c.stop = context.WithCancelCause(context.Background())
	c.approve = nil
}

// awaitPanel says why the person can't be asked, if they can't.
func (d *desk) awaitPanel(ctx context.Context) error {
	for {
		d.mu.Lock()
		changed, panels, left, isOff := d.changed, d.panels, time.Until(d.panelDue), d.isAccessOff
		d.mu.Unlock()
		switch {
		case isOff:
			return errAccessOff
		case panels > 0:
			return nil
		case left <= 0:
			return errNoPanel
		}
		select {
		case <-changed:
		case <-time.After(left):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// barred says why no caller may use the browser, if none may.
func (d *desk) barred() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isAccessOff {
		return errAccessOff
	}
	return nil
}
