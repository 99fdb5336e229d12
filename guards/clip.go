package guards

import (
	"context"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
)

const (
	glanceLimit = 20 * time.Second
	notClipped  = "aren't clipped"
)

// Clip reads a tab's page or its selection once, for the person to keep.
func (p *Consent) Clip(ctx context.Context, seen SeenTab, isSelection bool) (read a11y.Clipping, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, glanceLimit, errTabSilent)
	defer cancel()
	what, clip := "page, for a clip", (*a11y.Page).Clip
	if isSelection {
		what, clip = "selection, for a clip", (*a11y.Page).ClipSelection
	}
	_, err = p.Glimpse(ctx, seen, what, Page, func(tab *a11y.Page) (err error) {
		read, err = clip(tab, ctx)
		return err
	})
	if err != nil {
		return a11y.Clipping{}, sensitiveOnes(err, notClipped)
	}
	return read, nil
}

// MayClip decides, by its address, whether a page may be noted as a project's.
func (p *Consent) MayClip(url string) error {
	_, err := p.guard.policy.Load().MayLend(url)
	return sensitiveOnes(err, notClipped)
}
