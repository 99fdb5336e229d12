package a11y

import (
	"context"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Identity is what a page calls itself, and its media type.
type Identity struct {
	Title string `json:"title"`
	Type  string `json:"type"`
}

// Identify returns the identity of the tab's page.
func (p *Page) Identify(ctx context.Context) (Identity, error) {
	return onMain(ctx, p, func(main *cdp.Document) (Identity, error) { return look[Identity](ctx, p, main, "pageIdentity") })
}

// Selection returns the text that is selected in the document that has the focus. Other frames keep older selections.
func (p *Page) Selection(ctx context.Context) (string, error) {
	focused, err := p.Focused(ctx)
	if fault.Is(err, fault.Denied) || fault.Is(err, fault.Sensitive) {
		_, err = p.Main(ctx)
		return "", err
	} else if err != nil {
		return "", err
	}
	// Mostly there is none, which takes no probing to tell.
	if text, err := look[string](ctx, p, focused.Document, "selectedText"); text == "" {
		return "", err
	}
	return lookAfresh[string](ctx, p, focused.Document, "selectedText")
}

// Picked waits for the person to click an element.
func (p *Page) Picked(ctx context.Context) (cdp.Element, error) {
	if err := p.Scrutinize(ctx); err != nil {
		return cdp.Element{}, err
	}
	element, err := p.tab.AwaitPick(ctx)
	for document := element.Document; document != nil && err == nil; document = document.Parent() {
		err = p.admit(ctx, document)
	}
	return element, err
}

// ImageFrom returns the element that shows the image at a URL.
func (p *Page) ImageFrom(ctx context.Context, url string) (cdp.Element, error) {
	var found []cdp.Element
	err := p.eachDocument(ctx, func(ctx context.Context, document *cdp.Document) error {
		id, err := lookAfresh[int](ctx, p, document, "imageFrom", url)
		if id != 0 {
			found = append(found, cdp.Element{Document: document, ID: id})
		}
		return err
	})
	if err == nil && found == nil {
		err = fault.New(fault.NotFound, "the page no longer shows that image, or shows it in a frame that isn't read.")
	}
	if err != nil {
		return cdp.Element{}, err
	}
	return found[len(found)-1], nil
}

// Medium is a video, a sound or a picture that a page plays or names as its own. Its URL isn't redacted.
type Medium struct {
	Kind        string `json:"kind"`
	URL         string `json:"url"`
	Title       string `json:"title"`
	IsProtected bool   `json:"isProtected"`
}

// Media lists those of the page, and of each frame that may be read.
func (p *Page) Media(ctx context.Context) ([]Medium, error) {
	return Everywhere[Medium](ctx, p, "pageMedia")
}
