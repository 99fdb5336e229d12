package a11y

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/words"
)

// Line is one line of the tree. Text has no role.
type Line struct {
	Depth  int    `json:"depth"`
	Role   string `json:"role"`
	Name   string `json:"name"`
	States string `json:"states"`
	// Near is the text beside a control that its name alone doesn't identify.
	Near string `json:"near"`
	// ID is set if the line has a ref.
	ID int `json:"id"`
	// Window is the part of a frame that is in view.
	Window []float64 `json:"window"`

	document *cdp.Document
}

func (l Line) element() cdp.Element {
	return cdp.Element{Document: l.document, ID: l.ID}
}

// labels are the words that start the lines which a result adds around the tree.
var labels = []string{"above:", "below:", "cursor:", "dialog:", "download:", "elsewhere:", "error:", "failed:", "filled:", "focus:", "modal:", "playbook:", "popup:", "shown briefly:", "status:", "still under way:", "tab:", "title:", "url:"}

// couldMislead reports whether a line of text could pass for a tree line, a diff marker or a label.
func couldMislead(text string) bool {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	first, rest, _ := strings.Cut(text, " ")
	switch {
	case first == "+" || first == "-" || first == "~" || slices.ContainsFunc(labels, func(label string) bool { return strings.HasPrefix(text, label) }):
		return true
	case isRole(first) && (rest == "" || rest[0] == '"' || rest[0] == '@'):
		return true
	case len(first) > 0 && first[0] == '"' && strings.HasSuffix(text, `"`):
		return true
	}
	return strings.Contains(text, " @e") || strings.ContainsFunc(text, words.BreaksLine)
}

func (p *Page) write(out *strings.Builder, line Line) {
	if line.Role == "" {
		if couldMislead(line.Name) {
			line.Name = words.Quote(line.Name)
		}
		out.WriteString(line.Name)
		return
	}
	out.WriteString(line.Role)
	if line.Name != "" {
		out.WriteString(" " + words.Quote(line.Name))
	}
	if line.ID != 0 {
		out.WriteString(" @e" + strconv.Itoa(p.refs.numberOf(line.element())))
	}
	if line.States != "" {
		out.WriteString(" " + line.States)
	}
	if line.Near != "" {
		out.WriteString(" near=" + words.Quote(line.Near))
	}
}

// Render writes lines as text, indented by depth.
func (p *Page) Render(lines []Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		out.WriteString(strings.Repeat("  ", line.Depth))
		p.write(&out, line)
	}
	return out.String()
}
