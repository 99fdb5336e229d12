package diagnostics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
)

// Vitals are the measurements of one page load, from page/vitals.js. One that didn't occur is nil.
type Vitals struct {
	TTFB       *float64   `json:"ttfb_ms"`
	FCP        *float64   `json:"fcp_ms"`
	LCP        *float64   `json:"lcp_ms"`
	CLS        *float64   `json:"cls"`
	INP        *float64   `json:"inp_ms"`
	Load       *float64   `json:"load_ms"`
	LCPElement string     `json:"lcp_element,omitempty"`
	Shifted    []string   `json:"shifted,omitempty"`
	INPTarget  string     `json:"inp_target,omitempty"`
	LongTasks  []LongTask `json:"long_tasks,omitempty"`
}

// LongTask is a script that held the page up.
type LongTask struct {
	MS       float64 `json:"ms"`
	URL      string  `json:"url"`
	Function string  `json:"function"`
	Trigger  string  `json:"trigger"`
}

// Vital is one measurement, with the limits of good and of poor that web.dev gives for it.
type Vital struct {
	Name, Cause       string
	Value, Good, Poor float64
	budget            float64
}

// List returns the measurements that occurred.
func (v Vitals) List(budget config.Budget) (list []Vital) {
	for _, each := range []struct {
		value *float64
		Vital
	}{
		{v.TTFB, Vital{Name: "TTFB", Good: 800, Poor: 1800, budget: budget.TTFB}},
		{v.FCP, Vital{Name: "FCP", Good: 1800, Poor: 3000, budget: budget.FCP}},
		{v.LCP, Vital{Name: "LCP", Cause: v.LCPElement, Good: 2500, Poor: 4000, budget: budget.LCP}},
		{v.CLS, Vital{Name: "CLS", Cause: strings.Join(v.Shifted, ", "), Good: 0.1, Poor: 0.25, budget: budget.CLS}},
		{v.INP, Vital{Name: "INP", Cause: v.INPTarget, Good: 200, Poor: 500, budget: budget.INP}},
	} {
		if each.value != nil {
			each.Value = *each.value
			list = append(list, each.Vital)
		}
	}
	return list
}

// Format words a value of this measurement.
func (v Vital) Format(value float64) string {
	if v.Name == "CLS" {
		return fmt.Sprintf("%.3g", float64(int(value*1000+0.5))/1000)
	}
	return fmt.Sprintf("%.0fms", value)
}

func (v Vital) String() string {
	return v.Name + " " + v.Format(v.Value)
}

// Barrier is an accessibility fault, from page/inspect.js.
type Barrier struct {
	Kind    string `json:"kind"`
	Element string `json:"element"`
}

// Finding is one thing that is wrong with a page.
type Finding struct {
	// Severity is error or warning.
	Severity string `json:"severity"`
	Kind     string `json:"kind"`
	Message  string `json:"message"`
	// Brief says the same in about a line.
	Brief string `json:"-"`
}

// Evidence is all that is known of a tab's current page.
type Evidence struct {
	*Records
	Vitals   Vitals
	Barriers []Barrier
	Budget   config.Budget
}

// The limits past which something is a finding.
const (
	slowRequest   = 1000
	slowBlocker   = 300
	longTask      = 120
	heavyResource = 500_000
	// effectWindow is how soon after a failed request an error is taken to follow from it.
	effectWindow = 500 * time.Millisecond
)

var (
	// assetTypes are often answered with an app's fallback page when their path is wrong.
	assetTypes = []string{"stylesheet", "image", "font"}
	// awaitedTypes leaves out documents and workers' scripts, whose answers may come in a session that we lack.
	awaitedTypes = append([]string{"fetch", "xhr", "websocket", "eventsource"}, assetTypes...)
)

// kindOrder ranks findings of one severity: what breaks a page comes before what slows it.
var kindOrder = strings.Fields("load budget request cors csp mixed-content exception console browser cookie issue ttfb lcp fcp cls inp long-task render-blocking slow-request heavy-resource")

// IsUnbidden reports whether it is for the icon that the browser asks for by itself, and late.
func (e *Exchange) IsUnbidden() bool {
	return isUnbidden(e.Request)
}

func isUnbidden(request cdp.Request) bool {
	return request.Type == "other" && pathOf(request.URL) == "/favicon.ico"
}

// PageRequests returns the current page's own requests.
func (r *Records) PageRequests() (requests []*Exchange) {
	for i := range r.Requests {
		if r.Requests[i].Page == r.Page && !r.Requests[i].IsUnbidden() {
			requests = append(requests, &r.Requests[i])
		}
	}
	return requests
}

// Troubles returns the current page's errors and warnings.
func (r *Records) Troubles() []*Entry {
	return slices.DeleteFunc(r.Messages("warning", func(string) bool { return true }), func(entry *Entry) bool { return entry.Page != r.Page })
}

// Findings returns what is wrong with the page, the worst first.
func (e Evidence) Findings() []Finding {
	findings := slices.Concat(e.failures(), e.slowness(), e.barriers())
	rank := func(finding Finding) int { return int(uint(slices.Index(kindOrder, finding.Kind)) % 100) }
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(strings.Compare(a.Severity, b.Severity), rank(a)-rank(b)) })
	for i := range findings {
		findings[i].Brief = cmp.Or(findings[i].Brief, oneLine(findings[i].Message, 130))
	}
	return findings
}

func (e Evidence) said(entry *Entry, limit int) string {
	text := strings.ReplaceAll(entry.Text, strings.TrimSuffix(e.siteOf(), "/")+"/", "/")
	line := oneLine(text, limit) + times(entry.Count)
	if len(entry.Stack) > 0 {
		at := entry.Stack[0]
		at.Function, at.Column = "", 0
		line += " at " + e.place(at)
	}
	return line
}

func (e Evidence) siteOf() string {
	e.Short("")
	return e.site
}

// failures joins each failed request with Chrome's explanation of it and the errors that it led to.
func (e Evidence) failures() (findings []Finding) {
	troubles := e.Troubles()
	take := func(most int, belongs func(*Entry) bool) (taken []*Entry) {
		troubles = slices.DeleteFunc(troubles, func(entry *Entry) bool {
			isTaken := len(taken) < most && belongs(entry)
			if isTaken {
				taken = append(taken, entry)
			}
			return isTaken
		})
		return taken
	}
	failed := slices.DeleteFunc(e.PageRequests(), func(r *Exchange) bool { return !r.HasFailed() })
	likeness := func(r *Exchange) string { return r.Request.Method + r.Outcome() + strings.Split(r.Request.URL, "?")[0] }
	counts, firsts, paths := map[string]int{}, map[string]*Exchange{}, make([]string, len(failed))
	for i, request := range failed {
		paths[i] = pathOf(request.Request.URL)
		if counts[likeness(request)]++; counts[likeness(request)] == 1 {
			firsts[likeness(request)] = request
		}
	}
	causes := map[*Entry]*Exchange{}
	for _, entry := range troubles {
		if cause := causeOf(entry, failed, paths); cause != nil {
			causes[entry] = firsts[likeness(cause)]
		}
	}
	for _, request := range failed {
		if firsts[likeness(request)] != request {
			continue
		}
		count := counts[likeness(request)]
		head := fmt.Sprintf("r%d %s %s %s%s", request.Number, request.Request.Method, oneLine(e.Short(request.Request.URL), 70), request.Outcome(), times(count))
		finding := Finding{"error", "request", head, head}
		for _, reason := range take(3, func(entry *Entry) bool {
			return entry.Kind != "console" && entry.Kind != "exception" && (entry.RequestID == request.Request.ID || strings.Contains(entry.Text, request.Request.URL))
		}) {
			if finding.Message += ". " + e.said(reason, 400); reason.Kind != "browser" {
				finding.Kind = reason.Kind
			}
		}
		for _, effect := range take(1, func(entry *Entry) bool { return causes[entry] == request }) {
			finding.Message = strings.TrimSuffix(finding.Message, ".") + ", which led to: " + e.said(effect, 400)
			finding.Brief += ", which led to: " + e.said(effect, 80)
		}
		findings = append(findings, finding)
	}
	for _, entry := range troubles {
		findings = append(findings, Finding{entry.Level, entry.Kind, e.said(entry, 600), e.said(entry, 90)})
	}
	return findings
}

// causeOf returns the failed request that an error follows from: one that it names or, if it is the kind of
// error that missing data or code gives, the last that failed just before.
func causeOf(entry *Entry, failed []*Exchange, paths []string) (cause *Exchange) {
	if entry.Level != "error" || (entry.Kind != "console" && entry.Kind != "exception") {
		return nil
	}
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(entry.Text, part) })
	}
	for i, request := range failed {
		if len(paths[i]) > 1 && has(paths[i]) {
			return request
		}
		isData, gotAnswer := request.Request.Type == "fetch" || request.Request.Type == "xhr", request.Response.Status >= 400
		fits := (request.Request.Type == "script" && has("is not defined", "dynamically imported")) ||
			(isData && !gotAnswer && has("Failed to fetch", "Network Error")) ||
			(isData && gotAnswer && (has("JSON", request.Outcome()) || (has("(in promise)") && has("TypeError") && !has("Failed to fetch"))))
		gap := entry.Time.Sub(request.Answered)
		if fits && gap >= 0 && (gap < effectWindow || !isData) && (cause == nil || request.Answered.After(cause.Answered)) {
			cause = request
		}
	}
	return cause
}

func (e Evidence) slowness() (findings []Finding) {
	add := func(severity, kind, format string, args ...any) {
		findings = append(findings, Finding{Severity: severity, Kind: kind, Message: fmt.Sprintf(format, args...)})
	}
	for _, vital := range e.Vitals.List(e.Budget) {
		cause := strings.TrimSuffix(": "+vital.Cause, ": ")
		if vital.budget > 0 && vital.Value > vital.budget {
			add("error", "budget", "%s is over the budget of %s%s", vital, vital.Format(vital.budget), cause)
		} else if vital.Value > vital.Good {
			add("warning", strings.ToLower(vital.Name), "%s (good is %s)%s", vital, vital.Format(vital.Good), cause)
		}
	}
	for _, task := range e.Vitals.LongTasks {
		if task.MS >= longTask {
			add("warning", "long-task", "%s", e.taskLine(task))
		}
	}
	for _, r := range e.PageRequests() {
		name := fmt.Sprintf("r%d %s", r.Number, oneLine(e.Short(r.Request.URL), 70))
		switch wait := r.Response.Phases.Wait; {
		case r.HasFailed():
		case r.Response.MimeType == "text/html" && r.Response.Status == 200 && slices.Contains(assetTypes, r.Request.Type) && e.Short(r.Request.URL)[0] == '/':
			add("error", "request", "%s gave an HTML page, not a %s file", name, r.Request.Type)
		case r.Outcome() == "pending" && (slices.Contains(awaitedTypes, r.Request.Type) || (r.Request.Type == "script" && e.Vitals.Load == nil)) && time.Since(r.Time) > slowRequest*time.Millisecond:
			add("warning", "slow-request", "%s has had no answer for %.0fs", name, time.Since(r.Time).Seconds())
		case r.Request.BlocksRender && r.Duration > slowBlocker:
			add("warning", "render-blocking", "%s held up the first paint for %.0fms", name, r.Duration)
		case wait > slowRequest && !r.Request.IsPage && r.MessageCount == 0:
			add("warning", "slow-request", "%s waited %.0fms for the server", name, wait)
		}
		if r.Weight() > heavyResource && r.Request.Type != "media" {
			add("warning", "heavy-resource", "%s is %s", name, Size(r.Weight()))
		}
	}
	count, total := e.pageWeight()
	if most := e.Budget.Requests; most > 0 && count > most {
		add("error", "budget", "%d requests are over the budget of %d", count, most)
	}
	if most := int64(e.Budget.TransferKB) * 1000; most > 0 && total > most {
		add("error", "budget", "%s transferred is over the budget of %s", Size(total), Size(most))
	}
	return findings
}

func (e Evidence) taskLine(task LongTask) string {
	return fmt.Sprintf("%s ran for %.0fms", strings.TrimSpace(task.Function+" "+oneLine(e.Short(task.URL), 100)), task.MS)
}

func (e Evidence) barriers() (findings []Finding) {
	for _, kind := range [][2]string{{"unnamed-control", "no name"}, {"missing-label", "no label"}, {"missing-alt", "no alt text"}} {
		var elements []string
		for _, barrier := range e.Barriers {
			if barrier.Kind == kind[0] {
				elements = append(elements, barrier.Element)
			}
		}
		message := kind[1] + " on " + strings.Join(elements[:min(len(elements), 3)], ", ")
		if len(elements) > 3 {
			message += fmt.Sprintf(" and %d more", len(elements)-3)
		}
		if len(elements) > 0 {
			findings = append(findings, Finding{Severity: "warning", Kind: kind[0], Message: message})
		}
	}
	return findings
}

// Totals words the page's vitals and weight on one line.
func (e Evidence) Totals() string {
	var words []string
	for _, vital := range e.Vitals.List(e.Budget) {
		words = append(words, vital.String())
	}
	count, total := e.pageWeight()
	words = append(words, fmt.Sprintf("%d request%s", count, map[bool]string{false: "s"}[count == 1]), Size(total))
	if e.shed.count > 0 {
		words = append(words, fmt.Sprintf("the first %d requests dropped", e.shed.count))
	}
	return strings.Join(words, ", ")
}

func (r *Records) pageWeight() (count int, bytes int64) {
	count, bytes = r.shed.count, r.shed.bytes
	for _, request := range r.PageRequests() {
		count, bytes = count+1, bytes+request.Weight()
	}
	return count, bytes
}

// Performance words the vitals with their causes, and what blocks and weighs the most.
func (e Evidence) Performance() string {
	var lines []string
	for _, vital := range e.Vitals.List(e.Budget) {
		lines = append(lines, strings.TrimSuffix(vital.String()+": "+vital.Cause, ": "))
	}
	if e.Vitals.Load != nil {
		lines = append(lines, fmt.Sprintf("load %.0fms", *e.Vitals.Load))
	}
	for _, task := range e.Vitals.LongTasks {
		lines = append(lines, "long task: "+e.taskLine(task)+" ("+task.Trigger+")")
	}
	top := func(label string, measure func(*Exchange) float64, least float64) {
		requests := slices.DeleteFunc(e.PageRequests(), func(r *Exchange) bool { return measure(r) <= least })
		slices.SortStableFunc(requests, func(a, b *Exchange) int { return cmp.Compare(measure(b), measure(a)) })
		for _, request := range requests[:min(len(requests), 5)] {
			lines = append(lines, label+": "+e.exchangeLine(request))
		}
	}
	top("render-blocking", func(r *Exchange) float64 { return map[bool]float64{true: r.Duration + 1}[r.Request.BlocksRender] }, 0)
	top("heavy", func(r *Exchange) float64 { return float64(r.Weight()) }, heavyResource/5)
	top("slow", func(r *Exchange) float64 { return r.Duration }, slowRequest/2)
	return strings.Join(lines, "\n")
}
