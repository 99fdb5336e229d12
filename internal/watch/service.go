package watch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	pickLimit  = 2 * time.Minute
	mostDrafts = 8
)

// Service makes, checks and revokes the watches of a running server.
type Service struct {
	Shelf
	consent  *guards.Consent
	settings *config.Config
	log      zerolog.Logger
	// turn is held for the length of a check.
	turn chan struct{}

	mu     sync.Mutex
	drafts []Draft
	news   News
	// changed is closed and replaced whenever news is.
	changed chan struct{}
	// abandon ends the check under way.
	abandon context.CancelCauseFunc
}

// News is what every view of the panel knows of watches.
type News struct {
	// Revision goes up at each change to any watch.
	Revision int      `json:"revision"`
	Checking string   `json:"checking"`
	Alerts   []Notice `json:"alerts"`
}

// NewService returns a service that checks nothing until it is run.
func NewService(consent *guards.Consent, settings *config.Config, log zerolog.Logger) *Service {
	s := &Service{Shelf: Shelf(settings.Home), consent: consent, settings: settings, log: log, turn: make(chan struct{}, 1), changed: make(chan struct{})}
	s.announce()
	return s
}

// News returns how things stand, and a channel that is closed once that has changed.
func (s *Service) News() (News, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.news, s.changed
}

func (s *Service) announce() {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Whoever lists the watches is told if they can't be read.
	watches, _ := s.List()
	s.news.Revision++
	s.news.Alerts = noticesOf(watches)
	close(s.changed)
	s.changed = make(chan struct{})
}

// Pick has the person point at a value, and keeps it for their review.
func (s *Service) Pick(ctx context.Context, tab guards.SeenTab) (Draft, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, pickLimit, fault.New(fault.NotFound, "no value was picked in 2 minutes."))
	defer cancel()
	found, err := s.consent.PickValue(ctx, tab)
	if err != nil {
		return Draft{}, err
	}
	draft, err := newDraft(tab.URL, found)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drafts = append(s.drafts[max(0, len(s.drafts)-mostDrafts+1):], draft)
	}
	return draft, err
}

// Grant makes a watch of a reviewed draft. The address and the element are the draft's, whatever the panel sends.
func (s *Service) Grant(draftID string, terms Terms) (Watch, error) {
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.drafts, func(draft Draft) bool { return draft.ID == draftID })
	if i < 0 {
		return Watch{}, fault.New(fault.Stale, "that pick is no longer known. Pick the value again.")
	}
	w, err := s.grant(s.drafts[i], terms)
	if err == nil {
		s.drafts = slices.Delete(s.drafts, i, i+1)
	}
	return w, err
}

// Add makes a watch of an address and a selector that the person typed. It reads the value once.
func (s *Service) Add(ctx context.Context, address, selector string, terms Terms) (Watch, error) {
	if _, err := terms.condition(); err != nil {
		return Watch{}, err
	}
	var draft Draft
	err := s.inTurn(ctx, "", func(ctx context.Context) error {
		return s.read(ctx, guards.WatchGrant{URL: address, Element: a11y.Locator{Selector: selector}}, true, func(found a11y.Value) (err error) {
			draft, err = newDraft(address, found)
			return err
		})
	})
	if err != nil {
		return Watch{}, err
	}
	defer s.announce()
	draft.isFromFreshLoad = true
	return s.grant(draft, terms)
}

func (s *Service) grant(draft Draft, terms Terms) (Watch, error) {
	w, err := draft.watch(terms, s.settings.Watches.ShortestMinutes, time.Now())
	if err != nil {
		return w, err
	}
	err = s.consent.GrantWatch(w.WatchGrant, w.Element.Selector+" at "+w.URL+", "+w.Terms(), func() (string, error) {
		err := s.add(&w)
		return w.ID, err
	})
	return w, err
}

// Revoke ends a watch, and its check if one is under way.
func (s *Service) Revoke(id string) error {
	grant, err := s.Remove(id)
	if err != nil {
		return err
	}
	s.consent.WatchRevoked(grant)
	defer s.announce()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.news.Checking == id {
		s.abandon(fault.New(fault.NotFound, "the watch was revoked."))
	}
	return nil
}

// Check reads a watch's value now. A failure to read it is noted in the watch, and is no error.
func (s *Service) Check(ctx context.Context, id string) (Watch, error) {
	return s.checkIf(ctx, id, func(Watch) bool { return true })
}

func (s *Service) checkIf(ctx context.Context, id string, isWanted func(Watch) bool) (w Watch, err error) {
	err = s.inTurn(ctx, id, func(ctx context.Context) (err error) {
		if w, err = s.Find(id); err != nil || !isWanted(w) {
			return err
		}
		var value Value
		failure := s.read(ctx, w.WatchGrant, w.Format != nil && w.Format.Offer != "", func(found a11y.Value) (err error) {
			value, err = w.Format.read(found)
			return err
		})
		// Neither of these is the watch's fault.
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if _, reason := s.consent.WatchesWait(); reason != nil {
			return reason
		}
		w, err = s.change(id, func(w *Watch) {
			if settings := s.settings.Watches; failure == nil {
				w.noteValue(time.Now(), value, config.Span(settings.ConfirmSeconds, time.Second), settings.Webhook != nil)
			} else {
				w.noteFailure(time.Now(), failure)
			}
		})
		return err
	})
	return w, err
}

func (s *Service) read(ctx context.Context, grant guards.WatchGrant, withData bool, accept func(a11y.Value) error) error {
	patience := config.Span(s.settings.Watches.PatienceSeconds, time.Second)
	return s.consent.ReadWatched(ctx, grant, guards.Reading{WithData: withData, Accept: accept, Patience: patience})
}

// inTurn keeps checks to one at a time.
func (s *Service) inTurn(ctx context.Context, id string, check func(context.Context) error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	ctx, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	show := func(id string) {
		defer s.announce()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.news.Checking, s.abandon = id, abandon
	}
	show(id)
	defer show("")
	return check(ctx)
}
