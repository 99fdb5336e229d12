package a11y

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"regexp"
	"strconv"
	"strings"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// content is a document's visible HTML, from page/markup.js.
type content struct {
	HTML  string `json:"html"`
	Title string `json:"title"`
	// IsMarked says that the page itself told where its main content is.
	IsMarked bool     `json:"isMarked"`
	Data     []string `json:"data"`
}

var (
	frameMark = regexp.MustCompile(`<tabwarden-frame>(\d+)</tabwarden-frame>`)
	anyTag    = regexp.MustCompile(`<[^>]*>|\s+`)
)

// content returns what a function of page/markup.js gives, with the frames in it filled in.
func (p *Page) content(ctx context.Context, document *cdp.Document, function string) (content, error) {
	found, err := lookAfresh[content](ctx, p, document, function)
	frames := framesOf(ctx, document)
	found.HTML = frameMark.ReplaceAllStringFunc(found.HTML, func(mark string) string {
		id, _ := strconv.Atoi(frameMark.FindStringSubmatch(mark)[1])
		var inner content
		err := p.inFrame(ctx, frames(), id, func(ctx context.Context, child *cdp.Document) (err error) {
			inner, err = p.content(ctx, child, "content")
			return err
		})
		if err != nil {
			return "<p>iframe " + html.EscapeString(unreadFrame(frames()[id], err)) + "</p>"
		}
		return "<div>" + inner.HTML + "</div>"
	})
	return found, err
}

// Markdown returns the page's main content, and its JSON-LD.
func (p *Page) Markdown(ctx context.Context) (string, error) {
	var view View
	found, err := onMain(ctx, p, func(main *cdp.Document) (content, error) {
		view.document, view.url = main, main.URL()
		return p.content(ctx, main, "content")
	})
	if err != nil {
		return "", err
	}
	if !found.IsMarked {
		found.HTML = articleOf(found.HTML)
	}
	markdown, err := markdownOf(found.HTML)
	if err != nil {
		return "", fault.New(fault.TooLarge, "the page can't be made into Markdown (%v). Use browser_get_text.", err)
	}
	view.Title = found.Title
	// The converter writes these as entities, which hides a URL's parameters from the redactor.
	markdown = strings.NewReplacer("&amp;", "&", "&gt;", ">", "&lt;", "<").Replace(markdown)
	parts := []string{strings.Join(view.header(&View{}), "\n"), markdown}
	for _, data := range found.Data {
		var compact bytes.Buffer
		if json.Compact(&compact, []byte(data)) == nil {
			parts = append(parts, "JSON-LD:\n```json\n"+compact.String()+"\n```")
		}
	}
	return strings.Join(parts, "\n\n"), nil
}

func markdownOf(markup string) (string, error) {
	return converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		table.NewTablePlugin(
			table.WithHeaderPromotion(true), table.WithNewlineBehavior(table.NewlineBehaviorPreserve),
			table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal),
		),
	)).ConvertString(markup)
}

// articleOf picks the article out of a page that is mostly one. On any other page, such as a listing
// or an app, picking would lose content.
func articleOf(page string) string {
	parser := readability.NewParser()
	article, err := parser.Parse(strings.NewReader(page), nil)
	var picked strings.Builder
	if err != nil || article.Node == nil || article.RenderHTML(&picked) != nil {
		return page
	}
	kept, all := len(anyTag.ReplaceAllString(picked.String(), "")), len(anyTag.ReplaceAllString(page, ""))
	if kept < 1500 || kept*4 < all*3 {
		return page
	}
	return picked.String()
}

// Outline returns the elements under a root (the body, given none) as selectors, down to a depth.
func (p *Page) Outline(ctx context.Context, root *cdp.Element, depth int) (string, error) {
	var lines []string
	var add func(ctx context.Context, from cdp.Element, indent int) error
	add = func(ctx context.Context, from cdp.Element, indent int) error {
		from.Document.Tell("doubt", false)
		found, err := look[[]struct {
			Depth int    `json:"depth"`
			Text  string `json:"text"`
			Frame int    `json:"frame"`
		}](ctx, p, from.Document, "outline", from.ID, depth-indent)
		frames := framesOf(ctx, from.Document)
		for _, line := range found {
			lines = append(lines, strings.Repeat("  ", indent+line.Depth)+line.Text)
			if line.Frame == 0 {
				continue
			}
			at := len(lines) - 1
			err := p.inFrame(ctx, frames(), line.Frame, func(ctx context.Context, child *cdp.Document) error {
				return add(ctx, cdp.Element{Document: child}, indent+line.Depth+1)
			})
			if err != nil {
				lines[at] += " " + unreadFrame(frames()[line.Frame], err)
			}
		}
		return err
	}
	return onMain(ctx, p, func(main *cdp.Document) (string, error) {
		from := cdp.Element{Document: main}
		if lines = nil; root != nil {
			from = *root
		}
		err := add(ctx, from, 0)
		return strings.Join(lines, "\n"), err
	})
}
