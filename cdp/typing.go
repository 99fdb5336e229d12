package cdp

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/chromedp/cdproto/input"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// mostKeystrokes bounds key-by-key typing. No mask is longer, so the rest is inserted at once.
const mostKeystrokes = 200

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
	case field.Kind == "line" && strings.Contains(text, "\n"):
		return fault.New(fault.BadInput, "the field takes one line. To press Enter after typing, set submit.")
	case field.Kind != "line" && typing.IsSecret:
		return fault.New(fault.Denied, "a named secret goes only into a one-line field, where it can be kept from view.")
	}
	if typing.IsSecret {
		if err := d.Call(ctx, nil, "markSecretField", field.ID, len(utf16.Encode([]rune(text)))); err != nil {
			return err
		}
	}
	confirmation, check := "confirmTyping", []any{field.ID, text, typing.Submit}
	var heard audience
	var err error
	if slices.Contains([]string{"line", "area", "rich", "code"}, field.Kind) {
		heard, err = a.enter(ctx, field, text, typing.Append)
	} else if heard, err = a.readyField(ctx, field.Element, a.within(ctx, field.Element)); err == nil {
		confirmation = "confirmPick"
		check[1], err = a.pick(ctx, field, text)
	}
	if err != nil {
		return err
	}
	if !typing.Submit {
		return a.settleField(ctx, field.Element, heard, confirmation, check...)
	}
	if a.confirm(ctx, d, nil, confirmation, check...) != nil {
		// A framework may put the value in place a moment later.
		if err := a.settleAndConfirm(ctx, d, confirmation, check...); err != nil {
			return err
		}
	}
	return a.Press(ctx, d, mustParseChords("Enter")...)
}

// focusedField is how a field stands once it is ready for typing.
type focusedField struct {
	IsEmpty   bool `json:"isEmpty"`
	MaxLength int  `json:"maxLength"`
}

func (a *Action) enter(ctx context.Context, field Field, text string, appends bool) (audience, error) {
	var state *focusedField
	heard, err := a.readyField(ctx, field.Element, func() error {
		if field.Document.Parent() == nil {
			// The usual case, in one round trip.
			if err := field.Document.Call(ctx, &state, "aimToType", field.ID, appends); err != nil || state != nil {
				return err
			}
		}
		if _, err := a.reach(ctx, field.Element, true); err != nil {
			return err
		}
		return field.Document.Call(ctx, &state, "beginTyping", field.ID, appends)
	})
	if err != nil {
		return heard, err
	}
	return heard, a.write(ctx, field, *state, text, appends, heard)
}

func (a *Action) write(ctx context.Context, field Field, state focusedField, text string, appends bool, heard audience) error {
	isEditor := field.Kind == "rich" || field.Kind == "code"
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

	inserted, typed := splitForKeys(text, state.MaxLength, heard)
	if isEditor {
		inserted, typed = text, ""
	}
	if err := a.Press(ctx, field.Document, keys...); err != nil {
		return err
	}
	if inserted != "" {
		if err := dispatch(ctx, a, input.InsertText, input.InsertTextParams{Text: inserted}); err != nil {
			return err
		}
	}
	if field.Kind == "code" && !appends {
		return a.pasteIfRewritten(ctx, field, text, selectAll)
	}
	keys = nil
	for _, character := range typed {
		keys = append(keys, Chord{key: keyFor(character)})
	}
	return a.Press(ctx, field.Document, keys...)
}

var prose = regexp.MustCompile(`^[\pL\pM'.!?]+( [\pL\pM'.!?]+)+$`)

// splitForKeys says how much of a text is inserted at once, which is ten times as fast, and what is then typed key by key.
func splitForKeys(text string, maxLength int, heard audience) (inserted, typed string) {
	runes := []rune(text)
	hearsOwn, hearsDelegated := hears(keyEvent, heard.own), hears(keyEvent, heard.delegated)
	keys := min(len(runes), mostKeystrokes)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		// As keys, these would be Enter, Tab and Backspace.
		keys = 0
	case maxLength == 1:
		// A row of one-digit boxes moves the focus on at each character.
	case (!hearsOwn && !hearsDelegated) || (maxLength >= 0 && len(runes) > maxLength):
		// The page can't tell the difference, or the text would run over into the next field.
		keys = 0
	case !hearsOwn && prose.MatchString(text):
		// No mask takes words. A listener further up is there for Enter, or to see that there was typing.
		keys = 1
	}
	return string(runes[:len(runes)-keys]), string(runes[len(runes)-keys:])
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

// Press sends keys to whatever has the focus, which the caller knows to be in this document.
func (a *Action) Press(ctx context.Context, document *Document, chords ...Chord) error {
	a.actIn(document)
	var events []input.DispatchKeyEventParams
	for _, chord := range chords {
		events = append(events, chord.events(a.browser.isMac)...)
	}
	if err := dispatch(ctx, a, input.DispatchKeyEvent, events...); err != nil || len(chords) == 0 || !chords[len(chords)-1].IsTab() {
		return err
	}
	return a.confirm(ctx, document, nil, "focusArrival")
}

// Focus gives an element the focus, unless something covers it.
func (a *Action) Focus(ctx context.Context, element Element) error {
	if _, err := a.reach(ctx, element, true); err != nil {
		return err
	}
	a.actIn(element.Document)
	return element.Document.Call(ctx, nil, "focus", element.ID)
}
