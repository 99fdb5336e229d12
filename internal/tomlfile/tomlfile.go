// Package tomlfile reads a TOML file as people save it, and says on which line a mistake is.
package tomlfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"sort"
	"strings"

	"github.com/BurntSushi/toml"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const largest = 256 << 10

// File is a file that has been read and parsed.
type File struct {
	Name, Text string
	Document   map[string]any
}

// Read reads a file. what names its kind in errors, as "config" does.
func Read(name, what string) (*File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("can't read the %s: %w", what, err)
	}
	defer file.Close()
	content, err := io.ReadAll(transform.NewReader(io.LimitReader(file, largest+1), unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("can't read the %s: %w", what, err)
	}
	if info, err := file.Stat(); err == nil && info.Size() > largest {
		return nil, fmt.Errorf("%s: a %s may be %d KiB at most", name, what, largest>>10)
	}
	// The decoder would keep Windows' line endings in a text of several lines.
	f := &File{Name: name, Text: strings.ReplaceAll(string(content), "\r\n", "\n")}
	if _, err := toml.Decode(f.Text, &f.Document); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, fmt.Errorf("%s:%d: %s%s", name, syntax.Position.Line, syntax.Message, syntaxHint(f.Text, syntax.Position.Line))
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// Where returns the file and line that define a path.
func (f *File) Where(path Path) string {
	return fmt.Sprintf("%s:%d", f.Name, lineOf(f.Text, path))
}

// Path leads to a value: a string for each key, an int for each index.
type Path []any

// With returns a path that goes one step further.
func (p Path) With(step any) Path {
	return append(slices.Clip(p), step)
}

func (p Path) String() string {
	var keys []string
	for _, step := range p {
		if key, ok := step.(string); ok {
			keys = append(keys, key)
		}
	}
	return strings.Join(keys, ".")
}

func syntaxHint(text string, lineNumber int) string {
	lines := strings.Split(text, "\n")
	line := lines[min(max(lineNumber, 1), len(lines))-1]
	switch {
	case strings.ContainsAny(line, "“”‘’"):
		return `. Use straight quotes ("), not curly ones.`
	case strings.Count(line, `"`) > 2 && !strings.ContainsAny(line, `'[{\`):
		return `. Put text that has double quotes in single ones: 'button "Save"'.`
	case strings.Contains(line, `\`):
		return `. Put a Windows path in single quotes: 'C:\Users\me'.`
	case strings.Contains(line, "=") && !strings.ContainsAny(line, `"'`):
		return `. Text needs quotes: key = "text". Switches are true or false.`
	}
	return ""
}

// lineOf finds the line that defines a path. The decoder keeps no positions for the members of arrays,
// so this looks for the longest run of leading lines that parses and lacks the path.
func lineOf(text string, path Path) int {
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

func holds(value reflect.Value, path Path) bool {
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
