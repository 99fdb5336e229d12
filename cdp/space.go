package cdp

import (
	"context"

	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
)

// Space is an empty browser context: its tabs share cookies and storage with each other, and with nobody else.
type Space struct {
	browser *Browser
	id      protocol.BrowserContextID
}

// NewSpace makes one. It goes with our connection at the latest.
func (b *Browser) NewSpace(ctx context.Context, allowsDownloads bool) (*Space, error) {
	made, err := call(ctx, b.root, target.CreateBrowserContext, target.CreateBrowserContextParams{DisposeOnDetach: new(true)})
	if err != nil {
		return nil, err
	}
	if allowsDownloads {
		b.routeDownloads(made.BrowserContextID)
	} else {
		post(b.root, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: made.BrowserContextID})
	}
	return &Space{b, made.BrowserContextID}, nil
}

// IsIn reports whether there is a space, and it is in this browser.
func (s *Space) IsIn(b *Browser) bool {
	return s != nil && s.browser == b
}

// Close closes it with all its tabs.
func (s *Space) Close() {
	post(s.browser.root, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: s.id})
}
