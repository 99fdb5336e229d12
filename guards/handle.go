package guards

import (
	"context"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// Handle is one call's way into one tab. Reading goes through its Page, which has each document judged.
// Input goes through Apply.
type Handle struct {
	*a11y.Page
	// HasLeft says that input did its work and took the tab off the lent site, so that there is nothing more to see.
	HasLeft bool
	visit   *Visit
	entry   *tabEntry
	tab     *cdp.Tab
	// isInHurry says that an action has been left open for the next change.
	isInHurry bool
	hasActed  bool
}

// Name is the tab's name, such as t3.
func (h *Handle) Name() string {
	return h.entry.name
}

// Select makes this the caller's current tab.
func (h *Handle) Select() {
	h.visit.makeCurrent(h.entry)
}

// Ended says why the tab can no longer be used, if it can't.
func (h *Handle) Ended() error {
	return h.tab.Ended()
}

// Dialog returns the dialog that is open, or nil.
func (h *Handle) Dialog() *cdp.Dialog {
	return h.tab.Dialog()
}

// TakeDownloads returns the downloads that have yet to be reported as over.
func (h *Handle) TakeDownloads() []cdp.Download {
	return h.tab.TakeDownloads()
}

// History returns the page that lies so many steps back or forward, if it may be opened.
func (h *Handle) History(ctx context.Context, steps int64) (cdp.HistoryEntry, error) {
	entry, err := h.tab.History(ctx, steps)
	if err == nil && h.visit.mayOpen(h.entry.id, entry.URL) != nil {
		// The usual refusal would tell where the person has been.
		err = fault.New(fault.Denied, "the page in that direction of the tab's history isn't granted.")
	}
	return entry, err
}

// Pin is the one element of one document that a change is bound to. Input is refused as stale once
// either has gone, however alike its successor looks.
type Pin struct {
	cdp.Element
	a11y.Facts
}

// Pin binds a change to an element.
func (h *Handle) Pin(ctx context.Context, element cdp.Element) (Pin, error) {
	facts, err := h.Facts(ctx, element)
	return Pin{element, facts}, err
}

// Secret returns the value of a named secret, if it may go to the pinned element's origin.
func (h *Handle) Secret(name string, pin Pin) (string, error) {
	access, err := h.visit.judge(h.entry.id, pin.Document.Source())
	if err != nil {
		return "", err
	}
	value, err := h.visit.guard.secret(name, access.Origin)
	if err == nil {
		h.visit.guard.secretOrigins.Store(h.visit.placeOf(access.Origin), true)
	}
	return value, err
}

// Uploads returns the real paths of files, if they may go to the pinned element's page.
func (h *Handle) Uploads(paths []string, pin Pin) ([]string, error) {
	access, err := h.visit.judge(h.entry.id, pin.Document.Source())
	if err != nil {
		return nil, err
	}
	if h.visit.credential == FramedPage {
		return nil, errNoFiles
	}
	folder := h.visit.guard.workspace.Load()
	if folder.Root == "" && (access.zone != loopback || zoneOfName(access.Origin) != loopback) {
		return nil, fault.New(fault.Denied, "without a workspace, files go only to loopback pages. The person chooses the folder to upload from with --workspace DIR.")
	}
	resolved := make([]string, len(paths))
	for i, path := range paths {
		if resolved[i], err = folder.Upload(path); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}

// Document identifies the page that the tab shows now.
func (h *Handle) Document() *cdp.Document {
	return h.tab.Current()
}

// Origin is that of the page that the tab shows now.
func (h *Handle) Origin() origin.Origin {
	site, _ := origin.Of(h.tab.Current().Source().URL)
	return site
}

// MayHearOfPage reports whether the caller may know which site the tab shows.
func (h *Handle) MayHearOfPage() bool {
	document := h.tab.Current()
	return h.visit.mayHear(h.entry, cdp.Remark{Source: document.Source(), Document: document})
}

// Resume takes the tab's turn again, after the call has used another.
func (h *Handle) Resume(ctx context.Context) error {
	return h.visit.hold(ctx, h.entry)
}

// MayHear reports whether the words of a page or a frame may be passed on.
func (h *Handle) MayHear(ctx context.Context, remark cdp.Remark) bool {
	if document := remark.Document; document != nil && document.Tab() == h.tab && !document.IsGone() && h.Dialog() == nil {
		return censor{h.visit.Caller, h.entry}.Admit(ctx, document) == nil
	}
	return h.visit.mayHear(h.entry, remark)
}
