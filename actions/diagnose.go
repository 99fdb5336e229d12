package actions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	mostFindings = 20
	mostInFeed   = 30
	feedCursor   = "feed-"
	// loadLinger bounds the wait for images and late timers, which the vitals and findings depend on.
	loadLinger = 8 * time.Second
)

type diagnoseInput struct {
	Section string       `arg:"section" enum:"summary,performance,events,dom,storage,workers,styles,feed"`
	Target  *a11y.Target `arg:"target" about:"For styles"`
	Cursor  string       `arg:"cursor" about:"For feed: only what happened since"`
	onTab
}

func (in *diagnoseInput) validate() error {
	switch {
	case strings.HasPrefix(in.Cursor, feedCursor):
		in.Section = "feed"
	case in.Target != nil:
		in.Section = cmp.Or(in.Section, "styles")
	}
	if (in.Section == "styles") != (in.Target != nil) && in.Cursor == "" {
		return fault.New(fault.BadInput, "give a target with the section styles, and with no other.")
	}
	return nil
}

func diagnoseTool() *Tool {
	return define(Tool{
		Name: "diagnose", Capability: guards.Diagnostics,
		Description: "Why is the page broken or slow? The summary (default) ranks findings. styles explains an element's box and CSS; feed lists what happened.",
	}, func(ctx context.Context, c *call, in *diagnoseInput) error {
		if in.Cursor != "" && !strings.HasPrefix(in.Cursor, feedCursor) {
			return c.resume(in.Cursor)
		}
		if in.Section == "" || in.Section == "summary" || in.Section == "performance" {
			return c.judgePage(ctx, in)
		}
		tab, found, err := c.inspect(ctx, in.onTab, diagnostics.Selection{Console: diagnostics.All, Requests: diagnostics.All, Events: diagnostics.All})
		if err != nil {
			return err
		}
		switch in.Section {
		case "events":
			c.show(found.ListEvents(), "No events.")
			c.noteDropped(found.DroppedEvents, "events")
			return nil
		case "feed":
			since, err := strconv.Atoi(strings.TrimPrefix(cmp.Or(in.Cursor, "0"), feedCursor))
			if err != nil || since > found.Seq {
				return fault.New(fault.BadInput, "the cursor is not from this tab's feed. Start again without it.")
			}
			c.show(found.Feed(since, mostInFeed), "Nothing has happened.")
			c.cursor = feedCursor + strconv.Itoa(found.Seq)
			return nil
		}
		main, err := tab.Main(ctx)
		if err != nil {
			return err
		}
		var lines []string
		if in.Section == "styles" {
			lines, err = styles(ctx, tab, found, *in.Target)
		} else {
			lines, err = map[string]func(context.Context, *cdp.Document) ([]string, error){
				"dom": diagnostics.DOM, "storage": diagnostics.Storage, "workers": diagnostics.Workers,
			}[in.Section](ctx, main)
		}
		c.show(found.Hide(strings.Join(lines, "\n")), "There are none.")
		return err
	})
}

func styles(ctx context.Context, tab *guards.Handle, found *guards.Inspection, target a11y.Target) (lines []string, err error) {
	element, err := tab.Resolve(ctx, target)
	if err == nil {
		err = element.Document.Call(ctx, &lines, "boxModel", element.ID)
	}
	if err != nil {
		return nil, err
	}
	rules, err := element.Rules(ctx)
	return append(lines, found.ExplainRules(rules)), err
}

// evidence lets the page finish loading, and gathers all that is known of it.
func (c *call) evidence(ctx context.Context, tab *guards.Handle) (diagnostics.Evidence, error) {
	if main, err := tab.Main(ctx); err == nil {
		// Whatever goes wrong meanwhile is in the records.
		_, _ = tab.Apply(ctx, guards.Change{Verb: guards.Watch}, func(a *cdp.Action) error { return a.Linger(ctx, main, loadLinger) })
	}
	found, err := tab.Inspect(ctx, diagnostics.Selection{Console: diagnostics.Recent, Requests: diagnostics.Recent})
	if err != nil {
		return diagnostics.Evidence{}, err
	}
	found.Locate(ctx, found.Troubles())
	evidence := diagnostics.Evidence{Records: found.Records, Budget: found.Budget}
	if found.Document == nil || found.Document.URL() == cdp.BlankURL {
		return evidence, nil
	}
	if err := found.Document.Call(ctx, &evidence.Vitals, "vitals"); err != nil {
		return evidence, err
	}
	evidence.Barriers, err = a11y.Everywhere[diagnostics.Barrier](ctx, tab.Page, "accessibilityFaults")
	evidence.Redact(found.Hide)
	return evidence, err
}

func (c *call) judgePage(ctx context.Context, in *diagnoseInput) error {
	tab, err := c.tab(ctx, in.onTab)
	if err != nil {
		return err
	}
	evidence, err := c.evidence(ctx, tab)
	if err != nil {
		return err
	}
	if in.Section == "performance" {
		c.show(evidence.Performance(), "Nothing was measured.")
		return nil
	}
	findings := evidence.Findings()
	if !slices.ContainsFunc(evidence.PageRequests(), func(e *diagnostics.Exchange) bool { return e.Request.IsPage }) {
		c.note("The page's load wasn't recorded. Reload it to see its requests.")
	}
	if len(findings) == 0 {
		c.note("No findings.")
	} else {
		c.note("Detail: browser_query_network (id), browser_query_console, section performance.")
	}
	lines := []string{evidence.Totals()}
	for i, finding := range findings[:min(len(findings), mostFindings)] {
		if i == 0 || findings[i-1].Severity != finding.Severity {
			lines = append(lines, finding.Severity+"s:")
		}
		lines = append(lines, finding.Kind+": "+finding.Brief)
	}
	if more := len(findings) - mostFindings; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	c.show(strings.Join(lines, "\n"), "")
	return nil
}

// Diagnosis is what a load of one URL showed.
type Diagnosis struct {
	URL string
	// FinalURL is where the load ended, if that is elsewhere.
	FinalURL string
	diagnostics.Evidence
	Findings   []diagnostics.Finding
	Screenshot []byte
}

// Diagnose loads a URL in a new tab, judges it and ends the session. A page that doesn't load is a finding; only the
// browser's own failure or bad input is an error.
func (s *Session) Diagnose(ctx context.Context, url string, emulation cdp.Emulation, withScreenshot bool) (*Diagnosis, error) {
	c := s.newCall()
	defer s.End()
	defer c.visit.End()
	if err := s.guard.Allows(guards.Diagnostics); err != nil {
		return nil, err
	}
	tab, err := c.visit.OpenTab(ctx)
	if err == nil {
		_, err = tab.Apply(ctx, guards.Change{Verb: guards.Emulate}, func(a *cdp.Action) error { return a.Emulate(ctx, emulation) })
	}
	if err != nil {
		return nil, err
	}
	diagnosis := &Diagnosis{Evidence: diagnostics.Evidence{Records: &diagnostics.Records{}}}
	failure := c.open(ctx, tab, address(url))
	evidence, err := c.evidence(ctx, tab)
	if err == nil {
		diagnosis.Evidence, diagnosis.Findings = evidence, evidence.Findings()
	}
	if dialog := tab.Dialog(); dialog != nil && failure == nil {
		failure = fault.New(fault.DialogOpen, "the page opened a dialog (%s) as it loaded, and stays blocked until somebody answers it.", dialog.Kind)
	}
	if tab.Document().URL() == cdp.BlankURL && failure == nil {
		failure = fault.New(fault.NavigationFailed, "the address gives a download, not a page.")
	}
	if failure = cmp.Or(failure, err); fault.Is(failure, fault.BrowserGone) || ctx.Err() != nil {
		return nil, cmp.Or(failure, context.Cause(ctx))
	}
	redact := c.visit.Redactor().Text
	diagnosis.URL = redact(url)
	if final := diagnosis.PageURLs[diagnosis.Page]; strings.TrimSuffix(final, "/") != strings.TrimSuffix(diagnosis.URL, "/") && failure == nil {
		diagnosis.FinalURL = final
	}
	if failure != nil {
		// Its own request's failure says the same, unless that has a status.
		diagnosis.Findings = slices.DeleteFunc(diagnosis.Findings, func(finding diagnostics.Finding) bool {
			return fault.Is(failure, fault.NavigationFailed) && strings.Contains(finding.Message, " failed (")
		})
		diagnosis.Findings = slices.Insert(diagnosis.Findings, 0, diagnostics.Finding{Severity: "error", Kind: "load", Message: redact(asFault(failure).Message)})
	} else if withScreenshot {
		if picture, err := tab.Photograph(ctx, a11y.Shot{}); err == nil {
			diagnosis.Screenshot = picture.JPEGs[0]
		}
	}
	return diagnosis, nil
}

// ParseURL understands a URL as browser_navigate does, bare hosts included.
func ParseURL(text string) (string, error) {
	var url address
	err := url.UnmarshalText([]byte(text))
	return string(url), err
}
