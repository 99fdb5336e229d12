package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/webhook"
)

// mostTries, with waits that double from a minute, gives a webhook about 17 hours to come back.
const mostTries = 11

// Notice is an alert as the panel and the webhook get it.
type Notice struct {
	ID        string `json:"id"`
	Watch     string `json:"watch"`
	Name      string `json:"name"`
	URL       string `json:"url"`
	Condition string `json:"condition"`
	Value     Value  `json:"value"`
	Previous  Value  `json:"previous"`
}

func (w *Watch) noticeOf(alert Alert) Notice {
	return Notice{fmt.Sprint(w.ID, "-", alert.Value.Time), w.ID, w.Name, w.URL, w.Condition.String(), alert.Value, alert.Previous}
}

// noticesOf returns the latest alert of each watch that has any to dismiss, newest first.
func noticesOf(watches []Watch) []Notice {
	notices := []Notice{}
	for _, w := range watches {
		if last := len(w.Alerts) - 1; last >= 0 && !w.Alerts[last].IsDismissed {
			notices = append(notices, w.noticeOf(w.Alerts[last]))
		}
	}
	slices.SortFunc(notices, func(a, b Notice) int { return cmp.Compare(b.Value.Time, a.Value.Time) })
	return notices
}

// Dismiss takes down a watch's alerts up to the one of a time. One that has come since stays.
func (s *Service) Dismiss(id string, upTo int64) error {
	defer s.announce()
	_, err := s.change(id, func(w *Watch) {
		for i, alert := range w.Alerts {
			w.Alerts[i].IsDismissed = alert.IsDismissed || alert.Value.Time <= upTo
		}
	})
	return err
}

// postAlerts sends each alert to the webhook until that takes it.
func (s *Service) postAlerts(ctx context.Context) {
	for s.settings.Watches.Webhook != nil && ctx.Err() == nil {
		_, changed := s.News()
		watches, _ := s.List()
		wait := longestNap
		for _, w := range watches {
			// A watch's alerts go out in their order.
			i := slices.IndexFunc(w.Alerts, func(alert Alert) bool { return alert.PostAt != 0 })
			if i < 0 {
				continue
			}
			if left := time.Until(time.UnixMilli(w.Alerts[i].PostAt)); left > 0 {
				wait = min(wait, left)
			} else if err := s.post(ctx, w, w.Alerts[i]); err != nil && !fault.Is(err, fault.NotFound) && ctx.Err() == nil {
				s.log.Error().Err(err).Str("watch", w.ID).Msg("an alert's posting couldn't be stored")
				changed = nil
			}
		}
		nap(ctx, wait, changed)
	}
}

func (s *Service) post(ctx context.Context, w Watch, sent Alert) error {
	failure := webhook.Post(ctx, s.settings, *s.settings.Watches.Webhook, w.noticeOf(sent))
	if failure != nil && ctx.Err() != nil {
		return failure
	}
	defer s.announce()
	_, err := s.change(w.ID, func(w *Watch) {
		if i := slices.IndexFunc(w.Alerts, func(alert Alert) bool { return alert.Value.Time == sent.Value.Time }); i >= 0 {
			w.Alerts[i].notePosting(time.Now(), failure, config.Span(s.settings.Watches.ConfirmSeconds, time.Second))
		}
	})
	if failure != nil {
		s.log.Warn().Err(failure).Str("watch", w.ID).Msg("an alert wasn't posted")
	}
	return err
}

func (a *Alert) notePosting(now time.Time, failure error, firstWait time.Duration) {
	if a.PostAt, a.Problem = 0, ""; failure == nil {
		return
	}
	a.Problem = fault.Sentence(failure)
	if a.Tries++; a.Tries < mostTries {
		a.PostAt = now.Add(firstWait << (a.Tries - 1)).UnixMilli()
	}
}
