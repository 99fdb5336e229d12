package workspace

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

var systemFolders = []string{
	"/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run/systemd", "/run/user", "/sbin", "/sys", "/usr",
	"/var/db", "/var/lib", "/var/log", "/var/spool", "/Applications", "/Library", "/System",
	os.Getenv("SystemRoot"), os.Getenv("ProgramFiles"), os.Getenv("ProgramFiles(x86)"), os.Getenv("ProgramData"),
}

// CheckRoot says why the workspace is no place for file edits, if it isn't.
func (w Workspace) CheckRoot() error {
	root := realPath(w.Root)
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return fmt.Errorf("the workspace %q is not a folder. Create it, or choose another", w.Root)
	}
	user, _ := os.UserHomeDir()
	user = realPath(user)
	overlaps := func(folder string) bool {
		folder = realPath(folder)
		return isInside(folder, root) || isInside(root, folder)
	}
	var problem string
	switch fromUser, _ := filepath.Rel(user, root); {
	case filepath.Dir(root) == root || isInside(root, user):
		problem = "holds the whole home folder"
	case slices.ContainsFunc(systemFolders, overlaps):
		problem = "is or holds a system folder"
	case isInside(user, root) && strings.HasPrefix(fromUser, "."):
		problem = "is among the home folder's settings and keys"
	case isInside(realPath(w.Home), root):
		problem = "is in tabwarden's own folder"
	case slices.ContainsFunc(partsOf(root), func(name string) bool { return offLimits(name, nil, nil) != "" }):
		problem = "is in Git's own folder"
	default:
		return nil
	}
	return fmt.Errorf("the workspace %q %s. Choose a project's folder", w.Root, problem)
}

// realPath returns a path with its links followed, or "" if nothing is there.
func realPath(path string) string {
	if path == "" {
		return ""
	}
	absolute, _ := filepath.Abs(path)
	resolved, _ := filepath.EvalSymlinks(absolute)
	return resolved
}
