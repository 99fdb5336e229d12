package watch

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// longestNap bounds each wait, since timers stand still while the machine sleeps and the wall clock doesn't.
const longestNap = 30 * time.Second

// Run checks the watches as they fall due and posts their alerts, until the context ends and any check's tab has closed.
func (s *Service) Run(ctx context.Context) {
	var posting sync.WaitGroup
	defer posting.Wait()
	posting.Go(func() { s.postAlerts(ctx) })
	// This waits out a check that the person asked for, too.
	defer func() { s.turn <- struct{}{} }()
	spacing := config.Span(s.settings.Watches.SpacingSeconds, time.Second)
	for ctx.Err() == nil {
		_, changed := s.News()
		if mayGoOn, reason := s.consent.WatchesWait(); reason != nil {
			nap(ctx, longestNap, mayGoOn)
			continue
		}
		watches, err := s.List()
		id, wait := nextDue(watches, time.Now())
		if err != nil {
			s.log.Error().Err(err).Msg("no watch is checked")
		}
		if wait > 0 {
			nap(ctx, wait, changed)
			continue
		}
		// The person may have had it checked while this waited for its turn.
		_, err = s.checkIf(ctx, id, func(w Watch) bool { return !w.dueAt(time.Now()).After(time.Now()) })
		if _, reason := s.consent.WatchesWait(); err != nil && reason == nil && ctx.Err() == nil && !fault.Is(err, fault.NotFound) {
			s.log.Error().Err(err).Str("watch", id).Msg("a check couldn't be stored")
			nap(ctx, longestNap, nil)
		}
		nap(ctx, spacing, nil)
	}
}

// nextDue returns the watch that is due first, and how long that is from now.
func nextDue(watches []Watch, now time.Time) (id string, wait time.Duration) {
	if len(watches) == 0 {
		return "", longestNap
	}
	first := slices.MinFunc(watches, func(a, b Watch) int { return a.dueAt(now).Compare(b.dueAt(now)) })
	return first.ID, min(first.dueAt(now).Sub(now), longestNap)
}

func nap(ctx context.Context, length time.Duration, wake <-chan struct{}) {
	select {
	case <-time.After(length):
	case <-wake:
	case <-ctx.Done():
	}
}
