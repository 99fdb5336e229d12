package cdp

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// mostKeystrokes bounds key-by-key typing. No mask is longer, so the rest is inserted at once.
const mostKeystrokes = 200

// Field is an element that takes text.
type Field struct {
	Element
	// kind is line, area, rich or code, or the type of an input that is picked and not typed.
	kind string
}

// Field returns the field that typing into the element means.
func (e Element) Field(ctx context.Context) (Field, error) {
	var found struct {
		ID   int    `json:"id"`
		Kind string `json:"kind"`
	}
	err := e.Document.Call(ctx, &found, "fieldFor", e.ID)
	return Field{Element{e.Document, found.ID}, found.Kind}, err
}

// Typing says what to put into a field.
type Typing struct {
	Text           string
	Append, Submit bool
	// IsSecret makes the field as unreadable as a password field, whatever the page makes of the text.
	IsSecret bool
}

// Type fills a field and reads it back. It submits only once the field is known to hold the text.
func (a *Action) Type(ctx context.Context, field Field, typing Typing) error {
	d := field.Document
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(typing.Text)
	switch {
	case field.kind == "line" && strings.Contains(text, "\n"):
		return fault.New(fault.BadInput, "the field takes one line. To press Enter after typing, set submit.")
	case field.kind != "line" && typing.IsSecret:
		return fault.New(fault.Denied, "a named secret goes only into a one-line field, where it can be kept from view.")
	}
	if _, err := a.reach(ctx, field.Element, true); err != nil {
		return err
	}
	a.actIn(d)
	confirmation, check := "confirmTyping", []any{field.ID, text, typing.Submit}
	var err error
	if typing.IsSecret {
		err = d.Call(ctx, nil, "markSecretField", field.ID, len(utf16.Encode([]rune(text))))
	}
	switch {
	case err != nil:
	case slices.Contains([]string{"line", "area", "rich", "code"}, field.kind):
		err = a.enter(ctx, field, text, typing.Append)
	default:
		confirmation = "confirmPick"
		check[1], err = a.pick(ctx, field, text)
	}
	if err != nil {
		return err
	}
	if !typing.Submit {
		return a.settleAndConfirm(ctx, d, confirmation, check...)
	}
	if a.confirm(ctx, d, confirmation, check...) != nil {
		// A framework may put the value in place a moment later.
		if err := a.settleAndConfirm(ctx, d, confirmation, check...); err != nil {
			return err
		}
	}
	return a.Press(ctx, d, mustParseChords("Enter")...)
}

func (a *Action) enter(ctx context.Context, field Field, text string, appends bool) error {
	var state struct {
		IsEmpty   bool `json:"isEmpty"`
		MaxLength int  `json:"maxLength"`
	}
	if err := field.Document.Call(ctx, &state, "beginTyping", field.ID, appends); err != nil {
		return err
	}
	isEditor := field.kind == "rich" || field.kind == "code"
	selectAll, toEnd := "Control+a", "Control+End"
	if a.browser.isMac {
		selectAll, toEnd = "Meta+a", "Meta+ArrowDown"
	}
	var keys []Chord
	switch {
	case state.IsEmpty:
	case appends:
		keys = mustParseChords(toEnd)
	case isEditor:
		keys = mustParseChords(selectAll + " Backspace")
	case text == "":
		keys = mustParseChords("Backspace")
	}

	// A row of one-digit boxes moves the focus on at each character. Any other field that is too short
	// gets the text at once, so that it can't run over into the next.
	byKeys := state.MaxLength == 1
	fits := state.MaxLength < 0 || utf8.RuneCountInString(text) <= state.MaxLength
	if !isEditor && fits && !byKeys && text != "" {
		var err error
		if byKeys, err = field.hearsKeys(ctx); err != nil {
			return err
		}
	}
	// As keys, these would be Enter, Tab and Backspace.
	byKeys = byKeys && !strings.ContainsFunc(text, unicode.IsControl)
	inserted, typed := []rune(text), []rune(nil)
	if byKeys {
		cut := max(0, len(inserted)-mostKeystrokes)
		inserted, typed = inserted[:cut], inserted[cut:]
	}
	if err := a.Press(ctx, field.Document, keys...); err != nil {
		return err
	}
	if len(inserted) > 0 {
		if err := dispatch(ctx, a, input.InsertText, input.InsertTextParams{Text: string(inserted)}); err != nil {
			return err
		}
	}
	if field.kind == "code" && !appends {
		return a.pasteIfRewritten(ctx, field, text, selectAll)
	}
	keys = nil
	for _, character := range typed {
		keys = append(keys, Chord{key: keyFor(character)})
	}
	return a.Press(ctx, field.Document, keys...)
}

func (a *Action) pasteIfRewritten(ctx context.Context, field Field, text, selectAll string) error {
	d := field.Document
	var isRewritten bool
	if err := d.Call(ctx, nil, "nextFrame"); err != nil {
		return err
	}
	if err := d.Call(ctx, &isRewritten, "isRewritten", field.ID, text); err != nil || !isRewritten {
		return err
	}
	if err := a.Press(ctx, d, mustParseChords(selectAll)...); err != nil {
		return err
	}
	return d.Call(ctx, nil, "paste", field.ID, text)
}

// hearsKeys reports whether the page listens for the keys typed into the element. If it doesn't,
// inserting the text at once is the same to it, and ten times as fast.
func (e Element) hearsKeys(ctx context.Context) (bool, error) {
	d := e.Document
	path, err := d.Nodes(ctx, "keyPath", e.ID)
	if err != nil {
		return false, err
	}
	for _, subject := range []struct {
		expression string
		depth      int64
	}{{"document", -1}, {"window", 0}} {
		object, err := d.evaluateInPage(ctx, subject.expression)
		if err != nil {
			return false, err
		}
		listeners, err := d.listenersOf(ctx, object, subject.depth)
		if err != nil {
			return false, err
		}
		// The window is no node, so its listeners come under 0.
		for _, node := range append(path, Node{}) {
			if slices.ContainsFunc(listeners[node.ID], func(kind string) bool { return strings.HasPrefix(kind, "key") }) {
				return true, nil
			}
		}
	}
	return false, nil
}

// Press sends keys to whatever has the focus, which the caller knows to be in this document.
func (a *Action) Press(ctx context.Context, document *Document, chords ...Chord) error {
	a.actIn(document)
	var events []input.DispatchKeyEventParams
	for _, chord := range chords {
		events = append(events, chord.events(a.browser.isMac)...)
	}
	return dispatch(ctx, a, input.DispatchKeyEvent, events...)
}

// Focus gives an element the focus, unless something covers it.
func (a *Action) Focus(ctx context.Context, element Element) error {
	if _, err := a.reach(ctx, element, true); err != nil {
		return err
	}
	a.actIn(element.Document)
	return element.Document.Call(ctx, nil, "focus", element.ID)
}

// pick sets an input that is picked and not typed, and returns the value as the input spells it.
func (a *Action) pick(ctx context.Context, field Field, text string) (string, error) {
	var picked struct {
		Keys  []string `json:"keys"`
		Value string   `json:"value"`
	}
	if err := field.Document.Call(ctx, &picked, "pickValue", field.ID, text); err != nil {
		return "", err
	}
	return picked.Value, a.nudge(ctx, field.Document, picked.Keys)
}

// nudge presses the keys that make Chrome announce a value that was put in place; see pickers.js.
func (a *Action) nudge(ctx context.Context, document *Document, keys []string) error {
	defer document.Tell("endNudge")
	if len(keys) == 0 {
		return nil
	}
	return a.Press(ctx, document, mustParseChords(strings.Join(keys, " "))...)
}

// Select chooses options of a select element, by label or value.
func (a *Action) Select(ctx context.Context, element Element, values []string) error {
	d := element.Document
	var found struct {
		Options []int `json:"options"`
		IsList  bool  `json:"isList"`
	}
	if err := d.Call(ctx, &found, "findOptions", element.ID, values); err != nil {
		return err
	}
	if found.IsList {
		press := PlainPress
		for _, option := range found.Options {
			if err := a.Click(ctx, Element{d, option}, press); err != nil {
				return err
			}
			if press.Modifiers = control; a.browser.isMac {
				press.Modifiers = meta
			}
		}
		return a.confirm(ctx, d, "confirmPick", element.ID, found.Options)
	}
	if _, err := a.reach(ctx, element, true); err != nil {
		return err
	}
	a.actIn(d)
	var keys []string
	if err := d.Call(ctx, &keys, "pickOption", element.ID, found.Options[0]); err != nil {
		return err
	}
	if err := a.nudge(ctx, d, keys); err != nil {
		return err
	}
	return a.settleAndConfirm(ctx, d, "confirmPick", element.ID, found.Options)
}
