package guards

import (
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

// This file holds the ways in which a caller asks the person for a tab.

// RequestLease asks the person for any tab, perhaps naming a page that is wanted, and returns the one that they lend.
func (v *Visit) RequestLease(ctx context.Context, url, reason string) (*Handle, error) {
	policy := v.guard.policy.Load()
	switch {
	case policy.Throwaway:
		return nil, fault.New(fault.NeedsApproval, "nobody is there to ask, and a throwaway browser needs no lease. Open the page with browser_navigate.")
	case !policy.HasPanel:
		return nil, fault.New(fault.NeedsApproval, "nobody is there to ask for a tab. The person runs tabwarden with --attach auto for the side panel, or grants an origin with --allow ORIGIN or a [[grant]] in the config.")
	}
	k := &card{Card: Card{Kind: requestCard, Reason: words.Shorten(strings.TrimSpace(reason), longestNote)}}
	var err error
	if url != "" {
		k.site, err = policy.MayLend(url)
	}
	if err == nil {
		_, err = v.guard.connect(ctx)
	}
	if err == nil {
		err = v.ask(ctx, k, nil)
	}
	if err != nil {
		return nil, err
	}
	return v.Tab(ctx, "")
}

// TabFor returns the tab in which a URL is to be opened: the named or current one, unless isNew or that is lent for
// another site. Where no grant covers the URL, one card asks to open a tab for it and to lend that.
func (v *Visit) TabFor(ctx context.Context, name, url string, isNew bool) (*Handle, error) {
	site, _ := origin.Of(url)
	if name != "" && v.named(name) == nil {
		// It may be a granted tab that has yet to be listed.
		if _, err := v.Tab(ctx, name); err != nil {
			return nil, err
		}
	}
	if entry := v.named(name); entry != nil && !isNew {
		l := v.guard.desk.leaseOf(v.Caller, entry.id)
		if l.state != "" && l.site == site {
			return v.handleOf(ctx, entry)
		}
		isNew = l.state != ""
	}
	if isNew {
		if err := v.mayOpenAnother(); err != nil {
			return nil, err
		}
	}
	_, err := v.judge("", cdp.Source{URL: url})
	switch {
	case (err == nil || url == cdp.BlankURL) && isNew:
		return v.OpenTab(ctx)
	case err == nil || url == cdp.BlankURL:
		return v.TabToNavigate(ctx, name)
	case !v.guard.HasPanel():
		return nil, err
	}
	return v.openLent(ctx, url)
}

func (v *Visit) openLent(ctx context.Context, url string) (*Handle, error) {
	if v.credential == FramedPage {
		return nil, fault.New(fault.Denied, "a framed page works only in the tab in front, on the site that is lent. Ask for that tab with browser_tabs and the action request.")
	}
	g := v.guard
	site, err := g.policy.Load().MayLend(url)
	if err != nil {
		return nil, err
	}
	if _, err := g.connect(ctx); err != nil {
		return nil, err
	}
	standing, _ := g.desk.standing(v.Caller, "")
	standing.Lent = site
	access, _ := g.policy.Load().Judge(cdp.Source{URL: url}, standing)
	// The address is the agent's, and could carry something out in any part. The person sees all of it.
	k := &card{Card: Card{Kind: openCard, URL: url, OffersOrdinary: access.Approve == config.ApproveEvery}, site: site}
	if err := v.ask(ctx, k, nil); err != nil {
		return nil, err
	}
	browser, err := g.connect(ctx)
	if err == nil {
		err = v.mayGoOn(ctx)
	}
	if err != nil {
		return nil, err
	}
	tab, err := browser.OpenTab(ctx, v.wardenOf, nil)
	if err != nil {
		return nil, err
	}
	entry := v.entryFor(tab.ID(), nil)
	entry.tab.Store(tab)
	place, _, err := browser.Locate(ctx, entry.id)
	if err == nil {
		err = g.lend(&lease{caller: v.Caller, entry: entry, site: site, tab: PanelTab{Key: entry.id, TabPlace: place}, isOpening: true, browser: browser}, func() error { return v.mayGoOn(ctx) })
	}
	if err != nil {
		_ = tab.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	v.Notes = append(v.Notes, "The person lent a new tab, "+entry.name+".")
	v.expected = &Draft{verb: Navigate, entry: entry, step: Step{Action: goTo, Text: url}}
	return v.enter(ctx, entry)
}

// askBack waits for the person to lend a tab whose lease has lapsed, or that is on offer as a popup.
func (v *Visit) askBack(ctx context.Context, entry *tabEntry) error {
	d := v.guard.desk
	k := d.offerOf(entry)
	if l := d.leaseOf(v.Caller, entry.id); l.wasPaused || (l.state == expired && v.mayOpen("", l.site.String()) != nil) {
		k = &card{Card: Card{Kind: resumeCard, Tab: &l.tab, Reason: l.reason}, entry: entry, site: l.site}
	}
	if k == nil {
		return nil
	}
	err := v.ask(ctx, k, nil)
	if err == nil {
		v.Notes = append(v.Notes, "The person has lent "+entry.name+"; earlier refs in it are void.")
	}
	return err
}

// offerOf returns a card like the one that offers a popup, if one does.
func (d *desk) offerOf(entry *tabEntry) *card {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, k := range d.cards {
		if k.entry == entry && k.Kind == popupCard {
			return &card{Card: k.Card, entry: entry, site: k.site}
		}
	}
	return nil
}

// offerPopups lets go of the popups that a lent tab opened, and offers the person to lend the last of them.
func (h *Handle) offerPopups(ctx context.Context, l lease, popups []*cdp.Tab) {
	v, d := h.visit, h.visit.guard.desk
	for _, popup := range popups {
		place, url, err := l.browser.Locate(ctx, popup.ID())
		if err == nil && v.mayOpen(popup.ID(), url) == nil {
			continue
		}
		entry, notLent := v.entryFor(popup.ID(), popup), error(fault.New(fault.Denied, "the popup isn't lent. Ask for it with browser_tabs and the action request."))
		entry.ended.Store(&notLent)
		popup.LetGo(notLent)
		if site, refusal := v.guard.policy.Load().MayLend(url); err == nil && refusal == nil {
			d.update(func() {
				d.withdraw(errSuperseded, "another popup opened", func(k *card) bool { return k.caller == v.Caller && k.Kind == popupCard })
			})
			offer := Card{Kind: popupCard, Tab: &PanelTab{Key: popup.ID(), TabPlace: place}}
			d.post(&card{Card: offer, caller: v.Caller, entry: entry, site: site}, 0)
		}
	}
}

// LeaseInspection returns what the tab of a lease has recorded, as its caller would be shown it.
func (p *Consent) LeaseInspection(ctx context.Context, leaseID string) (*Inspection, error) {
	var held lease
	if err := p.guard.Allows(Diagnostics); err != nil {
		return nil, err
	}
	d := p.guard.desk
	d.mu.Lock()
	for _, l := range d.leases {
		if l.id == leaseID && l.state == active {
			held = *l
		}
	}
	d.mu.Unlock()
	if held.caller == nil {
		return nil, fault.New(fault.NotFound, "nothing is recorded while the lease isn't active.")
	}
	visit := held.caller.Visit()
	defer visit.End()
	handle, err := visit.enter(ctx, held.entry)
	if err != nil {
		return nil, err
	}
	return handle.Inspect(ctx, diagnostics.Selection{Console: diagnostics.Recent, Requests: diagnostics.Recent})
}
