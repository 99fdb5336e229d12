package guards

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

// The kinds of card.
const (
	changeCard  = "change"
	openCard    = "open"
	fileCard    = "file"
	learnCard   = "learn"
	requestCard = "request"
	resumeCard  = "resume"
	popupCard   = "popup"
)

// longestDetail bounds what the audit log keeps of one card or action.
const longestDetail = 500

var errSuperseded = fault.New(fault.Stale, "a later call of yours asked the person something else, which took this card's place. Nothing was done.")

// Card is a question to the person.
type Card struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Caller   string    `json:"caller"`
	Origin   string    `json:"origin"`
	OpenedAt int64     `json:"openedAt"`
	Tab      *PanelTab `json:"tab"`
	Reason   string    `json:"reason"`
	URL      string    `json:"url"`
	// OffersOrdinary says that the person can approve the ordinary steps that follow too.
	OffersOrdinary bool   `json:"offersOrdinary"`
	Picture        []byte `json:"picture,omitempty"`
	Steps          []Step `json:"steps"`
}

// Step is one change, as a card and the log word it.
type Step struct {
	Action string `json:"action"`
	// Element and To are the page's own description.
	Element  string `json:"element"`
	To       string `json:"to"`
	Text     string `json:"text"`
	Link     string `json:"link"`
	Ordinary bool   `json:"ordinary"`
	// Later says that its element isn't there yet, so that all of it is the agent's words and it will ask for itself.
	Later bool `json:"later"`
	// logged is its words in the log, which lack what no stored file may hold.
	logged string
}

func (s Step) String() string {
	parts := []string{s.Action, s.Element}
	if s.To != "" {
		parts = append(parts, "to", s.To)
	}
	if s.Text != "" {
		parts = append(parts, "«"+words.Shorten(s.Text, 200)+"»")
	}
	return words.Shorten(strings.Join(strings.Fields(strings.Join(parts, " ")), " "), longestDetail)
}

// card is a Card on the desk, whose mu guards it.
type card struct {
	Card
	caller *Caller
	// entry is the tab that it is about, if there is one yet.
	entry *tabEntry
	site  origin.Origin
	needs []Capability
	// waiters counts the calls that wait for it. The offer of a popup stays without any.
	waiters int
	// verdict is nil for a yes, and is set once closed is closed.
	verdict error
	closed  chan struct{}
}

func (k *card) isAnsweredByLending() bool {
	return k.Kind == requestCard || k.Kind == resumeCard || k.Kind == popupCard
}

// outcome is the verdict, unless the page seemed to move on because its tab or its browser was lost.
func (k *card) outcome() error {
	if errors.Is(k.verdict, errMovedOn) {
		if lost := k.entry.tab.Load().Lost(); fault.Is(lost, fault.BrowserGone) || fault.Is(lost, fault.NotFound) {
			return lost
		}
	}
	return k.verdict
}

func (k *card) summary() string {
	parts := []string{strings.TrimSpace(k.Kind + " " + k.caller.Redactor().Message(k.URL))}
	if k.Kind == changeCard || k.Kind == fileCard || k.Kind == learnCard {
		parts = nil
	}
	for _, step := range k.Steps {
		parts = append(parts, step.logged)
	}
	return words.Shorten(strings.Join(parts, "; "), longestDetail)
}

// post puts a card before the person. It returns the card to wait for, which may be one that was there already.
func (d *desk) post(k *card, waiters int) (posted *card) {
	d.update(func() {
		isAlike := func(other *card) bool {
			return other.caller == k.caller && other.entry == k.entry && other.Kind == k.Kind
		}
		if i := slices.IndexFunc(d.cards, isAlike); i >= 0 && (k.Kind == resumeCard || k.Kind == popupCard) {
			posted = d.cards[i]
			posted.waiters += waiters
			return
		}
		// An agent that repeats a pending call must not get its action twice.
		d.withdraw(errSuperseded, "a later card took its place", isAlike)
		k.ID, k.Caller, k.OpenedAt = d.nextID("a"), k.caller.id, time.Now().UnixMilli()
		k.waiters, k.closed = waiters, make(chan struct{})
		if k.site.IsWeb() {
			k.Origin = k.site.String()
		}
		if k.Steps == nil {
			k.Steps = []Step{}
		}
		d.cards, posted = append(d.cards, k), k
	})
	return posted
}

// close takes cards off the desk with a verdict, and returns them.
func (d *desk) close(verdict error, matches func(*card) bool) (closed []*card) {
	d.cards = slices.DeleteFunc(d.cards, func(k *card) bool {
		if !matches(k) {
			return false
		}
		k.verdict, closed = verdict, append(closed, k)
		close(k.closed)
		return true
	})
	return closed
}

// withdraw closes cards that the person hasn't answered, and logs why.
func (d *desk) withdraw(reason error, why string, matches func(*card) bool) {
	for _, k := range d.close(reason, matches) {
		d.record("decision", "withdrawn", k.caller, k.site, why+": "+k.summary())
	}
}

func only(k *card) func(*card) bool {
	return func(other *card) bool { return other == k }
}

// ask posts a card and waits for the answer, holding no tab. meanwhile, if any, runs first with the tab still held.
func (v *Visit) ask(ctx context.Context, k *card, meanwhile func(context.Context)) error {
	if v.rehearsal != nil {
		return errRehearsed
	}
	d := v.guard.desk
	if err := d.awaitPanel(ctx); err != nil {
		return err
	}
	v.HasAsked = true
	v.Asking(true)
	defer v.Asking(false)
	k.caller, k.needs = v.Caller, v.Needs
	k = d.post(k, 1)
	open, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-k.closed:
			cancel()
		case <-open.Done():
		}
	}()
	if meanwhile != nil {
		meanwhile(open)
	}
	v.End()
	if <-open.Done(); ctx.Err() == nil {
		return k.outcome()
	}
	d.update(func() {
		if k.waiters--; k.waiters == 0 {
			d.withdraw(context.Cause(ctx), "its call was cancelled", only(k))
		}
	})
	return context.Cause(ctx)
}
