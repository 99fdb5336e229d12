package a11y

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	mostElsewhere = 12
	mostEchoes    = 5
	// A diff of fewer lines than this is easier to read than the view, however small the view.
	shortDiff = 8
	// mostCompared bounds the table of the comparison. Past it the view has changed too much to matter.
	mostCompared = 1 << 20
)

var optionsState = regexp.MustCompile(` options="(?:[^"\\]|\\.)*"`)

// change is a line that was added (+), removed (-) or altered (~).
type change struct {
	Mark string `json:"mark"`
	Line Line   `json:"line"`
}

// Changes returns how the view differs from the one that the caller last got, or the view itself
// where most of it does. It is empty if nothing differs.
// filled holds the values that the caller has just put into fields. Where those are many, and hold just that,
// they are counted and not listed.
func (p *Page) Changes(ctx context.Context, filled map[cdp.Element]string) (string, error) {
	view, err := p.viewport(ctx, false)
	if err != nil {
		return "", err
	}
	earlier := p.seen
	p.seen = view
	if earlier == nil || earlier.document != view.document {
		return p.renderView(view), nil
	}
	changes, kept := diff(earlier.Lines, view.Lines)
	changes, omitted := withoutEchoes(changes, earlier.Lines, filled)
	var parts []string
	if earlier.Modal != view.Modal || (len(changes) > shortDiff && (kept*2 < len(earlier.Lines) || len(changes) >= len(view.Lines))) {
		parts = []string{p.renderView(view)}
	} else {
		parts = append(view.header(earlier), p.renderChanges(changes)...)
		if omitted > 0 {
			parts = append(parts, fmt.Sprintf("filled: %d fields, each as given", omitted))
		}
		if earlier.Above.distance() != view.Above.distance() {
			parts = append(append(parts, view.Above.describe("above:", "under")...), view.Below.describe("below:", "with")...)
		}
	}
	if elsewhere := view.Elsewhere; len(elsewhere) > 0 {
		label := "elsewhere: outside the viewport"
		if len(elsewhere) > mostElsewhere {
			label, elsewhere = label+", among more", elsewhere[:mostElsewhere]
		}
		parts = append(append(parts, label), p.renderChanges(elsewhere)...)
	}
	return strings.Join(parts, "\n"), nil
}

var valueState = regexp.MustCompile(`^value="(?:[^"\\]|\\.)*" ?`)

// withoutEchoes drops the changes that say no more than that a field holds what it was given.
func withoutEchoes(changes []change, before []Line, filled map[cdp.Element]string) ([]change, int) {
	rest := slices.DeleteFunc(slices.Clone(changes), func(each change) bool {
		value, wasFilled := filled[each.Line.element()]
		i := slices.IndexFunc(before, func(old Line) bool { return wasFilled && old.element() == each.Line.element() })
		if i < 0 || each.Mark != "~" || before[i].Name != each.Line.Name {
			return false
		}
		if isTicked, err := strconv.ParseBool(value); err == nil && each.Line.Role == "checkbox" {
			ticked, unticked := each.Line.States, before[i].States
			if !isTicked {
				ticked, unticked = unticked, ticked
			}
			return ticked == "checked" && unticked == ""
		}
		others := valueState.ReplaceAllString(optionsState.ReplaceAllString(before[i].States, ""), "")
		return each.Line.States == strings.TrimSpace("value="+words.Quote(value)+" "+others)
	})
	if omitted := len(changes) - len(rest); omitted > mostEchoes {
		return rest, omitted
	}
	return changes, 0
}

// Forget makes the next Changes return the whole view.
func (p *Page) Forget() {
	p.seen = nil
}

func (b *beyond) distance() float64 {
	if b == nil {
		return 0
	}
	return b.Screens
}

// renderChanges indents a line only under a line that is shown too.
// A bare container says nothing without what is in it, and is left out.
func (p *Page) renderChanges(changes []change) (rendered []string) {
	var open []change
	for i, each := range changes {
		holdsNext := i+1 < len(changes) && changes[i+1].Mark == each.Mark && changes[i+1].Line.Depth > each.Line.Depth
		if line := each.Line; line.Name+line.States == "" && line.ID == 0 && !holdsNext {
			continue
		}
		for len(open) > 0 && (open[len(open)-1].Line.Depth >= each.Line.Depth || open[len(open)-1].Mark != each.Mark || each.Mark == "~") {
			open = open[:len(open)-1]
		}
		line := each.Line
		line.Depth = len(open)
		if each.Mark == "-" {
			line.States = ""
		}
		rendered = append(rendered, each.Mark+" "+p.Render([]Line{line}))
		open = append(open, each)
	}
	return rendered
}

// identity is what makes two lines the same thing, however their states differ.
type identity struct {
	element          cdp.Element
	role, name, near string
}

// identities names each line by its element if both views have that, and otherwise by what it says.
// So a list that the page rendered anew shows as altered refs, and not as removed and added.
func identities(lines, others []Line) []identity {
	inOthers := map[cdp.Element]bool{}
	for _, line := range others {
		inOthers[line.element()] = true
	}
	result := make([]identity, len(lines))
	for i, line := range lines {
		if line.ID != 0 && inOthers[line.element()] {
			result[i] = identity{element: line.element()}
		} else {
			result[i] = identity{role: line.Role, name: line.Name, near: line.Near}
		}
	}
	return result
}

// diff returns the changes that turn one list of lines into another, and how many lines are in both.
func diff(before, after []Line) (changes []change, kept int) {
	old, now := identities(before, after), identities(after, before)
	common := commonLengths(old, now)
	for i, j := 0, 0; i < len(old) || j < len(now); {
		switch {
		case i < len(old) && j < len(now) && old[i] == now[j]:
			a, b := before[i], after[j]
			if a.Role != b.Role || a.Name != b.Name || a.States != b.States || (a.Near != b.Near && b.Role != "textbox" && b.Role != "clickable") || a.ID != b.ID || (a.ID != 0 && a.document != b.document) {
				if options := optionsState.FindString(a.States); options != "" {
					b.States = strings.Replace(b.States, options, "", 1)
				}
				changes = append(changes, change{"~", b})
			}
			i, j, kept = i+1, j+1, kept+1
		case j == len(now) || (i < len(old) && common(i+1, j) >= common(i, j+1)):
			changes = append(changes, change{"-", before[i]})
			i++
		default:
			changes = append(changes, change{"+", after[j]})
			j++
		}
	}
	return changes, kept
}

// commonLengths returns the length of the longest common subsequence of a[i:] and b[j:].
func commonLengths(a, b []identity) func(i, j int) uint16 {
	if len(a)*len(b) > mostCompared {
		return func(int, int) uint16 { return 0 }
	}
	width := len(b) + 1
	table := make([]uint16, (len(a)+1)*width)
	for i, first := range slices.Backward(a) {
		for j, second := range slices.Backward(b) {
			if first == second {
				table[i*width+j] = table[(i+1)*width+j+1] + 1
			} else {
				table[i*width+j] = max(table[(i+1)*width+j], table[i*width+j+1])
			}
		}
	}
	return func(i, j int) uint16 { return table[i*width+j] }
}
