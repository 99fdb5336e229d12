// Release builds tabwarden's archives and their checksums. Run it in the root of a clone:
//
//	go run ./internal/release [-version V] [-out DIR] [OS/ARCH]...
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var allTargets = []target{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	version := flag.String("version", "", "the version to stamp (default: what git describe says)")
	out := flag.String("out", filepath.Join(".ci", "dist"), "the folder to write to")
	flag.Parse()
	if err := release(*version, *out, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func release(version, out string, names []string) error {
	targets, err := targetsNamed(names)
	if err != nil {
		return err
	}
	if version == "" {
		if version, err = output(nil, "git", "describe", "--tags", "--always", "--dirty"); err != nil {
			return err
		}
	}
	if !regexp.MustCompile(`^\w[\w.+-]*$`).MatchString(version) {
		return fmt.Errorf("%q can't be part of a file's name. Give a version such as v1.2.0", version)
	}
	manual, committed, err := readManual()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, each := range targets {
		files, err := each.build(version)
		if err != nil {
			return fmt.Errorf("%s: %w", each, err)
		}
		name, packed, err := each.pack(version, append(files, manual...), committed)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name), packed, 0o644); err != nil {
			return err
		}
		fmt.Println(filepath.Join(out, name))
	}
	return writeChecksums(out, version)
}

func targetsNamed(names []string) (targets []target, _ error) {
	if len(names) == 0 {
		return allTargets, nil
	}
	for _, name := range names {
		if !slices.Contains(allTargets, target(name)) {
			return nil, fmt.Errorf("there is no target %q. Flags go first, and then any of %v", name, allTargets)
		}
		targets = append(targets, target(name))
	}
	return targets, nil
}

// writeChecksums covers all of a version's archives in the folder, so its targets may be built in several runs.
func writeChecksums(out, version string) error {
	var sums strings.Builder
	for _, each := range allTargets {
		name := each.archiveName(version)
		packed, err := os.ReadFile(filepath.Join(out, name))
		if os.IsNotExist(err) {
			continue
		} else if err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(packed), name)
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}
