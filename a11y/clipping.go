package a11y

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Clipping is a page or a part of one for a person to keep. It is redacted.
type Clipping struct {
	Title, URL, Markdown string
}

// Clip returns the page's main content.
func (p *Page) Clip(ctx context.Context) (Clipping, error) {
	return p.clip(ctx, func(main *cdp.Document) (string, error) {
		found, err := p.content(ctx, main, "content")
		if err == nil && !found.IsMarked {
			found.HTML = articleOf(found.HTML)
		}
		return found.HTML, err
	})
}

// ClipSelection returns what is selected, with its structure and links.
func (p *Page) ClipSelection(ctx context.Context) (Clipping, error) {
	return p.clip(ctx, func(*cdp.Document) (string, error) {
		text, err := p.Selection(ctx)
		if err != nil {
			return "", err
		} else if text == "" {
			return "", fault.New(fault.NotFound, "nothing is selected on the page. Select some text first.")
		}
		focused, err := p.Focused(ctx)
		if err != nil {
			return "", err
		}
		found, err := p.content(ctx, focused.Document, "selectedContent")
		// A selection in a text box or a shadow tree shows only as text.
		if anyTag.ReplaceAllString(found.HTML, "") == "" {
			found.HTML = "<p>" + strings.ReplaceAll(asMarkup(text), "\n", "<br>") + "</p>"
		}
		return found.HTML, err
	})
}

// asMarkup spells text as page/markup.js does.
func asMarkup(text string) string {
	return strings.NewReplacer("&", "&#38;", "<", "&#60;", ">", "&#62;", `"`, "&#34;").Replace(text)
}

func (p *Page) clip(ctx context.Context, markupOf func(main *cdp.Document) (string, error)) (Clipping, error) {
	return onMain(ctx, p, func(main *cdp.Document) (Clipping, error) {
		identity, err := look[Identity](ctx, p, main, "pageIdentity")
		if err != nil {
			return Clipping{}, err
		} else if identity.Type == "application/pdf" {
			return Clipping{}, fault.New(fault.BadInput, "a PDF can't be clipped. Save the file into the project's folder instead.")
		}
		markup, err := markupOf(main)
		if err != nil {
			return Clipping{}, err
		}
		// Markdown's escapes would break a secret up, and the redactor would miss it.
		for _, value := range p.censor.Hidden() {
			if value != "" {
				markup = strings.ReplaceAll(markup, asMarkup(value), "[hidden]")
			}
		}
		markdown, err := markdownOf(markup)
		if err != nil {
			return Clipping{}, fault.New(fault.TooLarge, "the page can't be made into Markdown (%v). Clip a selection instead.", err)
		}
		// The redactor must see a URL's parameters. "<" stays an entity, or a page's words would be HTML in the file.
		markdown = ampersandOrCode().ReplaceAllStringFunc(markdown, func(found string) string {
			if found == "&amp;" {
				return "&"
			}
			return found
		})
		redact := p.censor.Redact
		return Clipping{redact(identity.Title), redact(main.URL()), redact(markdown)}, nil
	})
}

// ampersandOrCode takes in what must stay as it is: code, and an ampersand that would start an entity.
var ampersandOrCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?s)```.*?```|`[^`\n]*`|&amp;(#?\\w+;)?") })
