package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largestFile = 256 << 10

// keyPath leads to a value: a string for each key, an int for each index.
type keyPath []any

func (p keyPath) with(step any) keyPath {
	return append(slices.Clip(p), step)
}

func (p keyPath) String() string {
	var keys []string
	for _, step := range p {
		if key, ok := step.(string); ok {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ".")
}

// problem is a mistake in the value at a path.
type problem struct {
	path    keyPath
	message string
}

func problemAt(path keyPath, format string, args ...any) *problem {
	return &problem{path, fmt.Sprintf(format, args...)}
}

func (c *Config) readFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("can't read the config: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(transform.NewReader(io.LimitReader(file, largestFile+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return fmt.Errorf("can't read the config: %w", err)
	}
	if info, err := file.Stat(); err == nil && info.Size() > largestFile {
		return fmt.Errorf("%s: a config may be %d KiB at most", path, largestFile>>10)
	}
	text := string(content)

	var document map[string]any
	if _, err := toml.Decode(text, &document); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return fmt.Errorf("%s:%d: %s%s", path, syntax.Position.Line, syntax.Message, syntaxHint(text, syntax.Position.Line))
		}
		return fmt.Errorf("%s: %w", path, err)
	}
	found := checkShape(document, reflect.TypeFor[Config](), "", nil)
	if found == nil {
		if _, err := toml.Decode(text, c); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		found = c.checkMeaning()
	}
	if found != nil {
		return fmt.Errorf("%s:%d: %s", path, lineOf(text, found.path), found.message)
	}
	c.File = path
	c.Workspace.Root = besideFile(path, c.Workspace.Root)
	if strings.ContainsAny(c.Browser.Path, `/\`) {
		c.Browser.Path = besideFile(path, c.Browser.Path)
	}
	return nil
}

// besideFile anchors a path to the config file, as an MCP client starts us in a directory of its choosing.
func besideFile(file, path string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file), path)
}

func syntaxHint(text string, lineNumber int) string {
	lines := strings.Split(text, "\n")
	line := lines[min(max(lineNumber, 1), len(lines))-1]
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return `. Use straight quotes ("), not curly ones.`
	case strings.Contains(line, `\`):
		return `. Put a Windows path in single quotes: 'C:\Users\me'.`
	case strings.Contains(line, "=") && !strings.ContainsAny(line, `"'`):
		return `. Text needs quotes: key = "text". Switches are true or false.`
	}
	return ""
}

// lineOf finds the line that defines a path. The decoder keeps no positions for the members of arrays,
// so this looks for the longest run of leading lines that parses and lacks the path.
func lineOf(text string, path keyPath) int {
	lines := strings.SplitAfter(text, "\n")
	parseUpTo := func(count int) (int, map[string]any) {
		for ; ; count-- {
			var document map[string]any
			if _, err := toml.Decode(strings.Join(lines[:count], ""), &document); err == nil {
				return count, document
			}
		}
	}
	having := sort.Search(len(lines), func(count int) bool {
		_, document := parseUpTo(count)
		return holds(reflect.ValueOf(document), path)
	})
	lacking, _ := parseUpTo(max(having-1, 0))
	return lacking + 1
}

func holds(value reflect.Value, path keyPath) bool {
	for _, step := range path {
		if value.Kind() == reflect.Interface {
			value = value.Elem()
		}
		if index, ok := step.(int); ok {
			if index >= value.Len() {
				return false
			}
			value = value.Index(index)
		} else if value = value.MapIndex(reflect.ValueOf(step)); !value.IsValid() {
			return false
		}
	}
	return true
}
