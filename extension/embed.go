// Package extension holds the side panel's files.
package extension

import (
	"bytes"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// Origin is the extension's, which the key in its manifest fixes.
const Origin = "chrome-extension://ejhlenopfcdaaademhkikmfdibbnhbdl"

//go:embed manifest.json *.html *.css *.js icons panel worker
var files embed.FS

// Connection tells the extension where its server is and, if that loaded it, how to pair unasked.
type Connection struct {
	Host      string `json:"host"`
	Port      int    `json:"port"`
	ServerKey string `json:"serverKey,omitempty"`
	Secret    string `json:"secret,omitempty"`
}

// Write puts the extension into a folder, over any earlier version of it.
func Write(folder string, connection Connection) error {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(folder, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		content, _ := files.ReadFile(name)
		return os.WriteFile(path, content, 0o600)
	})
	if err != nil {
		return err
	}
	content, _ := json.Marshal(connection)
	return atomic.WriteFile(filepath.Join(folder, "connection.json"), bytes.NewReader(content))
}

// Owns reports whether a folder may be written over: it is missing, empty, or an earlier copy of the extension.
func Owns(folder string) bool {
	entries, _ := os.ReadDir(folder)
	var manifest struct{ Name string }
	content, _ := os.ReadFile(filepath.Join(folder, "manifest.json"))
	_ = json.Unmarshal(content, &manifest)
	return len(entries) == 0 || manifest.Name == "tabwarden"
}
