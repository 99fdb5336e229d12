package diagnostics

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
)

const (
	// shortestCredential is the length below which a cookie's or a storage key's value is too common to hide elsewhere.
	shortestCredential = 8
	longestCredential  = 8192
	// mostCredentials is how many of the latest are always remembered.
	mostCredentials = 500
	// largestAnswer and mostAnswers bound the bodies that one look searches for tokens.
	largestAnswer, mostAnswers = 64 << 10, 200
)

// noteCredential remembers a value of a credential header, a cookie or a storage key, to be hidden wherever else it shows.
func (r *Recorder) noteCredential(value string) {
	// Apps store these two by mistake, and they are in many an error.
	if value == Hidden || value == "undefined" || value == "[object Object]" || len(value) < shortestCredential || len(value) > longestCredential {
		return
	}
	r.lastCredential++
	r.hasNewValues = r.hasNewValues || r.credentials[value] == 0
	r.credentials[strings.Clone(value)] = r.lastCredential
	if len(r.credentials) > 2*mostCredentials {
		oldestKept := slices.Sorted(maps.Values(r.credentials))[mostCredentials]
		r.scrub()
		maps.DeleteFunc(r.credentials, func(_ string, seen int) bool { return seen < oldestKept })
	}
}

// Scrub takes the values that have been learnt out of what is buffered, and keeps them out of what comes.
func (r *Recorder) Scrub() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scrub()
}

func (r *Recorder) scrub() {
	if !r.hasNewValues {
		return
	}
	hide := hidingWithCuts(slices.Collect(maps.Keys(r.credentials)))
	r.hideKnown, r.hasNewValues = hide, false
	clear(r.repeats)
	for _, entry := range slices.Concat(r.routine.kept, r.troubles.kept) {
		if entry.redact(hide); entry.Page == r.page {
			r.repeats[entry.key()] = entry
		}
	}
	for _, exchange := range slices.Concat(r.exchanges.kept, r.evictedFailures.kept) {
		exchange.Request.URL = hide(exchange.Request.URL)
		exchange.redactDetail(hide)
	}
}

// NoteCredentials remembers values that were found in a page's cookies or storage.
func (r *Recorder) NoteCredentials(values []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		r.noteCredential(value)
	}
}

// Mark is a moment in a recorder's life.
type Mark struct{ page, doubts int }

// ValuesMark returns the present moment, and whether nothing has been recorded or stored since the values were learnt.
func (r *Recorder) ValuesMark() (now Mark, isCurrent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now = Mark{r.page, r.doubts + 1}
	return now, now == r.learnt
}

// LearntValuesAt says that all the page's values were read after a moment, and that any change since would be told.
func (r *Recorder) LearntValuesAt(mark Mark) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnt = mark
}

// DoubtValues says that the page's cookies, storage or fields may have changed.
func (r *Recorder) DoubtValues() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.doubts++
}

// NoteCookies remembers the values of a document's cookies.
func (r *Recorder) NoteCookies(ctx context.Context, document *cdp.Document) error {
	cookies, err := document.Cookies(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, cookie := range cookies {
		r.noteCredential(cookie.Value)
	}
	return err
}

var namedText = regexp.MustCompile(`"([\w-]+)"\s*:\s*"([^"\\\s]{8,})"|(?:^|[?&])([\w-]+)=([^&#\s]{8,})`)

// noteNamedCredentials remembers the values that JSON, a form or a URL holds under credential-like names.
func (r *Recorder) noteNamedCredentials(text string) {
	if !strings.ContainsAny(text, `="`) {
		return
	}
	for _, found := range namedText.FindAllStringSubmatch(text[:min(len(text), largestAnswer)], -1) {
		name, value := found[1]+found[3], found[2]
		if found[4] != "" {
			value, _ = url.QueryUnescape(found[4])
		}
		// Beside a token stand its kind, its expiry and the address that gives it, and those are no secret.
		isWord := len(value) < 16 && !strings.ContainsAny(value, "0123456789")
		if isCredentialName(name) && !isWord && !strings.HasPrefix(value, "/") && !strings.HasPrefix(value, "http") && !aboutCredential.MatchString(name) {
			r.noteCredential(value)
		}
	}
}

var aboutCredential = regexp.MustCompile(`(?i)(type|method|name|count|expir[a-z]*|[_-]at|time)$`)

// NoteNamedCredentials is noteNamedCredentials for the body of an answer.
func (r *Recorder) NoteNamedCredentials(body string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.noteNamedCredentials(body)
}

// TakeUnreadAnswers returns, once each, the current page's latest requests whose answers may have brought a token.
func (r *Recorder) TakeUnreadAnswers() (ids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range slices.Backward(r.exchanges.kept) {
		if e.Page == r.page && e.IsOver && !e.wasRead && e.mayBringToken() && len(ids) < mostAnswers {
			e.wasRead, ids = true, append(ids, e.Request.ID)
		}
	}
	return ids
}

// Hider returns a function that hides the values learnt so far, wherever they stand, and then does what Text does.
func (r *Recorder) Hider(redactor *Redactor) func(string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scrub()
	hide := r.hideKnown
	return func(text string) string { return redactor.Text(hide(text)) }
}

func hidingWithCuts(values []string) func(string) string {
	hide := hiding(values)
	return func(text string) string { return hideBeforeCuts(hide(text), values) }
}

// hideBeforeCuts hides the start of a value whose end was cut off before the value was known.
func hideBeforeCuts(text string, values []string) string {
	if !strings.Contains(text, "…") {
		return text
	}
	parts := strings.Split(text, "…")
	for i := range parts[:len(parts)-1] {
		for _, value := range values {
			start := value[:min(len(value), shortestCredential)]
			for _, at := range []int{strings.Index(parts[i], start), strings.LastIndex(parts[i], start)} {
				if at >= 0 && strings.HasPrefix(value, parts[i][at:]) {
					parts[i] = parts[i][:at] + Hidden
					break
				}
			}
		}
	}
	return strings.Join(parts, "…")
}

// MayHoldValues reports whether the current page's records could repeat what is in its cookies or storage.
func (r *Recorder) MayHoldValues() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.mayHoldValues
}

// Redact hides more in the records than was known when they were made, so that no filter can test it.
func (r *Records) Redact(hide func(string) string) {
	for _, entries := range [][]Entry{r.Console, r.Events} {
		for i := range entries {
			entries[i].redact(hide)
		}
	}
	for i := range r.Requests {
		r.Requests[i].Request.URL = hide(r.Requests[i].Request.URL)
	}
	for page, url := range r.PageURLs {
		r.PageURLs[page] = hide(url)
	}
}

// Redact hides credentials in what was measured, and in the parts of requests that only reports show.
func (e *Evidence) Redact(hide func(string) string) {
	v := &e.Vitals
	texts := []*string{&v.LCPElement, &v.INPTarget}
	for i := range v.Shifted {
		texts = append(texts, &v.Shifted[i])
	}
	for i := range v.LongTasks {
		texts = append(texts, &v.LongTasks[i].URL)
	}
	for i := range e.Barriers {
		texts = append(texts, &e.Barriers[i].Element)
	}
	for _, exchange := range e.PageRequests() {
		exchange.redactDetail(hide)
	}
	for _, text := range texts {
		*text = hide(*text)
	}
}

func (e *Entry) redact(hide func(string) string) {
	e.Text, e.Stack = hide(e.Text), slices.Clone(e.Stack)
	for i, at := range e.Stack {
		e.Stack[i].URL, e.Stack[i].Function = hide(at.URL), hide(at.Function)
	}
}

func (e *Exchange) redactDetail(hide func(string) string) {
	e.Request.Body, e.Request.Initiator.URL, e.Messages = hide(e.Request.Body), hide(e.Request.Initiator.URL), slices.Clone(e.Messages)
	for i, message := range e.Messages {
		e.Messages[i] = hide(message)
	}
	for _, headers := range []*cdp.Headers{&e.Request.Headers, &e.Response.Headers} {
		*headers = maps.Clone(*headers)
		for name, value := range *headers {
			(*headers)[name] = hide(value)
		}
	}
}
