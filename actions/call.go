package actions

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

// call is one tool call on its way through the pipeline. The steps of browser_steps share one.
type call struct {
	session *Session
	visit   *guards.Visit
	// defaultTab is the tab of a browser_steps call, for steps that name none.
	defaultTab string
	// foreseenFocus is where the step before will have left the focus, in a rehearsal.
	foreseenFocus *cdp.Element
	// inHurry says that the next step is input to the same tab, and hasActed that this step has given some.
	inHurry, hasActed bool
	// isInRun marks a step of a run file, which is tried again only until some of it has ever acted.
	isInRun, hasEverActed bool
	// isHopeless says that no later try could succeed.
	isHopeless bool
	// footprint is set while a step is traced, and taken holds those that succeeded.
	footprint *footprint
	taken     []runfile.Taken

	// notes are our own words, and content is the page's.
	notes, content []string
	images         [][]byte
	// done says what was done, once that is known to be so.
	done string
	// filled holds what was put into each field.
	filled map[cdp.Element]string
	// touched are the tabs whose changes have yet to be reported.
	touched []*touchedTab
	// used is the tab that was last used.
	used *guards.Handle
	// cursor continues the result, where that isn't a matter of cutting text.
	cursor string
	// resumed is a later part of an earlier result, and replaces all of the above.
	resumed *remainder
	// relayed is the result of a call that was pending, and does so too.
	relayed *Result
}

type touchedTab struct {
	*guards.Handle
	outcomes []*cdp.Outcome
}

// onTab is part of the input of every page tool.
type onTab struct {
	Tab string `arg:"tab"`
}

// paged is part of the input of the tools whose results are often cut.
type paged struct {
	Cursor string `arg:"cursor"`
}

// need says why the step may not use a capability, if it may not.
func (c *call) need(capability guards.Capability) error {
	c.visit.Needs = append(c.visit.Needs, capability)
	return c.visit.Allows(capability)
}

func (c *call) tabName(in onTab) string {
	if in.Tab == "" {
		return c.defaultTab
	}
	return in.Tab
}

func (c *call) tab(ctx context.Context, in onTab) (*guards.Handle, error) {
	tab, err := c.visit.Tab(ctx, c.tabName(in))
	if err != nil {
		return nil, err
	}
	if c.used = tab; c.footprint != nil && c.footprint.page == "" {
		c.footprint.page = tab.Document().URL()
	}
	return tab, c.visit.Confine(tab.Document().Source().URL)
}

// element returns a tab and the element that an optional target means in it.
func (c *call) element(ctx context.Context, in onTab, target *a11y.Target) (*guards.Handle, *cdp.Element, error) {
	tab, err := c.tab(ctx, in)
	if err != nil || target == nil {
		return tab, nil, err
	}
	element, err := tab.Resolve(ctx, *target)
	if err == nil {
		c.noteElement(ctx, tab, element)
		err = c.visit.Confine(element.Document.Source().URL)
	}
	return tab, &element, err
}

// pin returns a tab and a pin on the element that a target means in it.
func (c *call) pin(ctx context.Context, in onTab, target a11y.Target) (*guards.Handle, guards.Pin, error) {
	tab, element, err := c.element(ctx, in, &target)
	if err != nil {
		return nil, guards.Pin{}, err
	}
	pin, err := tab.Pin(ctx, *element)
	return tab, pin, err
}

func (c *call) note(format string, args ...any) {
	c.notes = append(c.notes, fmt.Sprintf(format, args...))
}

// show adds text from a page or, if there is none, a note that says so.
func (c *call) show(pageText, ifEmpty string) {
	if pageText != "" {
		c.content = append(c.content, pageText)
	} else if ifEmpty != "" {
		c.note("%s", ifEmpty)
	}
}

// touch marks a tab as one whose changes the result must show.
func (c *call) touch(tab *guards.Handle) *touchedTab {
	i := slices.IndexFunc(c.touched, func(each *touchedTab) bool { return each.Handle == tab })
	if i < 0 {
		i, c.touched = len(c.touched), append(c.touched, &touchedTab{Handle: tab})
	}
	return c.touched[i]
}

// apply makes a change, and keeps what it led to for the report. done words its success.
func (c *call) apply(ctx context.Context, tab *guards.Handle, done string, change guards.Change, act func(*cdp.Action) error) error {
	if change.InHurry = c.inHurry; c.footprint != nil && len(change.Pins) > 0 {
		c.footprint.secret = cmp.Or(c.footprint.secret, change.Pins[0].Sensitive)
	}
	outcome, err := tab.Apply(ctx, change, act)
	if err == nil {
		c.done = done
	}
	c.hasActed = c.hasActed || err == nil || (outcome != nil && outcome.SentInput)
	c.hasEverActed = c.hasEverActed || c.hasActed
	return c.keep(tab, outcome, err)
}

// finish settles what a step in a hurry left open.
func (c *call) finish(ctx context.Context) error {
	if c.used == nil {
		return nil
	}
	outcome, err := c.used.Finish(ctx)
	return c.keep(c.used, outcome, err)
}

func (c *call) keep(tab *guards.Handle, outcome *cdp.Outcome, err error) error {
	switch {
	case outcome == nil:
	case err == nil && outcome.LoadError != "":
		return loadFailure(outcome)
	case err == nil || outcome.SentInput || outcome.HasEarlierInput:
		touched := c.touch(tab)
		touched.outcomes = append(touched.outcomes, outcome)
	}
	return err
}

// on describes a change to one element.
func on(verb guards.Verb, pin guards.Pin) guards.Change {
	return guards.Change{Verb: verb, Pins: []guards.Pin{pin}}
}
