package cdp

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// busyUntil returns the time up to which the network and the browser give reason to wait.
func (a *Action) busyUntil() (until time.Time) {
	extend := func(moment time.Time) {
		if moment.After(until) {
			until = moment
		}
	}
	for _, moment := range a.promises {
		extend(moment)
	}
	for _, r := range a.tab.traffic.requests {
		if r.owner == a {
			extend(r.patientUntil)
		}
	}
	for _, download := range a.tab.downloads {
		if !download.IsOver && download.owner == a {
			extend(a.deadline)
		}
	}
	for _, popup := range a.outcome.Popups {
		if popup.blocked() == nil && (!popup.isReady || popup.navigation != nil) {
			extend(a.deadline)
		}
	}
	if until.After(a.deadline) {
		return a.deadline
	}
	return until
}

// awaitNetwork waits for the navigation, requests, downloads and popups of the action.
func (a *Action) awaitNetwork(ctx context.Context) error {
	t := a.tab
	for {
		wasLoading := locked(a.browser, func() bool { return t.navigation != nil })
		if _, err := t.Main(ctx); err != nil {
			return err
		}
		a.browser.mu.Lock()
		if wasLoading {
			a.extendDeadline()
		}
		until, isLoading := a.busyUntil(), t.navigation != nil
		a.browser.mu.Unlock()
		if !isLoading && !until.After(time.Now()) {
			return nil
		}
		err := t.until(ctx, time.Until(until), nil, func() (bool, error) {
			return t.navigation != nil || !a.busyUntil().Equal(until), t.blocked()
		})
		if err != nil {
			return err
		}
	}
}

// awaitPage waits for the documents to come to rest. It reports whether a frame off to the side was
// busy, as that may have set the others going again.
func (a *Action) awaitPage(ctx context.Context) (again bool, err error) {
	t := a.tab
	a.browser.mu.Lock()
	limit := max(time.Until(a.deadline), 50*time.Millisecond)
	manner := fully
	switch {
	case a.isBrisk && !a.outcome.Navigated:
		manner = briskly
	case a.activity == a.activityAtInput:
		manner = afterInput
	}
	var central, aside []*Document
	for _, document := range t.documents {
		switch {
		case document.isErrorPage || (document.source().URL != BlankURL && t.warden.MayRead(document.source()) != nil):
		case document == t.main() || a.actedIn(document.frame):
			central = append(central, document)
		case document.dispatcher != "" || document.isNewborn:
			aside = append(aside, document)
		}
	}
	a.browser.mu.Unlock()

	var waits sync.WaitGroup
	failures := make([]error, len(central))
	for i, document := range central {
		waits.Go(func() {
			var left rest
			if left, failures[i] = document.settle(ctx, limit, manner); failures[i] == nil {
				a.browser.mu.Lock()
				defer a.browser.mu.Unlock()
				a.left[document] = left
			}
		})
	}
	waits.Wait()
	wereBusy := make([]bool, len(aside))
	for i, document := range aside {
		waits.Go(func() {
			ctx, cancel := document.Patience(ctx)
			defer cancel()
			left, _ := document.settle(ctx, min(limit, sidePatience), ifBusy)
			wereBusy[i] = left.Waited
		})
	}
	waits.Wait()
	for _, failure := range failures {
		if errors.Is(failure, ErrDocumentGone) {
			again = true
		} else if failure != nil {
			return false, failure
		}
	}
	return again || slices.Contains(wereBusy, true), nil
}

// The manners of settling; see page/settle.js.
const (
	fully      = "fully"
	afterInput = "after input"
	briskly    = "briskly"
	ifBusy     = "if busy"
)

// rest is how a document was when it had settled.
type rest struct {
	Waited bool `json:"waited"`
	// Tints says that colours are in transition.
	Tints    bool     `json:"tints"`
	UnderWay []string `json:"underWay"`
	Fleeting []string `json:"fleeting"`
}

// settle waits for one document to come to rest.
func (d *Document) settle(ctx context.Context, limit time.Duration, manner string) (left rest, err error) {
	if err := d.Call(ctx, &left, "settle", limit.Milliseconds(), manner); err != nil || !left.Tints {
		return left, err
	}
	tinted, err := d.Nodes(ctx, "tintedElements")
	for _, node := range tinted {
		if listeners, _ := d.Listeners(ctx, node.ID); slices.Contains(listeners[node.ID], "transitionend") {
			d.Tell("heedTints")
			return d.settle(ctx, limit, manner)
		}
	}
	return left, err
}

// Settle waits until all that the input set going has ended, or has proved that it won't.
func (a *Action) Settle(ctx context.Context) error {
	a.browser.mu.Lock()
	isUnsettled := a.isUnsettled
	a.isUnsettled = false
	a.deadline = time.Now().Add(settleLimit)
	a.browser.mu.Unlock()
	for again := isUnsettled; again; {
		a.deaf = nil
		if err := a.awaitNetwork(ctx); err != nil {
			return unlessInterrupted(err)
		}
		activity := locked(a.browser, func() int { return a.activity })
		wasBusy, err := a.awaitPage(ctx)
		if err != nil {
			return unlessInterrupted(err)
		}
		again = locked(a.browser, func() bool {
			return a.tab.navigation != nil || ((wasBusy || activity != a.activity) && time.Now().Before(a.deadline))
		})
	}
	return nil
}
