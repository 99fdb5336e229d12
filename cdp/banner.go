package cdp

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
)

const (
	// bannerRenewal is well within the life that hook/banner.js gives a banner.
	bannerRenewal = 4 * time.Second
	// bannerRetry paces the tries on a page that can't take one.
	bannerRetry = 100 * time.Millisecond
)

// Banner is what the banner on a lent tab says.
type Banner struct {
	Text     string `json:"text"`
	IsPaused bool   `json:"isPaused"`
}

// ShowBanner keeps a banner on each page of a tab until the context ends, and reports whether its Stop was pressed first.
// It has a session of its own with no domain on, so it hears no event of the page and outlasts our driving it.
func (b *Browser) ShowBanner(ctx context.Context, id string, banner Banner) (wasStopped bool) {
	s, detach, err := b.bareSession(ctx, target.ID(id))
	if err != nil {
		return false
	}
	defer detach()
	evaluate := func(ctx context.Context, expression string) (string, error) {
		frames, err := call(ctx, s, page.GetFrameTree, none)
		if err != nil {
			return "", err
		}
		world, err := call(ctx, s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frames.FrameTree.Frame.ID, WorldName: "banner" + string(s.id)})
		if err != nil {
			return "", err
		}
		result, err := call(ctx, s, runtime.Evaluate, runtime.EvaluateParams{
			Expression: inHook("banner", expression), ContextID: world.ExecutionContextID, AwaitPromise: new(true), Silent: new(true),
		})
		if err != nil {
			return "", err
		}
		return string(result.Result.Value), nil
	}
	for pace := time.Tick(bannerRetry); !wasStopped && ctx.Err() == nil && !b.IsGone(); {
		// A navigation ends the wait too, and the next round finds the new document.
		round, cancel := context.WithTimeout(ctx, bannerRenewal)
		answer, _ := evaluate(round, fmt.Sprintf("showBanner(%s)", encode(banner)))
		cancel()
		if wasStopped = answer == "true"; !wasStopped {
			select {
			case <-pace:
			case <-ctx.Done():
			}
		}
	}
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = evaluate(leaving, "removeBanner()")
	return wasStopped
}
