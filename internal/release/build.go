package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// tags leave out gRPC's tracing, which a provider's SDK pulls in and nothing uses.
const tags = "-tags=grpcnotrace"

// target is a GOOS and a GOARCH, with a slash between.
type target string

func (t target) isWindows() bool {
	return strings.HasPrefix(string(t), "windows/")
}

func (t target) environment() []string {
	system, processor, _ := strings.Cut(string(t), "/")
	return []string{"GOOS=" + system, "GOARCH=" + processor, "CGO_ENABLED=0"}
}

// build returns the files that differ between targets: the program, and the notices of what is in it.
func (t target) build(version string) ([]file, error) {
	scratch, err := os.MkdirTemp("", "tabwarden-release-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	program := file{name: "tabwarden", mode: 0o755}
	if t.isWindows() {
		program.name += ".exe"
	}
	path := filepath.Join(scratch, program.name)
	stamp := "-X github.com/tabwarden/tabwarden/internal/cli.releaseVersion=" + version
	if _, err := output(t.environment(), "go", "build", "-trimpath", tags, "-ldflags=-s -w "+stamp, "-o", path, "."); err != nil {
		return nil, err
	}
	if program.content, err = os.ReadFile(path); err != nil {
		return nil, err
	}
	notices, err := t.notices()
	return []file{program, {"THIRD_PARTY_NOTICES.txt", 0o644, notices}}, err
}

// readManual returns the tracked files that every archive has, and the commit's time, which dates them so that a
// second build gives the same bytes.
func readManual() (files []file, committed time.Time, _ error) {
	names, err := output(nil, "git", "ls-files", "--error-unmatch", "-z", "LICENSE", "README.md", "CHANGELOG.md", "config.example.toml", "docs", "examples")
	if err != nil {
		return nil, committed, fmt.Errorf("run this in the root of a clone: %w", err)
	}
	for name := range strings.SplitSeq(strings.TrimSuffix(names, "\x00"), "\x00") {
		content, err := os.ReadFile(name)
		if err != nil {
			return nil, committed, err
		}
		files = append(files, file{name, 0o644, content})
	}
	stamp, err := output(nil, "git", "log", "-1", "--format=%ct")
	if err != nil {
		return nil, committed, err
	}
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	return files, time.Unix(seconds, 0).UTC(), err
}

func output(environment []string, words ...string) (string, error) {
	command := exec.Command(words[0], words[1:]...)
	command.Env, command.Stderr = append(os.Environ(), environment...), os.Stderr
	text, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", words[0], words[1], err)
	}
	return strings.TrimSpace(string(text)), nil
}
