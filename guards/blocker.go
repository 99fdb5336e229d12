package guards

import (
	"context"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// This file holds the ad blocker's grant. That lets it stop requests and hide elements, and passes nothing on to any caller.

// MayBlockOn decides, by its address, whether the blocker may touch a page. A developer's own must be seen as it is.
func (p *Policy) MayBlockOn(url string) bool {
	_, where, err := p.refuseEverywhere(cdp.Source{URL: url})
	return err == nil && where != loopback
}

// blockerRules is nil for diagnose and run, which must see a page as it is.
func (g *Guard) blockerRules() func(string) *blocker.Page {
	if g.isolates {
		return nil
	}
	return func(url string) *blocker.Page {
		if !g.policy.Load().MayBlockOn(url) {
			return nil
		}
		return g.blocker.For(url)
	}
}

// ApplyBlocker puts the stored settings in force in the pages that are open.
func (g *Guard) ApplyBlocker(ctx context.Context) error {
	if browser := g.connected(); browser != nil {
		return g.applyBlocker(ctx, browser)
	}
	return nil
}

func (g *Guard) applyBlocker(ctx context.Context, browser *cdp.Browser) error {
	settings := g.blocker.Settings()
	// New lists are compiled here, and not under the browser's lock.
	for _, page := range browser.SiftedPages() {
		g.blockerRules()(page.URL)
	}
	browser.Resift()
	return browser.SiftEveryTab(ctx, g.HasPanel() && settings.AllTabs && !settings.IsOff)
}

// BlockerState is all that the panel shows of the blocker. It finds the tab in front among the pages itself.
type BlockerState struct {
	Settings *blocker.Settings `json:"settings"`
	Tiers    map[string]bool   `json:"tiers"`
	Pages    []cdp.Sifted      `json:"pages"`
}

// Blocker returns how the blocker stands.
func (p *Consent) Blocker() BlockerState {
	g := p.guard
	state := BlockerState{Settings: new(*g.blocker.Settings()), Tiers: map[string]bool{}}
	state.Settings.Lists = nil
	for _, tier := range blocker.Tiers {
		state.Tiers[tier] = state.Settings.IsOn(tier)
	}
	if browser := g.connected(); browser != nil {
		for _, page := range browser.SiftedPages() {
			if g.policy.Load().MayBlockOn(page.URL) {
				state.Pages = append(state.Pages, page)
			}
		}
	}
	return state
}

// ChooseForBlocker changes one of the blocker's settings.
func (p *Consent) ChooseForBlocker(ctx context.Context, choice blocker.Choice) error {
	if err := p.guard.blocker.Change(func(settings *blocker.Settings) error { return settings.Apply(choice) }); err != nil {
		return err
	}
	if choice.Of == "all-tabs" {
		p.Note("switched "+onOrOff(choice.On), "the ad blocker in all tabs")
	}
	return p.guard.ApplyBlocker(ctx)
}

// BlockElement hides, on its site from now on, the element that the person clicks next.
func (p *Consent) BlockElement(ctx context.Context, tab SeenTab) error {
	var selector string
	redact, err := p.Glimpse(ctx, tab, "an element to block", Snapshot, func(page *a11y.Page) (err error) {
		selector, err = page.PickedSelector(ctx)
		return err
	})
	if err != nil {
		return err
	}
	if redact(selector) != selector {
		return fault.New(fault.Denied, "that element is named after a secret. Pick the box around it.")
	}
	page, _ := origin.Of(tab.URL)
	site, err := blocker.SiteOf(page.String())
	if err == nil {
		err = p.guard.blocker.Change(func(settings *blocker.Settings) error { return settings.Hide(site, selector) })
	}
	if err != nil {
		return err
	}
	return p.guard.ApplyBlocker(ctx)
}
