// Package clip keeps pages and selections in projects, which are plain folders of Markdown files, and learns where
// each project's pages lie. The files are the only record, so a person may edit, move and rename them.
package clip

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/unicode/norm"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
)

// The kinds of clip.
const (
	Page      = "page"
	Selection = "selection"
)

// Shelf is the folder that holds the projects.
type Shelf string

// ShelfOf returns the configured shelf.
func ShelfOf(settings *config.Config) Shelf {
	return Shelf(cmp.Or(settings.Clips.Root, filepath.Join(settings.Home, "clips")))
}

// Project is one folder. Its newest clip comes first.
type Project struct {
	Name  string `json:"name"`
	Clips []Clip `json:"clips"`
	// Problems name the files that claim to be clips and can't be read.
	Problems []string `json:"problems"`
}

// Clip is a selection, or all versions of a page from the oldest on.
type Clip struct {
	ID       string    `json:"id"`
	Kind     string    `json:"kind"`
	Title    string    `json:"title"`
	Source   string    `json:"source"`
	Versions []Version `json:"versions"`
}

// Version is one file.
type Version struct {
	File string    `json:"file"`
	Date time.Time `json:"date"`
	Text string    `json:"-"`

	header header
}

// Latest returns the newest version.
func (c Clip) Latest() Version {
	return c.Versions[len(c.Versions)-1]
}

// Diff returns the unified difference between two versions, which is empty if they read the same.
func Diff(from, to Version) string {
	return udiff.Unified(from.File, to.File, from.Text, to.Text)
}

// read lets look at the shelf. Nothing that it does can leave the folder, by a link or otherwise.
func (s Shelf) read(look func(*os.Root) error) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return fmt.Errorf("can't make the folder for clips (%w). Check clips.root in the config", err)
	}
	root, err := os.OpenRoot(string(s))
	if err != nil {
		return err
	}
	defer root.Close()
	return look(root)
}

// change is read with other writers shut out, in this process and in others.
func (s Shelf) change(alter func(*os.Root) error) error {
	return s.read(func(root *os.Root) error {
		return store.Locked(filepath.Join(string(s), ".lock"), func() error { return alter(root) })
	})
}

// Projects returns every project, by name.
func (s Shelf) Projects() (projects []Project, err error) {
	projects = []Project{}
	err = s.read(func(root *os.Root) error {
		names, err := projectNames(root)
		for _, name := range names {
			projects = append(projects, readProject(root, name))
		}
		return err
	})
	return projects, err
}

// Project returns the project of a name.
func (s Shelf) Project(name string) (project Project, err error) {
	err = s.read(func(root *os.Root) error {
		project, err = findProject(root, name)
		return err
	})
	return project, err
}

// Clip returns the clip that has this ID, or a version in this file.
func (p Project) Clip(id string) (Clip, error) {
	for _, clip := range p.Clips {
		if _, err := clip.Version(id); clip.ID == id || err == nil {
			return clip, nil
		}
	}
	return Clip{}, fault.New(fault.NotFound, "the project %q has no clip %q.", p.Name, id)
}

// Version returns the version in a file.
func (c Clip) Version(file string) (Version, error) {
	if i := slices.IndexFunc(c.Versions, func(v Version) bool { return v.File == file }); i >= 0 {
		return c.Versions[i], nil
	}
	return Version{}, fault.New(fault.NotFound, "the clip has no file %q. It may have been renamed or deleted.", file)
}

func projectNames(root *os.Root) (names []string, err error) {
	entries, err := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// findProject compares names as macOS and Windows do, so that no two projects become one folder there.
func findProject(root *os.Root, name string) (Project, error) {
	names, err := projectNames(root)
	if err != nil {
		return Project{}, err
	}
	i := slices.Index(names, name)
	if i < 0 {
		i = slices.IndexFunc(names, func(each string) bool { return strings.EqualFold(norm.NFC.String(each), norm.NFC.String(name)) })
	}
	if i < 0 {
		return Project{}, fault.New(fault.NotFound, "there is no project %q.", name)
	}
	return readProject(root, names[i]), nil
}

func readProject(root *os.Root, name string) Project {
	project := Project{Name: name, Clips: []Clip{}, Problems: []string{}}
	entries, err := fs.ReadDir(root.FS(), name)
	if err != nil {
		project.Problems = append(project.Problems, fmt.Sprintf("The folder can't be read: %v.", err))
	}
	var versions []Version
	for _, entry := range entries {
		version := Version{File: entry.Name()}
		if !entry.Type().IsRegular() || !strings.EqualFold(path.Ext(version.File), ".md") {
			continue
		}
		content, err := root.ReadFile(path.Join(name, version.File))
		if err == nil {
			version.header, version.Date, version.Text, err = parse(content)
		}
		if err == nil {
			versions = append(versions, version)
		} else if !errors.Is(err, errStray) && !errors.Is(err, fs.ErrNotExist) {
			project.Problems = append(project.Problems, fmt.Sprintf("%s is left out: %v.", version.File, err))
		}
	}
	slices.SortStableFunc(versions, func(a, b Version) int { return a.Date.Compare(b.Date) })
	byID := map[string][]Version{}
	for _, version := range versions {
		id := version.header.clipID()
		byID[id] = append(byID[id], version)
	}
	for _, latest := range slices.Backward(versions) {
		if h, id := latest.header, latest.header.clipID(); byID[id] != nil {
			project.Clips = append(project.Clips, Clip{id, cmp.Or(h.Kind, Page), h.Title, h.Source, byID[id]})
			delete(byID, id)
		}
	}
	return project
}

// clipID is shared by the versions of a page. Each passage that is selected on it has its own.
func (h header) clipID() string {
	where, _ := addressOf(h.Source)
	if h.Kind == Selection {
		return digest(where.page() + "\n" + h.Digest)[:8]
	}
	return digest(where.page())[:8]
}
