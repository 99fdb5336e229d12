package cdp

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
)

// LoadAfresh makes the tab's requests go to the network, past the cache and any service worker.
func (t *Tab) LoadAfresh() {
	s := locked(t.browser, func() *session { return t.session })
	post(s, network.SetCacheDisabled, network.SetCacheDisabledParams{CacheDisabled: true})
	post(s, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true})
}

// DismissDialogs says no to each dialog of a tab that nobody attends, until the context or the tab ends.
func (t *Tab) DismissDialogs(ctx context.Context) {
	var answered *Dialog
	_ = t.until(ctx, math.MaxInt64, nil, func() (bool, error) {
		if t.dialog != nil && t.dialog != answered && t.ended == nil {
			answered = t.dialog
			post(t.session, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{})
		}
		return false, t.ended
	})
}

// AwaitNoDialog waits until no dialog holds the page.
func (t *Tab) AwaitNoDialog(ctx context.Context) error {
	return t.until(ctx, answerTimeout, errDialogOpen, func() (bool, error) { return t.dialog == nil, t.ended })
}

// LoadError is Chrome's reason why the action's navigation has failed, if it has.
func (a *Action) LoadError() string {
	return locked(a.browser, func() string { return a.outcome.LoadError })
}

// Discard closes the tab. Chrome may drop a close that meets a navigation or a dialog, so it is asked until the tab has gone.
func (t *Tab) Discard(ctx context.Context) (err error) {
	for range 10 {
		try, cancel := context.WithTimeout(ctx, time.Second)
		err = t.Close(try)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) {
			break
		}
	}
	return err
}
