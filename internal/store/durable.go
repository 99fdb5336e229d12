package store

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Unfinished is the name, or the end of the name, of a file that is still being written.
const Unfinished = ".unfinished"

// Locked runs work with all others shut out that use this lock file, in this process and in others. It makes the folder.
func Locked(lockPath string, work func() error) error {
	if err := os.MkdirAll(filepath.Dir(lockPath), 0o700); err != nil {
		return err
	}
	lock := flock.New(lockPath)
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// WriteWhole makes a private file appear complete or not at all, and returns once it is on the disk. The draft's name
// must be the caller's alone, as under a lock. Using the same one each time clears away what a killed writer left.
func WriteWhole(root *os.Root, name, draft string, content []byte) error {
	_ = root.Remove(draft)
	file, err := root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		_ = root.Remove(draft)
		return err
	}
	SyncFolder(filepath.Join(root.Name(), filepath.Dir(name)))
	return nil
}

// Put is WriteWhole for a path. The draft lies in the same folder, which is made if need be.
func Put(path, draft string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return WriteWhole(root, filepath.Base(path), draft, content)
}

// SyncFolder makes the names in a folder outlast a power cut, where the system can: Windows and some network disks can't.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
