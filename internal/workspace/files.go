package workspace

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
)

// LargestFile is the size of the largest file that is read or written, in bytes.
const LargestFile = 1 << 20

// File is a text file as it was when it was read.
type File struct {
	// Path is relative to the workspace.
	Path, Text string
	Exists     bool
	mode       fs.FileMode
}

// List names what a folder holds. Folders end in a slash, and what may not be opened is left out.
func (w Workspace) List(path string) (names []string, err error) {
	root, relative, err := w.confine(path)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	entries, err := fs.ReadDir(root.FS(), filepath.ToSlash(relative))
	if err != nil {
		return nil, unusable(relative, err)
	}
	home, _ := os.Stat(w.Home)
	for _, entry := range entries {
		info, err := entry.Info()
		switch {
		case err != nil || offLimits(entry.Name(), info, home) != "":
		case entry.IsDir():
			names = append(names, entry.Name()+"/")
		default:
			names = append(names, entry.Name())
		}
	}
	return names, nil
}

// Read reads a text file. One that is missing is no error.
func (w Workspace) Read(path string) (File, error) {
	root, relative, err := w.confine(path)
	if err != nil {
		return File{}, err
	}
	defer root.Close()
	return read(root, relative)
}

func read(root *os.Root, path string) (File, error) {
	info, err := root.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return File{Path: path, mode: 0o666}, nil
	case err != nil:
		return File{}, unusable(path, err)
	case !info.Mode().IsRegular():
		return File{}, fault.New(fault.BadInput, "%q is not a regular file. List a folder with file_list.", path)
	case info.Size() > LargestFile:
		return File{}, fault.New(fault.TooLarge, "%q is over 1 MiB, the most that is read or changed.", path)
	}
	content, err := root.ReadFile(path)
	if err != nil {
		return File{}, unusable(path, err)
	}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return File{}, fault.New(fault.BadInput, "%q is not UTF-8 text, so it is neither read nor changed.", path)
	}
	return File{Path: path, Text: string(content), Exists: true, mode: info.Mode().Perm()}, nil
}

// replacing keeps two approved changes from both finding a file as it was.
var replacing sync.Mutex

// Replace gives a file a new text, whole or not at all, unless it has changed since it was read.
func (w Workspace) Replace(former File, text string) error {
	root, path, err := w.confine(former.Path)
	if err != nil {
		return err
	}
	defer root.Close()
	draft, err := writeDraft(root, filepath.Dir(path), former, strings.NewReader(text))
	defer func() { _ = root.Remove(draft) }()
	if err != nil {
		return unusable(path, err)
	}
	replacing.Lock()
	defer replacing.Unlock()
	if now, err := read(root, path); err != nil || now != former {
		return fault.New(fault.Stale, "%q changed while the card was open, so nothing was written. Read it again.", path)
	}
	if err := root.Rename(draft, path); err != nil {
		return unusable(path, err)
	}
	store.SyncFolder(filepath.Join(root.Name(), filepath.Dir(path)))
	return nil
}

func unusable(path string, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fault.New(fault.NotFound, "there is no %q in the workspace.", path)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return fault.New(fault.BadInput, "%q can't be used: %v.", path, err)
}

// confine opens the workspace, and returns where in it a path lies if files may be touched there.
func (w Workspace) confine(path string) (*os.Root, string, error) {
	if w.Root == "" {
		return nil, "", fault.New(fault.Denied, "no workspace is chosen. The person chooses a folder in the panel's settings, or with --workspace DIR.")
	}
	if err := w.CheckRoot(); err != nil {
		return nil, "", fault.New(fault.Denied, "%v.", err)
	}
	relative := filepath.Clean(path)
	if given, _ := filepath.Abs(w.Root); filepath.IsAbs(path) {
		relative, _ = filepath.Rel(given, path)
	}
	if !filepath.IsLocal(relative) || slices.Contains(partsOf(path), "..") {
		return nil, "", fault.New(fault.Denied, `%q is outside the workspace, or has ".." in it. Give a path from the workspace's top.`, path)
	}
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return nil, "", unusable(".", err)
	}
	home, _ := os.Stat(w.Home)
	walked := ""
	for _, name := range partsOf(relative) {
		walked = filepath.Join(walked, name)
		info, _ := root.Lstat(walked)
		if kind := offLimits(name, info, home); kind != "" {
			_ = root.Close()
			return nil, "", fault.New(fault.Denied, "%q is %s, and those are neither read nor changed.", walked, kind)
		}
	}
	return root, relative, nil
}

func partsOf(path string) []string {
	return strings.Split(filepath.ToSlash(path), "/")
}

// offLimits says what kind of thing a name in the workspace is, if file tools may not touch it. info is nil if it is missing.
func offLimits(name string, info, home fs.FileInfo) string {
	// Windows takes these spellings for .git too.
	stem, _, _ := strings.Cut(name, ":")
	switch stem = strings.ToLower(strings.TrimRight(stem, ". ")); {
	case stem == ".git" || stem == "git~1":
		return "Git's own folder"
	case info == nil:
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		return "a symbolic link"
	case os.SameFile(info, home):
		return "tabwarden's own folder"
	}
	return ""
}
