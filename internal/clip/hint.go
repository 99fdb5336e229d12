package clip

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// learnedFile lies in the project's folder, so that what was erased stays erased when that is renamed or copied.
const learnedFile = ".hints.json"

// learned is what the person has said of a project's hints.
type learned struct {
	Version int `json:"version"`
	// Erased is the time up to which clips teach nothing.
	Erased    time.Time `json:"erased,omitzero"`
	Confirmed []string  `json:"confirmed,omitempty"`
	// Rejected holds digests, as those pages are no part of the project.
	Rejected []string `json:"rejected,omitempty"`
}

func readLearned(root *os.Root, project string) (l learned, err error) {
	content, err := root.ReadFile(path.Join(project, learnedFile))
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &l)
	}
	if l.Version > format {
		err = fmt.Errorf("a newer tabwarden wrote its format %d", l.Version)
	}
	if err != nil {
		return l, fmt.Errorf("can't read %s in %q (%w). Erase what was learned to start afresh", learnedFile, project, err)
	}
	return l, nil
}

func (l learned) write(root *os.Root, project string) error {
	l.Version = format
	content, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return writeWhole(root, path.Join(project, learnedFile), append(content, '\n'))
}

// pagesOf returns the pages that are known to be a project's.
func (l learned) pagesOf(project Project) map[string]address {
	sources, pages := slices.Clone(l.Confirmed), map[string]address{}
	for _, clip := range project.Clips {
		if clip.Latest().Date.After(l.Erased) {
			sources = append(sources, clip.Source)
		}
	}
	for _, source := range sources {
		if where, isWeb := addressOf(source); isWeb && !slices.Contains(l.Rejected, digest(where.page())) {
			pages[where.page()] = where
		}
	}
	return pages
}

// Patterns let the panel tell that a page may belong to a project. They hold no name and no address.
type Patterns struct {
	Salt     string    `json:"salt"`
	Trackers []string  `json:"trackers"`
	Projects []Pattern `json:"projects"`
}

// Pattern holds the salted digests of the pages and places that are, and that aren't, one project's.
type Pattern struct {
	ID       string   `json:"id"`
	Learned  []string `json:"learned"`
	Rejected []string `json:"rejected"`
}

// Hints is a shelf as the panel's hint sees it.
type Hints struct {
	shelf Shelf
	// key keeps a project's name from being guessed from its ID.
	key string
}

// Hints returns a shelf's hints, whose IDs hold for as long as it does.
func (s Shelf) Hints() Hints {
	return Hints{s, rand.Text()}
}

// Patterns returns those of every project that has any.
func (h Hints) Patterns() (Patterns, error) {
	patterns := Patterns{rand.Text(), trackers, []Pattern{}}
	salted := func(digests []string) []string {
		all := []string{}
		for _, each := range digests {
			all = append(all, digest(patterns.Salt+each))
		}
		slices.Sort(all)
		return all
	}
	err := h.shelf.read(func(root *os.Root) error {
		names, err := projectNames(root)
		for _, name := range names {
			// Without its file, what was erased or rejected is unknown, so the project gives no hint.
			if l, err := readLearned(root, name); err == nil {
				pages := l.pagesOf(readProject(root, name))
				var digests []string
				for _, known := range slices.AppendSeq(slices.Collect(maps.Keys(pages)), maps.Keys(placesOf(pages))) {
					digests = append(digests, digest(known))
				}
				if digests != nil {
					patterns.Projects = append(patterns.Projects, Pattern{digest(h.key + name), salted(digests), salted(l.Rejected)})
				}
			}
		}
		return err
	})
	return patterns, err
}

// Name returns the name of the project behind a pattern.
func (h Hints) Name(id string) (name string, err error) {
	err = h.shelf.read(func(root *os.Root) error {
		names, err := projectNames(root)
		if i := slices.IndexFunc(names, func(each string) bool { return digest(h.key+each) == id }); i >= 0 {
			name = names[i]
		} else if err == nil {
			err = fault.New(fault.NotFound, "that project has been renamed or deleted.")
		}
		return err
	})
	return name, err
}

// Answer takes the person's word on a hint: confirm, reject-page or reject-place. Only what redact leaves of the URL is stored.
func (s Shelf) Answer(name, url, answer string, redact func(string) string) error {
	where, isWeb := addressOf(url)
	if !isWeb {
		return fault.New(fault.BadInput, "only http and https pages belong to projects.")
	}
	return s.change(func(root *os.Root) error {
		project, err := findProject(root, name)
		if err != nil {
			return err
		}
		l, err := readLearned(root, project.Name)
		if err != nil {
			return err
		}
		page := digest(where.page())
		switch answer {
		case "confirm":
			l.Rejected = slices.DeleteFunc(l.Rejected, func(each string) bool { return each == page })
			l.Confirmed = append(l.Confirmed, redact(url))
		case "reject-place":
			places := placesOf(l.pagesOf(project))
			for depth := len(where.segments); depth >= 0; depth-- {
				if places[where.place(depth)] {
					l.Rejected = append(l.Rejected, digest(where.place(depth)))
					break
				}
			}
			fallthrough
		case "reject-page":
			l.Rejected = append(l.Rejected, page)
		default:
			return fault.New(fault.BadInput, "the answer must be confirm, reject-page or reject-place.")
		}
		l.Confirmed, l.Rejected = slices.Compact(slices.Sorted(slices.Values(l.Confirmed))), slices.Compact(slices.Sorted(slices.Values(l.Rejected)))
		return l.write(root, project.Name)
	})
}

// Forget erases what was learned of a project or, given no name, of all. The clips stay, and teach nothing again.
func (s Shelf) Forget(name string) error {
	return s.change(func(root *os.Root) error {
		names, err := projectNames(root)
		if name != "" {
			names = []string{name}
		}
		for _, each := range names {
			project, missing := findProject(root, each)
			if missing != nil {
				return missing
			}
			l := learned{Erased: time.Now().UTC()}
			// A clip from a machine whose clock runs ahead is erased too.
			if len(project.Clips) > 0 && project.Clips[0].Latest().Date.After(l.Erased) {
				l.Erased = project.Clips[0].Latest().Date
			}
			err = errors.Join(err, l.write(root, project.Name))
		}
		return err
	})
}
