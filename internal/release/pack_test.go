package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWindowsGetsAZip(t *testing.T) {
	name, packed, err := target("windows/arm64").pack("v1.0.0", []file{{"docs/a.md", 0o644, []byte("text")}}, time.Now())
	must(t, err)
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	must(t, err)
	text, err := fs.ReadFile(archive, "tabwarden_v1.0.0_windows_arm64/docs/a.md")
	if err != nil || string(text) != "text" || name != "tabwarden_v1.0.0_windows_arm64.zip" {
		t.Errorf("%s holds %q, %v", name, text, err)
	}
}

func TestMistakesStopAReleaseBeforeItBuilds(t *testing.T) {
	for want, err := range map[string]error{
		`no target "macos/arm64"`: release("v1", t.TempDir(), []string{"linux/amd64", "macos/arm64"}),
		"Give a version":          release("../v1", t.TempDir(), nil),
		"has no licence file":     addNotices(&bytes.Buffer{}, "a.example/b", t.TempDir()),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
