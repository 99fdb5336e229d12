package workspace

import (
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

// abandonedAfter is how long a draft must have lain untouched to count as that of a writer that was killed.
const abandonedAfter = time.Hour

var draftName = regexp.MustCompile(`^\.tabwarden-[A-Z2-7]{26,}$`)

// writeDraft puts content on the disk under a hidden name, with the mode of the file whose place it is to take.
// The caller removes the draft, also after an error.
func writeDraft(root *os.Root, folder string, former File, content io.Reader) (string, error) {
	draft := filepath.Join(folder, ".tabwarden-"+rand.Text())
	if former.mode&0o200 == 0 {
		return draft, errors.New("it is read-only")
	}
	if err := root.MkdirAll(folder, 0o777); err != nil {
		return draft, err
	}
	removeAbandonedDrafts(root, folder)
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, former.mode)
	if err != nil {
		return draft, err
	}
	if _, err = io.Copy(file, content); err == nil && former.Exists {
		err = file.Chmod(former.mode)
	}
	return draft, errors.Join(err, file.Sync(), file.Close())
}

func removeAbandonedDrafts(root *os.Root, folder string) {
	entries, _ := fs.ReadDir(root.FS(), filepath.ToSlash(folder))
	for _, entry := range entries {
		if !draftName.MatchString(entry.Name()) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = root.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
