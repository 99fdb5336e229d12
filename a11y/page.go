// Package a11y is the tree: it reads a page as lines with roles, names and refs, finds the elements that
// targets mean, and says how two views differ. The walking is done by the page/*.js modules.
package a11y

import (
	"context"
	"embed"
	"errors"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Scripts holds this package's modules for the isolated world.
//
//go:embed page/*.js
var Scripts embed.FS

// ReadingModules are those behind Markdown, Text, Photograph and what the person points at.
var ReadingModules = []string{"markup.js", "views.js", "facts.js", "pointed.js", "selector.js", "mask.js", "value.js"}

// mostFramesAtOnce is small, as a frame uses up its patience while it waits behind others in its process.
const mostFramesAtOnce = 8

// Censor decides what a caller may see.
type Censor interface {
	// Admit says why a document may not be read, if it may not.
	Admit(context.Context, *cdp.Document) error
	// Redact returns text as the caller would get it. Searches see no more than that.
	Redact(string) string
	// Hidden lists the values that Redact hides wherever they stand.
	Hidden() []string
	// Conceal hears of the values in password, card and one-time-code fields.
	Conceal([]string)
}

// Page reads one tab for one caller. It passes each document to its censor before it looks inside.
// It is not safe for concurrent use.
type Page struct {
	tab    *cdp.Tab
	refs   *Refs
	censor Censor
	// seen is the view that the caller was last given.
	seen *View
	// latest is the top document that was last looked at.
	latest *cdp.Document
	// listened holds, for each document, the nodes with listeners that its script has been told of.
	// Frames are read at once, each with its own set.
	listened   map[*cdp.Document]map[cdp.NodeID]bool
	listenedMu sync.Mutex
}

// NewPage returns a reader for a tab.
func NewPage(tab *cdp.Tab, refs *Refs, censor Censor) *Page {
	return &Page{tab: tab, refs: refs, censor: censor, listened: map[*cdp.Document]map[cdp.NodeID]bool{}}
}

// Main returns the tab's document once it has loaded and been admitted.
func (p *Page) Main(ctx context.Context) (*cdp.Document, error) {
	main, err := p.tab.Main(ctx)
	if err != nil {
		return nil, err
	}
	if main != p.latest {
		p.latest = main
		maps.DeleteFunc(p.listened, func(document *cdp.Document, _ map[cdp.NodeID]bool) bool { return document.IsGone() })
		p.refs.forgetGone()
	}
	return main, p.admit(ctx, main)
}

func (p *Page) listenedIn(document *cdp.Document) map[cdp.NodeID]bool {
	p.listenedMu.Lock()
	defer p.listenedMu.Unlock()
	if p.listened[document] == nil {
		p.listened[document] = map[cdp.NodeID]bool{}
	}
	return p.listened[document]
}

func (p *Page) admit(ctx context.Context, document *cdp.Document) error {
	if err := p.censor.Admit(ctx, document); err != nil {
		return err
	}
	if document.IsErrorPage() {
		return fault.New(fault.NavigationFailed, "the page failed to load. Reload it, or navigate elsewhere.").Quoting(document.URL())
	}
	return nil
}

// onMain runs a read, again if the page navigates under it.
func onMain[T any](ctx context.Context, p *Page, read func(*cdp.Document) (T, error)) (result T, err error) {
	for range 4 {
		var main *cdp.Document
		if main, err = p.Main(ctx); err == nil {
			result, err = read(main)
		}
		if !errors.Is(err, cdp.ErrDocumentGone) || (main != nil && !main.IsGone() && p.isSteady(ctx, main)) {
			break
		}
	}
	return result, err
}

func (p *Page) isSteady(ctx context.Context, main *cdp.Document) bool {
	now, err := p.tab.Main(ctx)
	return err != nil || now == main
}

// inFrame runs a read in the document of a frame element, if that may be read.
func (p *Page) inFrame(ctx context.Context, frames map[int]*cdp.Document, id int, read func(context.Context, *cdp.Document) error) error {
	child := frames[id]
	if child == nil {
		return cdp.ErrDocumentGone
	}
	ctx, cancel := child.Patience(ctx)
	defer cancel()
	if err := p.admit(ctx, child); err != nil {
		return err
	}
	return read(ctx, child)
}

// inFrames is inFrame for several at once, so that their round trips overlap. It returns each one's failure.
func (p *Page) inFrames(ctx context.Context, frames func() map[int]*cdp.Document, ids []int, read func(context.Context, int, *cdp.Document) error) []error {
	failures := make([]error, len(ids))
	var reads errgroup.Group
	reads.SetLimit(mostFramesAtOnce)
	for i, id := range ids {
		children := frames()
		reads.Go(func() error {
			defer fault.Contain(&failures[i])
			failures[i] = p.inFrame(ctx, children, id, func(ctx context.Context, child *cdp.Document) error { return read(ctx, i, child) })
			return nil
		})
	}
	_ = reads.Wait()
	return failures
}

// framesOf returns a function that looks up a document's frames once, and only if they are needed.
func framesOf(ctx context.Context, document *cdp.Document) func() map[int]*cdp.Document {
	var frames map[int]*cdp.Document
	return func() map[int]*cdp.Document {
		if frames == nil {
			// If the document itself is failing, each frame is reported as unread.
			frames, _ = document.Frames(ctx)
		}
		return frames
	}
}

// eachDocument visits the page, and then each frame that may be read.
func (p *Page) eachDocument(ctx context.Context, visit func(context.Context, *cdp.Document) error) error {
	var descend func(context.Context, *cdp.Document) error
	descend = func(ctx context.Context, document *cdp.Document) error {
		err := visit(ctx, document)
		frames := framesOf(ctx, document)()
		for _, id := range slices.Sorted(maps.Keys(frames)) {
			// A frame that can't be read adds nothing.
			_ = p.inFrame(ctx, frames, id, descend)
		}
		return err
	}
	_, err := onMain(ctx, p, func(main *cdp.Document) (struct{}, error) { return struct{}{}, descend(ctx, main) })
	return err
}

// Everywhere runs a script that returns a list in each document that may be read, and joins the lists.
func Everywhere[T any](ctx context.Context, p *Page, function string) (all []T, err error) {
	err = p.eachDocument(ctx, func(ctx context.Context, document *cdp.Document) error {
		if document.Parent() == nil {
			// The page may have navigated under an earlier try.
			all = nil
		}
		found, err := lookAfresh[[]T](ctx, p, document, function)
		all = append(all, found...)
		return err
	})
	return all, err
}

// Stored is what a document's storage holds.
type Stored struct {
	Values []string `json:"values"`
	// IsWatched says that it will signal each change to its cookies.
	IsWatched bool `json:"isWatched"`
}

// StoredValues returns the values in a document's storage, so that they can be hidden.
func (p *Page) StoredValues(ctx context.Context, document *cdp.Document) (Stored, error) {
	return look[Stored](ctx, p, document, "storedValues")
}
