package guards

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// This file holds the handoff by Cast: the person's word for one tab, on one site, to one device.

const (
	searchLimit = 30 * time.Second
	notCast     = "aren't cast"
)

var (
	errCastStopped = errors.New("you stopped it")
	errCastLeft    = errors.New("the tab went to another site")
)

// CastState is a cast as the panel shows it.
type CastState struct {
	Device string `json:"device"`
	Origin string `json:"origin"`
	// Ended says why it is over, unless it still runs.
	Ended string `json:"ended"`
}

type cast struct {
	CastState
	stop context.CancelCauseFunc
	over chan struct{}
}

// Casts holds the latest cast to each device.
type Casts struct {
	consent *Consent
	life    context.Context
	// starting lets one cast start at a time, so that none replaces another unnoticed.
	starting sync.Mutex
	// latest is guarded by the desk's mu.
	latest map[string]*cast
}

// Casts returns the person's way to cast tabs. Every cast ends with life.
func (p *Consent) Casts(life context.Context) *Casts {
	return &Casts{consent: p, life: life, latest: map[string]*cast{}}
}

// List returns the casts that run, and those that ended without the person's Stop.
func (c *Casts) List() []CastState {
	d, states := c.consent.guard.desk, []CastState{}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, device := range slices.Sorted(maps.Keys(c.latest)) {
		states = append(states, c.latest[device].CastState)
	}
	return states
}

// Search has Chrome look for devices that can show a tab, for a while, and passes on each new list.
func (c *Casts) Search(ctx context.Context, seen SeenTab, found func([]cdp.Sink)) error {
	browser, tabID, _, err := c.consent.locate(ctx, seen, Page)
	if err != nil {
		return sensitiveOnes(err, notCast)
	}
	caster, err := browser.OpenCaster(ctx, tabID)
	if err != nil {
		return err
	}
	defer caster.Close()
	ctx, cancel := context.WithTimeout(ctx, searchLimit)
	defer cancel()
	for ctx.Err() == nil {
		sinks, changed, err := caster.Sinks()
		if err != nil {
			return err
		}
		found(sinks)
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil
}

// Start mirrors a tab on a device, for as long as it shows ordinary pages of the site that the person saw.
func (c *Casts) Start(ctx context.Context, seen SeenTab, device string) error {
	c.starting.Lock()
	defer c.starting.Unlock()
	p, d := c.consent, c.consent.guard.desk
	browser, tabID, site, err := p.locate(ctx, seen, Page)
	if err != nil {
		return sensitiveOnes(err, notCast)
	}
	caster, err := browser.OpenCaster(ctx, tabID)
	if err != nil {
		return err
	}
	going, stop := context.WithCancelCause(c.life)
	// It is followed from before it is judged, so that no move falls in between.
	stirred, err := caster.Follow(ctx, func(url string, hasArrived bool) {
		if now, err := p.guard.policy.Load().MayLend(url); fault.Is(err, fault.Sensitive) || (now == site && err != nil) {
			stop(err)
		} else if now != site && (hasArrived || (err != nil && now.IsWeb())) {
			stop(errCastLeft)
		}
	})
	if err == nil {
		_, err = p.Glimpse(ctx, seen, "page, before a cast", Page, func(*a11y.Page) error { return nil })
	}
	if err == nil {
		err = caster.AwaitSink(going, device)
	}
	if err == nil {
		c.Stop(device)
		err = caster.Mirror(going, device)
	}
	if err != nil {
		stop(err)
		caster.Close()
		return sensitiveOnes(err, notCast)
	}
	running := &cast{CastState{Device: device, Origin: site.String()}, stop, make(chan struct{})}
	d.update(func() {
		c.latest[device] = running
		d.record("grant", "cast", nil, site, "the tab, to "+device)
	})
	go func() { stop(p.keepJudging(going, browser, tabID, site, stirred)) }()
	// Like a banner, it must be down before tabwarden leaves the browser.
	d.banners.Go(func() {
		defer close(running.over)
		stop(c.awaitEnd(going, caster))
		caster.Close()
		why := whyCastEnded(context.Cause(going))
		d.update(func() {
			running.Ended = why
			d.record("grant", "cast ended", nil, site, device+": "+why)
		})
	})
	return nil
}

// keepJudging looks for password, card and code fields whenever the page stirs. A page that can't be looked at isn't cast.
func (p *Consent) keepJudging(ctx context.Context, browser *cdp.Browser, tabID string, site origin.Origin, stirred <-chan struct{}) error {
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-stirred:
		}
		var err error
		// A navigation or another caller can take the document from under a look.
		for range 3 {
			if _, err = p.peek(ctx, browser, tabID, site, func(*a11y.Page) error { return nil }); !fault.Is(err, fault.Stale) {
				break
			}
		}
		if err != nil {
			return err
		}
	}
}

func (c *Casts) awaitEnd(ctx context.Context, caster *cdp.Caster) error {
	d := c.consent.guard.desk
	for {
		d.mu.Lock()
		deskChanged, isOff := d.changed, d.isAccessOff
		d.mu.Unlock()
		if isOff {
			return errors.New("access to this browser was switched off")
		}
		_, changed, err := caster.Sinks()
		if err != nil {
			return err
		}
		select {
		case <-changed:
		case <-deskChanged:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func whyCastEnded(cause error) string {
	switch {
	case errors.Is(cause, context.Canceled):
		return "tabwarden stopped"
	case fault.Is(cause, fault.Sensitive):
		return "the tab came to a sensitive page"
	case fault.Is(cause, fault.Denied):
		return "the tab came to a page that isn't cast"
	}
	if failure, ok := errors.AsType[*fault.Error](cause); ok {
		first, _, _ := strings.Cut(failure.Message, ". ")
		return strings.TrimSuffix(first, ".")
	}
	return cause.Error()
}

// Stop ends the cast to a device, if there is one, and takes it off the list.
func (c *Casts) Stop(device string) {
	d := c.consent.guard.desk
	d.mu.Lock()
	running := c.latest[device]
	d.mu.Unlock()
	if running == nil {
		return
	}
	running.stop(errCastStopped)
	<-running.over
	d.update(func() { maps.DeleteFunc(c.latest, func(_ string, each *cast) bool { return each == running }) })
}
