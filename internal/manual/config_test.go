package manual

import (
	"encoding"
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/config"
)

var (
	tableLine = regexp.MustCompile(`^\[+(\w+)`)
	// A key may be commented out, if it has no default to show.
	keyLine = regexp.MustCompile(`^(?:# )?(\w+) = .*?(?: +# (.*))?$`)
)

// exampleComments returns what the example config says of each "table.key", and under a table's header of the table.
func exampleComments(example string) map[string]string {
	comments := map[string]string{}
	table, subject := "", ""
	for line := range strings.SplitSeq(example, "\n") {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "# ")
		if match := tableLine.FindStringSubmatch(line); match != nil {
			table, subject, comment = match[1], match[1], ""
		} else if match := keyLine.FindStringSubmatch(line); match != nil {
			subject, comment = table+"."+match[1], match[2]
		} else if !isComment {
			subject = ""
		}
		comments[subject] = strings.TrimSpace(comments[subject] + " " + comment)
	}
	return comments
}

// configReference takes keys, types and defaults from the structs, and their meanings from the example.
func configReference(t *testing.T) string {
	t.Helper()
	var out strings.Builder
	comments := exampleComments(read(t, "config.example.toml"))
	for table, defaults := range reflect.ValueOf(*config.Default()).Fields() {
		name := table.Tag.Get("toml")
		header, isTable := map[reflect.Kind]string{reflect.Struct: "[%s]", reflect.Slice: "[[%s]]", reflect.Map: "[%s.NAME]"}[defaults.Kind()]
		if !isTable || name == "-" {
			continue
		}
		if defaults.Kind() != reflect.Struct {
			defaults = reflect.Zero(table.Type.Elem())
		}
		fmt.Fprintf(&out, "\n## `"+header+"`\n", name)
		if comments[name] != "" {
			out.WriteString("\n" + prose(comments[name]) + "\n")
		}
		out.WriteString(heads("Key", "Type", "Default", "Means"))
		for field, value := range defaults.Fields() {
			key := field.Tag.Get("toml")
			if comments[name+"."+key] == "" {
				t.Errorf("config.example.toml needs %s.%s, with a comment after it", name, key)
			}
			out.WriteString(row(code(key), typeName(field.Type, field.Tag.Get("enum")), defaultOf(field, value), prose(comments[name+"."+key])))
		}
	}
	return out.String()
}

func typeName(of reflect.Type, enum string) string {
	switch kind := of.Kind(); {
	case enum != "":
		return choices(strings.Split(enum, ","))
	case kind == reflect.String || reflect.PointerTo(of).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "string"
	case kind == reflect.Pointer:
		return typeName(of.Elem(), "")
	case kind == reflect.Slice:
		return "list of " + typeName(of.Elem(), "") + "s"
	case kind == reflect.Struct:
		var keys []string
		for field := range of.Fields() {
			keys = append(keys, field.Tag.Get("toml"))
		}
		return "table of " + choices(keys)
	}
	return map[reflect.Kind]string{reflect.Bool: "boolean", reflect.Int: "integer", reflect.Float64: "number", reflect.Map: "table"}[of.Kind()]
}

func defaultOf(field reflect.StructField, value reflect.Value) string {
	switch {
	case field.Tag.Get("required") != "":
		return "Required"
	case value.Kind() == reflect.Bool || value.CanInt() || value.CanFloat() || !value.IsZero():
		return code(fmt.Sprintf("%#v", value))
	}
	return ""
}
