package attach

import (
	"context"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

const (
	readLimit = 20 * time.Second
	pickLimit = 2 * time.Minute
)

func (g Getter) fromTab(ctx context.Context, wanted Wanted) (transcript.Attachment, error) {
	got := transcript.Attachment{Kind: wanted.Kind, URL: wanted.Tab.URL}
	limit, overdue, needs := readLimit, fault.New(fault.Timeout, "the tab doesn't answer."), guards.Snapshot
	switch got.Kind {
	case element:
		limit, overdue = pickLimit, fault.New(fault.NotFound, "no element was picked in 2 minutes.")
	case page, selection, pdf:
		needs = guards.Page
	}
	limited, cancel := context.WithTimeoutCause(ctx, limit, overdue)
	defer cancel()
	var identity a11y.Identity
	redact, err := g.Consent.Glimpse(limited, *wanted.Tab, got.Kind, needs, func(tab *a11y.Page) (err error) {
		if identity, err = tab.Identify(limited); err != nil || identity.Type == pdfType {
			return err
		}
		got.Text, got.Images, err = contentOf(limited, tab, wanted)
		return err
	})
	if err != nil {
		return got, err
	}
	if identity.Type == pdfType && got.Kind != page && got.Kind != pdf {
		return got, fault.New(fault.BadInput, "of a PDF, only the whole can be attached. Attach this page, and copy any passage into your question.")
	}
	if identity.Type == pdfType {
		return g.linkedPDF(ctx, got.URL)
	}
	got.Title, got.URL, got.Text = redact(identity.Title), redact(got.URL), redact(got.Text)
	return got, nil
}

func contentOf(ctx context.Context, tab *a11y.Page, wanted Wanted) (text string, images [][]byte, err error) {
	var shot a11y.Shot
	switch wanted.Kind {
	case page:
		return pageIn(ctx, tab)
	case selection:
		if text, err = tab.Selection(ctx); err == nil && text == "" {
			err = fault.New(fault.NotFound, "nothing is selected on the page. Select some text first.")
		}
		return text, nil, err
	case element:
		return pickedIn(ctx, tab)
	case picture:
		found, err := tab.ImageFrom(ctx, wanted.URL)
		if err == nil {
			err = found.Reveal(ctx)
		}
		if err != nil {
			return "", nil, err
		}
		shot.Element = &found
		if text, err = tab.Describe(ctx, found); err != nil {
			return "", nil, err
		}
	case pdf:
		return "", nil, fault.New(fault.BadInput, "the tab doesn't show a PDF.")
	}
	taken, err := tab.Photograph(ctx, shot)
	return text, taken.JPEGs, err
}

func pageIn(ctx context.Context, tab *a11y.Page) (string, [][]byte, error) {
	text, err := tab.Markdown(ctx)
	if err != nil {
		return "", nil, err
	}
	selected, err := tab.Selection(ctx)
	// It goes first, as the end of a long page may be cut.
	if selected != "" {
		text = "The person has selected:\n" + cut(selected, longestText/4) + "\n\nThe whole page:\n" + text
	}
	return text, nil, err
}

func pickedIn(ctx context.Context, tab *a11y.Page) (string, [][]byte, error) {
	picked, err := tab.Picked(ctx)
	if err != nil {
		return "", nil, err
	}
	text, err := tab.Text(ctx, &picked)
	if err == nil && text == "" {
		text, err = tab.Describe(ctx, picked)
	}
	if err != nil {
		return "", nil, err
	}
	portrait, err := tab.Portrait(ctx, []cdp.Element{picked})
	return text, [][]byte{portrait}, err
}
