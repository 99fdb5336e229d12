package guards

import (
	"cmp"
	"context"
	"slices"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// Visit is one call's access to the browser. It has one tab at a time to itself, so no two can wait for each other.
type Visit struct {
	*Caller
	// Going ends when the person presses Stop.
	Going context.Context
	// Asking hears when the call starts and stops waiting for the person.
	Asking func(bool)
	// HasAsked says that the step under way has waited for the person.
	HasAsked bool
	// Needs are the capabilities of the step under way, which are checked again after a card.
	Needs []Capability
	// Notes tell the caller what the person did meanwhile.
	Notes []string
	// Only, if set, is the one origin that the step under way may work on.
	Only origin.Origin

	handles map[*tabEntry]*Handle
	held    *tabEntry
	// expected is a change that a card has covered in advance, and approved the one that is being made.
	expected, approved *Draft
	// rehearsal, while it is set, takes the first change in place of the page.
	rehearsal **Draft
}

// Visit starts a call.
func (c *Caller) Visit() *Visit {
	c.guard.desk.mu.Lock()
	defer c.guard.desk.mu.Unlock()
	return &Visit{Caller: c, Going: c.going, Asking: func(bool) {}, handles: map[*tabEntry]*Handle{}}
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

// mayGoOn says why the call may change nothing more, if it may not.
func (v *Visit) mayGoOn(ctx context.Context) error {
	err := cmp.Or(context.Cause(v.Going), context.Cause(ctx), v.guard.desk.mayChange())
	for _, capability := range v.Needs {
		err = cmp.Or(err, v.guard.Allows(capability))
	}
	return err
}

// IsStuck reports whether the page of the tab that the call holds left the last question unanswered.
func (v *Visit) IsStuck() bool {
	if v.held == nil {
		return false
	}
	tab := v.held.tab.Load()
	return tab != nil && tab.IsStuck()
}

// CommitLog returns once the audit log's lines on the call are on the disk.
func (v *Visit) CommitLog() error {
	return v.guard.desk.commitLog()
}

// Confine refuses an address that isn't on the origin of the run under way, if that has one.
func (v *Visit) Confine(url string) error {
	if !v.Only.IsWeb() {
		return nil
	}
	if site, _ := origin.Of(url); site != v.Only {
		return fault.New(fault.Stale, "the step is for %s, and its page or element is on another site.", v.Only)
	}
	return nil
}

// TabInfo is a tab that the caller may use.
type TabInfo struct {
	Name, URL, Title string
	IsCurrent        bool
	// Withheld says why the caller may not read a tab that it knows of.
	Withheld string
}

const notGrantedNote = "not granted"

// withheld words why a tab that isn't readable can be asked for, if it can.
func (v *Visit) withheld(entry *tabEntry) string {
	if state := v.guard.desk.leaseOf(v.Caller, entry.id).state; state == paused || state == expired {
		return "lease " + state + "; a call in it asks the person"
	}
	if v.guard.desk.offerOf(entry) != nil {
		return "offered to the person to lend; a call in it waits for that"
	}
	return ""
}

// ListTabs returns the tabs that the caller may use. Of the others it keeps nothing.
func (v *Visit) ListTabs(ctx context.Context) (tabs []TabInfo, err error) {
	if err := v.mayLook(v.Loan() != nil); err != nil {
		return nil, err
	}
	browser, err := v.guard.connect(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := browser.Pages(ctx)
	if err != nil {
		return nil, err
	}
	// A run has an empty context, also in a browser whose other tabs are a person's.
	open, isPersons := map[string]cdp.PageInfo{}, !v.guard.policy.Load().Throwaway
	for _, page := range pages {
		open[page.ID] = page
		if isPersons && v.mayOpen(page.ID, page.URL) == nil {
			v.entryFor(page.ID, nil)
		}
	}
	current := v.named("")
	for _, entry := range v.entries() {
		page, isOpen := open[entry.id]
		tab := entry.tab.Load()
		if !isOpen {
			if entry != current && (tab == nil || tab.Ended() != nil) {
				v.forget(entry.id)
			}
			continue
		}
		if v.guard.desk.leaseOf(v.Caller, entry.id).state == onTrial {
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
		} else if info.Withheld = v.withheld(entry); info.Withheld == "" {
			if info.Withheld = notGrantedNote; isPersons && err != nil {
				continue
			}
		}
		tabs = append(tabs, info)
	}
	return tabs, nil
}

// mayLook keeps a caller that has been given nothing from so much as connecting to a person's browser.
func (v *Visit) mayLook(hasLease bool) error {
	if policy := v.guard.policy.Load(); !policy.Throwaway && len(policy.Grants) == 0 && !hasLease {
		return cmp.Or(v.guard.desk.barred(), v.nothingGranted())
	}
	return v.guard.desk.barred()
}

func (v *Visit) nothingGranted() error {
	if v.guard.HasPanel() {
		if problem := v.guard.desk.chromeProblem(); problem != "" {
			return fault.New(fault.Denied, "no tab is lent to you, and the person's browser isn't connected: %s", problem)
		}
		return fault.New(fault.Denied, "no tab of this person's browser is lent to you. Ask for a page with browser_navigate, or for the tab that they are on with browser_tabs and the action request.")
	}
	return fault.New(fault.Denied, "no open tab of this person's browser is granted. Navigate to a granted origin; the person grants one with --allow ORIGIN or a [[grant]] in the config.")
}

// Tab returns a handle on a tab or, given no name, on the current one.
func (v *Visit) Tab(ctx context.Context, name string) (*Handle, error) {
	if entry := v.named(name); entry != nil {
		return v.handleOf(ctx, entry)
	}
	if v.guard.policy.Load().Throwaway {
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
			return nil, v.nothingGranted()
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
		current := v.named("")
		if current == nil {
			return v.OpenTab(ctx)
		}
		if tab := current.tab.Load(); tab != nil && tab.Ended() != nil && v.withheld(current) == "" {
			if fault.Is(tab.Ended(), fault.NotFound) {
				v.forget(current.id)
			}
			return v.OpenTab(ctx)
		}
	}
	return v.Tab(ctx, name)
}

// OpenTab opens a blank tab and makes it the current one.
func (v *Visit) OpenTab(ctx context.Context) (*Handle, error) {
	if v.rehearsal != nil {
		return nil, errRehearsed
	}
	if err := v.mayLook(false); err != nil {
		if v.guard.HasPanel() && v.guard.desk.barred() == nil {
			err = fault.New(fault.Denied, "a tab of this person's browser is opened only for a page that they approve. Give a url.")
		}
		return nil, err
	}
	browser, err := v.guard.connect(ctx)
	if err != nil {
		return nil, err
	}
	space, err := v.spaceIn(ctx, browser)
	if err != nil {
		return nil, err
	}
	tab, err := browser.OpenTab(ctx, v.wardenOf, space)
	if err != nil {
		return nil, err
	}
	handle, err := v.enter(ctx, v.entryFor(tab.ID(), tab))
	if err == nil {
		handle.Select()
	}
	return handle, err
}

// handleOf is enter, but first asks the person for a tab whose lease has lapsed.
func (v *Visit) handleOf(ctx context.Context, entry *tabEntry) (*Handle, error) {
	if err := v.askBack(ctx, entry); err != nil {
		return nil, err
	}
	return v.enter(ctx, entry)
}

// enter takes a tab's turn, and attaches to it if need be.
func (v *Visit) enter(ctx context.Context, entry *tabEntry) (*Handle, error) {
	if err := v.hold(ctx, entry); err != nil {
		return nil, err
	}
	handle := v.handles[entry]
	if handle == nil {
		handle = &Handle{visit: v, entry: entry}
		v.handles[entry] = handle
	}
	tab := entry.tab.Load()
	if tab == nil || (tab.Ended() != nil && !v.guard.policy.Load().Throwaway) {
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
	handle.tab, handle.Page, handle.HasLeft = tab, entry.page, false
	return handle, nil
}

// attach attaches to a person's tab, if what it shows now is granted or lent.
func (v *Visit) attach(ctx context.Context, entry *tabEntry, former *cdp.Tab) (*cdp.Tab, error) {
	if _, err := v.guard.desk.standing(v.Caller, entry.id); err != nil {
		return nil, err
	}
	browser, err := v.guard.connect(ctx)
	if err != nil {
		return nil, err
	}
	pages, err := browser.Pages(ctx)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(pages, func(page cdp.PageInfo) bool { return page.ID == entry.id })
	if i < 0 || v.mayOpen(entry.id, pages[i].URL) != nil {
		if ended := entry.ended.Load(); ended != nil {
			return nil, *ended
		}
		if former != nil {
			return nil, former.Ended()
		}
		// Where the person has gone is none of the caller's business.
		return nil, fault.New(fault.Denied, "the tab was closed, or has gone to a page that isn't granted.")
	}
	// Only a standing grant covers what the page said before, and only the first time is that news.
	hearsPast := former == nil && v.guard.desk.leaseOf(v.Caller, entry.id).state == ""
	tab, err := browser.AttachTab(ctx, entry.id, v.wardenOf(entry.id), hearsPast)
	if err != nil {
		tab.LetGo(err)
		return nil, err
	}
	entry.recorder.DoubtValues()
	entry.tab.Store(tab)
	entry.ended.Store(nil)
	// A lease that ended meanwhile had no tab to let go of.
	if err := v.mayOpen(entry.id, pages[i].URL); err != nil {
		tab.LetGo(err)
	}
	return tab, nil
}

// PopupInfo names a popup, and gives its address if the caller may read it.
func (v *Visit) PopupInfo(popup *cdp.Tab) TabInfo {
	entry := v.entryFor(popup.ID(), popup)
	if document := popup.Current(); document != nil && v.mayHear(entry, cdp.Remark{Source: document.Source(), Document: document}) {
		return TabInfo{Name: entry.name, URL: document.URL()}
	}
	return TabInfo{Name: entry.name, Withheld: cmp.Or(v.withheld(entry), notGrantedNote)}
}
