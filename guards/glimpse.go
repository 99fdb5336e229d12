package guards

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// This file holds the one-shot reads: the person shows a tab or a file to their chat or a helper, and that grants nothing else.

var errGlimpseMoved = fault.New(fault.Stale, "the tab has gone to another address since you saw it. Look, and try again.")

// Glimpse lets read at the tab in a place, if it still shows the URL that the person saw. What read got may be
// used only if there is no error, and after the returned function has redacted it.
func (p *Consent) Glimpse(ctx context.Context, seen SeenTab, what string, needs Capability, read func(*a11y.Page) error) (redact func(string) string, err error) {
	g := p.guard
	browser, tabID, site, err := p.locate(ctx, seen, needs)
	if err != nil {
		return nil, err
	}
	c, err := p.peek(ctx, browser, tabID, site, read)
	if err != nil {
		return nil, notShown(err)
	}
	// The address may have changed before we attached, or while we read.
	pages, _ := browser.Pages(ctx)
	if !slices.ContainsFunc(pages, func(page cdp.PageInfo) bool { return page.ID == tabID && page.URL == seen.URL }) {
		return nil, errGlimpseMoved
	}
	g.desk.update(func() { g.desk.record("grant", "shown once", c, site, what) })
	return c.Redactor().Text, g.desk.barred()
}

// locate finds the tab that the person saw, if its address may be shown.
func (p *Consent) locate(ctx context.Context, seen SeenTab, needs Capability) (browser *cdp.Browser, tabID string, site origin.Origin, err error) {
	if site, err = p.mayShow(seen.URL, needs); err == nil {
		browser, err = p.guard.connect(ctx)
	}
	if err == nil {
		tabID, err = browser.PageAt(ctx, seen.TabPlace, seen.URL)
	}
	return browser, tabID, site, err
}

// peek lets read at a tab's page if that is an ordinary one of this site, and returns the caller that it read as.
func (p *Consent) peek(ctx context.Context, browser *cdp.Browser, tabID string, site origin.Origin, read func(*a11y.Page) error) (*Caller, error) {
	c := p.guard.unlistedCaller(PanelChat)
	c.glimpsed = site
	entry, visit := c.entryFor(tabID, nil), c.Visit()
	defer visit.End()
	if err := visit.hold(ctx, entry); err != nil {
		return nil, err
	}
	shown, release, err := browser.BorrowTab(ctx, tabID, c.wardenOf(tabID))
	defer release()
	if err != nil {
		return nil, err
	}
	page := a11y.NewPage(shown, c.refs, censor{c, entry})
	main, err := page.Main(ctx)
	if err == nil {
		err = read(page)
	}
	if err != nil {
		return nil, err
	}
	if now, _ := origin.Of(main.URL()); now != site || main.IsGone() {
		return nil, errGlimpseMoved
	}
	return c, nil
}

func (p *Consent) mayShow(url string, needs Capability) (origin.Origin, error) {
	site, err := p.guard.policy.Load().MayLend(url)
	if err == nil {
		err = p.guard.desk.barred()
	}
	if err == nil {
		err = p.guard.Allows(needs)
	}
	return site, notShown(err)
}

// glimpses reports whether a one-shot read takes in a document of this origin. It covers the page's frames, but
// no page gets this machine's own read by framing them.
func (c *Caller) glimpses(site origin.Origin, address netip.Addr) bool {
	isLocal := max(zoneOfName(site), zoneOfAddress(address)) == loopback
	return c.glimpsed.IsWeb() && (site == c.glimpsed || !isLocal || zoneOfName(c.glimpsed) == loopback)
}

// MayFetch decides on a request for a file that the person asked for by the first URL. It is asked for each redirect
// too: by name with no address, and then with each address that is about to be dialled.
func (p *Consent) MayFetch(first, url string, address netip.Addr) error {
	if _, err := p.mayShow(url, Page); err != nil {
		return err
	}
	return notShown(p.guard.policy.Load().MayFetch(first, cdp.Source{URL: url, Address: address}))
}

// notShown words a refusal for the person.
func notShown(err error) error {
	if fault.Is(err, fault.Timeout) || fault.Is(err, fault.DialogOpen) {
		return errTabSilent
	}
	return sensitiveOnes(err, "aren't sent to a model. Ask without it")
}

// sensitiveOnes makes the refusal of a sensitive page end in what isn't done with those, in place of any earlier ending.
func sensitiveOnes(err error, ending string) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok && failure.Code == fault.Sensitive {
		rule, _, _ := strings.Cut(failure.Message, ", which")
		rule, _, _ = strings.Cut(rule, ", and those")
		return fault.New(fault.Sensitive, "%s, and those %s.", rule, ending)
	}
	return err
}
