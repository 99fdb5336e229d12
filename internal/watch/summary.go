package watch

import (
	"fmt"
	"slices"
	"time"
)

// Summary is a watch with what follows from it spelled out, for the panel and for scripts.
type Summary struct {
	Watch
	State string `json:"state"`
	Terms string `json:"terms"`
	Value Value  `json:"value"`
}

// Summary returns the watch's summary.
func (w *Watch) Summary() Summary {
	return Summary{*w, w.State(), w.Terms(), w.Current()}
}

// Summaries returns that of each watch.
func (s Shelf) Summaries() ([]Summary, error) {
	watches, err := s.List()
	summaries := make([]Summary, len(watches))
	for i, w := range watches {
		summaries[i] = w.Summary()
	}
	return summaries, err
}

// Lines words a watch for a terminal or an agent. They hold text from its page.
func (w *Watch) Lines() []string {
	lines := []string{
		fmt.Sprintf("%s %q: %s", w.ID, w.Name, w.State()),
		"  address: " + w.URL,
		"  element: " + w.Element.Selector,
		"  alerts " + w.Terms(),
		fmt.Sprintf("  value: %s, last read %s", w.Current(), moment(w.Read)),
		"  next check: " + moment(w.Next),
	}
	if w.Format != nil && w.Format.Offer != "" {
		lines[2] += ", or rather the page's product data"
	}
	if w.Pending != nil {
		lines = append(lines, fmt.Sprintf("  read once, not yet confirmed: %s", w.Pending))
	}
	if w.Failures > 0 {
		lines = append(lines, fmt.Sprintf("  failed checks in a row: %d. %s", w.Failures, w.Problem))
	}
	for _, alert := range w.Alerts {
		lines = append(lines, fmt.Sprintf("  alert of %s: %s, was %s. %s", moment(alert.Value.Time), alert.Value, alert.Previous, alert.Problem))
	}
	return lines
}

// HistoryLines words the confirmed values, newest first.
func (w *Watch) HistoryLines() []string {
	lines := []string{"  history:"}
	for _, value := range slices.Backward(w.History) {
		lines = append(lines, fmt.Sprintf("    %s  %s", moment(value.Time), value))
	}
	return lines
}

func (v Value) String() string {
	if v.Number != nil {
		return fmt.Sprintf("%q (%s)", v.Text, spell(*v.Number))
	}
	return fmt.Sprintf("%q", v.Text)
}

func moment(milliseconds int64) string {
	return time.UnixMilli(milliseconds).Format("2006-01-02 15:04")
}
