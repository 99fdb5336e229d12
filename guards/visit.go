package guards

import (
	"context"
	"slices"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// Visit is one call's access to the browser. It has one tab at a time to itself, so no two can wait for each other.
type Visit struct {
	*Caller
	handles map[*tabEntry]*Handle
	held    *tabEntry
}

// Visit starts a call.
func (c *Caller) Visit() *Visit {
	return &Visit{Caller: c, handles: map[*tabEntry]*Handle{}}
}

// End lets other calls at the tab that this one holds.
func (v *Visit) End() {
	if v.held != nil {
		<-v.held.turn
		v.held = nil
	}
}

func (v *Visit) hold(ctx context.Context, entry *tabEntry) error {
	if v.held == entry {
		return nil
	}
	v.End()
	select {
	case entry.turn <- struct{}{}:
		v.held = entry
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// MayOpen says why a URL may not be opened, if it may not.
func (v *Visit) MayOpen(url string) error {
	_, err := v.judge(cdp.Source{URL: url})
	return err
}

// TabInfo is a tab that the caller may use.
type TabInfo struct {
	Name, URL, Title string
	IsCurrent        bool
	// IsRefused marks a tab of the caller's own that shows something which it may not read.
	IsRefused bool
}

// ListTabs returns the tabs that the caller may use. Of the others it keeps nothing.
func (v *Visit) ListTabs(ctx context.Context) (tabs []TabInfo, err error) {
	browser, err := v.browser(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := browser.Pages(ctx)
	if err != nil {
		return nil, err
	}
	open := map[string]cdp.PageInfo{}
	for _, page := range pages {
		open[page.ID] = page
		if !browser.IsThrowaway() && v.MayOpen(page.URL) == nil {
			v.entryFor(page.ID, nil)
		}
	}
	v.mu.Lock()
	entries, current := slices.Clone(v.tabs), v.current
	v.mu.Unlock()
	for _, entry := range entries {
		page, isOpen := open[entry.id]
		tab := v.tabOf(entry)
		if !isOpen {
			if entry != current && (tab == nil || tab.Ended() != nil) {
				v.forget(entry)
			}
			continue
		}
		source := cdp.Source{URL: page.URL}
		if tab != nil && tab.Ended() == nil && tab.Current() != nil {
			source, page.URL = tab.Current().Source(), tab.Current().URL()
		}
		info := TabInfo{Name: entry.name, IsCurrent: entry == current}
		if access, err := v.judgeIn(entry, source); err == nil && (tab == nil || !v.isSensitive(tab.Current())) {
			v.noteRead(access)
			info.URL, info.Title = page.URL, page.Title
		} else if info.IsRefused = true; !browser.IsThrowaway() && err != nil {
			continue
		}
		tabs = append(tabs, info)
	}
	return tabs, nil
}

// browser doesn't so much as connect to a person's browser in which nothing is granted.
func (v *Visit) browser(ctx context.Context) (*cdp.Browser, error) {
	if !v.guard.policy.Throwaway && len(v.guard.policy.Grants) == 0 {
		return nil, errNothingGranted
	}
	return v.guard.connect(ctx)
}

var errNothingGranted = fault.New(fault.Denied, "no open tab of this person's browser is granted. Navigate to a granted origin; the person grants one with --allow ORIGIN or a [[grant]] in the config.")

func (v *Visit) forget(entry *tabEntry) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.tabs = slices.DeleteFunc(v.tabs, func(other *tabEntry) bool { return other == entry })
	delete(v.recorders, entry.id)
	if v.current == entry {
		v.current = nil
	}
}

func (v *Visit) named(name string) *tabEntry {
	v.mu.Lock()
	defer v.mu.Unlock()
	if name == "" {
		return v.current
	}
	if i := slices.IndexFunc(v.tabs, func(entry *tabEntry) bool { return entry.name == name }); i >= 0 {
		return v.tabs[i]
	}
	return nil
}

// Tab returns a handle on a tab or, given no name, on the current one.
func (v *Visit) Tab(ctx context.Context, name string) (*Handle, error) {
	if entry := v.named(name); entry != nil {
		return v.handleOf(ctx, entry)
	}
	if v.guard.policy.Throwaway {
		if name == "" {
			return nil, fault.New(fault.NotFound, "there is no current tab. Open a page with browser_navigate, or select a tab with browser_tabs.")
		}
	} else {
		// Tabs get their names by being listed, and where just one is granted there is no need to ask which.
		tabs, err := v.ListTabs(ctx)
		switch {
		case err != nil:
			return nil, err
		case len(tabs) == 0:
			return nil, errNothingGranted
		case name == "" && len(tabs) > 1:
			return nil, fault.New(fault.Ambiguous, "%d tabs are granted, and none is current. List and select one with browser_tabs.", len(tabs))
		case name == "":
			name = tabs[0].Name
		}
		if entry := v.named(name); entry != nil {
			return v.handleOf(ctx, entry)
		}
	}
	return nil, fault.New(fault.NotFound, "there is no tab %.20q. List the tabs with browser_tabs.", name)
}

// TabToNavigate is Tab, but opens one for a caller whose current tab is missing or gone.
func (v *Visit) TabToNavigate(ctx context.Context, name string) (*Handle, error) {
	if name == "" {
		if current := v.named(""); current == nil || (v.tabOf(current) != nil && v.tabOf(current).Ended() != nil) {
			return v.OpenTab(ctx)
		}
	}
	return v.Tab(ctx, name)
}

// OpenTab opens a blank tab and makes it the current one.
func (v *Visit) OpenTab(ctx context.Context) (*Handle, error) {
	browser, err := v.browser(ctx)
	if err != nil {
		return nil, err
	}
	tab, err := browser.OpenTab(ctx, warden{v.Caller})
	if err != nil {
		return nil, err
	}
	handle, err := v.handleOf(ctx, v.entryFor(tab.ID(), tab))
	if err == nil {
		handle.Select()
	}
	return handle, err
}

func (v *Visit) handleOf(ctx context.Context, entry *tabEntry) (*Handle, error) {
	if err := v.hold(ctx, entry); err != nil {
		return nil, err
	}
	handle := v.handles[entry]
	if handle == nil {
		handle = &Handle{visit: v, entry: entry}
		v.handles[entry] = handle
	}
	tab := v.tabOf(entry)
	if tab == nil || (tab.Ended() != nil && !v.guard.policy.Throwaway) {
		var err error
		if tab, err = v.attach(ctx, entry, tab); err != nil {
			return nil, err
		}
		entry.page = nil
	}
	if err := tab.Ended(); err != nil {
		return nil, err
	}
	if entry.page == nil {
		entry.page = a11y.NewPage(tab, v.refs, censor{v.Caller, entry})
	}
	handle.tab, handle.Page = tab, entry.page
	return handle, nil
}

// attach attaches to a person's tab, if what it shows now is granted.
func (v *Visit) attach(ctx context.Context, entry *tabEntry, former *cdp.Tab) (*cdp.Tab, error) {
	browser, err := v.guard.connect(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := browser.Pages(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(pages, func(page cdp.PageInfo) bool { return page.ID == entry.id })
	if i < 0 || v.MayOpen(pages[i].URL) != nil {
		if former != nil {
			return nil, former.Ended()
		}
		// Where the person has gone is none of the caller's business.
		return nil, fault.New(fault.Denied, "the tab was closed, or has gone to a page that isn't granted.")
	}
	tab, err := browser.AttachTab(ctx, entry.id, warden{v.Caller})
	if err == nil {
		v.mu.Lock()
		entry.tab = tab
		v.mu.Unlock()
	}
	return tab, err
}

// PopupInfo names a popup, and gives its address if the caller may read it.
func (v *Visit) PopupInfo(popup *cdp.Tab) TabInfo {
	info := TabInfo{Name: v.entryFor(popup.ID(), popup).name, IsRefused: true}
	if document := popup.Current(); document != nil && v.mayHear(cdp.Remark{Source: document.Source(), Document: document}) {
		info.URL, info.IsRefused = document.URL(), false
	}
	return info
}

// RequestLease would ask the person for a tab. Only a side panel can ask, and this process has none.
func (v *Visit) RequestLease() error {
	if v.guard.policy.Throwaway {
		return fault.New(fault.NeedsApproval, "nobody is there to ask, and a throwaway browser needs no lease. Open the page with browser_navigate.")
	}
	return fault.New(fault.NeedsApproval, "nobody is there to ask for a tab. The person grants an origin with --allow ORIGIN or a [[grant]] in the config.")
}
