package guards

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// warden is a caller as one of the browser's tabs sees it.
type warden struct {
	*Caller
	tabID string
	// openerID is set for a popup, whose first page is judged as its opener's would be.
	openerID string
}

func (c *Caller) wardenOf(tabID string) cdp.Warden {
	return warden{Caller: c, tabID: tabID}
}

func (w warden) MayNavigate(navigation cdp.Navigation) error {
	tabID := w.tabID
	if w.guard.desk.leaseOf(w.Caller, tabID).state == "" {
		tabID = cmp.Or(w.openerID, tabID)
	}
	standing, err := w.guard.desk.standing(w.Caller, tabID)
	if err != nil && navigation.ByAgent {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	entry := w.withID(tabID)
	standing.MayLeave = entry != nil && entry.licence.Load() == agreed
	err = w.guard.policy.Load().MayNavigate(navigation, w.withHistory(standing))
	if err == nil && navigation.ByAgent && navigation.Method != http.MethodGet {
		return entry.refuseIfUnasked("the sending of a form")
	}
	return err
}

func (w warden) MayDownload() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.withID(w.tabID).refuseIfUnasked("a download")
}

// refuseIfUnasked stops something that no structure foretold, if the step behind it ran without a card.
func (e *tabEntry) refuseIfUnasked(what string) error {
	if e == nil || e.licence.Load() != unasked {
		return nil
	}
	e.mustAsk.Store(true)
	return fault.New(fault.Denied, "the step looked ordinary but led to %s, which was stopped, as that needs the person's approval. Your next change in this tab asks them.", what)
}

func (w warden) MayRead(source cdp.Source) error {
	_, err := w.judge(w.tabID, source)
	return err
}

func (w warden) MayStay(source cdp.Source) error {
	err := w.MayRead(source)
	l := w.guard.desk.leaseOf(w.Caller, w.tabID)
	if source.URL == cdp.BlankURL && !l.isLive() {
		return nil
	}
	if site, _ := origin.Of(source.URL); l.isLive() && site != l.site {
		// A grant for the new origin doesn't carry the lease there. Whether that is sensitive is worth telling.
		if _, err = w.guard.policy.Load().MayLend(source.URL); !fault.Is(err, fault.Sensitive) {
			err = fault.New(fault.Stale, "the tab has gone to another site since you saw it. Look, and try again.")
		}
	}
	if err != nil && l.isLive() {
		return w.guard.desk.pauseIn(w.Caller, w.tabID, err)
	}
	return err
}

func (w warden) ForPopup(id string) cdp.Warden {
	return warden{w.Caller, id, w.tabID}
}

func (w warden) Adopt(tab *cdp.Tab) {
	w.entryFor(tab.ID(), tab)
}

// Observer returns the recorder of the tab. One that we attach to again gets the one that it had.
func (w warden) Observer() cdp.Observer {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.recorderOf(w.tabID)
}

// IsRecording reports whether the diagnostics capability is on.
func (w warden) IsRecording() bool {
	return w.guard.IsOn(Diagnostics) && w.credential != TeachMode && w.credential != watchCheck
}

// MayRecord judges by the address alone. A page that proves sensitive by its fields is withheld when it is asked for.
func (w warden) MayRecord(author cdp.Remark) bool {
	return w.MayRead(author.Source) == nil
}

// IsNeverRead reports whether a URL is under guard.never_read.
func (c *Caller) IsNeverRead(url string) bool {
	domains := c.guard.policy.Load().NeverRead
	if len(domains) == 0 {
		return false
	}
	if len(url) > 2 && url[:2] == "ws" {
		url = "http" + url[2:]
	}
	site, _ := origin.Of(url)
	return slices.ContainsFunc(domains, func(domain origin.Domain) bool { return site.Under(string(domain)) })
}
