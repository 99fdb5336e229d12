package guards

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// The licences of an action, which say what it may lead to beyond what is granted or lent.
const (
	plain int32 = iota
	// unasked passed as ordinary, so it may neither post a form nor download.
	unasked
	// agreed has the person's word, and may leave a lent site.
	agreed
)

// Apply authorizes a change, runs act once, and waits for the page to settle. It returns no outcome for a
// change that was refused, or that was made in a hurry: the next Apply, or Finish, then returns that of both.
func (h *Handle) Apply(ctx context.Context, change Change, act func(*cdp.Action) error) (outcome *cdp.Outcome, err error) {
	err = h.perform(ctx, change, func() (bool, error) {
		outcome, err = h.act(ctx, change, act)
		return hasBegun(outcome), err
	})
	return outcome, err
}

func hasBegun(outcome *cdp.Outcome) bool {
	return outcome != nil && (outcome.SentInput || outcome.Navigated)
}

// perform has a change approved, makes it, and logs it. run also says whether the page got any of it.
func (h *Handle) perform(ctx context.Context, change Change, run func() (bool, error)) error {
	v, d := h.visit, h.visit.guard.desk
	draft, err := h.approve(ctx, change)
	if err = cmp.Or(err, v.mayGoOn(ctx)); err != nil {
		return err
	}
	if draft == nil {
		_, err := run()
		return err
	}
	d.update(func() {
		d.withdraw(errChangedSince, "another change was made in its tab", func(k *card) bool { return k.Kind == changeCard && k.entry.id == h.entry.id })
		d.record("action", starting, v.Caller, draft.access.Origin, draft.step.logged)
	})
	if err := d.mayChange(); err != nil {
		d.update(func() { d.record("action", "failed", v.Caller, draft.access.Origin, draft.step.logged) })
		return err
	}
	switch approve := draft.access.Approve; {
	case v.approved != nil || approve == config.ApproveNever:
		h.entry.licence.Store(agreed)
	case approve == config.ApproveConsequential && !change.firstPin().Searches:
		h.entry.licence.Store(unasked)
	default:
		h.entry.licence.Store(plain)
	}
	reachedPage, err := run()
	if !h.isInHurry {
		h.entry.licence.Store(plain)
	}
	event, detail := "done", draft.step.logged
	if err != nil {
		if event = "failed"; reachedPage {
			event = "begun"
		}
		if failure, ok := errors.AsType[*fault.Error](err); ok {
			detail += " (" + string(failure.Code) + ")"
		}
	}
	d.update(func() { d.record("action", event, v.Caller, draft.access.Origin, detail) })
	return err
}

func (h *Handle) act(ctx context.Context, change Change, act func(*cdp.Action) error) (*cdp.Outcome, error) {
	if change.Verb == Type && change.Secret == "" {
		h.visit.noteTyped(change.Text, change.Pins[0].Sensitive != "")
	}
	if change.Verb == Navigate {
		h.learnValuesBriefly(ctx)
	}
	if err := cmp.Or(h.visit.mayGoOn(ctx), h.tab.Ended()); err != nil {
		return nil, err
	}
	h.hasActed = true
	h.entry.recorder.DoubtValues()
	action := h.tab.Begin(!slices.Contains([]Verb{Navigate, Watch, Emulate, Trace}, change.Verb))
	for _, pin := range change.Pins {
		if pin.Downloads && change.Verb == Click {
			action.ExpectDownload()
		}
	}
	if change.InHurry {
		action.Hurry()
	}
	err := act(action)
	if err == nil {
		err = action.Settle(ctx)
	}
	if h.isInHurry = err == nil && change.InHurry; h.isInHurry && action.IsUneventful() {
		return nil, nil
	}
	if h.isInHurry {
		return h.Finish(ctx)
	}
	return h.end(ctx, action, err)
}

// Finish does the settling that a change in a hurry left out, if one did.
func (h *Handle) Finish(ctx context.Context) (*cdp.Outcome, error) {
	return h.finish(ctx, func(action *cdp.Action) error { return action.Settle(ctx) })
}

// CatchUp waits for all that changes in a hurry have set going, and leaves their action open if it can.
func (h *Handle) CatchUp(ctx context.Context) (*cdp.Outcome, error) {
	if !h.isInHurry {
		return nil, nil
	}
	action := h.tab.Begin(true)
	if action.Hurry(); action.Settle(ctx) == nil && action.IsUneventful() {
		return nil, nil
	}
	return h.Finish(ctx)
}

// EndInHurry is Finish for a change whose frame the next call's input will wait for.
func (h *Handle) EndInHurry(ctx context.Context) (*cdp.Outcome, error) {
	return h.finish(ctx, func(*cdp.Action) error { return nil })
}

func (h *Handle) finish(ctx context.Context, settle func(*cdp.Action) error) (*cdp.Outcome, error) {
	if !h.isInHurry {
		return nil, nil
	}
	h.isInHurry = false
	defer h.entry.licence.Store(plain)
	action := h.tab.Begin(true)
	return h.end(ctx, action, settle(action))
}

func (h *Handle) end(ctx context.Context, action *cdp.Action, err error) (*cdp.Outcome, error) {
	outcome := action.End()
	err = cmp.Or(outcome.Refusal, err)
	l := h.visit.guard.desk.leaseOf(h.visit.Caller, h.entry.id)
	if l.state != "" {
		h.offerPopups(ctx, l, outcome.Popups)
	}
	if failure, ok := errors.AsType[*fault.Error](err); ok && errors.Is(err, l.lapse) && failure.Code == fault.Denied && outcome.SentInput && outcome.Navigated {
		h.visit.Notes = append(h.visit.Notes, "Then "+failure.Message)
		h.HasLeft = true
		return &outcome, nil
	}
	wasCutShort := context.Cause(h.visit.Going) != nil || (l.state != "" && !l.isLive())
	if failure, ok := errors.AsType[*fault.Error](err); ok && wasCutShort && hasBegun(&outcome) {
		err = fault.New(failure.Code, "%s The action had begun by then, so don't repeat it unseen.", failure.Message)
	}
	return &outcome, err
}

// Close closes the tab. If it was the current one, the caller's latest other tab takes its place.
func (h *Handle) Close(ctx context.Context) error {
	if err := h.perform(ctx, Change{Verb: CloseTab}, func() (bool, error) { return false, h.tab.Close(ctx) }); err != nil {
		return err
	}
	v := h.visit
	v.guard.tabClosed(h.entry.id)
	if v.forget(h.entry.id); v.named("") != nil {
		return nil
	}
	for _, entry := range v.entries() {
		if entry.isOwn && entry.tab.Load().Ended() == nil {
			v.makeCurrent(entry)
		}
	}
	return nil
}

// Raise brings the tab to the front.
func (h *Handle) Raise(ctx context.Context) error {
	return h.perform(ctx, Change{Verb: RaiseTab}, func() (bool, error) { return false, h.tab.Raise(ctx) })
}
