package guards

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// The states of a lease. On trial, its page is being looked at to see whether it may be lent.
const (
	onTrial = "trial"
	active  = "active"
	paused  = "paused"
	expired = "expired"
)

// fieldWatch is how often a lent page is looked at for a sign-in form, between navigations and calls.
const fieldWatch = time.Second

var (
	errExpired    = fault.New(fault.Denied, "the lease on the tab has expired. Your next call in it asks the person to renew it.")
	errLentAway   = fault.New(fault.Denied, "the person has lent that tab to another caller.")
	errLeaseMoved = fault.New(fault.Denied, "the lease has moved to another tab, as a caller holds one at a time. browser_tabs lists it.")
)

// PanelTab is a tab as the panel knows it.
type PanelTab struct {
	Key string `json:"key"`
	// ID is the extension's own number for it, if the panel named the tab.
	ID int `json:"id"`
	cdp.TabPlace
}

// SeenTab is a tab, and the URL that the person saw it at.
type SeenTab struct {
	PanelTab
	URL string
}

// lease lends one caller one tab on one origin. What follows browser is guarded by the desk's mu.
type lease struct {
	id     string
	caller *Caller
	entry  *tabEntry
	site   origin.Origin
	tab    PanelTab
	// isOpening says that the tab was opened for it, and so starts blank.
	isOpening bool
	browser   *cdp.Browser

	state string
	// reason tells the person why it isn't active, and lapse tells the caller.
	reason string
	lapse  error
	ends   time.Time
	expiry *time.Timer
	// wasPaused keeps its tab closed after it has expired, whatever is granted.
	wasPaused  bool
	hideBanner context.CancelFunc
}

func (l *lease) isLive() bool {
	return l.state == active || l.state == onTrial
}

// leaseOn returns the lease that counts for a tab, whoever holds it.
func (d *desk) leaseOn(tabID string) *lease {
	for _, l := range slices.Backward(d.leases) {
		if l.entry.id == tabID {
			return l
		}
	}
	return nil
}

// leaseOf returns a copy of a caller's lease on a tab, which has no state if there is none.
func (d *desk) leaseOf(c *Caller, tabID string) lease {
	d.mu.Lock()
	defer d.mu.Unlock()
	if l := d.leaseOn(tabID); l != nil && l.caller == c {
		return *l
	}
	return lease{}
}

// choices returns the part of a caller's standing that holds in every tab.
func (d *desk) choices(c *Caller) Standing {
	standing := Standing{Approve: c.approve, IgnoresGrants: c.credential == FramedPage}
	if c.credential == PanelChat {
		standing.ApproveLent = d.chatApproval
	}
	return standing
}

// standing returns what the person has given a caller in a tab, or why not even a grant opens that tab now.
func (d *desk) standing(c *Caller, tabID string) (Standing, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	standing := d.choices(c)
	switch l := d.leaseOn(tabID); {
	case d.isAccessOff:
		return standing, errAccessOff
	case l == nil || c.glimpsed.IsWeb() || (l.state == expired && !l.wasPaused):
	case l.caller != c:
		return standing, errLentAway
	case l.wasPaused:
		return standing, l.lapse
	default:
		standing.Lent = l.site
	}
	return standing, nil
}

// lend gives a caller a tab in place of any other, once examine has found nothing against it.
func (g *Guard) lend(l *lease, examine func() error) error {
	d := g.desk
	var err error
	d.update(func() {
		if err = d.mayLendTo(l.caller); err != nil {
			return
		}
		l.id, l.state = d.nextID("l"), onTrial
		d.leases = append(d.leases, l)
	})
	if err != nil {
		return err
	}
	err = examine()
	d.update(func() {
		if err = cmp.Or(l.lapse, err, d.mayLendTo(l.caller)); err != nil {
			d.endLease(l, fault.New(fault.Denied, "the tab isn't lent."), "", "")
			return
		}
		l.caller.makeCurrent(l.entry)
		d.close(nil, func(k *card) bool {
			return k.caller == l.caller && (k.Kind == requestCard || (k.isAnsweredByLending() && k.entry == l.entry))
		})
		event := "lent"
		for _, former := range slices.Clone(d.leases) {
			switch {
			case former == l || (former.caller != l.caller && former.entry.id != l.entry.id):
			case former.caller != l.caller:
				d.endLease(former, errLentAway, "ended", "the tab was lent to another caller")
			case former.entry == l.entry:
				if event = "resumed"; former.site != l.site {
					former.askAgain()
				}
				d.retire(former)
			default:
				d.endLease(former, errLeaseMoved, "ended", "another tab was lent in its place")
			}
		}
		l.state = active
		g.startClock(l)
		d.showBanner(l)
		d.record("grant", event, l.caller, l.site, g.leaseTerm())
	})
	if err == nil {
		go l.watchFields()
	}
	return err
}

func (d *desk) mayLendTo(c *Caller) error {
	if d.isAccessOff {
		return errAccessOff
	}
	if !slices.Contains(d.callers, c) {
		return errCallerGone
	}
	return nil
}

func (g *Guard) leaseLength() time.Duration {
	return config.Span(g.config.Panel.LeaseMinutes, time.Minute)
}

func (g *Guard) leaseTerm() string {
	return fmt.Sprintf("for %g min", g.config.Panel.LeaseMinutes)
}

// startClock gives a lease its whole time.
func (g *Guard) startClock(l *lease) {
	d := g.desk
	// The wall clock goes on while the machine sleeps, and timers don't.
	l.ends = time.Now().Add(g.leaseLength()).Round(0)
	if l.expiry != nil {
		return
	}
	step := func() time.Duration { return min(time.Until(l.ends), time.Second) }
	l.expiry = time.AfterFunc(step(), func() {
		d.mu.Lock()
		isOver := l.state == "" || step() <= 0
		if !isOver {
			l.expiry.Reset(step())
		}
		d.mu.Unlock()
		if isOver {
			d.update(func() { d.suspend(l, expired, "its time ran out", errExpired) })
		}
	})
}

// suspend pauses a lease or lets it expire. It stays on the desk, to be resumed.
func (d *desk) suspend(l *lease, state, reason string, lapse error) {
	if l.state == onTrial {
		l.lapse = lapse
	}
	if l.state != active && (l.state != paused || state != expired) {
		return
	}
	l.state, l.reason, l.lapse, l.wasPaused = state, reason, lapse, l.wasPaused || state == paused
	d.record("grant", state, l.caller, l.site, reason)
	d.release(l, lapse, "the lease "+map[string]string{paused: "was paused", expired: "expired"}[state])
	d.showBanner(l)
}

// pauseIn pauses a caller's lease on a tab that shows what it may not read, and returns what to tell the caller.
func (d *desk) pauseIn(c *Caller, tabID string, refusal error) error {
	d.update(func() {
		l := d.leaseOn(tabID)
		if l == nil || l.caller != c || !l.isLive() {
			return
		}
		reason := "the tab left " + l.site.String()
		switch {
		case l.state == onTrial:
		case fault.Is(refusal, fault.Sensitive):
			reason = "the tab shows a sign-in or other sensitive page"
			refusal = fault.New(fault.Sensitive, "%s, so its lease is paused. Ask the person to deal with that page and press Resume; your next call in the tab waits for that.", reason)
		default:
			refusal = fault.New(fault.Denied, "%s, so its lease is paused. Your next call in the tab asks the person to resume it.", reason)
		}
		d.suspend(l, paused, reason, refusal)
	})
	return refusal
}

// askAgain ends "never ask", which lasts only as long as the site is lent.
func (l *lease) askAgain() {
	if l.caller.approve[l.site] == config.ApproveNever {
		l.caller.approve = maps.Clone(l.caller.approve)
		delete(l.caller.approve, l.site)
	}
}

func (d *desk) endLease(l *lease, reason error, event, why string) {
	if !slices.Contains(d.leases, l) {
		return
	}
	if l.state != onTrial {
		d.record("grant", event, l.caller, l.site, why)
		d.withdraw(reason, why, func(k *card) bool { return k.caller == l.caller && (k.entry == l.entry || k.Kind == popupCard) })
		l.askAgain()
	}
	l.lapse = reason
	l.entry.ended.Store(&reason)
	d.retire(l)
	if other := d.leaseOn(l.entry.id); other == nil || !other.isLive() {
		d.release(l, reason, why)
	}
}

func (d *desk) retire(l *lease) {
	d.leases = slices.DeleteFunc(d.leases, func(other *lease) bool { return other == l })
	l.state = ""
	d.showBanner(l)
}

// release withdraws the cards for a lease's tab, and lets go of the tab. Until that is done, the state refuses all.
func (d *desk) release(l *lease, reason error, why string) {
	d.withdraw(reason, why, func(k *card) bool { return k.entry == l.entry && k.Kind == changeCard })
	if tab := l.entry.tab.Load(); tab != nil {
		tab.Abandon(reason)
	}
}

// showBanner makes the page's banner say how the lease stands.
func (d *desk) showBanner(l *lease) {
	if l.hideBanner != nil {
		l.hideBanner()
	}
	banner := cdp.Banner{Text: "tabwarden: this tab is lent to " + l.caller.name}
	if l.caller.credential == TeachMode {
		banner.Text = "tabwarden: recording your steps"
	}
	if l.state == paused {
		banner = cdp.Banner{Text: "tabwarden: paused. No agent can see this tab", IsPaused: true}
	} else if l.state != active {
		return
	}
	var shown context.Context
	shown, l.hideBanner = context.WithCancel(context.Background())
	d.banners.Go(func() {
		if l.browser.ShowBanner(shown, l.entry.id, banner) {
			d.update(func() { d.halt(l.caller, errStopped, "stopped", "Stop was pressed on the page") })
		}
	})
}

// watchFields pauses the lease when its page comes to show a sign-in form, also while no call is looking.
func (l *lease) watchFields() {
	d := l.caller.guard.desk
	isActive := func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		return l.state == active
	}
	for isActive() {
		tab := l.entry.tab.Load()
		round, cancel := context.WithTimeout(context.Background(), fieldWatch)
		main, err := tab.Main(round)
		if awaitDeparture := tab.Departure(); err != nil {
			<-round.Done()
		} else {
			_ = censor{l.caller, l.entry}.Admit(round, main)
			_ = awaitDeparture(round)
		}
		cancel()
	}
}
