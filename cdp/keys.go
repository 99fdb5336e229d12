package cdp

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp/kb"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// Modifiers is a set of held modifier keys.
type Modifiers int64

const (
	alt     = Modifiers(kb.ModifierAlt)
	control = Modifiers(kb.ModifierCtrl)
	meta    = Modifiers(kb.ModifierMeta)
	shift   = Modifiers(kb.ModifierShift)
)

var modifierKeys = []struct {
	bit Modifiers
	key kb.Key
}{
	{control, kb.Key{Key: "Control", Code: "ControlLeft", Windows: 17}},
	{alt, kb.Key{Key: "Alt", Code: "AltLeft", Windows: 18}},
	{shift, kb.Key{Key: "Shift", Code: "ShiftLeft", Windows: 16}},
	{meta, kb.Key{Key: "Meta", Code: "MetaLeft", Windows: 91}},
}

var keyAliases = map[string]string{
	"ctrl": "control", "cmd": "meta", "command": "meta", "option": "alt", "esc": "escape", "return": "enter", "del": "delete",
	"up": "arrowup", "down": "arrowdown", "left": "arrowleft", "right": "arrowright",
}

// namedKeys holds the keys that have a name, in lower case.
var namedKeys = sync.OnceValue(func() map[string]kb.Key {
	keys := map[string]kb.Key{"space": *kb.Keys[' ']}
	for _, key := range kb.Keys {
		if utf8.RuneCountInString(key.Key) > 1 {
			keys[strings.ToLower(key.Key)] = *key
		}
	}
	return keys
})

func canonicalKeyName(name string) string {
	if alias, ok := keyAliases[strings.ToLower(name)]; ok {
		return alias
	}
	return strings.ToLower(name)
}

// ParseModifiers reads names such as Control and Shift.
func ParseModifiers(names []string) (held Modifiers, err error) {
next:
	for _, name := range names {
		for _, modifier := range modifierKeys {
			if strings.ToLower(modifier.key.Key) == canonicalKeyName(name) {
				held |= modifier.bit
				continue next
			}
		}
		return 0, fault.New(fault.BadInput, "%q is not a modifier. Use Control, Alt, Shift or Meta.", name)
	}
	return held, nil
}

// Names lists the keys that are held.
func (m Modifiers) Names() (names []string) {
	for _, modifier := range modifierKeys {
		if m&modifier.bit != 0 {
			names = append(names, modifier.key.Key)
		}
	}
	return names
}

// Chord is one key with the modifiers that are held for it.
type Chord struct {
	key  kb.Key
	held Modifiers
	// Name is the chord as it was written.
	Name string
}

// ParseChords reads keys such as "Control+a Delete".
func ParseChords(text string) (chords []Chord, err error) {
	for word := range strings.FieldsSeq(text) {
		names := strings.Split(word, "+")
		if strings.HasSuffix(word, "++") || word == "+" {
			names = append(names[:len(names)-2], "+")
		}
		name := names[len(names)-1]
		chord := Chord{Name: word}
		if chord.held, err = ParseModifiers(names[:len(names)-1]); err != nil {
			return nil, err
		}
		var isNamed bool
		if chord.key, isNamed = namedKeys()[canonicalKeyName(name)]; !isNamed {
			if utf8.RuneCountInString(name) != 1 {
				return nil, unknownKey(name)
			}
			character, _ := utf8.DecodeRuneInString(name)
			if chord.held&shift != 0 {
				character = shifted(character)
			} else if chord.held != 0 {
				// People write Control+A and mean no Shift.
				character = unicode.ToLower(character)
			}
			chord.key = keyFor(character)
		}
		chords = append(chords, chord)
	}
	if len(chords) == 0 {
		return nil, fault.New(fault.BadInput, `keys is empty. Give keys such as "Enter", "Space" or "Control+a Delete".`)
	}
	return chords, nil
}

// shifted returns what a key types with Shift held, on a US keyboard.
func shifted(character rune) rune {
	for other := '!'; other <= '~'; other++ {
		if key := keyFor(other); key.Shift && key.Code == keyFor(character).Code {
			return other
		}
	}
	return unicode.ToUpper(character)
}

func unknownKey(name string) error {
	hint := "To enter text, use browser_type."
	if closest := suggest.Closest(name, slices.Sorted(maps.Keys(namedKeys()))); closest != "" {
		hint = "Did you mean " + namedKeys()[closest].Code + "? " + hint
	}
	return fault.New(fault.BadInput, "%q is not a key. %s", name, hint)
}

func mustParseChords(text string) []Chord {
	chords, err := ParseChords(text)
	if err != nil {
		panic(err)
	}
	return chords
}

func keyFor(character rune) kb.Key {
	// kb gives named keys code points that real letters also have, so only its ASCII part is taken.
	if key := kb.Keys[character]; key != nil && character < unicode.MaxASCII {
		return *key
	}
	return kb.Key{Key: string(character), Text: string(character), Print: true}
}

func (c Chord) isShortcut(letters string) bool {
	return c.held&(control|meta) != 0 && len(c.key.Key) == 1 && strings.Contains(letters, strings.ToLower(c.key.Key))
}

// Pastes reports whether the chord inserts the clipboard.
func (c Chord) Pastes() bool {
	return c.isShortcut("v") || c.key.Key == "Paste" || (c.key.Key == "Insert" && c.held&shift != 0)
}

// Copies reports whether the chord overwrites the clipboard.
func (c Chord) Copies() bool {
	return c.isShortcut("cx") || c.key.Key == "Copy" || c.key.Key == "Cut" ||
		(c.key.Key == "Insert" && c.held&control != 0) || (c.key.Key == "Delete" && c.held&shift != 0)
}

// Activates reports whether the chord is Enter or Space, which submit forms and press buttons.
func (c Chord) Activates() bool {
	return c.key.Key == "Enter" || c.key.Key == " "
}

// OnlyMoves reports whether the chord does no more than move the focus or the caret, or close something.
func (c Chord) OnlyMoves() bool {
	return c.held&^shift == 0 && (strings.HasPrefix(c.key.Key, "Arrow") || slices.Contains([]string{"Tab", "Escape", "Home", "End", "PageUp", "PageDown"}, c.key.Key))
}

// IsTab reports whether the chord is Tab.
func (c Chord) IsTab() bool {
	return c.key.Key == "Tab"
}

// IsEnter reports whether the chord is Enter.
func (c Chord) IsEnter() bool {
	return c.key.Key == "Enter"
}

// IsPlainCharacter reports whether the chord types or deletes one character.
func (c Chord) IsPlainCharacter() bool {
	return c.held&^shift == 0 && !c.IsEnter() && (c.key.Print || c.key.Key == "Backspace" || c.key.Key == "Delete")
}

func (c Chord) events(isMac bool) []input.DispatchKeyEventParams {
	var downs, ups []input.DispatchKeyEventParams
	var held Modifiers
	add := func(key kb.Key, bit Modifiers) {
		up := input.DispatchKeyEventParams{
			Type: input.DispatchKeyEventTypeKeyUp, Key: key.Key, Code: key.Code, WindowsVirtualKeyCode: key.Windows, Modifiers: int64(held),
		}
		held |= bit
		down := up
		down.Type, down.Modifiers = input.DispatchKeyEventTypeRawKeyDown, int64(held)
		downs, ups = append(downs, down), slices.Insert(ups, 0, up)
	}
	for _, modifier := range modifierKeys {
		if c.held&modifier.bit != 0 {
			add(modifier.key, modifier.bit)
		}
	}
	if c.key.Shift {
		held |= shift
	}
	add(c.key, 0)
	down := &downs[len(downs)-1]
	if c.key.Print && c.held&^shift == 0 {
		down.Type, down.Text, down.UnmodifiedText = input.DispatchKeyEventTypeKeyDown, c.key.Text, c.key.Text
	}
	if isMac {
		down.Commands = c.macCommands()
	}
	return append(downs, ups...)
}
