package guards

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/webhook"
	"github.com/tabwarden/tabwarden/internal/words"
)

// This file holds the handoff to a webhook: the person's word for one address, to one device, once.

const (
	notSent      = "aren't sent to a device"
	mostMedia    = 20
	longestTitle = 200
)

// Item is a page, or something that it plays or shows, as the person sees it before it is sent.
type Item struct {
	ID string `json:"id"`
	// Kind is page, video, audio or image.
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// URL is redacted. HasCredentials says that this hid something, which the device would get.
	URL            string `json:"url"`
	HasCredentials bool   `json:"hasCredentials"`
	// Obstacle says why it can't be sent, if it can't.
	Obstacle string `json:"obstacle"`

	wholeURL string
}

// Handoff is what the person has agreed to.
type Handoff struct {
	// Device names a [[handoff]] of the config.
	Device string
	// Title is the one that they saw. Pages change theirs all the time.
	Title           string
	WithCredentials bool
}

// Sendable reads a tab once, and lists its page and then its media.
func (p *Consent) Sendable(ctx context.Context, seen SeenTab) ([]Item, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, glanceLimit, errTabSilent)
	defer cancel()
	var identity a11y.Identity
	var media []a11y.Medium
	redact, err := p.Glimpse(ctx, seen, "title and media, for a handoff", Page, func(tab *a11y.Page) (err error) {
		if identity, err = tab.Identify(ctx); err == nil {
			media, err = tab.Media(ctx)
		}
		return err
	})
	if err != nil {
		return nil, sensitiveOnes(err, notSent)
	}
	var items []Item
	for _, medium := range slices.Insert(media, 0, a11y.Medium{Kind: "page", URL: seen.URL}) {
		if medium.Title == "" {
			medium.Title = identity.Title
		}
		item := p.guard.itemOf(medium, seen.URL, redact)
		if len(items) <= mostMedia && !slices.ContainsFunc(items, func(other Item) bool { return other.ID == item.ID }) {
			items = append(items, item)
		}
	}
	return items, nil
}

func (g *Guard) itemOf(medium a11y.Medium, pageURL string, redact func(string) string) Item {
	url := medium.URL
	item := Item{
		ID: fmt.Sprintf("%.8x", sha256.Sum256([]byte(medium.Kind+url))), Kind: medium.Kind,
		Title: words.Shorten(redact(medium.Title), longestTitle), URL: g.redactor.Tokens(redact(url)), wholeURL: url,
	}
	switch {
	case medium.IsProtected:
		item.URL, item.Obstacle = "", "It is protected by DRM, so no device can fetch it. Only casting the tab can work, and the site may blank that."
	case !strings.HasPrefix(url, "http"):
		item.URL, item.Obstacle = "", "The page streams this in pieces (a blob: address), so there is nothing that a device could fetch. Only casting the tab can work."
	case g.Conceal(url) != url || strings.Contains(url, diagnostics.Hidden):
		item.Obstacle = "Its address holds a secret or a password, and those are never sent."
	// A page mustn't get a device to fetch from the network behind it.
	case g.policy.Load().MayFetch(pageURL, cdp.Source{URL: url}) != nil:
		item.URL, item.Obstacle = "", "Its address is on a sensitive or never_read site, on this machine or on a private network."
	}
	item.HasCredentials = item.Obstacle == "" && item.URL != url
	return item
}

// HandOff sends an item that Sendable listed, if the tab still has it.
func (p *Consent) HandOff(ctx context.Context, seen SeenTab, itemID string, order Handoff) error {
	items, err := p.Sendable(ctx, seen)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(items, func(item Item) bool { return item.ID == itemID })
	if i < 0 {
		return fault.New(fault.Stale, "the page no longer has that at the address that you saw. Look again.")
	}
	return p.guard.handOff(ctx, items[i], order)
}

// HandOffAddress sends an address that the person gave at the terminal, under the same rules. No browser is used.
func HandOffAddress(ctx context.Context, settings *config.Config, log zerolog.Logger, kind, url string, order Handoff) error {
	g := newGuard(settings, Policy{}, log)
	if _, err := g.policy.Load().MayLend(url); err != nil {
		return sensitiveOnes(err, notSent)
	}
	file, err := openAudit(settings.Home, func(Entry) {})
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	g.desk.audit, g.desk.auditFailed = file, func(err error) { log.Error().Err(err).Msg("can't write the audit log") }
	return g.handOff(ctx, g.itemOf(a11y.Medium{Kind: kind, URL: url}, url, g.Redact), order)
}

func (g *Guard) handOff(ctx context.Context, item Item, order Handoff) error {
	i := slices.IndexFunc(g.config.Handoffs, func(device config.Handoff) bool { return device.Name == order.Device })
	switch {
	case i < 0:
		return fault.New(fault.NotFound, "no [[handoff]] in the config is named %q. `tabwarden handoff list` shows those that are there.", order.Device)
	case item.Obstacle != "":
		return fault.New(fault.Denied, "that can't be sent. %s", item.Obstacle)
	case item.HasCredentials && !order.WithCredentials:
		return fault.New(fault.NeedsApproval, "the address holds what looks like a credential (%s), and is sent only if you agree to that.", item.URL)
	}
	message := map[string]string{"device": order.Device, "kind": item.Kind, "url": item.wholeURL, "title": g.Redact(order.Title)}
	err := webhook.Post(ctx, g.config, g.config.Handoffs[i].Webhook, message)
	event, detail := "handed off", item.Kind+" to "+order.Device
	if item.HasCredentials {
		detail += ", with the credentials in its address"
	}
	if err != nil {
		event = "handoff failed"
	}
	site, _ := origin.Of(item.wholeURL)
	g.desk.update(func() { g.desk.record("grant", event, nil, site, detail) })
	return err
}
