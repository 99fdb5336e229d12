package diagnostics

import (
	"maps"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
)

// mostFromEarlierPages keeps the pages that have been left from burying the current one.
const mostFromEarlierPages = 20

// Extent says how much of one kind of record is wanted.
type Extent int

// Recent is the current page's records, and the last few of earlier pages.
const (
	None Extent = iota
	Recent
	All
)

// Selection says which records are wanted.
type Selection struct{ Console, Requests, Events Extent }

// Records is a copy of what a recorder holds.
type Records struct {
	Console, Events                []Entry
	Requests                       []Exchange
	DroppedConsole, DroppedTraffic int
	DroppedEvents                  int
	// LeftOut counts the records of earlier pages that Recent passed over.
	LeftOut   int
	Seq, Page int
	PageURLs  map[int]string

	site    string
	shed    shed
	leftOut map[cdp.Remark]int
}

func (s *Stamp) stamp() *Stamp { return s }

// choose copies, oldest first, the records of an extent.
func choose[T any, P interface {
	*T
	stamp() *Stamp
}](into *Records, extent Extent, lists ...[]P) []T {
	if extent == None {
		return nil
	}
	var chosen, earlier []P
	for _, list := range slices.Backward(lists) {
		found := 0
		for end := len(list); end > 0; {
			stamp, start := list[end-1].stamp(), end-1
			if extent != Recent || stamp.Page == into.Page {
				chosen = append(chosen, list[start])
			} else if found++; found <= mostFromEarlierPages {
				earlier = append(earlier, list[start])
			} else {
				// The rest are only counted, and mostly come in long runs.
				for start > 0 && list[start-1].stamp().Page == stamp.Page && list[start-1].stamp().Author == stamp.Author {
					start--
				}
				into.leftOut[stamp.Author] += end - start
			}
			end = start
		}
	}
	latestFirst := func(a, b P) int { return b.stamp().Time.Compare(a.stamp().Time) }
	slices.SortStableFunc(earlier, latestFirst)
	kept := min(len(earlier), mostFromEarlierPages)
	for _, record := range earlier[kept:] {
		into.leftOut[record.stamp().Author]++
	}
	chosen = append(chosen, earlier[:kept]...)
	slices.SortStableFunc(chosen, latestFirst)
	copies := make([]T, len(chosen))
	for i, record := range chosen {
		copies[len(chosen)-1-i] = *record
	}
	return copies
}

// Records returns the selected records by the authors that may be heard.
func (r *Recorder) Records(wanted Selection, mayHear func(cdp.Remark) bool) *Records {
	r.mu.Lock()
	records := &Records{
		leftOut:        map[cdp.Remark]int{},
		DroppedConsole: r.routine.dropped + r.troubles.dropped, DroppedEvents: r.events.dropped,
		DroppedTraffic: r.exchanges.dropped - len(r.evictedFailures.kept),
		Seq:            r.seq, Page: r.page, PageURLs: maps.Clone(r.pageURLs), shed: r.shed,
	}
	records.Console = choose(records, wanted.Console, r.routine.kept, r.troubles.kept)
	records.Requests = choose(records, wanted.Requests, r.evictedFailures.kept, r.exchanges.kept)
	records.Events = choose(records, wanted.Events, r.events.kept)
	r.mu.Unlock()

	verdicts := map[cdp.Remark]bool{}
	isWithheld := func(stamp Stamp) bool {
		if _, known := verdicts[stamp.Author]; !known {
			verdicts[stamp.Author] = mayHear(stamp.Author)
		}
		return !verdicts[stamp.Author]
	}
	for author, count := range records.leftOut {
		if !isWithheld(Stamp{Author: author}) {
			records.LeftOut += count
		}
	}
	records.Console = slices.DeleteFunc(records.Console, func(e Entry) bool { return isWithheld(e.Stamp) })
	records.Events = slices.DeleteFunc(records.Events, func(e Entry) bool { return isWithheld(e.Stamp) })
	records.Requests = slices.DeleteFunc(records.Requests, func(e Exchange) bool { return isWithheld(e.Stamp) })
	for i := range records.Requests {
		// A navigation is credited to where it leads, but its form and referrer are of the page that it left.
		exchange := &records.Requests[i]
		if sender := exchange.Request.Sender; exchange.isFromOutside || (sender.Document != nil && isWithheld(Stamp{Author: sender})) {
			exchange.Request.Body, exchange.Request.Initiator, exchange.Request.Headers = "", cdp.Place{}, maps.Clone(exchange.Request.Headers)
			delete(exchange.Request.Headers, "referer")
		}
	}
	return records
}
