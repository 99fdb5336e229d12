// Package runfile is the one format of steps, for run files and taught routines, and the one player of it.
package runfile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/tomlfile"
)

// Version is the newest format.
const Version = 1

// The steps that are no tools.
const (
	Include = "include"
	Prompt  = "prompt"
)

var validName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// File is a run file as it is written.
type File struct {
	Name string
	// Origin, if set, is the only one that its steps may work on.
	Origin     string
	Vars       map[string]string
	Parameters []Parameter
	Steps      []Step

	source *tomlfile.File
}

// Parameter is a value that each run must be given.
type Parameter struct {
	Name  string `json:"name"`
	About string `json:"about"`
}

// Step is a tool's name, less browser_, and all the other keys of its table.
type Step struct {
	Do        string         `json:"do"`
	Arguments map[string]any `json:"arguments"`
}

// Text returns an argument that is text, or "".
func (s Step) Text(name string) string {
	text, _ := s.Arguments[name].(string)
	return text
}

var onlyVariable = regexp.MustCompile(`^\$\{\w+\}$`)

// String words a step as it is written. It leaves out text that is typed, which may be a password.
func (s Step) String() string {
	words, isTyping := []string{s.Do}, s.Do == "type" || s.Do == "dialog"
	if isTyping && onlyVariable.MatchString(s.Text("text")) {
		words = append(words, s.Text("text"))
	}
	if s.Do == "type" {
		words = append(words, "into")
	}
	for _, name := range []string{"action", "url", "keys", "target", "query", "goal", "file"} {
		words = append(words, s.Text(name))
	}
	for name := range strings.FieldsSeq("to text secret values paths gone value state count console_errors failed_requests accept device viewport tab as") {
		if value, isGiven := s.Arguments[name]; isGiven && (name != "text" || !isTyping) && (name != "value" || s.Do != "set" || value == "true" || value == "false") {
			words = append(words, fmt.Sprintf("%s=%v", name, value))
		}
	}
	if s.Arguments["submit"] == true {
		words = append(words, "and submit")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// Read reads a file, and checks all of it that depends on no value and no tool.
func Read(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder. Name its files, as in %s", path, filepath.Join(path, "*.toml"))
	}
	source, err := tomlfile.Read(path, "run file")
	if err != nil {
		return nil, err
	}
	f := &File{source: source, Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	if version, _ := source.Document["version"].(int64); version > Version {
		return nil, f.mistake(tomlfile.Path{"version"}, "it has format %d, which is a newer tabwarden's. Use that one.", version)
	}
	for _, key := range slices.Sorted(maps.Keys(source.Document)) {
		if err := f.take(key, source.Document[key]); err != nil {
			return nil, err
		}
	}
	if len(f.Steps) == 0 {
		return nil, fmt.Errorf("%s:1: it has no step. Start each with [[step]]", path)
	}
	return f, nil
}

func (f *File) mistake(at tomlfile.Path, format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.source.Where(at), fmt.Sprintf(format, args...))
}

func (f *File) take(key string, value any) (err error) {
	at := tomlfile.Path{key}
	text, isText := value.(string)
	switch key {
	case "version":
	case "name", "origin":
		if !isText {
			return f.mistake(at, "%s must be text in quotes.", key)
		}
		if key == "name" {
			f.Name = cmp.Or(text, f.Name)
		} else {
			f.Origin = text
		}
	case "vars":
		f.Vars, err = f.namedTexts(at, value)
	case "parameters":
		var abouts map[string]string
		abouts, err = f.namedTexts(at, value)
		for _, name := range slices.Sorted(maps.Keys(abouts)) {
			f.Parameters = append(f.Parameters, Parameter{name, abouts[name]})
		}
	case "step":
		return f.takeSteps(value)
	case "do":
		return f.mistake(at, "a step starts with the line [[step]].")
	default:
		return f.mistake(at, "unknown key %q. %s", key, suggest.Hint(key, []string{"name", "origin", "vars", "parameters", "step", "version"}))
	}
	return err
}

func (f *File) namedTexts(at tomlfile.Path, value any) (map[string]string, error) {
	table, ok := value.(map[string]any)
	if !ok {
		return nil, f.mistake(at, `%s must be a table of names and values, such as { site = "http://localhost:3000" }.`, at)
	}
	texts := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(table)) {
		switch table[name].(type) {
		case string, int64, bool:
			texts[name] = fmt.Sprint(table[name])
		default:
			// 41.90 would become 41.9.
			return nil, f.mistake(at.With(name), "%s must be text in quotes.", name)
		}
		if !validName.MatchString(name) {
			return nil, f.mistake(at.With(name), "%q can't name a variable. Use letters, digits and _.", name)
		}
	}
	return texts, nil
}

func (f *File) takeSteps(value any) error {
	tables, ok := value.([]map[string]any)
	if inline, isInline := value.([]any); isInline {
		for _, each := range inline {
			var table map[string]any
			if table, ok = each.(map[string]any); !ok {
				break
			}
			tables = append(tables, table)
		}
	}
	if !ok {
		return f.mistake(tomlfile.Path{"step"}, "step is a list. Start each entry with [[step]], in double brackets.")
	}
	for i, table := range tables {
		do, _ := table["do"].(string)
		if do == "" {
			return f.mistake(tomlfile.Path{"step", i}, `the step needs a do, such as do = "click".`)
		}
		delete(table, "do")
		f.Steps = append(f.Steps, Step{strings.TrimPrefix(do, "browser_"), table})
	}
	return nil
}
