package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// embedded has the licences of what modules carry inside them without its licence.
//
//go:embed embedded.txt
var embedded string

var noticeName = regexp.MustCompile(`(?i)^((\w+-)?licen[cs]e(-\w+)?|copying|notice|patents)(\.(txt|md|html))?$`)

// notices returns the licences of Go and of each module that the target's program is built from.
func (t target) notices() ([]byte, error) {
	root, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	listing, err := output(t.environment(), "go", "list", "-deps", tags, "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", ".")
	if err != nil {
		return nil, err
	}
	modules := slices.Compact(slices.Sorted(strings.SplitSeq(listing, "\n")))
	out := bytes.NewBufferString("tabwarden is built with the following software.\n")
	for _, module := range append([]string{"Go\t" + root}, modules...) {
		name, folder, _ := strings.Cut(module, "\t")
		if err := addNotices(out, name, folder); err != nil {
			return nil, err
		}
	}
	fmt.Fprintf(out, "\n======== Inside those modules\n\n%s", embedded)
	return out.Bytes(), nil
}

func addNotices(out *bytes.Buffer, module, folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return entry.IsDir() || !noticeName.MatchString(entry.Name()) })
	if len(entries) == 0 {
		return fmt.Errorf("%s has no licence file in %s", module, folder)
	}
	for _, entry := range entries {
		text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n======== %s: %s\n\n%s\n", module, entry.Name(), bytes.TrimSpace(text))
	}
	return nil
}
