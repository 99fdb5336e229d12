// Package routine keeps what is known of sites: taught routines, the playbooks of learning runs, and the person's notes.
package routine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// The kinds of item.
const (
	KindRoutine  = "routine"
	KindPlaybook = "playbook"
	KindNote     = "note"
)

// Library is the data directory that holds them.
type Library string

// Item is one of any kind, as a list shows it.
type Item struct {
	ID         string              `json:"id"`
	Kind       string              `json:"kind"`
	Origin     string              `json:"origin"`
	Name       string              `json:"name"`
	Lines      []string            `json:"lines"`
	Parameters []runfile.Parameter `json:"parameters"`
}

func (l Library) pathOf(id string) string {
	return filepath.Join(string(l), "routines", id+".toml")
}

// Items lists all, by origin. A routine that can't be read is listed with the reason, so that it can be mended or deleted.
func (l Library) Items() ([]Item, error) {
	items, err := l.adviceItems()
	entries, _ := os.ReadDir(filepath.Dir(l.pathOf("")))
	for _, entry := range entries {
		id, isRoutine := strings.CutSuffix(entry.Name(), ".toml")
		if !isRoutine {
			continue
		}
		item := Item{ID: id, Kind: KindRoutine, Name: id, Parameters: []runfile.Parameter{}}
		if file, err := runfile.Read(l.pathOf(id)); err != nil {
			item.Lines = []string{err.Error()}
		} else {
			item.Name, item.Parameters = file.Name, append(item.Parameters, file.Parameters...)
			item.Origin = strings.Replace(file.Origin, "${site}", file.Vars["site"], 1)
			for _, step := range file.Steps {
				item.Lines = append(item.Lines, lineOf(step, file.Vars))
			}
		}
		items = append(items, item)
	}
	slices.SortStableFunc(items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(b.Kind, a.Kind)) })
	return items, err
}

func lineOf(step runfile.Step, vars map[string]string) string {
	return strings.NewReplacer("${site}", vars["site"], "${page}", vars["page"]).Replace(step.String())
}

// Find returns the item of an ID or a name.
func (l Library) Find(id string) (Item, error) {
	items, err := l.Items()
	var ids []string
	for _, item := range items {
		if ids = append(ids, item.ID); item.ID == id {
			return item, nil
		}
	}
	if named := slices.DeleteFunc(items, func(item Item) bool { return !strings.EqualFold(item.Name, id) }); len(named) == 1 {
		return named[0], nil
	}
	hint := "None is saved. The person teaches one in the side panel."
	if ids != nil {
		hint = suggest.Hint(id, ids)
	}
	return Item{}, cmp.Or(err, error(fault.New(fault.NotFound, "there is no routine, playbook or note %.60q. %s", id, hint)))
}

// Routine returns a routine's file.
func (l Library) Routine(id string) (Item, *runfile.File, error) {
	item, err := l.Find(id)
	if err != nil {
		return item, nil, err
	}
	if item.Kind != KindRoutine {
		return item, nil, fault.New(fault.BadInput, "a %s is only advice, and isn't run.", item.Kind)
	}
	file, err := runfile.Read(l.pathOf(item.ID))
	if err != nil {
		return item, nil, fault.New(fault.BadInput, "%v", err)
	}
	return item, file, nil
}

// Export returns a name to save an item under, and its text: a run file, or else JSON.
func (l Library) Export(id string) (name, text string, err error) {
	item, err := l.Find(id)
	if err != nil {
		return "", "", err
	}
	if item.Kind == KindRoutine {
		content, err := os.ReadFile(l.pathOf(item.ID))
		return item.ID + ".toml", string(content), err
	}
	content, err := json.MarshalIndent(item, "", "  ")
	return item.ID + ".json", string(content) + "\n", err
}

// Delete removes an item.
func (l Library) Delete(id string) error {
	item, err := l.Find(id)
	if err != nil {
		return err
	}
	if item.Kind == KindRoutine {
		return os.Remove(l.pathOf(item.ID))
	}
	return l.forget(item)
}

// Save stores a routine under an ID that replaces no other, and returns that.
func (l Library) Save(file *runfile.File) (id string, err error) {
	base := slugOf(file.Name, "-", "routine")
	err = store.Locked(filepath.Join(string(l), "routines.lock"), func() error {
		id = base
		for count := 2; exists(l.pathOf(id)); count++ {
			id = fmt.Sprintf("%s-%d", base, count)
		}
		return store.Put(l.pathOf(id), store.Unfinished, []byte(file.TOML()))
	})
	return id, err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// slugOf joins the first plain words of a text, or gives a fallback if it has none.
func slugOf(text, joint, fallback string) string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) })
	slug := strings.Join(words[:min(len(words), 5)], joint)
	if slug == "" || !unicode.IsLetter(rune(slug[0])) {
		return fallback
	}
	return slug[:min(len(slug), 40)]
}
