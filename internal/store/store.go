// Package store keeps small JSON files in the data directory: private, versioned, and replaced whole or not at all.
package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

const version = 1

// File is a file that holds one T. A missing one holds the zero T.
type File[T any] string

type envelope[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Read returns what the file holds.
func (f File[T]) Read() (T, error) {
	var stored envelope[T]
	content, err := os.ReadFile(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Data, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	switch {
	case stored.Version > version:
		err = fmt.Errorf("%s has format %d, which a newer tabwarden wrote. Use that one", f, stored.Version)
	case err != nil:
		err = fmt.Errorf("can't read %s (%w). Restore it, or remove it to start afresh", f, err)
	}
	return stored.Data, err
}

// Write replaces what the file holds.
func (f File[T]) Write(data T) error {
	content, err := json.MarshalIndent(envelope[T]{version, data}, "", "  ")
	if err != nil {
		return err
	}
	return atomic.WriteFile(string(f), bytes.NewReader(append(content, '\n')))
}

// Update changes what the file holds, with other processes shut out. An error leaves it as it was.
func (f File[T]) Update(change func(*T) error) (data T, err error) {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return data, err
	}
	lock := flock.New(string(f) + ".lock")
	if err := lock.Lock(); err != nil {
		return data, err
	}
	defer lock.Close()
	if data, err = f.Read(); err == nil {
		err = change(&data)
	}
	if err != nil {
		return data, err
	}
	return data, f.Write(data)
}
