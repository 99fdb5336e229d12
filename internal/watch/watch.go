// Package watch keeps field watches: what each reads, when it is checked, and what counts as news.
package watch

import (
	"fmt"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	mostHistory = 200
	mostAlerts  = 20
	// longestBackOff bounds the wait after failures, unless the watch's own interval is longer.
	longestBackOff = 24 * time.Hour
)

// The kinds of condition.
const (
	Changed  = "changed"
	Above    = "above"
	Below    = "below"
	Contains = "contains"
)

// Condition says which values are news.
type Condition struct {
	Kind  string  `json:"kind"`
	Limit float64 `json:"limit,omitempty"`
	Text  string  `json:"text,omitempty"`
}

func (c Condition) String() string {
	switch c.Kind {
	case Above, Below:
		return "goes " + c.Kind + " " + spell(c.Limit)
	case Contains:
		return "contains “" + c.Text + "”"
	}
	return "changes"
}

func (c Condition) isMetBy(value Value) bool {
	switch c.Kind {
	case Above:
		return value.Number != nil && *value.Number > c.Limit
	case Below:
		return value.Number != nil && *value.Number < c.Limit
	case Contains:
		return strings.Contains(strings.ToLower(value.Text), strings.ToLower(c.Text))
	}
	return false
}

// Watch is a grant, the person's terms for it, and what its checks have found.
type Watch struct {
	guards.WatchGrant
	Name      string    `json:"name"`
	Format    *Format   `json:"format,omitempty"`
	Condition Condition `json:"condition"`
	Minutes   float64   `json:"minutes"`

	// History holds each confirmed value, oldest first. Pending is a new one that has been read once.
	History []Value `json:"history"`
	Pending *Value  `json:"pending,omitempty"`
	// IsAsPicked says that no fresh load has been read yet, so the value may be one that only the person's tab showed.
	IsAsPicked bool `json:"asPicked,omitempty"`
	// Checked is the time of the last check, and Read that of the last that succeeded.
	Checked  int64   `json:"checked"`
	Read     int64   `json:"read"`
	Next     int64   `json:"next"`
	Failures int     `json:"failures,omitempty"`
	Problem  string  `json:"problem,omitempty"`
	Alerts   []Alert `json:"alerts,omitempty"`
}

// Alert is news that is kept until the person has dismissed it and the webhook has taken it.
type Alert struct {
	Value       Value `json:"value"`
	Previous    Value `json:"previous"`
	IsDismissed bool  `json:"dismissed,omitempty"`
	// PostAt is when the webhook is next tried, or 0 if it needn't be.
	PostAt  int64  `json:"postAt,omitempty"`
	Tries   int    `json:"tries,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// Current is the latest confirmed value.
func (w *Watch) Current() Value {
	if len(w.History) == 0 {
		return Value{}
	}
	return w.History[len(w.History)-1]
}

// State is failing, confirming, met or watching.
func (w *Watch) State() string {
	switch {
	case w.Failures > 0:
		return "failing"
	case w.Pending != nil:
		return "confirming"
	case w.Condition.isMetBy(w.Current()):
		return "met"
	}
	return "watching"
}

// Terms words the condition and the interval.
func (w *Watch) Terms() string {
	count, unit := w.Minutes, "minute"
	if minutes := int(count); float64(minutes) == count && minutes%(24*60) == 0 {
		count, unit = count/(24*60), "day"
	} else if float64(minutes) == count && minutes%60 == 0 {
		count, unit = count/60, "hour"
	}
	if count != 1 {
		unit = spell(count) + " " + unit + "s"
	}
	return fmt.Sprintf("when it %s, checked every %s", w.Condition, unit)
}

func (w *Watch) interval() time.Duration {
	return time.Duration(w.Minutes * float64(time.Minute))
}

// dueAt is Next, unless the clock has been set back since the last check.
func (w *Watch) dueAt(now time.Time) time.Time {
	if w.Checked > now.UnixMilli() {
		return now
	}
	return time.UnixMilli(w.Next)
}

// noteFailure backs off. The next check is always counted from now, so that missed ones are never made up for.
func (w *Watch) noteFailure(now time.Time, reason error) {
	w.Failures++
	wait := min(w.interval()<<min(w.Failures, 10), max(longestBackOff, w.interval()))
	w.Checked, w.Next, w.Problem = now.UnixMilli(), now.Add(wait).UnixMilli(), fault.Sentence(reason)
}

// noteValue takes in a reading. A new value is read again after confirmAfter.
func (w *Watch) noteValue(now time.Time, value Value, confirmAfter time.Duration, hasWebhook bool) {
	value.Time = now.UnixMilli()
	w.Checked, w.Read, w.Next, w.Failures, w.Problem = value.Time, value.Time, now.Add(w.interval()).UnixMilli(), 0, ""
	previous, pending, wasAsPicked := w.Current(), w.Pending, w.IsAsPicked
	switch w.Pending, w.IsAsPicked = nil, false; {
	case value.equals(previous):
	case wasAsPicked:
		w.History = []Value{value}
		w.Failures, w.Problem = 1, "A fresh load shows another value than the one that you picked, and changes count from this one. Revoke the watch if it is the wrong one."
	case pending == nil:
		w.Pending, w.Next = &value, now.Add(min(confirmAfter, w.interval())).UnixMilli()
	case !w.agree(*pending, value):
		// A value that never holds still gets no more checks than were agreed to.
		w.Pending = &value
	default:
		w.History = append(w.History[max(0, len(w.History)-mostHistory+1):], value)
		if w.Condition.Kind == Changed || (w.Condition.isMetBy(value) && !w.Condition.isMetBy(previous)) {
			alert := Alert{Value: value, Previous: previous}
			if hasWebhook {
				alert.PostAt = value.Time
			}
			w.Alerts = append(w.Alerts[max(0, len(w.Alerts)-mostAlerts+1):], alert)
		}
	}
}

// agree reports whether a second reading bears out the first. A rate that moves all the time need only stay on its side of the limit.
func (w *Watch) agree(first, second Value) bool {
	hasLimit := w.Condition.Kind == Above || w.Condition.Kind == Below
	return first.equals(second) || (hasLimit && w.Condition.isMetBy(first) == w.Condition.isMetBy(second))
}
