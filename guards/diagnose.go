package guards

import (
	"cmp"
	"context"
	"regexp"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// largestSource bounds a script or a source map that is loaded to locate an error.
const largestSource = 32 << 20

// recorderOf needs mu to be held. A new tab records before it has an entry.
func (c *Caller) recorderOf(tabID string) *diagnostics.Recorder {
	if c.recorders[tabID] == nil {
		c.recorders[tabID] = diagnostics.NewRecorder(warden{Caller: c, tabID: tabID})
	}
	return c.recorders[tabID]
}

// Inspection is one call's view of what a tab has recorded.
type Inspection struct {
	*diagnostics.Records
	// Document is the tab's page, or nil while that can't answer.
	Document *cdp.Document
	// Hide must see all that is shown of it: it also hides the values of cookies and storage.
	Hide   func(string) string
	Budget config.Budget
	handle *Handle
}

// Inspect returns the records that the caller may see.
func (h *Handle) Inspect(ctx context.Context, wanted diagnostics.Selection) (*Inspection, error) {
	inspection := &Inspection{handle: h, Budget: h.visit.guard.config.Budget}
	// What was recorded says most when the page failed to load. While a dialog holds the page, its stored
	// values can't be learnt, so nothing that could repeat them is shown.
	main, err := h.Main(ctx)
	if err == nil {
		inspection.Document = main
	} else if !fault.Is(err, fault.NavigationFailed) {
		return nil, err
	}
	if inspection.Document != nil {
		if err := h.learnValues(ctx, main); err != nil {
			return nil, err
		}
	}
	recorder := h.entry.recorder
	inspection.Records = recorder.Records(wanted, func(author cdp.Remark) bool { return h.wasCleared(ctx, author) })
	inspection.Hide = h.knownHider()
	inspection.Redact(inspection.Hide)
	return inspection, nil
}

// learnValues tells the recorder what the page's cookies, storage and latest answers hold now. Only the top
// document's failure counts, as a frame may come and go.
func (h *Handle) learnValues(ctx context.Context, main *cdp.Document) error {
	recorder := h.entry.recorder
	mark, isCurrent := recorder.ValuesMark()
	if isCurrent {
		return nil
	}
	main.WatchStorage()
	var failures [2]error
	var lookups sync.WaitGroup
	site, _ := origin.Of(main.Source().URL)
	known := map[origin.Origin]bool{site: true}
	for _, frame := range h.tab.Documents() {
		site, _ := origin.Of(frame.Source().URL)
		if _, err := h.visit.judge(h.entry.id, frame.Source()); known[site] || err != nil || frame.IsErrorPage() {
			continue
		}
		known[site] = true
		lookups.Go(func() {
			ctx, cancel := frame.Patience(ctx)
			defer cancel()
			var values []string
			_ = frame.Call(ctx, &values, "valuesToHide")
			recorder.NoteCredentials(values)
			_ = recorder.NoteCookies(ctx, frame)
		})
	}
	for _, id := range recorder.TakeUnreadAnswers() {
		lookups.Go(func() {
			body, _ := h.tab.ResponseBody(ctx, id)
			recorder.NoteNamedCredentials(string(body))
		})
	}
	lookups.Go(func() { failures[0] = recorder.NoteCookies(ctx, main) })
	var stored a11y.Stored
	stored, failures[1] = h.StoredValues(ctx, main)
	recorder.NoteCredentials(stored.Values)
	lookups.Wait()
	recorder.Scrub()
	err := cmp.Or(failures[:]...)
	if err == nil && stored.IsWatched && len(known) == 1 {
		recorder.LearntValuesAt(mark)
	}
	return err
}

// Tidy learns, once a call has its result, the values that the records of its tab could repeat. They are then known
// even if a dialog opens or the person leaves the page, and the next query needn't ask.
func (v *Visit) Tidy() {
	if h := v.handles[v.held]; h != nil && h.hasActed && h.tab.Ended() == nil && h.Dialog() == nil {
		h.learnValuesBriefly(context.Background())
	}
}

// learnValuesBriefly gives up soon, as to navigate is also the way out of a page that hangs.
func (h *Handle) learnValuesBriefly(ctx context.Context) {
	if h.entry.recorder.MayHoldValues() {
		ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
		defer cancel()
		h.learnValuesIfPossible(ctx)
	}
}

func (h *Handle) learnValuesIfPossible(ctx context.Context) {
	if h.tab.IsStuck() {
		return
	}
	if main, err := h.Main(ctx); err == nil {
		// A page that has gone signalled its values as it went.
		_ = h.learnValues(ctx, main)
	}
}

// Hider is an Inspection's Hide, for text that is not from the records.
func (h *Handle) Hider(ctx context.Context) func(string) string {
	h.learnValuesIfPossible(ctx)
	return h.knownHider()
}

var webAddress = regexp.MustCompile(`((?:http|ws)s?://[^\s/"'<>\\]+/)[^\s"'<>\\]+`)

// knownHider hides the values learnt so far, and the paths of addresses under guard.never_read.
func (h *Handle) knownHider() func(string) string {
	hide := h.entry.recorder.Hider(h.visit.Redactor())
	if len(h.visit.guard.policy.Load().NeverRead) == 0 {
		return hide
	}
	return func(text string) string {
		return hide(webAddress.ReplaceAllStringFunc(text, func(address string) string {
			if site := webAddress.FindStringSubmatch(address)[1]; h.visit.IsNeverRead(site) {
				return site + diagnostics.Hidden
			}
			return address
		}))
	}
}

// wasCleared is MayHear for the past. Where a page's fields matter, one that was never looked at is withheld.
func (h *Handle) wasCleared(ctx context.Context, author cdp.Remark) bool {
	if !h.MayHear(ctx, author) {
		return false
	}
	access, _ := h.visit.judge(h.entry.id, author.Source)
	return access.OpensSensitive || author.Document == nil || author.Document.IsErrorPage() || h.visit.isCleared(author.Document)
}

// Locate rewrites stacks to the original source, loading only from origins that the caller may read.
func (i *Inspection) Locate(ctx context.Context, entries []*diagnostics.Entry) {
	h := i.handle
	if i.Document == nil {
		return
	}
	h.entry.recorder.Locate(i.Records, entries, i.Hide, func(url string) ([]byte, cdp.Headers, error) {
		if err := h.visit.mayOpen(h.entry.id, url); err != nil {
			return nil, nil, err
		}
		return i.Document.Load(ctx, url, largestSource)
	})
}

// Body returns a response's body as text, or in brackets why not. A page may request what it can't itself
// read, so the response's own origin must be one that the caller may read.
func (i *Inspection) Body(ctx context.Context, exchange *diagnostics.Exchange) string {
	h := i.handle
	if status := exchange.Response.Status; status < 200 || (status >= 300 && status < 400 && status != 304) {
		return ""
	}
	access, err := h.visit.judge(h.entry.id, exchange.Response.Source)
	if isUnseenPage := exchange.Request.Type == "document" && exchange.Author.Document == nil; err != nil || (isUnseenPage && !access.OpensSensitive) {
		return "(withheld: that page or origin isn't granted)"
	}
	h.visit.noteRead(access)
	body, isKept := h.tab.ResponseBody(ctx, exchange.Request.ID)
	if !isKept {
		return "(Chrome hasn't kept it: it is large, unfinished or unread, or its page was left)"
	}
	return diagnostics.BodyText(func(text string) string { return h.visit.Redactor().Body(i.Hide(text)) }, exchange, body)
}

// Emulation returns what the tab pretends now.
func (h *Handle) Emulation() cdp.Emulation {
	return h.tab.Emulation()
}

// SaveTrace ends the tab's trace and puts it, redacted, into the workspace.
func (h *Handle) SaveTrace(ctx context.Context) (path, summary string, err error) {
	raw, documents, err := h.tab.StopTrace(ctx)
	if err != nil {
		return "", "", err
	}
	for _, document := range documents {
		if !document.IsErrorPage() && !h.wasCleared(ctx, cdp.Remark{Source: document.Source(), Document: document}) {
			return "", "", fault.New(fault.Denied, "the trace holds a page or frame that isn't granted, so it was discarded.")
		}
	}
	inspection, err := h.Inspect(ctx, diagnostics.Selection{})
	if err != nil {
		return "", "", err
	}
	cleaned, summary, err := diagnostics.CleanTrace(raw, inspection.Hide)
	if err != nil {
		return "", "", err
	}
	path, err = h.visit.guard.workspace.Load().Save("trace.json", cleaned)
	return path, inspection.Hide(summary), err
}
