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
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, func(a, b P) int { return a.stamp().Time.Compare(b.stamp().Time) })
	var chosen []P
	earlier := 0
	for _, record := range slices.Backward(all) {
		if stamp := record.stamp(); extent == Recent && stamp.Page != into.Page {
			if earlier++; earlier > mostFromEarlierPages {
				into.leftOut[stamp.Author]++
				continue
			}
		}
		chosen = append(chosen, record)
	}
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
