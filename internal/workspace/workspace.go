// Package workspace confines the files that uploads, downloads and file edits touch.
package workspace

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
)

// Workspace is the folder that the person chose or, if Root is empty, the cautious stand-ins for one.
type Workspace struct {
	Root string
	// Home is tabwarden's data directory.
	Home string
	// Dir is the working directory, if that isn't this process's.
	Dir string
}

// Upload returns the real path of a file that may be uploaded.
func (w Workspace) Upload(path string) (string, error) {
	where, remedy := "the workspace", "Copy it there first."
	if w.Root == "" {
		where, remedy = "the working directory", "Copy it there, or choose a folder with --workspace DIR."
	}
	given, err := filepath.Abs(cmp.Or(w.Root, w.Dir))
	if err != nil {
		return "", err
	}
	root, err := filepath.EvalSymlinks(given)
	if err != nil {
		return "", fault.New(fault.BadInput, "%s can't be opened (%v).", where, err)
	}
	if home, _ := os.UserHomeDir(); w.Root == "" && (filepath.Dir(root) == root || isInside(root, home)) {
		return "", fault.New(fault.Denied, "the working directory holds the whole home folder, so nothing is uploaded from it. Choose a folder with --workspace DIR.")
	}
	outside := fault.New(fault.Denied, "%q is outside %s (%s). %s", path, where, root, remedy)
	full := path
	if !filepath.IsAbs(full) {
		full = filepath.Join(root, full)
	}
	// Judged as written first, so that the answer doesn't tell which files exist outside.
	if !isInside(root, full) && !isInside(given, full) {
		return "", outside
	}
	resolved, err := filepath.EvalSymlinks(full)
	if err != nil {
		return "", fault.New(fault.NotFound, "there is no file %q in %s (%s).", path, where, root)
	}
	if !isInside(root, resolved) {
		return "", outside
	}
	relative, _ := filepath.Rel(root, resolved)
	isHidden := slices.ContainsFunc(strings.Split(filepath.ToSlash(relative), "/"), func(name string) bool {
		return strings.EqualFold(name, ".git") || (w.Root == "" && strings.HasPrefix(name, "."))
	})
	if home, _ := filepath.EvalSymlinks(w.Home); isHidden || (isInside(home, resolved) && !isInside(home, root)) {
		return "", fault.New(fault.Denied, "%q is a dotfile or one of tabwarden's own, and those aren't uploaded.", path)
	}
	if info, err := os.Stat(resolved); err != nil || !info.Mode().IsRegular() {
		return "", fault.New(fault.BadInput, "%q is not a regular file.", path)
	}
	return resolved, nil
}

func isInside(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// KeepDownload moves a file into the workspace, under a name that replaces no other file.
func (w Workspace) KeepDownload(file, suggestedName string) (string, error) {
	source, err := os.Open(file)
	if err != nil {
		return "", fmt.Errorf("the browser saved it as %q, which isn't on this machine", file)
	}
	defer source.Close()
	path, err := w.keep(safeName(suggestedName), source)
	if err == nil {
		_ = source.Close()
		_ = os.Remove(file)
	}
	return path, err
}

// Save writes a new file into the workspace, under a name that replaces no other file.
func (w Workspace) Save(name string, content []byte) (string, error) {
	return w.keep(name, bytes.NewReader(content))
}

func (w Workspace) keep(name string, content io.Reader) (string, error) {
	folder := w.Root
	if folder == "" {
		folder = filepath.Join(w.Home, "downloads")
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", err
	}
	defer root.Close()
	draft, err := writeDraft(root, ".", File{mode: 0o600}, content)
	defer func() { _ = root.Remove(draft) }()
	if err == nil {
		name, err = nameUniquely(root, draft, name)
	}
	if err != nil {
		return "", err
	}
	store.SyncFolder(folder)
	return filepath.Abs(filepath.Join(folder, name))
}

// obeyedNames are those of files that agents, builds and test runners take up from a project's folder unasked.
var obeyedNames = []string{
	"agents*.md", "claude*.md", "gemini.md", "conventions.md", "*makefile", "justfile", "*.go", "go.work", "*.py", "*.pth",
	"pytest.ini", "tox.ini", "setup.cfg", "*.config.*s", "*.test.*s", "*.spec.*s", "package.json", "*compose*.y*ml", "*.props", "*.targets",
}

// safeName keeps a page from choosing a folder, or planting a file that some tool would obey.
func safeName(suggested string) string {
	name := strings.Trim(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, suggested), ". ")
	if name == "" || len(name) > 200 || !filepath.IsLocal(name) {
		return "download"
	}
	if slices.ContainsFunc(obeyedNames, func(pattern string) bool {
		isObeyed, _ := filepath.Match(pattern, strings.ToLower(name))
		return isObeyed
	}) {
		return name + ".download"
	}
	return name
}

// nameUniquely gives a draft the first free name of its kind. A link, unlike a rename, never takes another file's.
func nameUniquely(root *os.Root, draft, name string) (string, error) {
	extension := filepath.Ext(name)
	for copyNumber, candidate := 1, name; ; copyNumber++ {
		if root.Link(draft, candidate) == nil {
			return candidate, nil
		}
		if _, err := root.Lstat(candidate); err != nil {
			// The disk has no links.
			return candidate, root.Rename(draft, candidate)
		}
		candidate = fmt.Sprintf("%s (%d)%s", strings.TrimSuffix(name, extension), copyNumber, extension)
	}
}
