package guards

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

// pictureLimit bounds the time that a card's picture may keep its tab from other calls.
const pictureLimit = 3 * time.Second

var (
	errRehearsed    = errors.New("only rehearsed")
	errMovedOn      = fault.New(fault.Stale, "the page was reloaded or navigated, or its dialog was closed, while the card was open, so nothing was done. Look again.")
	errChangedSince = fault.New(fault.Stale, "another change was made in the tab while the card was open, so this one wasn't. Look again.")
	errAltered      = fault.New(fault.Stale, "the element was replaced, relabelled or re-aimed, or the text of its row changed, while the card was open, so nothing was done. Look again.")
)

// Draft is a change as the person is shown it, and what it is bound to.
type Draft struct {
	verb  Verb
	entry *tabEntry
	// document is the tab's, and nil for a change that may start from any.
	document *cdp.Document
	dialog   *cdp.Dialog
	elements []cdp.Element
	seals    []a11y.Seal
	step     Step
	access   Access
	// needsCard says that it may not run unasked.
	needsCard bool
}

// isSame reports whether two drafts are of one change to elements that are as they were.
func (d *Draft) isSame(other *Draft) bool {
	return d.verb == other.verb && d.entry == other.entry && d.step.Action == other.step.Action && d.step.Text == other.step.Text &&
		d.dialog == other.dialog && (d.document == nil || d.document == other.document) &&
		slices.Equal(d.elements, other.elements) && slices.EqualFunc(d.seals, other.seals, a11y.Seal.Matches)
}

// Element returns the element that the change is to, if any.
func (d *Draft) Element() *cdp.Element {
	if d == nil || len(d.elements) == 0 {
		return nil
	}
	return &d.elements[0]
}

func (h *Handle) draft(ctx context.Context, change Change, ruling ruling) (*Draft, error) {
	d := &Draft{verb: change.Verb, entry: h.entry, document: h.tab.Current(), dialog: change.Dialog, access: ruling.access, needsCard: ruling.needsCard != nil}
	if h.entry.mustAsk.Load() && d.access.Approve == config.ApproveConsequential {
		d.needsCard = true
	}
	d.step = change.step()
	d.step.Ordinary = change.isOrdinary(change.firstPin(), d.access.Origin) && !h.entry.mustAsk.Load()
	redact := h.visit.Redactor().Message
	for i, pin := range change.Pins {
		seal, err := h.Seal(ctx, pin.Element)
		if err != nil {
			return nil, err
		}
		d.elements, d.seals = append(d.elements, pin.Element), append(d.seals, seal)
		if i == 0 {
			d.step.Element = redact(seal.Description)
		} else {
			d.step.To = redact(seal.Description)
		}
		if change.follows(pin) {
			d.step.Link = redact(seal.Destination)
		}
	}
	if dialog := change.Dialog; dialog != nil && h.visit.mayHear(h.entry, dialog.Remark) {
		d.step.Element = dialog.Kind + " " + words.Quote(redact(dialog.Text))
	}
	logged := d.step
	if (change.firstPin().Sensitive != "" && change.Secret == "") || change.Verb == Answer {
		logged.Text = ""
	}
	logged.Text = redact(logged.Text)
	d.step.logged = logged.String()
	return d, nil
}

// Approve authorizes a change, asking the person if that is needed. Apply does this itself; a tool that makes one
// change out of several calls it first, and its card then covers the parts that are ordinary or on the same element.
func (h *Handle) Approve(ctx context.Context, change Change) error {
	_, err := h.approve(ctx, change)
	return err
}

// approve returns the change's draft, if there is a person to show or log it for.
func (h *Handle) approve(ctx context.Context, change Change) (*Draft, error) {
	v := h.visit
	ruling, err := h.rule(change)
	switch {
	case err != nil:
		return nil, err
	case v.rehearsal != nil && change.isPassive():
		return nil, errRehearsed
	case !v.guard.CanAsk() || change.isPassive() || (!v.guard.HasPanel() && ruling.needsCard == nil && v.rehearsal == nil):
		return nil, ruling.needsCard
	}
	d, err := h.draft(ctx, change, ruling)
	if err != nil {
		return nil, err
	}
	if v.rehearsal != nil {
		*v.rehearsal = d
		return nil, errRehearsed
	}
	if v.expected != nil && v.expected.isSame(d) {
		v.expected, v.approved = nil, d
	}
	if v.approved == d || !d.needsCard || v.isCovered(change, d.access) {
		return d, nil
	}
	if h.isInHurry {
		// The step before has to end first, and then this one is tried again.
		return nil, fault.New(fault.NeedsApproval, "the step needs a card.")
	}
	if err := h.confirm(ctx, []*Draft{d}, []Step{d.step}); err != nil {
		return nil, err
	}
	// The lease and the switches may have changed too.
	if _, err := h.rule(change); err != nil {
		return nil, err
	}
	v.approved = d
	return d, nil
}

// isCovered reports whether a change is part of the one that the person has approved.
func (v *Visit) isCovered(change Change, access Access) bool {
	if v.approved == nil || len(change.Pins) != 1 || access.Origin != v.approved.access.Origin {
		return false
	}
	pin := change.Pins[0]
	// What was shown as ordinary covers only what is.
	return (!v.approved.step.Ordinary && slices.Contains(v.approved.elements, pin.Element)) || change.isOrdinary(pin, access.Origin)
}

// Recheck authorizes a change again in the midst of its action, where nobody can be asked.
func (h *Handle) Recheck(change Change) error {
	ruling, err := h.rule(change)
	switch {
	case err != nil || ruling.needsCard == nil || h.visit.isCovered(change, ruling.access):
		return err
	case h.visit.guard.CanAsk():
		return fault.New(fault.Stale, "the page moved the focus to another element, which the person hasn't approved. Look again.")
	}
	return ruling.needsCard
}

// confirm shows one card for drafts in this tab, and returns nil if the person approved and all is as they saw it.
func (h *Handle) confirm(ctx context.Context, drafts []*Draft, steps []Step) error {
	v, d := h.visit, h.visit.guard.desk
	access := drafts[0].access
	k := &card{Card: Card{Kind: changeCard, Steps: steps, OffersOrdinary: access.Approve == config.ApproveEvery}, entry: h.entry, site: access.Origin}
	if l := d.leaseOf(v.Caller, h.entry.id); l.state != "" {
		k.Tab = &l.tab
	}
	var elements []cdp.Element
	for _, draft := range drafts {
		elements = append(elements, draft.elements...)
	}
	awaitDeparture := h.tab.Departure()
	err := v.ask(ctx, k, func(open context.Context) {
		go func() {
			if awaitDeparture(open) == nil {
				d.update(func() { d.withdraw(errMovedOn, "the page moved on", only(k)) })
			}
		}()
		// Not cut short by the answer, as the page must be unmasked and at rest before it is acted on.
		limited, cancel := context.WithTimeout(ctx, pictureLimit)
		defer cancel()
		if picture, err := h.Portrait(limited, elements); err == nil {
			d.update(func() { k.Picture = picture })
		}
	})
	if err == nil {
		h.entry.mustAsk.Store(false)
		err = h.Resume(ctx)
	}
	if err != nil {
		return err
	}
	if err = h.checkSeals(ctx, drafts, awaitDeparture); err != nil {
		d.update(func() { d.record("action", "stale", v.Caller, k.site, k.summary()) })
	}
	return err
}

func (h *Handle) checkSeals(ctx context.Context, drafts []*Draft, awaitDeparture func(context.Context) error) error {
	now, cancel := context.WithCancel(ctx)
	cancel()
	if awaitDeparture(now) == nil {
		return cmp.Or(h.tab.Ended(), error(errMovedOn))
	}
	for _, draft := range drafts {
		for i, element := range draft.elements {
			if err := (censor{h.visit.Caller, h.entry}).Admit(ctx, element.Document); err != nil {
				return err
			}
			seal, err := h.Seal(ctx, element)
			if fault.Is(err, fault.Stale) || (err == nil && !seal.Matches(draft.seals[i])) {
				return errAltered
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

// MayAsk reports whether changes in this tab can come to need a card.
func (h *Handle) MayAsk() bool {
	access, err := h.visit.judgeIn(h.entry, h.tab.Current().Source())
	return err == nil && access.Approve != config.ApproveNever
}

// Rehearse runs a tool up to its first change, and returns that unmade. isIdle says that it has none to make.
func (v *Visit) Rehearse(work func() error) (draft *Draft, isIdle bool) {
	v.rehearsal = &draft
	defer func() { v.rehearsal = nil }()
	err := work()
	return draft, draft == nil && err == nil
}

// IsRehearsing reports whether changes are only being drafted.
func (v *Visit) IsRehearsing() bool {
	return v.rehearsal != nil
}

// PlannedStep is a step of a batch: its draft or, where it couldn't be rehearsed, the agent's words for it.
type PlannedStep struct {
	Draft *Draft
	Words Step
}

// ApprovePlan shows one card for a batch in this tab, if any step of it needs one. It returns the drafts that the
// card covers, by step, each to be passed to Expect.
func (h *Handle) ApprovePlan(ctx context.Context, plan []PlannedStep) ([]*Draft, error) {
	covered := make([]*Draft, len(plan))
	var drafts []*Draft
	var steps []Step
	var site origin.Origin
	for i, planned := range plan {
		draft := planned.Draft
		if draft != nil && draft.entry == h.entry && (drafts == nil || draft.access.Origin == site) {
			covered[i], drafts, steps, site = draft, append(drafts, draft), append(steps, draft.step), draft.access.Origin
		} else if planned.Words.Action != "" {
			planned.Words.Later, planned.Words.logged = true, "later "+planned.Words.Action
			steps = append(steps, planned.Words)
		}
	}
	if !slices.ContainsFunc(drafts, func(draft *Draft) bool { return draft.needsCard }) {
		return make([]*Draft, len(plan)), nil
	}
	return covered, h.confirm(ctx, drafts, steps)
}

// Expect starts a step, which needs no card if it proves to be this approved draft. A nil draft expects nothing.
func (v *Visit) Expect(approved *Draft) {
	v.expected, v.approved, v.HasAsked = approved, nil, false
}
