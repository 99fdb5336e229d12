package runfile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
)

// Literal returns text that expands to itself.
func Literal(text string) string {
	return strings.ReplaceAll(text, "${", "$${")
}

// TOML writes a file out.
func (f *File) TOML() string {
	var out strings.Builder
	write := func(key string, value any) { fmt.Fprintf(&out, "%s = %s\n", key, tomlOf(value)) }
	write("version", Version)
	write("name", f.Name)
	if f.Origin != "" {
		write("origin", f.Origin)
	}
	if len(f.Vars) > 0 {
		out.WriteString("\n[vars]\n")
	}
	for _, name := range slices.Sorted(maps.Keys(f.Vars)) {
		write(name, f.Vars[name])
	}
	if len(f.Parameters) > 0 {
		out.WriteString("\n[parameters]\n")
	}
	for _, each := range f.Parameters {
		write(each.Name, each.About)
	}
	for _, step := range f.Steps {
		out.WriteString("\n[[step]]\n")
		write("do", step.Do)
		for _, name := range slices.Sorted(maps.Keys(step.Arguments)) {
			key := name
			if !validName.MatchString(name) {
				key = tomlOf(name)
			}
			write(key, step.Arguments[name])
		}
	}
	return out.String()
}

func tomlOf(value any) string {
	switch value := value.(type) {
	case float64:
		// JSON has no other kind of number.
		if value == float64(int64(value)) {
			return fmt.Sprint(int64(value))
		}
	case string:
		if strings.Contains(value, `"`) && !strings.ContainsFunc(value, func(r rune) bool { return r == '\'' || !unicode.IsGraphic(r) }) {
			return "'" + value + "'"
		}
	}
	line, _ := toml.Marshal(map[string]any{"v": value})
	return strings.TrimSuffix(strings.TrimPrefix(string(line), "v = "), "\n")
}
