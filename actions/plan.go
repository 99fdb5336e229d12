package actions

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
)

// unlisted are the steps that never need a card.
var unlisted = []string{"hover", "scroll"}

// approvePlan puts the steps of a batch before the person in one card, where any needs one. It returns what that
// card covers of each step.
func (c *call) approvePlan(ctx context.Context, steps []step) ([]*guards.Draft, error) {
	none := make([]*guards.Draft, len(steps))
	// Nothing that follows a first step which brings another page can be shown yet.
	if first := steps[0]; !c.session.guard.CanAsk() || first.Do == "navigate" || first.Do == "tabs" {
		return none, nil
	}
	tab, err := c.tab(ctx, onTab{steps[0].text("tab")})
	if err != nil || !tab.MayAsk() {
		return none, err
	}
	plan := make([]guards.PlannedStep, len(steps))
	isInSight := true
	var focus *cdp.Element
	for i, each := range steps {
		if tool, err := ToolNamed(each.Do); (err == nil && tool.Effect == Reads) || slices.Contains(unlisted, each.Do) {
			continue
		}
		var isIdle bool
		isBlind := each.Do == "press" && each.text("target") == "" && i > 0 && focus == nil
		if isInSight = isInSight && each.Do != "tabs" && each.Do != "trace"; isInSight && !isBlind {
			standIn := c.session.newCall()
			standIn.visit, standIn.defaultTab, standIn.foreseenFocus = c.visit, c.defaultTab, focus
			plan[i].Draft, isIdle = c.visit.Rehearse(func() error { return each.work(ctx, standIn) })
		}
		if focus = plan[i].Draft.Element(); strings.Contains(strings.ToLower(each.text("keys")), "tab") {
			focus = nil
		}
		if !isIdle {
			plan[i].Words = each.words()
		}
		isInSight = isInSight && each.Do != "navigate"
	}
	if err := tab.Resume(ctx); err != nil {
		return nil, err
	}
	return tab.ApprovePlan(ctx, plan)
}

// words are the agent's own for a step.
func (s *step) words() guards.Step {
	return guards.Step{
		Action:  s.Do,
		Element: cmp.Or(s.Target, s.text("target")),
		Text:    cmp.Or(s.Text, s.text("text"), s.text("keys"), s.text("url"), s.text("action"), string(s.arguments["values"])),
	}
}
