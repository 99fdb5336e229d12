package guards

import (
	"slices"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// Verb is a kind of change.
type Verb string

// The verbs.
const (
	Click    Verb = "click"
	Type     Verb = "typing"
	Select   Verb = "selection"
	Press    Verb = "key press"
	Hover    Verb = "hover"
	Scroll   Verb = "scroll"
	Drag     Verb = "drag"
	Upload   Verb = "upload"
	Answer   Verb = "answer to a dialog"
	Navigate Verb = "navigation"
	Watch    Verb = "wait"
	Emulate  Verb = "emulation"
	Trace    Verb = "trace"
	Evaluate Verb = "script"
	CloseTab Verb = "closing of a tab"
	RaiseTab Verb = "raising of a tab"
)

// Change says what an action is about to do.
type Change struct {
	Verb Verb
	Pins []Pin
	// InHurry says that another change to the same tab follows at once.
	InHurry bool
	// URL is where a navigation leads. A reload has none.
	URL string
	// Key is the key of a press.
	Key cdp.Chord
	// Text, IsSecret and Submits describe typing.
	Text              string
	IsSecret, Submits bool
	// Pastes marks a middle click, which on Linux inserts whatever the person last selected.
	Pastes  bool
	Dialog  *cdp.Dialog
	Accepts bool
}

// Authorize says why a change may not be made, if it may not. Apply asks this itself.
func (h *Handle) Authorize(change Change) error {
	// The caller's own tab holds none of the person's work, so it may leave, reshape or close it freely.
	isFree := h.entry.isOwn && (change.Verb == CloseTab || change.Verb == Navigate || change.Verb == Emulate)
	if change.Verb == Navigate && change.URL != "" && change.URL != cdp.BlankURL {
		if err := h.visit.MayOpen(change.URL); err != nil {
			return err
		}
	}
	if change.Verb == Answer && !h.visit.mayHear(change.Dialog.Remark) {
		// What isn't granted may not hold the page for good, and may not be agreed to either.
		if change.Accepts && change.Dialog.Kind != "alert" {
			return fault.New(fault.Denied, "the dialog is from a page or frame that isn't granted, so it can only be dismissed.")
		}
		isFree = h.entry.isOwn
	}
	if isFree {
		return nil
	}
	if len(change.Pins) == 0 {
		source := h.tab.Current().Source()
		if change.Verb == Answer && h.visit.mayHear(change.Dialog.Remark) {
			source = change.Dialog.Source
		}
		access, err := h.visit.judgeIn(h.entry, source)
		if err != nil {
			return err
		}
		if change.Verb == Evaluate && h.visit.hasTypedSecret(h.tab) {
			return fault.New(fault.Denied, "a named secret was typed on an origin that this tab shows, and script could read it.")
		}
		return h.visit.guard.policy.Authorize(change, Pin{}, access)
	}
	for _, pin := range change.Pins {
		access, err := h.visit.judgeIn(h.entry, pin.Document.Source())
		if err != nil {
			return err
		}
		if err := h.visit.guard.policy.Authorize(change, pin, access); err != nil {
			return err
		}
	}
	return nil
}

// Authorize decides on a change to a document with the given access.
func (p *Policy) Authorize(change Change, pin Pin, access Access) error {
	if change.Verb == Scroll || change.Verb == Watch {
		return nil
	}
	if !access.MayAct {
		return fault.New(fault.Denied, "%s is granted for reading only. To act on it, the person starts tabwarden with --allow %[1]s or sets allow = \"act\" in its [[grant]].", access.Origin)
	}
	if err := p.checkFields(change, pin, access); err != nil {
		return err
	}
	if followsLink := change.Verb == Click || (change.Verb == Press && change.Key.IsEnter()); followsLink && pin.Link != "" {
		// These stay inside the page. Others would open a refused page or another program.
		to, _ := origin.Of(pin.Link)
		if staysInPage := to.Scheme == "javascript" || to.Scheme == "about" || (pin.Downloads && to.Scheme == "data"); !to.IsWeb() && !staysInPage {
			return fault.New(fault.Denied, "the link leads to a %.30s address, and only http and https are opened.", to)
		}
	}
	if change.Verb == Evaluate && !p.Throwaway {
		return fault.New(fault.NeedsApproval, "script can read anything on a page, so in a person's browser it always needs their approval, and nobody is there to ask. Use the other tools, or a throwaway browser.")
	}
	needsCard := access.Approve == config.ApproveEvery || (access.Approve == config.ApproveConsequential && !change.isOrdinary(pin, access.Origin))
	if needsCard && change.Verb != Hover {
		return fault.New(fault.NeedsApproval, "this %s on %s needs the person's approval, and nobody is there to ask. To let changes run unasked, they add %s.",
			change.Verb, access.Origin, grantText(access.Origin, `allow = "act" and approve = "never"`))
	}
	return nil
}

// checkFields guards passwords, card numbers, one-time codes and the clipboard.
func (p *Policy) checkFields(change Change, pin Pin, access Access) error {
	isPress := change.Verb == Press
	if !p.Throwaway && ((isPress && (change.Key.Pastes() || change.Key.Copies())) || (change.Pastes && pin.Editable)) {
		return fault.New(fault.Denied, "the clipboard is the person's own. Use browser_get_text and browser_type instead.")
	}
	if pin.Sensitive == "" {
		return nil
	}
	if (isPress && change.Key.Copies()) || change.Verb == Drag {
		return fault.New(fault.Sensitive, "nothing is copied or dragged out of a %s field.", pin.Sensitive)
	}
	enters := (change.Verb == Type && !change.IsSecret) || (isPress && !change.Key.OnlyMoves() && !change.Key.IsEnter())
	switch {
	case isPress && enters && pin.HoldsSecret:
		return fault.New(fault.Sensitive, "the field holds a named secret, which can't be edited. Replace it whole with browser_type.")
	case pin.Sensitive == "secret" || access.TypesSensitive:
	case change.Verb == Type && !access.OpensSensitive:
		return sensitivePage(access.Origin, "it has a "+pin.Sensitive+" field")
	case enters:
		return fault.New(fault.Sensitive, "in a person's browser only a named secret is typed into a %s field. Pass secret, or ask the person to fill it in.", pin.Sensitive)
	}
	return nil
}

var selectionRoles = []string{"tab", "checkbox", "radio", "switch", "option", "combobox", "listbox", "treeitem", "slider", "menuitemcheckbox", "menuitemradio"}

// isOrdinary judges by structure alone, so that it holds in any language.
func (c Change) isOrdinary(pin Pin, site origin.Origin) bool {
	switch c.Verb {
	case Select:
		return true
	case Type:
		return !c.IsSecret && (!c.Submits || pin.Searches)
	case Navigate:
		to, _ := origin.Of(c.URL)
		return to == site
	case Press:
		if c.Key.OnlyMoves() || (pin.Editable && (c.Key.IsPlainCharacter() || (c.Key.IsEnter() && pin.Searches))) {
			return true
		}
		return c.Key.Activates() && !pin.Editable && pin.Tag != "input" && pin.isOrdinaryToClick(site)
	case Click:
		return pin.isOrdinaryToClick(site)
	default:
		return false
	}
}

func (p Pin) isOrdinaryToClick(site origin.Origin) bool {
	switch to, _ := origin.Of(p.Link); {
	case p.Downloads || p.Type == "file":
		return false
	case p.Submits:
		return p.Searches
	case p.Link != "":
		return to == site && (p.Role != "button" || p.Discloses)
	}
	return p.Editable || p.Discloses || slices.Contains(selectionRoles, p.Role)
}

func (c *Caller) hasTypedSecret(tab *cdp.Tab) bool {
	sources := tab.Sources()
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(sources, func(source cdp.Source) bool {
		site, _ := origin.Of(source.URL)
		return c.secretOrigins[site]
	})
}
