package guards

import (
	"context"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/words"
)

// Teach records what the person does in a tab, under a lease to a caller that has no tools, so that the banner, the badge and
// every rule of leases hold for it. It calls started and then hear, which must be quick, and returns why the recording ended.
func (p *Consent) Teach(ctx context.Context, tab SeenTab, started func(*Caller), hear func(deed string)) (why string, err error) {
	c, d := p.guard.NewCaller(TeachMode), p.guard.desk
	defer c.End()
	if err := p.Lend(ctx, c.id, tab); err != nil {
		return "", err
	}
	site, _ := origin.Of(tab.URL)
	visit := c.Visit()
	handle, err := visit.enter(ctx, c.named(""))
	if err == nil {
		var stop func()
		stop, err = handle.Teach(ctx, func(deed cdp.Remark) {
			from, _ := origin.Of(deed.Source.URL)
			if from == site && !c.isSensitive(deed.Document) && c.mayOpen(handle.entry.id, deed.Source.URL) == nil {
				hear(deed.Text)
			}
		})
		defer stop()
	}
	if visit.End(); err != nil {
		return "", notLent(err)
	}
	for started(c); ; {
		_, _, changed := p.guard.Status()
		switch l := d.leaseOf(c, handle.entry.id); {
		case context.Cause(visit.Going) == errStopped: //nolint:errorlint // Never wrapped.
			return "you finished it", nil
		case l.state == "":
			return "its tab was closed or lent to an agent", nil
		case l.state != active:
			return l.reason, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return "the panel closed", nil
		}
	}
}

// AskToLearn asks the person to agree to a learning run on the origin of this tab.
func (h *Handle) AskToLearn(ctx context.Context, goal, check string) error {
	v := h.visit
	if !v.guard.HasPanel() {
		return fault.New(fault.NeedsApproval, "a learning run needs the person's word, and nobody is there to ask. They can run tabwarden with --attach auto for the side panel.")
	}
	step := Step{Action: "learn", Text: words.Shorten(check, longestNote), logged: "learn"}
	k := &card{Card: Card{Kind: learnCard, Reason: words.Shorten(goal, longestNote), Steps: []Step{step}}, entry: h.entry, site: h.Origin()}
	if err := v.ask(ctx, k, nil); err != nil {
		return err
	}
	return h.Resume(ctx)
}
