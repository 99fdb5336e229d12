package guards

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

const (
	// watchCheck is the credential of a check.
	watchCheck = "field watch"
	// checkLimit bounds a check, apart from its patience with the value.
	checkLimit = 45 * time.Second
)

var (
	errNotConnected  = fault.New(fault.BrowserGone, "the browser isn't connected.")
	errCheckTooSlow  = fault.New(fault.Timeout, "the page didn't finish loading in time.")
	errWatchOpensOne = fault.New(fault.Denied, "the page tried to open a download or another tab, which a watch doesn't permit.")
)

// WatchesWait says why no watch can be checked now, if none can, and returns a channel that is closed when that may have changed.
func (p *Consent) WatchesWait() (changed <-chan struct{}, reason error) {
	chrome, _, changed := p.guard.Status()
	if !chrome.Connected || p.guard.standingBrowser() == nil {
		return changed, errNotConnected
	}
	return changed, p.guard.desk.barred()
}

// standingBrowser returns the browser if it is connected. Unlike connect, it never starts one or prompts the person.
func (g *Guard) standingBrowser() *cdp.Browser {
	g.link.mu.Lock()
	try := g.link.latest
	g.link.mu.Unlock()
	if try == nil {
		return nil
	}
	// The desk hears of a connection a moment before its attempt is done.
	if chrome, _, _ := g.Status(); chrome.Connected {
		select {
		case <-try.done:
		case <-time.After(time.Second):
		}
	}
	return g.connected()
}

// Reading says how a check is to read its value.
type Reading struct {
	WithData bool
	// Accept says why a value isn't the one to take. It is asked again at each change of the page, for as long as Patience.
	Accept   func(a11y.Value) error
	Patience time.Duration
}

// ReadWatched opens a watch's address in a background tab, reads its value and closes the tab. All is judged afresh.
func (p *Consent) ReadWatched(ctx context.Context, grant WatchGrant, reading Reading) (err error) {
	defer fault.Contain(&err)
	g := p.guard
	if err := g.mayWatch(grant.URL); err != nil {
		return err
	}
	browser := g.standingBrowser()
	if browser == nil {
		return errNotConnected
	}
	ctx, cancel := context.WithTimeoutCause(ctx, checkLimit+reading.Patience, errCheckTooSlow)
	defer cancel()
	ctx, refuse := context.WithCancelCause(ctx)
	defer refuse(nil)
	c := g.unlistedCaller(watchCheck)
	c.glimpsed = grant.site()
	// An opening that was given up halfway would leave a tab that nobody knows of.
	lasting := context.WithoutCancel(ctx)
	tab, err := browser.OpenTab(lasting, func(id string) cdp.Warden { return watchWarden{warden{Caller: c, tabID: id}, grant.URL, refuse} }, nil)
	if tab == nil {
		return err
	}
	entry, visit := c.entryFor(tab.ID(), tab), c.Visit()
	defer visit.End()
	// Popups and downloads are seen only during an action, so it lasts until the tabs have closed.
	var action *cdp.Action
	defer func() {
		for i := 0; i < len(c.entries()); i++ {
			_ = c.entries()[i].tab.Load().Discard(lasting)
		}
		if action != nil {
			action.End()
		}
	}()
	if err == nil {
		err = visit.hold(ctx, entry)
	}
	if err != nil {
		return err
	}
	go tab.DismissDialogs(ctx)
	tab.LoadAfresh()
	action = tab.Begin(true)
	if err = action.Navigate(ctx, grant.URL); err == nil {
		err = watchedLoad{grant, reading, tab, action, a11y.NewPage(tab, c.refs, censor{c, entry}), c}.awaitValue(ctx)
	}
	return notWatched(cmp.Or(context.Cause(ctx), err, g.desk.barred()))
}

// watchedLoad is one load of a watched page.
type watchedLoad struct {
	WatchGrant
	Reading
	tab    *cdp.Tab
	action *cdp.Action
	page   *a11y.Page
	caller *Caller
}

func (k watchedLoad) awaitValue(ctx context.Context) error {
	var deadline time.Time
	for {
		value, err := k.look(ctx)
		if deadline.IsZero() {
			deadline = time.Now().Add(k.Patience)
		}
		left := time.Until(deadline)
		if fault.Is(err, fault.DialogOpen) {
			if left <= 0 {
				return fault.New(fault.DialogOpen, "the page keeps opening dialogs.")
			}
			continue
		} else if err != nil {
			return err
		}
		if err := k.Accept(value); err == nil || left <= 0 {
			return err
		}
		// A failure here shows in the next look.
		_ = k.page.AwaitChange(ctx, min(left, time.Second))
	}
}

func (k watchedLoad) look(ctx context.Context) (value a11y.Value, err error) {
	if err = k.tab.AwaitNoDialog(ctx); err == nil {
		err = k.action.Settle(ctx)
	}
	if reason := k.action.LoadError(); reason != "" {
		return value, fault.New(fault.NavigationFailed, "the page couldn't be loaded (%s).", reason)
	}
	if err == nil {
		value, err = k.page.ValueAt(ctx, k.Element, k.WithData)
	}
	if err == nil {
		// A sign-in form may have come up meanwhile.
		_, err = k.page.Main(ctx)
	}
	if fault.Is(k.tab.Ended(), fault.NotFound) {
		return value, fault.New(fault.NotFound, "its tab was closed during the check.")
	} else if err != nil {
		return value, err
	}
	switch main := k.tab.Current(); {
	case main.URL() == cdp.BlankURL:
		return value, fault.New(fault.NavigationFailed, "the address gave a file or nothing, and no page.")
	case !isSamePage(k.URL, main.URL()) || origin.RouteOf(k.URL) != origin.RouteOf(main.URL()):
		return value, ledAway(k.URL, main.URL())
	case main.Status() >= http.StatusBadRequest:
		return value, fault.New(fault.NavigationFailed, "the site answered %d %s.", main.Status(), http.StatusText(main.Status()))
	}
	value.Text = k.caller.Redactor().Text(value.Text)
	return value, nil
}

// watchWarden keeps a check's tab on its one page. A popup's has no page.
type watchWarden struct {
	warden
	page   string
	refuse context.CancelCauseFunc
}

func (w watchWarden) MayNavigate(navigation cdp.Navigation) error {
	if w.page == "" {
		return errWatchOpensOne
	}
	source := cdp.Source{URL: navigation.URL}
	if isFrame := !navigation.ByAgent; isFrame {
		_, _, err := w.guard.policy.Load().refuseEverywhere(source)
		return err
	}
	if navigation.Method != http.MethodGet {
		return w.end(fault.New(fault.Denied, "the page tried to send a form, which a watch doesn't permit."))
	}
	return w.MayStay(source)
}

func (w watchWarden) MayStay(source cdp.Source) error {
	if w.page == "" {
		return nil
	}
	if !isSamePage(w.page, source.URL) {
		return w.end(ledAway(w.page, source.URL))
	}
	return w.end(w.MayRead(source))
}

func (w watchWarden) end(refusal error) error {
	if refusal != nil {
		w.refuse(refusal)
	}
	return refusal
}

func (w watchWarden) MayDownload() error {
	return errWatchOpensOne
}

func (w watchWarden) ForPopup(id string) cdp.Warden {
	return watchWarden{warden{Caller: w.Caller, tabID: id}, "", w.refuse}
}

// isSamePage tolerates another fragment, and the step from http to https on the usual ports.
func isSamePage(watched, other string) bool {
	from, _ := origin.Of(watched)
	to, _ := origin.Of(other)
	a, errA := url.Parse(watched)
	b, errB := url.Parse(other)
	if errA != nil || errB != nil {
		return false
	}
	isUpgrade := a.Scheme == "http" && b.Scheme == "https" && from.Host == to.Host && from.Port == 80 && to.Port == 443
	queryA, _ := url.PathUnescape(a.RawQuery)
	queryB, _ := url.PathUnescape(b.RawQuery)
	return (from == to || isUpgrade) && cmp.Or(a.Path, "/") == cmp.Or(b.Path, "/") && cmp.Or(queryA, a.RawQuery) == cmp.Or(queryB, b.RawQuery)
}

// ledAway names no more than the origin, as the rest is the page's to choose.
func ledAway(watched, other string) error {
	from, _ := origin.Of(watched)
	switch to, _ := origin.Of(other); {
	case sensitiveByAddress(to, other) == signIn:
		return fault.New(fault.Denied, "the page redirects to a sign-in page. Sign in to the site again.")
	case to != from && to.IsWeb():
		return fault.New(fault.Denied, "the page redirects to %.100s, and a watch opens only its own address.", to)
	}
	return fault.New(fault.Denied, "the page redirects to another page, and a watch opens only its own address.")
}
