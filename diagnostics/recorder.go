// Package diagnostics records what pages log and request, with the credentials taken out, and makes
// findings of it.
package diagnostics

import (
	"embed"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/words"
)

// Scripts holds this package's modules for the isolated world.
//
//go:embed page/*.js
var Scripts embed.FS

// What is kept of one tab. Troubles have buffers of their own, so that chatter can't push them out.
const (
	mostRoutine   = 1000
	mostTroubles  = 300
	mostEvents    = 200
	longestText   = 2000
	longestURL    = 1000
	mostSocketLog = 50
)

// buffer keeps the latest of something, and counts the rest.
type buffer[T any] struct {
	kept    []T
	dropped int
}

// add returns the item that had to make room, if one did.
func (b *buffer[T]) add(item T, most int) (evicted T, didEvict bool) {
	if didEvict = len(b.kept) >= most; didEvict {
		evicted = b.kept[0]
		// The array outlasts the slice, and would keep the item in memory.
		clear(b.kept[:1])
		b.kept = b.kept[1:]
		b.dropped++
	}
	b.kept = append(b.kept, item)
	return evicted, didEvict
}

// Stamp places a record among the others.
type Stamp struct {
	// Seq rises with every record, and again when one is repeated or ends.
	Seq  int
	Time time.Time
	// Page counts the tab's page loads.
	Page   int
	Author cdp.Remark
}

// Entry is a console message, or in the event log something that was done.
type Entry struct {
	Stamp
	Level, Kind, Text string
	Stack             []cdp.Place
	RequestID         string
	Count             int
}

// Keeper is what a recorder needs from the guards. Its methods are called as a cdp.Warden's are.
type Keeper interface {
	IsRecording() bool
	MayRecord(cdp.Remark) bool
	// IsNeverRead says that not even the address of a request to this URL may be kept.
	IsNeverRead(url string) bool
	Redactor() *Redactor
}

// Recorder keeps what one tab has done. It is a cdp.Observer.
type Recorder struct {
	keeper Keeper

	mu       sync.Mutex
	seq      int
	page     int
	pageURLs map[int]string
	// lastAuthor spares judging each of a run of records from one document.
	lastAuthor  *cdp.Document
	lastVerdict bool

	routine, troubles, events buffer[*Entry]
	located                   map[locatedKey]cdp.Place
	repeats                   map[string]*Entry
	credentials               map[string]int
	lastCredential            int
	// hideKnown hides the credentials as they were at the last scrub, and hasNewValues says that there are more now.
	hideKnown    func(string) string
	hasNewValues bool
	// mayHoldValues says that the current page has logged or fetched something.
	mayHoldValues bool
	// doubts counts the signs that its cookies or storage have changed or been repeated, and learnt is how things stood when they were read.
	doubts int
	learnt Mark
	traffic
}

// NewRecorder returns an empty recorder.
func NewRecorder(keeper Keeper) *Recorder {
	return &Recorder{keeper: keeper, hideKnown: hiding(nil), pageURLs: map[int]string{}, credentials: map[string]int{}, repeats: map[string]*Entry{}, traffic: traffic{byChromeID: map[string]*Exchange{}}}
}

func (r *Recorder) mayRecord(author cdp.Remark) bool {
	if author.Document == nil || author.Document != r.lastAuthor {
		r.lastAuthor, r.lastVerdict = author.Document, r.keeper.MayRecord(author)
	}
	return r.lastVerdict && r.keeper.IsRecording()
}

func (r *Recorder) stamp(author cdp.Remark) Stamp {
	r.seq++
	author.Text = ""
	return Stamp{r.seq, time.Now(), r.page, author}
}

// clean redacts and then shortens. Only a margin past the limit is looked at, so a huge text costs no more.
func clean(redact func(string) string, text string, limit int) string {
	return strings.Clone(words.Shorten(redact(text[:min(len(text), 2*limit)]), limit))
}

// Navigated starts a new page.
func (r *Recorder) Navigated(main cdp.Remark) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.page++
	r.mayHoldValues, r.shed = false, shed{}
	clear(r.repeats)
	delete(r.pageURLs, r.page-mostEvents)
	// The requests that brought the page were made before it was there.
	for _, exchange := range r.arriving {
		exchange.Page, exchange.Author.Document = r.page, main.Document
	}
	r.arriving = nil
	if r.mayRecord(main) {
		r.pageURLs[r.page] = clean(r.keeper.Redactor().Text, main.Source.URL, longestURL)
		r.events.add(&Entry{Stamp: r.stamp(main), Kind: "event", Text: "navigation " + r.pageURLs[r.page], Count: 1}, mostEvents)
	}
}

// Logged keeps a console message, or counts it if the page has said the same before.
func (r *Recorder) Logged(message cdp.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.mayRecord(message.Remark) {
		return
	}
	redactor := r.keeper.Redactor()
	// Chrome's advice on markup is in its own words.
	if message.Kind != "issue" {
		r.mayHoldValues, r.doubts = true, r.doubts+1
	}
	entry := &Entry{Stamp: r.stamp(message.Remark), Level: message.Level, Kind: message.Kind, RequestID: message.RequestID, Count: 1}
	entry.Text = r.hideKnown(clean(redactor.Log, message.Text, longestText))
	into, most, depth := &r.routine, mostRoutine, 1
	if entry.IsTrouble() {
		into, most, depth = &r.troubles, mostTroubles, len(message.Stack)
	}
	for _, place := range message.Stack[:min(depth, len(message.Stack))] {
		place.URL, place.Function = clean(redactor.Text, place.URL, longestURL), clean(redactor.Text, place.Function, 100)
		entry.Stack = append(entry.Stack, place)
	}
	if earlier := r.repeats[entry.key()]; earlier != nil {
		earlier.Count, earlier.Seq = earlier.Count+1, entry.Seq
		return
	}
	r.repeats[entry.key()] = entry
	if evicted, ok := into.add(entry, most); ok {
		into.dropped += evicted.Count - 1
		if r.repeats[evicted.key()] == evicted {
			delete(r.repeats, evicted.key())
		}
	}
}

func (e *Entry) key() string {
	return fmt.Sprintf("%p %s %v %s", e.Author.Document, e.Level, e.Stack[:min(1, len(e.Stack))], e.Text)
}

// IsTrouble reports whether the entry is an error or a warning.
func (e *Entry) IsTrouble() bool {
	return e.Level == "error" || e.Level == "warning"
}

// Signalled takes an event or a browser's report from page/events.js.
func (r *Recorder) Signalled(from cdp.Remark) {
	var signal struct {
		Kind, Text, URL string
		Line, Column    int
		Values          []string
	}
	if json.Unmarshal([]byte(from.Text), &signal) != nil {
		return
	}
	if signal.Kind == "cookies" {
		r.DoubtValues()
		return
	}
	if signal.Kind == "values" {
		r.NoteCredentials(signal.Values)
		return
	}
	if from.Text = signal.Text; signal.Kind != "event" {
		message := cdp.Message{Remark: from, Level: "warning", Kind: signal.Kind}
		if signal.URL != "" {
			message.Stack = []cdp.Place{{URL: signal.URL, Line: signal.Line, Column: signal.Column}}
		}
		r.Logged(message)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.mayRecord(from) {
		return
	}
	r.doubts++
	entry := &Entry{Stamp: r.stamp(from), Kind: "event", Text: clean(r.keeper.Redactor().Message, signal.Text, 200), Count: 1}
	if kept := r.events.kept; len(kept) > 0 && kept[len(kept)-1].Text == entry.Text {
		last := kept[len(kept)-1]
		// A count of inputs would be the length of a password.
		if last.Seq = entry.Seq; !strings.HasPrefix(entry.Text, "input ") {
			last.Count++
		}
		return
	}
	r.events.add(entry, mostEvents)
}
