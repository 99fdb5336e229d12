// Package store writes files whole or not at all, and keeps the small JSON files of the data directory: private and versioned.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
		// None of it is passed on, as its fields may have come to mean something else.
		return *new(T), fmt.Errorf("%s has format %d, which a newer tabwarden wrote. Use that one", f, stored.Version)
	case err != nil:
		err = fmt.Errorf("can't read %s (%w). Restore it, or remove it to start afresh", f, err)
	}
	return stored.Data, err
}

// Write replaces what the file holds.
func (f File[T]) Write(data T) error {
	return f.Hold(func() error { return f.write(data) })
}

func (f File[T]) write(data T) error {
	content, err := json.MarshalIndent(envelope[T]{version, data}, "", "  ")
	if err != nil {
		return err
	}
	return Put(string(f), filepath.Base(string(f))+Unfinished, append(content, '\n'))
}

// Hold runs work while nobody can change the file.
func (f File[T]) Hold(work func() error) error {
	return Locked(string(f)+".lock", work)
}

// Update changes what the file holds, with other processes shut out. An error leaves it as it was.
func (f File[T]) Update(change func(*T) error) (data T, err error) {
	err = f.Hold(func() error {
		if data, err = f.Read(); err != nil {
			return err
		}
		if err := change(&data); err != nil {
			return err
		}
		return f.write(data)
	})
	return data, err
}
