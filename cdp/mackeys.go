package cdp

import "strings"

// macEditing holds the editing shortcuts that macOS handles outside the page, and whose commands must so be named.
// The modifiers are in the order of Modifiers.Names.
var macEditing = map[string][]string{
	"Meta+a": {"selectAll"}, "Meta+c": {"copy"}, "Meta+x": {"cut"}, "Meta+v": {"paste"}, "Meta+z": {"undo"}, "Shift+Meta+Z": {"redo"},

	"Meta+ArrowLeft":        {"moveToLeftEndOfLine"},
	"Meta+ArrowRight":       {"moveToRightEndOfLine"},
	"Meta+ArrowUp":          {"moveToBeginningOfDocument"},
	"Meta+ArrowDown":        {"moveToEndOfDocument"},
	"Meta+Backspace":        {"deleteToBeginningOfLine"},
	"Shift+Meta+ArrowLeft":  {"moveToLeftEndOfLineAndModifySelection"},
	"Shift+Meta+ArrowRight": {"moveToRightEndOfLineAndModifySelection"},
	"Shift+Meta+ArrowUp":    {"moveToBeginningOfDocumentAndModifySelection"},
	"Shift+Meta+ArrowDown":  {"moveToEndOfDocumentAndModifySelection"},
	"Shift+Meta+Backspace":  {"deleteToBeginningOfLine"},

	"Alt+ArrowLeft":        {"moveWordLeft"},
	"Alt+ArrowRight":       {"moveWordRight"},
	"Alt+ArrowUp":          {"moveBackward", "moveToBeginningOfParagraph"},
	"Alt+ArrowDown":        {"moveForward", "moveToEndOfParagraph"},
	"Alt+Backspace":        {"deleteWordBackward"},
	"Alt+Delete":           {"deleteWordForward"},
	"Alt+Shift+ArrowLeft":  {"moveWordLeftAndModifySelection"},
	"Alt+Shift+ArrowRight": {"moveWordRightAndModifySelection"},
	"Alt+Shift+ArrowUp":    {"moveParagraphBackwardAndModifySelection"},
	"Alt+Shift+ArrowDown":  {"moveParagraphForwardAndModifySelection"},
	"Alt+Shift+Backspace":  {"deleteWordBackward"},
	"Alt+Shift+Delete":     {"deleteWordForward"},
}

func (c Chord) macCommands() []string {
	return macEditing[strings.Join(append(c.held.Names(), c.key.Key), "+")]
}
