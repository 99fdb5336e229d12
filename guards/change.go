package guards

import (
	"cmp"
	"slices"
	"strings"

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
	// IsRevisit says that the URL is from the tab's history, and not the agent's own words.
	IsRevisit bool
	// Keys are those of a press. The first is pressed now, and the others are judged again when their turn comes.
	Keys []cdp.Chord
	// Text is what is typed, or else words what is entered: options, files, an answer, settings or code.
	Text string
	// Secret names the secret that is typed in place of a text.
	Secret           string
	Submits, Appends bool
	Press            cdp.Press
	Dialog           *cdp.Dialog
	Accepts          bool
}

const goTo = "go to"

// isPassive reports whether the change needs no card and no line in the log.
func (c Change) isPassive() bool {
	return c.Verb == Scroll || c.Verb == Watch || c.Verb == Hover
}

func (c Change) firstPin() Pin {
	if len(c.Pins) == 0 {
		return Pin{}
	}
	return c.Pins[0]
}

// follows reports whether the change can send the page where its element leads.
func (c Change) follows(pin Pin) bool {
	return c.Submits || slices.ContainsFunc(c.Keys, cdp.Chord.Activates) || (c.Verb == Click && (pin.Link != "" || pin.Submits))
}

// step words the change, apart from its elements.
func (c Change) step() Step {
	step := Step{Text: c.Text, Action: map[Verb]string{
		Click: "click", Type: "type", Select: "select", Press: "press", Drag: "drag", Upload: "upload", Answer: "dismiss dialog",
		Navigate: "reload", Emulate: "emulate", Trace: "trace", Evaluate: "run script", CloseTab: "close tab", RaiseTab: "focus tab",
	}[c.Verb]}
	var keys []string
	for _, key := range c.Keys {
		keys = append(keys, key.Name)
	}
	switch {
	case c.Verb == Click:
		kind := map[string]string{"right": "right-", "middle": "middle-"}[c.Press.Button] + map[int64]string{2: "double-", 3: "triple-"}[c.Press.Count]
		if step.Action = kind + step.Action; c.Press.Modifiers != 0 {
			step.Text = "holding " + strings.Join(c.Press.Modifiers.Names(), "+")
		}
	case c.Verb == Press:
		step.Text = strings.Join(keys, " ")
	case c.Secret != "":
		step.Text = "(the secret " + c.Secret + ")"
	case c.URL != "":
		step.Action, step.Text = goTo, c.URL
	case c.Accepts:
		step.Action = "accept dialog"
	}
	if c.Appends {
		step.Action = "append"
	}
	if c.Submits {
		step.Action += " and submit"
	}
	return step
}

// ruling is what the policy says of a change that it doesn't refuse.
type ruling struct {
	access Access
	// needsCard, if the person must approve it, is the error for when nobody can be asked.
	needsCard error
}

func (h *Handle) rule(change Change) (ruling, error) {
	v := h.visit
	// The caller's own tab holds none of the person's work, so it may leave, reshape or close it freely. A lent one is theirs.
	isOwn := h.entry.isOwn && v.guard.desk.leaseOf(v.Caller, h.entry.id).state == "" && h.entry.ended.Load() == nil
	isFree := isOwn && (change.Verb == CloseTab || change.Verb == Navigate || change.Verb == Emulate)
	if change.Verb == Navigate && change.URL != "" && change.URL != cdp.BlankURL {
		if err := cmp.Or(v.Confine(change.URL), v.mayOpen(h.entry.id, change.URL)); err != nil {
			return ruling{}, err
		}
	}
	source := h.tab.Current().Source()
	if change.Verb == Answer && v.mayHear(h.entry, change.Dialog.Remark) {
		source = change.Dialog.Source
	} else if change.Verb == Answer {
		// What isn't granted may not hold the page for good, and may not be agreed to either.
		if change.Accepts && change.Dialog.Kind != "alert" {
			return ruling{}, fault.New(fault.Denied, "the dialog is from a page or frame that isn't granted, so it can only be dismissed.")
		}
		isFree = isOwn
	}
	if isFree {
		site, _ := origin.Of(cmp.Or(change.URL, source.URL))
		return ruling{access: Access{Origin: site}}, v.guard.desk.barred()
	}
	if change.Verb == Evaluate && v.hasTypedSecret(h.tab) {
		return ruling{}, fault.New(fault.Denied, "a named secret was typed on an origin that this tab shows, and script could read it.")
	}
	var found ruling
	pins := change.Pins
	if len(pins) == 0 {
		pins = []Pin{{}}
	}
	for _, pin := range slices.Backward(pins) {
		if pin.Document != nil {
			source = pin.Document.Source()
		}
		var err error
		if found.access, err = v.judgeIn(h.entry, source); err == nil {
			err = v.guard.policy.Load().Authorize(change, pin, found.access)
			if pin.Document != nil {
				err = cmp.Or(v.Confine(source.URL), err)
			}
		}
		if fault.Is(err, fault.NeedsApproval) {
			found.needsCard = err
		} else if err != nil {
			return found, err
		}
	}
	return found, nil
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
	if followsLink := change.Verb == Click || (change.Verb == Press && change.Keys[0].IsEnter()); followsLink && pin.Link != "" {
		// These stay inside the page. Others would open a refused page or another program.
		to, _ := origin.Of(pin.Link)
		if staysInPage := to.Scheme == "javascript" || to.Scheme == "about" || (pin.Downloads && to.Scheme == "data"); !to.IsWeb() && !staysInPage {
			return fault.New(fault.Denied, "the link leads to a %.30s address, and only http and https are opened.", to)
		}
	}
	if change.Verb == Evaluate && !p.Throwaway {
		return fault.New(fault.NeedsApproval, "script can read anything on a page, so in a person's browser it always needs their approval, and nobody is there to ask. They can run tabwarden with --attach auto for the side panel. Or use the other tools, or a throwaway browser.")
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
	isPress, key := change.Verb == Press, cdp.Chord{}
	if isPress {
		key = change.Keys[0]
	}
	// On Linux a middle click inserts whatever the person last selected.
	if !p.Throwaway && (key.Pastes() || key.Copies() || (change.Press.Button == "middle" && pin.Editable)) {
		return fault.New(fault.Denied, "the clipboard is the person's own. Use browser_get_text and browser_type instead.")
	}
	if pin.Sensitive == "" {
		return nil
	}
	if key.Copies() || change.Verb == Drag {
		return fault.New(fault.Sensitive, "nothing is copied or dragged out of a %s field.", pin.Sensitive)
	}
	enters := (change.Verb == Type && change.Secret == "") || (isPress && !key.OnlyMoves() && !key.IsEnter())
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
		return c.Secret == "" && (!c.Submits || pin.Searches)
	case Navigate:
		// An address with a query can be just what a form would send.
		to, _ := origin.Of(c.URL)
		page, _, _ := strings.Cut(c.URL, "#")
		return to == site && (c.IsRevisit || !strings.Contains(page, "?"))
	case Press:
		// The keys after a Tab go to another element, and are judged there.
		keys := c.Keys
		if tab := slices.IndexFunc(keys, cdp.Chord.IsTab); tab >= 0 {
			keys = keys[:tab+1]
		}
		return !slices.ContainsFunc(keys, func(key cdp.Chord) bool { return !pin.isOrdinaryToPress(key, site) })
	case Click:
		return pin.isOrdinaryToClick(site) && (pin.Link == "" || !c.Press.SavesLink())
	default:
		return false
	}
}

func (p Pin) isOrdinaryToPress(key cdp.Chord, site origin.Origin) bool {
	if (key.OnlyMoves() && !p.IsMedia) || (p.Editable && (key.IsPlainCharacter() || (key.IsEnter() && p.Searches))) {
		return true
	}
	// Enter submits the form of any input, and Space only ticks or presses it.
	return key.Activates() && !p.Editable && (p.Tag != "input" || !key.IsEnter()) && p.isOrdinaryToClick(site)
}

func (p Pin) isOrdinaryToClick(site origin.Origin) bool {
	switch to, _ := origin.Of(p.Link); {
	case p.Downloads || p.Type == "file" || p.IsMedia:
		return false
	case p.Submits:
		return p.Searches
	case p.Link != "":
		return to == site && ((p.Role != "button" && !p.IsScriptLink) || p.Discloses || p.Role == "tab")
	}
	return p.Editable || p.Discloses || slices.Contains(selectionRoles, p.Role)
}

// secretPlace is an origin in one caller's empty context or, with no caller, in the browser that all share.
type secretPlace struct {
	caller *Caller
	site   origin.Origin
}

func (c *Caller) placeOf(site origin.Origin) secretPlace {
	if c.guard.isolates {
		return secretPlace{c, site}
	}
	return secretPlace{site: site}
}

func (c *Caller) hasTypedSecret(tab *cdp.Tab) bool {
	return slices.ContainsFunc(tab.Documents(), func(document *cdp.Document) bool {
		site, _ := origin.Of(document.Source().URL)
		_, hasSecret := c.guard.secretOrigins.Load(c.placeOf(site))
		return hasSecret
	})
}
