package guards

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	longestNote = 500
	// lendLimit bounds the look at a page that is to be lent.
	lendLimit = 15 * time.Second
)

var (
	errCallerGone = fault.New(fault.NotFound, "that agent is no longer connected.")
	errTabSilent  = fault.New(fault.Timeout, "the tab doesn't answer. If it shows a dialog or is still loading, deal with that and try again.")
	errLeaseGone  = fault.New(fault.NotFound, "that lease is over.")
)

// Consent is the person's side of a guard: lending, approving and switching. Only the paired panel holds it,
// and nothing that a caller has leads to it.
type Consent struct {
	guard   *Guard
	lending sync.Mutex
}

// NewAttended returns a guard on a person's browser, and the way to that person.
func NewAttended(settings *config.Config, log zerolog.Logger) (*Guard, *Consent, error) {
	g := newGuard(settings, Policy{HasPanel: true}, log)
	d := g.desk
	file, err := openAudit(settings.Home, d.show)
	if err != nil {
		return nil, nil, err
	}
	d.audit, d.auditFailed = file, func(err error) { log.Error().Err(err).Msg("can't write the audit log") }
	for _, grant := range settings.Grants {
		d.record("grant", "configured", nil, origin.Origin{}, grant.String())
	}
	return g, &Consent{guard: g}, nil
}

// Connect starts reaching the browser, and keeps at it until the guard closes. Each connection loads the extension
// from the folder that extension returns. The error says why a browser that had to be launched didn't start.
func (p *Consent) Connect(ctx context.Context, extension func() (string, error)) error {
	g := p.guard
	g.link.prepare = func(browser *cdp.Browser) {
		folder, err := extension()
		if err == nil {
			err = browser.LoadExtension(g.link.life, folder)
		}
		if err != nil {
			g.log.Warn().Err(err).Msg("the side panel couldn't be loaded. Write it out with `tabwarden extension DIR`, and use Load unpacked at chrome://extensions")
		}
		if err := g.applyBlocker(g.link.life, browser); err != nil {
			g.log.Warn().Err(err).Msg("the ad blocker couldn't be extended to all tabs")
		}
		g.desk.setChrome(Chrome{Connected: true}, true)
	}
	if g.config.Browser.Attach == "" {
		if _, err := g.connect(ctx); err != nil {
			return err
		}
	}
	go g.keepConnected(g.reach())
	return nil
}

// Leave ends every lease, and waits until the banners are down.
func (p *Consent) Leave() {
	d := p.guard.desk
	d.update(func() {
		for _, c := range d.callers {
			d.halt(c, errShuttingDown, "ended", "tabwarden stopped")
		}
		d.callers = nil
	})
	d.banners.Wait()
}

// Attend says that a panel is there to be asked, until the returned function is called.
func (p *Consent) Attend() (leave func()) {
	d := p.guard.desk
	d.update(func() { d.panels++ })
	return func() { d.update(func() { d.panels, d.panelDue = d.panels-1, time.Now().Add(panelPatience) }) }
}

// Note logs something that the person did elsewhere, such as pairing.
func (p *Consent) Note(event, detail string) {
	d := p.guard.desk
	d.update(func() { d.record("grant", event, nil, origin.Origin{}, detail) })
}

// Lend lends a caller the tab in a place, or resumes its lease there, if the tab still shows the URL that the person saw.
func (p *Consent) Lend(ctx context.Context, callerID string, seen SeenTab) error {
	tab, url := seen.PanelTab, seen.URL
	g := p.guard
	c := g.desk.callerNamed(callerID)
	if c == nil {
		return errCallerGone
	}
	// Made now, so that Stop also ends a loan that is still on its way.
	visit := c.Visit()
	p.lending.Lock()
	defer p.lending.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, lendLimit, errTabSilent)
	defer cancel()
	site, err := g.policy.Load().MayLend(url)
	if err != nil {
		return notLent(err)
	}
	browser, err := g.connect(ctx)
	if err == nil {
		tab.Key, err = browser.PageAt(ctx, tab.TabPlace, url)
	}
	if err != nil {
		return err
	}
	entry := c.entryFor(tab.Key, nil)
	return notLent(g.lend(&lease{caller: c, entry: entry, site: site, tab: tab, browser: browser}, func() error {
		if visit.Going.Err() != nil {
			return fault.New(fault.Denied, "you pressed Stop meanwhile, so the tab wasn't lent.")
		}
		defer visit.End()
		handle, err := visit.enter(ctx, entry)
		if err != nil {
			return err
		}
		if err := handle.Scrutinize(ctx); !fault.Is(err, fault.NavigationFailed) && !fault.Is(err, fault.DialogOpen) {
			return err
		}
		return nil
	}))
}

// notLent words a refusal for the person, where a caller would be told what to ask of them.
func notLent(err error) error {
	if fault.Is(err, fault.Timeout) {
		return errTabSilent
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Code == fault.Sensitive {
		rule, _, _ := strings.Cut(failure.Message, ", which")
		return fault.New(fault.Sensitive, "%s, and those aren't lent. Sign in or go to an ordinary page first. Only a [[grant]] with sensitive = true in the config opens one.", rule)
	}
	return err
}

func (d *desk) callerNamed(id string) *Caller {
	d.mu.Lock()
	defer d.mu.Unlock()
	if i := slices.IndexFunc(d.callers, func(c *Caller) bool { return c.id == id }); i >= 0 {
		return d.callers[i]
	}
	return nil
}

func (p *Consent) withLease(id string, change func(*lease)) (err error) {
	d := p.guard.desk
	d.update(func() {
		if i := slices.IndexFunc(d.leases, func(l *lease) bool { return l.id == id && l.state != onTrial }); i >= 0 {
			change(d.leases[i])
		} else {
			err = errLeaseGone
		}
	})
	return err
}

// Extend starts a lease's time again.
func (p *Consent) Extend(leaseID string) error {
	return p.withLease(leaseID, func(l *lease) {
		// One that has expired comes back only by a click that carries its URL.
		if l.state != expired {
			p.guard.startClock(l)
			p.guard.desk.record("grant", "extended", l.caller, l.site, p.guard.leaseTerm())
		}
	})
}

// Pause takes a lent tab back until it is resumed.
func (p *Consent) Pause(leaseID string) error {
	return p.withLease(leaseID, func(l *lease) {
		p.guard.desk.suspend(l, paused, "you paused it", fault.New(fault.Denied, "the person has paused the lease. Your next call in the tab asks them to resume it."))
	})
}

// SetApproval sets which changes ask, for a lease's caller on its site.
func (p *Consent) SetApproval(leaseID, approve string) error {
	if err := config.CheckApprove(approve); err != nil {
		return fault.New(fault.BadInput, "%v.", err)
	}
	return p.withLease(leaseID, func(l *lease) { p.guard.desk.setApproval(l.caller, l.site, approve) })
}

func (d *desk) setApproval(c *Caller, site origin.Origin, approve string) {
	// Those who judge hold the former map without a lock.
	choices := map[origin.Origin]string{}
	maps.Copy(choices, c.approve)
	choices[site], c.approve = approve, choices
	d.record("grant", "approval set", c, site, approvalWords[approve])
}

var approvalWords = map[string]string{
	config.ApproveEvery: "every change asks", config.ApproveConsequential: "ordinary steps run unasked", config.ApproveNever: "nothing asks",
}

// SetChatApproval sets which changes ask in the tabs that are lent to the panel's chats, where a lease has no setting of its own.
func (p *Consent) SetChatApproval(approve string) {
	d := p.guard.desk
	d.update(func() {
		if cmp.Or(d.chatApproval, config.ApproveEvery) != approve {
			d.record("grant", "approval set", nil, origin.Origin{}, "in the panel's chats, "+approvalWords[approve])
		}
		d.chatApproval = approve
	})
}

// Stop ends the lease, the cards and the calls of one caller or, given no ID, of all.
func (p *Consent) Stop(callerID string) {
	d := p.guard.desk
	d.update(func() {
		for _, c := range d.callers {
			if callerID == "" || c.id == callerID {
				d.halt(c, errStopped, "stopped", "Stop was pressed")
			}
		}
	})
}

// Revoked ends every lease, card and call, since what a revoked panel agreed to can no longer be vouched for.
func (p *Consent) Revoked(name string) {
	d := p.guard.desk
	d.update(func() {
		d.record("grant", "revoked", nil, origin.Origin{}, name)
		for _, c := range d.callers {
			d.halt(c, fault.New(fault.Denied, "the person revoked a side panel's pairing, which ends every lease and card."), "ended", "a pairing was revoked")
		}
	})
}

// Decide answers a card with approve, ordinary or deny.
func (p *Consent) Decide(cardID, answer, note string) (err error) {
	d := p.guard.desk
	d.update(func() {
		i := slices.IndexFunc(d.cards, func(k *card) bool { return k.ID == cardID })
		if i < 0 {
			err = fault.New(fault.Stale, "that card is no longer open. The activity says why.")
			return
		}
		k := d.cards[i]
		switch {
		case answer == "deny":
			verdict := fault.New(fault.Denied, "the person denied it. Don't try the same again; ask them what they want instead.")
			if note = words.Shorten(strings.TrimSpace(note), longestNote); note != "" {
				verdict = fault.New(fault.Denied, "the person denied it, and said: %s", words.Quote(note))
			}
			d.record("decision", "denied", k.caller, k.site, k.summary())
			d.close(verdict, only(k))
		case k.isAnsweredByLending():
			err = fault.New(fault.BadInput, "that card is answered by lending a tab.")
		case answer == "approve" || (answer == "ordinary" && k.OffersOrdinary):
			if d.record("decision", "approved", k.caller, k.site, k.summary()); answer == "ordinary" {
				d.setApproval(k.caller, k.site, config.ApproveConsequential)
			}
			d.close(nil, only(k))
		default:
			err = fault.New(fault.BadInput, "the card doesn't offer that answer.")
		}
	})
	return err
}

// SetCapability switches a capability for every caller, from their next step on.
func (p *Consent) SetCapability(capability Capability, isOn bool) error {
	if !slices.Contains(allCapabilities, capability) {
		return fault.New(fault.BadInput, "there is no such capability.")
	}
	g := p.guard
	g.desk.update(func() {
		if g.IsOn(capability) == isOn {
			return
		}
		all := maps.Clone(*g.capabilities.Load())
		all[capability] = isOn
		g.capabilities.Store(&all)
		g.desk.record("grant", "switched "+onOrOff(isOn), nil, origin.Origin{}, "the "+string(capability)+" capability")
		g.desk.withdraw(g.Allows(capability), "its capability was switched off", func(k *card) bool { return !isOn && slices.Contains(k.needs, capability) })
	})
	return nil
}

// SetAccess lets agents at the browser or, whatever is granted or lent, shuts them out.
func (p *Consent) SetAccess(isOn bool) {
	d := p.guard.desk
	var shutOut []*Caller
	d.update(func() {
		if d.isAccessOff != isOn {
			return
		}
		if d.isAccessOff = !isOn; d.isAccessOff {
			shutOut = slices.Clone(d.callers)
		}
		for _, c := range shutOut {
			d.halt(c, errAccessOff, "ended", "agent access was switched off")
		}
		d.record("grant", "switched "+onOrOff(isOn), nil, origin.Origin{}, "agent access")
	})
	for _, c := range shutOut {
		c.letGoOfTabs(errAccessOff)
	}
}

func onOrOff(isOn bool) string {
	if isOn {
		return "on"
	}
	return "off"
}
