package cdp

import (
	"context"
	"slices"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// TabPlace is where a tab is in the tab strips: the one name for it that an extension and the protocol share.
type TabPlace struct {
	Window int64 `json:"windowId"`
	Index  int   `json:"index"`
}

var errTabMoved = fault.New(fault.Stale, "the tab has moved or gone to another address since you saw it, or isn't in the browser that tabwarden is attached to. Look, and try again. For your everyday browser, the server needs --attach auto.")

// PageAt returns the ID of the tab in a place, provided that it shows this URL.
func (b *Browser) PageAt(ctx context.Context, place TabPlace, url string) (string, error) {
	found, err := call(ctx, b.root, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{Type: "tab"}}})
	if err != nil {
		return "", err
	}
	for _, tab := range found.TargetInfos {
		if tab.URL == url && b.placeOf(ctx, tab) == place {
			page, err := b.pageOf(ctx, tab.TargetID)
			return string(page), err
		}
	}
	return "", errTabMoved
}

// Locate returns a tab's place, and its URL.
func (b *Browser) Locate(ctx context.Context, id string) (TabPlace, string, error) {
	found, err := call(ctx, b.root, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{Type: "tab"}, {Type: "page"}}})
	if err != nil {
		return TabPlace{}, "", err
	}
	i := slices.IndexFunc(found.TargetInfos, func(info *target.Info) bool { return string(info.TargetID) == id })
	if i < 0 {
		return TabPlace{}, "", errTabClosed
	}
	page := found.TargetInfos[i]
	alike := slices.DeleteFunc(found.TargetInfos, func(info *target.Info) bool { return info.Type != "tab" || info.URL != page.URL })
	for _, tab := range alike {
		if len(alike) > 1 {
			if held, _ := b.pageOf(ctx, tab.TargetID); held != page.TargetID {
				continue
			}
		}
		return b.placeOf(ctx, tab), page.URL, nil
	}
	return TabPlace{}, "", errTabClosed
}

func (b *Browser) placeOf(ctx context.Context, tab *target.Info) TabPlace {
	strip := struct {
		Index int `json:"tabStripIndex"`
	}{-1}
	_ = decode(tab.EmbedderData, &strip)
	window, _ := call(ctx, b.root, browser.GetWindowForTarget, browser.GetWindowForTargetParams{TargetID: tab.TargetID})
	return TabPlace{int64(window.WindowID), strip.Index}
}

// pageOf returns the page that a tab target holds. Chrome tells that only to a session on it; the page is asked nothing.
func (b *Browser) pageOf(ctx context.Context, tab target.ID) (target.ID, error) {
	s, detach, err := b.bareSession(ctx, tab)
	if err != nil {
		return "", err
	}
	defer detach()
	_, err = call(ctx, s, target.SetAutoAttach, target.SetAutoAttachParams{AutoAttach: true, Flatten: new(true), Filter: target.Filter{{Type: "page"}}})
	if page := locked(b, func() target.ID { return s.page }); page != "" || err != nil {
		return page, err
	}
	return "", errTabMoved
}

// bareSession attaches to a target and switches nothing on.
func (b *Browser) bareSession(ctx context.Context, id target.ID) (s *session, detach func(), err error) {
	// Were the wait given up, a session would be left that nobody knows of.
	attached, err := call(context.WithoutCancel(ctx), b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: id, Flatten: new(true)})
	if err != nil {
		return nil, nil, errTabClosed
	}
	s = &session{browser: b, id: attached.SessionID}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.sessions[s.id] = s
	return s, func() {
		post(b.root, target.DetachFromTarget, target.DetachFromTargetParams{SessionID: s.id})
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.sessions, s.id)
	}, nil
}
