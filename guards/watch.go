package guards

import (
	"context"
	"errors"
	"net/url"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// This file holds the making and the ending of a watch's grant. watchcheck.go holds its use.

const longestWatchedURL = 2000

// WatchGrant permits opening one address in a background tab and reading one value there, and nothing else.
type WatchGrant struct {
	ID      string       `json:"id"`
	URL     string       `json:"url"`
	Element a11y.Locator `json:"element"`
}

func (w WatchGrant) site() origin.Origin {
	site, _ := origin.Of(w.URL)
	return site
}

// MayWatch decides, by its address, whether a page may be watched.
func (p *Policy) MayWatch(address string) error {
	if _, err := p.MayLend(address); err != nil {
		return notWatched(err)
	}
	if parsed, err := url.Parse(address); err != nil || parsed.User != nil || len(address) > longestWatchedURL {
		return fault.New(fault.BadInput, "a watched address must be well formed, hold no user name and have %d characters at most.", longestWatchedURL)
	}
	return nil
}

func (g *Guard) mayWatch(address string) error {
	if err := g.policy.Load().MayWatch(address); err != nil {
		return err
	}
	if g.Redact(address) != address {
		return fault.New(fault.Denied, "the address holds what looks like a credential, and a watch would have to store that. Open the page without it.")
	}
	return g.desk.barred()
}

// notWatched words a refusal for the person.
func notWatched(err error) error {
	return sensitiveOnes(err, "aren't watched")
}

// PickValue has the person point at a value in a tab. That grants nothing yet.
func (p *Consent) PickValue(ctx context.Context, seen SeenTab) (value a11y.Value, err error) {
	if err := p.guard.mayWatch(seen.URL); err != nil {
		return value, err
	}
	redact, err := p.Glimpse(ctx, seen, "a value to watch", Page, func(page *a11y.Page) (err error) {
		value, err = page.PickedValue(ctx)
		return err
	})
	if err != nil {
		return a11y.Value{}, notWatched(err)
	}
	if value.Text = redact(value.Text); redact(value.Locator.Selector) != value.Locator.Selector {
		return a11y.Value{}, fault.New(fault.Denied, "that element is named after a secret, which a watch would have to store.")
	}
	return value, nil
}

// GrantWatch judges a watch that the person has reviewed, has keep store it, and logs it with its terms.
func (p *Consent) GrantWatch(grant WatchGrant, terms string, keep func() (id string, err error)) (err error) {
	if err = p.guard.mayWatch(grant.URL); err == nil {
		grant.ID, err = keep()
	}
	if d := p.guard.desk; err == nil {
		d.update(func() { d.record("grant", "watch granted", nil, grant.site(), grant.ID+": "+terms) })
	}
	return err
}

// WatchRevoked logs the end of a watch.
func (p *Consent) WatchRevoked(grant WatchGrant) {
	d := p.guard.desk
	d.update(func() { d.recordRevoked(grant) })
}

// LogWatchRevoked is WatchRevoked for when no server runs.
func LogWatchRevoked(home string, grant WatchGrant) error {
	file, err := openAudit(home, func(Entry) {})
	if err != nil {
		return err
	}
	d := &desk{audit: file, auditFailed: func(failure error) { err = failure }}
	d.recordRevoked(grant)
	return errors.Join(err, file.Close())
}

func (d *desk) recordRevoked(grant WatchGrant) {
	d.record("grant", "watch revoked", nil, grant.site(), grant.ID)
}

// ShownWatches returns the test of which watches the caller may be told of.
func (c *Caller) ShownWatches() (func(WatchGrant) bool, error) {
	policy := c.guard.policy.Load()
	return func(grant WatchGrant) bool { return policy.MayWatch(grant.URL) == nil }, c.guard.desk.barred()
}
