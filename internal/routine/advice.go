package routine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/store"
)

const (
	longestNote   = 500
	mostPlaybooks = 3
	// MostMoves is the length of the longest playbook.
	MostMoves = 20
)

// Advice is what agents are told of an origin.
type Advice struct {
	Note      string     `json:"note,omitempty"`
	Playbooks []Playbook `json:"playbooks,omitempty"`
}

// Playbook is a path that once reached a goal. It has no room for the goal, an address or anything that was typed.
type Playbook []Move

// Move is a verb, and the role and name of a control.
type Move struct {
	Verb string `json:"verb"`
	Role string `json:"role,omitempty"`
	Name string `json:"name,omitempty"`
}

var (
	verbs        = strings.Fields("click type submit select set press hover drag upload dialog")
	controlRoles = strings.Fields("button link checkbox radio switch textbox searchbox combobox listbox slider spinbutton tab menuitem menuitemcheckbox menuitemradio option treeitem")
	// label is three plain words at most, with nothing that could be an address or a number of somebody's.
	label = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL\pM'’&-]+(?: [\pL\pM'’&-]+){0,2}[?…]?$`) })
)

// NewMove returns as much of a step as a playbook has room for, if that is anything.
func NewMove(verb, role, name string) (Move, bool) {
	if !slices.Contains(controlRoles, role) {
		role = ""
	}
	if role == "" || len([]rune(name)) > 24 || !label().MatchString(name) {
		name = ""
	}
	return Move{verb, role, name}, slices.Contains(verbs, verb)
}

// Lines words the moves. What a hand has added to the file beyond a move's room is left out.
func (p Playbook) Lines() (lines []string) {
	for _, stored := range p[:min(len(p), MostMoves)] {
		if move, ok := NewMove(stored.Verb, stored.Role, stored.Name); ok {
			line := strings.TrimSpace(move.Verb + " " + move.Role)
			if move.Name != "" {
				line += ` "` + move.Name + `"`
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (l Library) adviceFile() store.File[map[string]Advice] {
	return store.File[map[string]Advice](filepath.Join(string(l), "advice.json"))
}

// Advice returns what there is for an origin.
func (l Library) Advice(site origin.Origin) (Advice, error) {
	all, err := l.adviceFile().Read()
	return all[site.String()], err
}

func (l Library) change(site string, change func(*Advice)) error {
	_, err := l.adviceFile().Update(func(stored *map[string]Advice) error {
		all := map[string]Advice{}
		maps.Copy(all, *stored)
		advice := all[site]
		change(&advice)
		if all[site], *stored = advice, all; advice.Note == "" && len(advice.Playbooks) == 0 {
			delete(all, site)
		}
		return nil
	})
	return err
}

// SetNote stores the person's note for the origin of an address.
func (l Library) SetNote(address, text string) error {
	site, _ := origin.Of(address)
	switch text = strings.TrimSpace(text); {
	case !site.IsWeb():
		return fault.New(fault.BadInput, "a note is for a site, such as https://shop.example.")
	case text == "" || len(text) > longestNote:
		return fault.New(fault.BadInput, "a note must have from 1 to %d bytes.", longestNote)
	}
	return l.change(site.String(), func(advice *Advice) { advice.Note = text })
}

// Learn keeps a playbook, in place of the oldest if the origin has its most.
func (l Library) Learn(site origin.Origin, playbook Playbook) error {
	return l.change(site.String(), func(advice *Advice) {
		others := slices.DeleteFunc(advice.Playbooks, func(other Playbook) bool { return slices.Equal(other, playbook) })
		advice.Playbooks = slices.Concat(others[max(0, len(others)-mostPlaybooks+1):], []Playbook{playbook})
	})
}

func adviceItem(kind, site, name string, lines []string) Item {
	content := lines
	if kind == KindNote {
		content = nil
	}
	digest := sha256.Sum256(fmt.Append(nil, site, content))
	return Item{ID: fmt.Sprintf("%s-%x", kind, digest[:3]), Kind: kind, Origin: site, Name: name, Lines: lines, Parameters: []runfile.Parameter{}}
}

func (p Playbook) item(site string) Item {
	lines := p.Lines()
	return adviceItem(KindPlaybook, site, "Path to "+strings.Join(lines[max(0, len(lines)-1):], ""), lines)
}

func (l Library) adviceItems() ([]Item, error) {
	all, err := l.adviceFile().Read()
	items := []Item{}
	for site, advice := range all {
		if advice.Note != "" {
			items = append(items, adviceItem(KindNote, site, "Note", strings.Split(advice.Note, "\n")))
		}
		for _, playbook := range advice.Playbooks {
			items = append(items, playbook.item(site))
		}
	}
	return items, err
}

func (l Library) forget(item Item) error {
	return l.change(item.Origin, func(advice *Advice) {
		if item.Kind == KindNote {
			advice.Note = ""
		}
		advice.Playbooks = slices.DeleteFunc(advice.Playbooks, func(each Playbook) bool { return each.item(item.Origin).ID == item.ID })
	})
}
