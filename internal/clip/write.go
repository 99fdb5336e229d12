package clip

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
)

// Draft is what was read from a page, redacted.
type Draft struct {
	Kind, Title, Source, Text string
}

// Added says where a draft went.
type Added struct {
	Project string `json:"project"`
	Clip    string `json:"clip"`
	File    string `json:"file"`
	Version int    `json:"version"`
	// IsUnchanged says that the latest version had this text already, so that none was added.
	IsUnchanged bool `json:"unchanged"`
}

// Add puts a draft into a project, which is made if need be.
func (s Shelf) Add(name string, draft Draft) (added Added, err error) {
	where, isWeb := addressOf(draft.Source)
	if !isWeb {
		return added, fault.New(fault.BadInput, "only http and https pages can be clipped.")
	}
	if strings.TrimSpace(draft.Text) == "" {
		return added, fault.New(fault.NotFound, "the page shows no text to clip.")
	}
	text := tidy(draft.Text)
	h := header{Format: format, Kind: draft.Kind, Title: strings.Join(strings.Fields(strings.ToValidUTF8(draft.Title, "")), " "), Source: draft.Source, Digest: digest(text)}
	err = s.change(func(root *os.Root) error {
		project, err := openProject(root, name)
		if err != nil {
			return err
		}
		added = Added{Project: project.Name, Clip: h.clipID(), Version: 1}
		date := time.Now()
		if earlier, err := project.Clip(added.Clip); err == nil {
			latest := earlier.Latest()
			if added.Version = len(earlier.Versions); latest.header.Digest == h.Digest || latest.Text == text {
				added.File, added.IsUnchanged = latest.File, true
				return nil
			}
			// Dates order the versions, whatever the clock has done since.
			added.Version, date = added.Version+1, slices.MaxFunc([]time.Time{date, latest.Date.Add(time.Millisecond)}, time.Time.Compare)
		}
		h.Date = date.UTC().Format("2006-01-02T15:04:05.000Z")
		content, err := h.file(text)
		if err != nil {
			return err
		}
		stem := date.Format(time.DateOnly) + "-" + cmp.Or(fileStem(h.Title), fileStem(where.host))
		if h.Kind == Selection {
			stem += "-selection"
		}
		added.File = freeName(root, project.Name, stem)
		return writeWhole(root, path.Join(project.Name, added.File), content)
	})
	return added, err
}

func openProject(root *os.Root, name string) (Project, error) {
	project, err := findProject(root, name)
	if trimmed := strings.TrimSpace(name); err != nil && trimmed != name {
		return openProject(root, trimmed)
	}
	if !fault.Is(err, fault.NotFound) {
		return project, err
	}
	if err := checkName(name); err != nil {
		return project, err
	}
	if err = root.Mkdir(name, 0o700); errors.Is(err, fs.ErrExist) {
		err = fault.New(fault.BadInput, "a file or link named %q is in the way. Choose another name.", name)
	}
	return Project{Name: name}, err
}

func freeName(root *os.Root, folder, stem string) string {
	for name, count := stem+".md", 2; ; count++ {
		if _, err := root.Lstat(path.Join(folder, name)); err != nil {
			return name
		}
		name = fmt.Sprintf("%s-%d.md", stem, count)
	}
}

// writeWhole makes a file appear complete or not at all. The shelf must be locked.
func writeWhole(root *os.Root, name string, content []byte) error {
	return store.WriteWhole(root, name, path.Join(path.Dir(name), store.Unfinished), content)
}

// Delete removes one version of a clip, or given no file all of them, or given no clip the project.
// Files that aren't clips stay, and so does a folder that holds any.
func (s Shelf) Delete(name, clipID, file string) error {
	return s.change(func(root *os.Root) error {
		project, err := findProject(root, name)
		if err != nil {
			return err
		}
		doomed := project.Clips
		if clipID != "" || file != "" {
			clip, err := project.Clip(clipID)
			if err == nil && file != "" {
				var version Version
				version, err = clip.Version(file)
				clip.Versions = []Version{version}
			}
			if err != nil {
				return err
			}
			doomed = []Clip{clip}
		}
		for _, clip := range doomed {
			for _, version := range clip.Versions {
				if err := root.Remove(path.Join(project.Name, version.File)); err != nil {
					return err
				}
			}
		}
		if clipID != "" {
			return nil
		}
		// Finder and Explorer leave the last two in any folder that they have shown.
		for _, leftover := range []string{learnedFile, store.Unfinished, ".DS_Store", "Thumbs.db"} {
			_ = root.Remove(path.Join(project.Name, leftover))
		}
		if root.Remove(project.Name) != nil {
			return fault.New(fault.BadInput, "the clips of %q are deleted. Its folder stays, as it holds other files.", project.Name)
		}
		return nil
	})
}
