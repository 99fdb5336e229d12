package a11y

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabwarden/tabwarden/internal/fixtures/seeded"
)

func drawLine(t *rapid.T, id int) Line {
	line := Line{Name: rapid.SampledFrom([]string{"Save", "Tea", "Milk", "Total"}).Draw(t, "name")}
	if line.Role = rapid.SampledFrom([]string{"", "heading", "button", "checkbox"}).Draw(t, "role"); line.Role == "button" || line.Role == "checkbox" {
		line.ID, line.States = id, rapid.SampledFrom([]string{"", "checked", "disabled"}).Draw(t, "states")
	}
	return line
}

// drawViews returns a view, and another that a page made of it by a few edits.
func drawViews(t *rapid.T) (before, after []Line, edits int) {
	for id := range rapid.IntRange(0, 25).Draw(t, "lines") {
		before = append(before, drawLine(t, id+1))
	}
	after, edits = slices.Clone(before), rapid.IntRange(0, 6).Draw(t, "edits")
	for edit := range edits {
		at := rapid.IntRange(0, len(after)).Draw(t, "at")
		kind := rapid.SampledFrom([]string{"add", "remove", "alter", "render anew", "move"}).Draw(t, "edit")
		switch {
		case kind == "add" || at == len(after):
			after = slices.Insert(after, at, drawLine(t, 100+edit))
		case kind == "remove":
			after = slices.Delete(after, at, at+1)
		case kind == "alter":
			after[at] = drawLine(t, cmp.Or(after[at].ID, 200+edit))
		case kind == "render anew" && after[at].ID != 0:
			after[at].ID = 300 + edit
		default:
			moved := after[at]
			after = append(slices.Delete(after, at, at+1), moved)
		}
	}
	return before, after, edits
}

// applies reports whether the changes, taken in their order, turn one view into the other. A diff gives no line
// numbers, so a reader has to find where each belongs: "~" replaces the line with its ref or, failing that, its words.
func applies(before []Line, changes []change, after []Line, failed map[[3]int]bool) bool {
	state := [3]int{len(before), len(changes), len(after)}
	if state == [3]int{} || failed[state] {
		return !failed[state]
	}
	failed[state] = true
	starts := func(lines []Line, line Line) bool { return len(lines) > 0 && fmt.Sprint(lines[0]) == fmt.Sprint(line) }
	if len(before) > 0 && starts(after, before[0]) && applies(before[1:], changes, after[1:], failed) {
		return true
	}
	if len(changes) == 0 {
		return false
	}
	switch line := changes[0].Line; changes[0].Mark {
	case "+":
		return starts(after, line) && applies(before, changes[1:], after[1:], failed)
	case "-":
		return starts(before, line) && applies(before[1:], changes[1:], after, failed)
	default:
		isMeant := len(before) > 0 && ((line.ID != 0 && before[0].ID == line.ID) || (before[0].Role == line.Role && before[0].Name == line.Name))
		return isMeant && !starts(before, line) && starts(after, line) && applies(before[1:], changes[1:], after[1:], failed)
	}
}

func TestApplyingADiffGivesTheNewView(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		before, after, edits := drawViews(t)
		changes, kept := diff(before, after)
		if !applies(before, changes, after, map[[3]int]bool{}) {
			t.Fatalf("%v with %v isn't %v", before, changes, after)
		}
		marks := map[string]int{}
		for _, each := range changes {
			marks[each.Mark]++
		}
		if kept != len(before)-marks["-"] || marks["-"] > edits || marks["+"] > edits {
			t.Fatalf("%d edits gave %v, with %d of %d lines kept", edits, marks, kept, len(before))
		}
	})
}

func TestADiffOfViewsTooLongToCompareStillApplies(t *testing.T) {
	var before []Line
	for id := range 1100 {
		before = append(before, Line{Role: "button", ID: id + 1})
	}
	after := slices.Insert(slices.Clone(before), 500, Line{Name: "New"})
	if changes, _ := diff(before, after); !applies(before, changes, after, map[[3]int]bool{}) {
		t.Error("it doesn't give the new view")
	}
}
