package transcript

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/store"
)

// shelf is where the sessions' bytes lie. A session that isn't there gives fs.ErrNotExist.
type shelf interface {
	list() (map[string]extent, error)
	// read returns a session's bytes between two offsets. A negative end means all the rest.
	read(id string, start, end int64) ([]byte, error)
	// add appends to a session, and returns its new size. Only the first bytes make one, so nothing brings a deleted one back.
	add(id string, data []byte, isFirst bool) (int64, error)
	remove(id string) error
}

// extent is a session's size, and when it was last written if that is known.
type extent struct{ size, written int64 }

const extension = ".jsonl"

type folder string

func (f folder) path(id string) string {
	return filepath.Join(string(f), id+extension)
}

func (f folder) list() (map[string]extent, error) {
	entries, err := os.ReadDir(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	sizes := map[string]extent{}
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), extension); ok && validID.MatchString(id) {
			if info, err := entry.Info(); err == nil {
				sizes[id] = extent{info.Size(), info.ModTime().UnixMilli()}
			}
		}
	}
	return sizes, err
}

func (f folder) read(id string, start, end int64) ([]byte, error) {
	file, err := os.Open(f.path(id))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if end < 0 {
		if end, err = file.Seek(0, io.SeekEnd); err != nil {
			return nil, err
		}
	}
	data := make([]byte, end-start)
	_, err = file.ReadAt(data, start)
	return data, err
}

func (f folder) add(id string, data []byte, isFirst bool) (int64, error) {
	flags := os.O_WRONLY | os.O_APPEND
	if isFirst {
		flags |= os.O_CREATE
		if err := os.MkdirAll(string(f), 0o700); err != nil {
			return 0, err
		}
	}
	file, err := os.OpenFile(f.path(id), flags, 0o600)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(data)
	size, _ := file.Seek(0, io.SeekEnd)
	switch err = errors.Join(err, file.Sync(), file.Close()); {
	case isFirst && err != nil:
		// Entries that followed half a header would have no owner.
		_ = f.remove(id)
	case isFirst:
		store.SyncFolder(string(f))
	}
	return size, err
}

func (f folder) remove(id string) error {
	return os.Remove(f.path(id))
}

type memory struct {
	mu       sync.Mutex
	sessions map[string][]byte
}

func (m *memory) list() (map[string]extent, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	sizes := map[string]extent{}
	for id, data := range m.sessions {
		sizes[id] = extent{size: int64(len(data))}
	}
	return sizes, nil
}

func (m *memory) read(id string, start, end int64) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	data, exists := m.sessions[id]
	if !exists {
		return nil, fs.ErrNotExist
	}
	if end < 0 {
		end = int64(len(data))
	}
	return bytes.Clone(data[start:end]), nil
}

func (m *memory) add(id string, data []byte, isFirst bool) (int64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sessions[id] == nil && !isFirst {
		return 0, fs.ErrNotExist
	}
	m.sessions[id] = append(m.sessions[id], data...)
	return int64(len(m.sessions[id])), nil
}

func (m *memory) remove(id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.sessions, id)
	return nil
}
