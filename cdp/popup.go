package cdp

import (
	"slices"

	"github.com/chromedp/cdproto/target"
)

// noteNewPage adopts a page that one of our tabs opened. In a person's browser that is only ours
// while we are acting in the opener.
func (b *Browser) noteNewPage(info *target.Info) {
	if b.tabs[info.TargetID] != nil || info.Subtype != "" || (info.OpenerID == "" && b.opening > 0) {
		return
	}
	opener := b.tabs[info.OpenerID]
	for _, tab := range b.tabs {
		if a := tab.action; a != nil && a.expectedTab != "" && info.OpenerID == "" {
			a.newPages = append(a.newPages, info.TargetID)
		}
	}
	if opener == nil && b.IsThrowaway() && len(b.tabs) == 0 && info.URL == BlankURL {
		b.spare = info.TargetID
	}
	if opener == nil || opener.main() == nil || ((opener.action == nil || !opener.action.givesInput) && !b.IsThrowaway()) {
		return
	}
	creator := opener.main()
	if frame := opener.documents[info.OpenerFrameID]; frame != nil {
		creator = frame
	}
	opener.adopt(info.TargetID, creator)
}

// adoptExpected adopts a new page whose first request is for a link that an action is opening in a new tab.
// Any other is the person's.
func (b *Browser) adoptExpected(id target.ID, url string) {
	for _, tab := range b.tabs {
		if a := tab.action; a != nil && a.expectedTab == url && slices.Contains(a.newPages, id) && b.tabs[id] == nil {
			a.expectedTab = ""
			tab.adopt(id, a.acted)
		}
	}
}

func (t *Tab) adopt(id target.ID, creator *Document) {
	popup := t.browser.newTab(id, t.warden.ForPopup(string(id)), false)
	popup.opener, popup.context = new(creator.source()), t.context
	if a := t.action; a != nil {
		popup.action = a
		a.outcome.Popups = append(a.outcome.Popups, popup)
		a.fulfil(popupPromise)
	}
	popup.warden.Adopt(popup)
}
