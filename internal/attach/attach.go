// Package attach gets the content of what a question is sent with: a tab, a part of one, an image or a PDF.
package attach

import (
	"bytes"
	"context"
	"errors"
	"image"
	_ "image/jpeg" // The two formats that every provider takes.
	_ "image/png"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/transcript"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	// longestText is in bytes, and more than most models take.
	longestText  = 400_000
	longestLabel = 2000
	longestSide  = 1568
	largestImage = 3 << 20
	mostImages   = 8
)

// The kinds of attachment.
const (
	page       = "page"
	selection  = "selection"
	element    = "element"
	screenshot = "screenshot"
	picture    = "image"
	pdf        = "pdf"
)

// Wanted is an attachment, or where to get one; see docs/chat-api.md.
type Wanted struct {
	transcript.Attachment
	Tab  *guards.SeenTab
	File []byte
}

// Getter gets attachments for one credential.
type Getter struct {
	Guard *guards.Guard
	// Consent is nil for a client, which brings its own content.
	Consent *guards.Consent
	// Cache is the folder that keeps the compiled PDF reader.
	Cache string
}

// GetAll gets attachments at the same time. If one of several fails, the error names it.
func (g Getter) GetAll(ctx context.Context, wanted []Wanted) ([]transcript.Attachment, error) {
	all := make([]transcript.Attachment, len(wanted))
	group, ctx := errgroup.WithContext(ctx)
	for i, each := range wanted {
		group.Go(func() (err error) {
			defer fault.Contain(&err)
			all[i], err = g.Get(ctx, each)
			if failure, ok := errors.AsType[*fault.Error](err); ok && len(wanted) > 1 {
				return fault.New(failure.Code, "attachment %d of %d: %s", i+1, len(wanted), failure.Message)
			}
			return err
		})
	}
	return all, group.Wait()
}

// Get returns an attachment with its content, redacted and bounded.
func (g Getter) Get(ctx context.Context, wanted Wanted) (got transcript.Attachment, err error) {
	got = wanted.Attachment
	isLinked := got.Kind == pdf && wanted.File == nil && got.Text == "" && got.Images == nil
	switch {
	case !slices.Contains([]string{page, selection, element, screenshot, picture, pdf}, got.Kind):
		err = fault.New(fault.BadInput, "an attachment's kind must be page, selection, element, screenshot, image or pdf.")
	case (wanted.Tab != nil || isLinked) && g.Consent == nil:
		err = fault.New(fault.Denied, "only the person, in the panel, attaches a tab or a link. Send the content itself.")
	case wanted.Tab != nil:
		got, err = g.fromTab(ctx, wanted)
	case isLinked:
		got, err = g.linkedPDF(ctx, got.URL)
	case got.Kind == pdf && wanted.File != nil:
		got.Text, got.Images, err = readPDF(ctx, wanted.File, g.Cache)
	case got.Text == "" && got.Images == nil:
		err = fault.New(fault.BadInput, "an attachment needs text, images or a source.")
	default:
		err = checkImages(got.Images)
	}
	if err != nil {
		return transcript.Attachment{}, err
	}
	redact := g.Guard.Redact
	got.Title, got.URL, got.Text = cut(redact(got.Title), longestLabel), cut(redact(got.URL), longestLabel), cut(redact(got.Text), longestText)
	return got, nil
}

func cut(text string, most int) string {
	const mark = "… (the rest is left out)"
	if len(text) <= most {
		return text
	}
	return words.Start(text, most-len(mark)) + mark
}

func checkImages(images [][]byte) error {
	if len(images) > mostImages {
		return fault.New(fault.TooLarge, "an attachment has %d images at most.", mostImages)
	}
	for _, data := range images {
		size, format, err := image.DecodeConfig(bytes.NewReader(data))
		if err != nil || (format != "jpeg" && format != "png") {
			return fault.New(fault.BadInput, "an image must be a JPEG or PNG file.")
		}
		if max(size.Width, size.Height) > longestSide || len(data) > largestImage {
			return fault.New(fault.TooLarge, "an image may be %d px a side and 3 MiB at most. Scale it down.", longestSide)
		}
	}
	return nil
}
