package cdp

import (
	"maps"
	"slices"
	"testing"
)

func commandsOf(keys string, isMac bool) (commands []string) {
	for _, event := range mustParseChords(keys)[0].events(isMac) {
		commands = append(commands, event.Commands...)
	}
	return commands
}

func TestMacEditingCommandsGoByTheWholeChord(t *testing.T) {
	cases := map[string][]string{
		"Cmd+A": {"selectAll"}, "Cmd+Shift+z": {"redo"}, "Shift+Option+Left": {"moveWordLeftAndModifySelection"},
		"Meta+Shift+Down": {"moveToEndOfDocumentAndModifySelection"}, "Meta+Alt+a": nil, "Control+a": nil, "ArrowLeft": nil,
	}
	// An entry that is spelt otherwise than a parsed chord would never be found.
	maps.Copy(cases, macEditing)
	for keys, want := range cases {
		if got := commandsOf(keys, true); !slices.Equal(got, want) || commandsOf(keys, false) != nil {
			t.Errorf("%s gives %q on macOS and %q elsewhere, not %q and none", keys, got, commandsOf(keys, false), want)
		}
	}
}
