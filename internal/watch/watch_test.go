package watch

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/internal/fault"
)

var morning = time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC)

func shown(text string, data ...string) a11y.Value {
	return a11y.Value{Matches: 1, Text: text, Data: data}
}

func watchOf(t *testing.T, picked a11y.Value, terms Terms) Watch {
	t.Helper()
	draft, err := newDraft("https://shop.example/", picked)
	terms.Minutes = 60
	w, refusal := draft.watch(terms, 5, morning)
	if err := errors.Join(err, refusal); err != nil {
		t.Fatal(err)
	}
	return w
}

func TestOnlyAConfirmedTransitionAlerts(t *testing.T) {
	for _, c := range []struct{ condition, operand, readings, alerts string }{
		{Changed, "", "10 9 10 9 10", ""},
		{Changed, "", "10 10.00 10.00 9 9 9 8 7 7", "9 7"},
		{Below, "8", "10 9 9 8 8 7 7 6 6 9 9 5 5", "7 5"},
		{Below, "8", "10 7 9 7 10 7.5 7.4", "7.4"},
		{Below, "8", "7 7 6 6", ""},
		{Above, "10", "10 11 11 12 12", "11"},
		{Contains, "STOCK", "Gone Stocked Gone Stocked Stocked Stock Stock", "Stocked"},
	} {
		readings := strings.Fields(c.readings)
		w := watchOf(t, shown(readings[0]), Terms{Condition: c.condition, Operand: c.operand})
		for _, text := range readings {
			value, _ := w.Format.read(shown(text))
			w.noteValue(morning, value, time.Minute, false)
		}
		var alerts []string
		for _, alert := range w.Alerts {
			alerts = append(alerts, alert.Value.Text)
		}
		if got := strings.Join(alerts, " "); got != c.alerts {
			t.Errorf("%v alerts on %q", c, got)
		}
	}
}

func TestAValueThatOnlyThePersonsTabShowedRaisesNoAlert(t *testing.T) {
	w := watchOf(t, shown("$60"), Terms{Condition: Changed})
	fresh, _ := w.Format.read(shown("$40"))
	if w.noteValue(morning, fresh, time.Minute, false); w.State() != "failing" {
		t.Errorf("the difference isn't told: %+v", w)
	}
	if w.noteValue(morning, fresh, time.Minute, false); w.State() != "watching" || len(w.Alerts) > 0 || len(w.History) != 1 {
		t.Errorf("the fresh value isn't the first: %+v", w)
	}
}

func TestChecksAreTimedByTheWallClock(t *testing.T) {
	w := watchOf(t, shown("a"), Terms{Condition: Changed})
	now := morning.AddDate(0, 0, 9)
	if _, wait := nextDue([]Watch{w}, now); wait > 0 {
		t.Error("a watch isn't due after a long sleep")
	}
	var waits []string
	note := func() { waits = append(waits, w.dueAt(now).Sub(now).String()) }
	for _, text := range []string{"a", "b", "c"} {
		w.noteValue(now, Value{Text: text}, time.Minute, false)
		note()
	}
	for range 70 {
		w.noteFailure(now, errors.New("down"))
		note()
	}
	w.noteValue(now, Value{Text: "a"}, time.Minute, false)
	note()
	if got := strings.Join(slices.Compact(waits), " "); got != "1h0m0s 1m0s 1h0m0s 2h0m0s 4h0m0s 8h0m0s 16h0m0s 24h0m0s 1h0m0s" {
		t.Errorf("the waits are %s", got)
	}
	if _, wait := nextDue([]Watch{w}, now.AddDate(-1, 0, 0)); wait > 0 {
		t.Error("a clock that was set back holds the watch up")
	}
	for i := range 4 * mostHistory {
		w.noteValue(now, Value{Text: fmt.Sprint(i / 2)}, time.Minute, false)
	}
	if len(w.History) != mostHistory || len(w.Alerts) != mostAlerts {
		t.Errorf("%d values and %d alerts are kept", len(w.History), len(w.Alerts))
	}
}

func TestALaterReadingIsTheSameNumberOrAFailure(t *testing.T) {
	product := func(offers string) string {
		return `{"@graph":[{"@type":["Product"],"sku":"k","offers":` + offers + `}]}`
	}
	two := func(small, large string) string {
		return product(`[{"sku":"s","price":"` + small + `"},{"sku":"l","price":` + large + `}]`)
	}
	span := func(low string) string {
		return "[" + product(`{"@type":"AggregateOffer","lowPrice":`+low+`,"highPrice":99}`) + "]"
	}
	for name, c := range map[string]struct {
		picked a11y.Value
		readAs string
		later  a11y.Value
		want   string
	}{
		"settled as thousands":   {shown("1.299"), "1299", shown("1.199"), "1199"},
		"settled as decimals":    {shown("1.299"), "1.299", shown("1.199"), "1.199"},
		"grown past a thousand":  {shown("999"), "", shown("1,001"), "1001"},
		"the second of two":      {shown("was $30 now $20"), "20", shown("was $30 now $15"), "15"},
		"one of two has gone":    {shown("was $30 now $20"), "20", shown("$30"), "count of numbers"},
		"another currency":       {shown("€20"), "", shown("$20"), "currency"},
		"no price":               {shown("€20"), "", shown("Back in 3 days"), "currency"},
		"a placeholder":          {shown("Open"), "", shown("Loading…"), "placeholder"},
		"one of several offers":  {shown("$30", two("20", "30")), "", a11y.Value{Data: []string{two("30", "25")}}, "25"},
		"an aggregate offer":     {shown("$20", span("20")), "", shown("$20", span("18.5")), "18.5"},
		"data that never agreed": {shown("$40", two("20", "30")), "", shown("$41", two("40", "40")), "41"},
		"two offers agreed":      {shown("$20", two("20", "20")), "", shown("$21", two("5", "6")), "21"},
		"a count like the price": {shown("30 left", two("20", "30")), "", shown("29 left", two("20", "5")), "29"},
		"an offer of nothing":    {shown("$30", two("20", "30")), "", shown("$0.00", two("20", "0")), "price of 0"},
		"data that broke":        {shown("$30", two("20", "30")), "", shown("$31", "{"), "31"},
	} {
		w := watchOf(t, c.picked, Terms{Condition: Changed, ReadAs: c.readAs})
		value, err := w.Format.read(c.later)
		if (err != nil && !strings.Contains(err.Error(), c.want)) || (err == nil && (value.Number == nil || spell(*value.Number) != c.want)) {
			t.Errorf("%s: got %v (%v), not %s", name, value, err, c.want)
		}
	}
}

func TestTheShelfLosesNoWriteAndIsBounded(t *testing.T) {
	shelf := Shelf(t.TempDir())
	var writers sync.WaitGroup
	for range mostWatches {
		writers.Go(func() { _ = shelf.add(&Watch{}) })
	}
	writers.Wait()
	if watches, err := shelf.List(); len(watches) != mostWatches || !fault.Is(shelf.add(&Watch{}), fault.TooLarge) {
		t.Errorf("it holds %d watches (%v), or takes more", len(watches), err)
	}
}
