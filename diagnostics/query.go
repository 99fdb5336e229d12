package diagnostics

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// Levels are the console's levels, the gravest first.
var Levels = []string{"error", "warning", "info", "debug"}

// Short leaves the origin out of a URL of the current page's.
func (r *Records) Short(address string) string {
	if r.site == "" {
		site, _ := origin.Of(r.PageURLs[r.Page])
		r.site = site.String() + "/"
	}
	if path, ok := strings.CutPrefix(address, r.site); ok {
		return "/" + path
	}
	return address
}

// place words a position, in the original source if Locate knows it.
func (r *Records) place(at cdp.Place) string {
	text := r.Short(at.URL)
	if at.Line > 0 {
		text += ":" + strconv.Itoa(at.Line)
	}
	if at.Column > 0 {
		text += ":" + strconv.Itoa(at.Column)
	}
	return strings.TrimSpace(at.Function + " " + text)
}

func oneLine(text string, limit int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) <= limit {
		return text
	}
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit]) + "…"
	}
	return text
}

func times(count int) string {
	if count < 2 {
		return ""
	}
	return fmt.Sprintf(" (%d times)", count)
}

// listing is lines with a heading wherever the page changes.
type listing struct {
	records *Records
	lines   []string
	page    int
}

func (l *listing) add(page int, line string) {
	if l.page != page && (len(l.lines) > 0 || page != l.records.Page) {
		l.lines = append(l.lines, "page "+l.records.PageURLs[page])
	}
	l.page, l.lines = page, append(l.lines, line)
}

func (r *Records) entryLine(entry *Entry, withStack bool) string {
	line := entry.Level
	if entry.Kind != "console" && entry.Kind != "exception" {
		line += " " + entry.Kind
	}
	line += ": " + oneLine(entry.Text, longestText) + times(entry.Count)
	if len(entry.Stack) == 0 || !entry.IsTrouble() {
		return line
	}
	places := []string{line + " at " + r.place(entry.Stack[0])}
	if withStack && entry.Kind == "exception" {
		for _, at := range entry.Stack[1:] {
			places = append(places, r.place(at))
		}
	}
	return strings.Join(places, "\n  at ")
}

// Messages returns the console's entries of a level or graver, that match.
func (r *Records) Messages(level string, matches func(string) bool) []*Entry {
	var entries []*Entry
	for i := range r.Console {
		if entry := &r.Console[i]; slices.Index(Levels, entry.Level) <= slices.Index(Levels, cmp.Or(level, "debug")) && matches(entry.Text) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// ListMessages words console entries.
func (r *Records) ListMessages(entries []*Entry) string {
	list := listing{records: r}
	for _, entry := range entries {
		list.add(entry.Page, r.entryLine(entry, true))
	}
	return strings.Join(list.lines, "\n")
}

// Size words a number of bytes.
func Size(bytes int64) string {
	switch {
	case bytes >= 1e6:
		return fmt.Sprintf("%.1fMB", float64(bytes)/1e6)
	case bytes >= 1000 && bytes < 10_000:
		return fmt.Sprintf("%.1fkB", float64(bytes)/1000)
	case bytes >= 1000:
		return fmt.Sprintf("%dkB", (bytes+500)/1000)
	}
	return fmt.Sprintf("%dB", bytes)
}

// Outcome is the status, the reason for having none, or "pending".
func (e *Exchange) Outcome() string {
	switch {
	case e.Response.Status != 0 && (e.Failure == "" || e.Failure == cancelled || e.Response.Status >= 400):
		return strconv.Itoa(e.Response.Status)
	case e.Failure == cancelled:
		return "cancelled"
	case e.Failure == cdp.BlockedByUs:
		return e.Failure
	case e.Failure != "":
		return "failed (" + e.Failure + ")"
	case e.IsOver:
		return "-"
	}
	return "pending"
}

// Weight is the bytes that the response took on the wire or, if that isn't known, its own size.
func (e *Exchange) Weight() int64 {
	switch {
	case e.IsOver && e.Failure == "":
		return e.Transferred
	case e.Response.Status == 0:
		// What Chrome counted is its own error page.
		return 0
	}
	return e.Decoded
}

func (r *Records) exchangeLine(e *Exchange) string {
	words := []string{"r" + strconv.Itoa(e.Number), e.Request.Method, oneLine(r.Short(e.Request.URL), 200), e.Outcome(), e.Request.Type}
	if e.Response.Cache != "" {
		words = append(words, "("+e.Response.Cache+" cache)")
	} else if e.Weight() > 0 {
		words = append(words, Size(e.Weight()))
	}
	if e.Duration > 0 {
		words = append(words, strconv.Itoa(int(math.Round(e.Duration)))+"ms")
	}
	if e.MessageCount > 0 {
		words = append(words, fmt.Sprintf("%d messages", e.MessageCount))
	}
	if e.RedirectedFrom != 0 {
		words = append(words, fmt.Sprintf("(redirected from r%d)", e.RedirectedFrom))
	}
	return strings.Join(words, " ")
}

// HasStatus reports whether a request fits a status such as "404", "5xx" or "failed".
func (e *Exchange) HasStatus(wanted string) bool {
	if wanted == "failed" {
		return e.HasFailed()
	}
	return strings.HasPrefix(e.Outcome(), strings.TrimRight(wanted, "x"))
}

// ListRequests words the requests that match.
func (r *Records) ListRequests(matches func(*Exchange) bool) string {
	list := listing{records: r}
	for i := range r.Requests {
		if exchange := &r.Requests[i]; matches(exchange) {
			list.add(exchange.Page, r.exchangeLine(exchange))
		}
	}
	return strings.Join(list.lines, "\n")
}

// usualHeaders are the same in all of a browser's requests.
var usualHeaders = []string{"accept-encoding", "connection", "host", "user-agent", "upgrade-insecure-requests", "keep-alive", "priority"}

func headerLines(title string, headers cdp.Headers) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if !slices.Contains(usualHeaders, name) && !strings.HasPrefix(name, "sec-ch-") && !strings.HasPrefix(name, "sec-fetch-") && name[0] != ':' {
			lines = append(lines, "  "+name+": "+strings.ReplaceAll(headers[name], "\n", "\n  "+name+": "))
		}
	}
	if lines == nil {
		return nil
	}
	return append([]string{title}, lines...)
}

// Detail words one request in full, with the response's body or the reason why it is missing.
func (r *Records) Detail(e *Exchange, body string) string {
	lines := []string{r.exchangeLine(e)}
	if len(e.Request.URL) > 200 {
		lines = append(lines, "url: "+e.Request.URL)
	}
	if e.Request.Initiator.URL != "" {
		lines = append(lines, "initiator: "+r.place(e.Request.Initiator))
	}
	if p := e.Response.Phases; e.Duration > 0 {
		queued, receive := e.Rest()
		lines = append(lines, fmt.Sprintf("ms: queued %.0f, dns %.0f, connect %.0f (tls %.0f), send %.0f, wait %.0f, receive %.0f", queued, p.DNS, p.Connect, p.TLS, p.Send, p.Wait, receive))
	}
	lines = append(lines, headerLines("request headers:", e.Request.Headers)...)
	if e.Request.Body != "" {
		lines = append(lines, "request body:", e.Request.Body)
	}
	lines = append(lines, headerLines("response headers:", e.Response.Headers)...)
	if e.MessageCount > 0 {
		lines = append(lines, fmt.Sprintf("the last %d of %d messages (> sent, < received):", len(e.Messages), e.MessageCount))
		for _, message := range e.Messages {
			lines = append(lines, oneLine(message, longestHeader))
		}
	} else if body != "" {
		lines = append(lines, "response body:", body)
	}
	return strings.Join(lines, "\n")
}

// Rest returns the ms before the request's first phase, and after its response's head.
func (e *Exchange) Rest() (queued, receive float64) {
	p := e.Response.Phases
	if p.HeadAt == 0 {
		return e.Duration, 0
	}
	head := min(e.Duration, max(0, p.HeadAt-e.Request.At)*1000)
	return max(0, head-p.DNS-p.Connect-p.Send-p.Wait), e.Duration - head
}

// BodyText makes a response's body fit to show.
func BodyText(redact func(string) string, e *Exchange, body []byte) string {
	kind := e.Response.MimeType
	isText := strings.HasPrefix(kind, "text/") || slices.ContainsFunc([]string{"json", "xml", "javascript", "urlencoded", "graphql"}, func(part string) bool { return strings.Contains(kind, part) })
	if !isText && len(body) > 0 {
		return fmt.Sprintf("(%s of %s)", Size(int64(len(body))), kind)
	}
	text := clean(redact, string(body[:min(len(body), 4*longestBody)]), longestBody)
	if len(body) > longestBody {
		text += fmt.Sprintf(" (%s in all)", Size(int64(len(body))))
	}
	return text
}

// ListEvents words what was done in the tab.
func (r *Records) ListEvents() string {
	lines := make([]string, len(r.Events))
	for i, event := range r.Events {
		lines[i] = event.Time.Format("15:04:05 ") + event.Text + times(event.Count)
	}
	return strings.Join(lines, "\n")
}

// Feed words all that has happened since a Seq. Routine requests are only counted.
func (r *Records) Feed(since, most int) string {
	type happening struct {
		Stamp
		line string
	}
	var all []happening
	for _, event := range r.Events {
		all = append(all, happening{event.Stamp, event.Text + times(event.Count)})
	}
	for i, entry := range r.Console {
		all = append(all, happening{entry.Stamp, oneLine(r.entryLine(&r.Console[i], false), 200)})
	}
	routine := 0
	for i, e := range r.Requests {
		if e.HasFailed() || slices.Contains([]string{"fetch", "xhr", "websocket", "eventsource"}, e.Request.Type) {
			all = append(all, happening{e.Stamp, r.exchangeLine(&r.Requests[i])})
		} else if e.Seq > since {
			routine++
		}
	}
	all = slices.DeleteFunc(all, func(each happening) bool { return each.Seq <= since })
	slices.SortStableFunc(all, func(a, b happening) int { return a.Seq - b.Seq })
	var lines []string
	if len(all) > most {
		lines, all = []string{fmt.Sprintf("(%d earlier, which the queries have)", len(all)-most)}, all[len(all)-most:]
	}
	for _, each := range all {
		lines = append(lines, each.line)
	}
	if routine > 0 {
		lines = append(lines, fmt.Sprintf("(%d other requests, none failed)", routine))
	}
	return strings.Join(lines, "\n")
}

func pathOf(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		return parsed.Path
	}
	return address
}
