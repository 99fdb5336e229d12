package config

import (
	"encoding"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/suggest"
)

// checkShape compares a decoded TOML value with the type that it is meant to fill.
func checkShape(value any, wanted reflect.Type, enum string, path keyPath) *problem {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	parser, parsesText := reflect.TypeAssert[encoding.TextUnmarshaler](reflect.New(wanted))
	switch kind := wanted.Kind(); {
	case parsesText || kind == reflect.String:
		text, ok := value.(string)
		if !ok {
			return problemAt(path, "%s must be text in quotes.", path)
		}
		if parsesText {
			if err := parser.UnmarshalText([]byte(text)); err != nil {
				return problemAt(path, "%s: %v.", path, err)
			}
		}
		if choices := strings.Split(enum, ","); enum != "" && !slices.Contains(choices, text) {
			return problemAt(path, "%s can't be %q. %s", path, text, suggest.Hint(text, choices))
		}
	case kind == reflect.Bool:
		if _, ok := value.(bool); !ok {
			return problemAt(path, "%s must be true or false, without quotes.", path)
		}
	case kind == reflect.Int:
		if number, ok := value.(int64); !ok || number < 0 {
			return problemAt(path, "%s must be a whole number from 0 up, without quotes.", path)
		}
	case kind == reflect.Float64:
		if number := reflect.ValueOf(value); (!number.CanInt() && !number.CanFloat()) || !(number.Convert(wanted).Float() >= 0) {
			return problemAt(path, "%s must be a number from 0 up, without quotes or a unit.", path)
		}
	case kind == reflect.Slice:
		return checkList(reflect.ValueOf(value), wanted.Elem(), path)
	default:
		table, ok := value.(map[string]any)
		if !ok {
			return problemAt(path, "%s must be a table. Start it with [%s].", path, path)
		}
		return checkTable(table, wanted, path)
	}
	return nil
}

func checkList(list reflect.Value, member reflect.Type, path keyPath) *problem {
	if list.Kind() == reflect.Map {
		return problemAt(path, "%s is a list. Start each entry with [[%s]], in double brackets.", path, path)
	}
	if list.Kind() != reflect.Slice {
		return problemAt(path, `%s must be a list, such as ["a", "b"].`, path)
	}
	for i := range list.Len() {
		if found := checkShape(list.Index(i).Interface(), member, "", path.With(i)); found != nil {
			return found
		}
	}
	return nil
}

func checkTable(table map[string]any, wanted reflect.Type, path keyPath) *problem {
	fields := keysOf(wanted)
	for _, key := range slices.Sorted(maps.Keys(table)) {
		field, known := fields[key]
		if wanted.Kind() == reflect.Map {
			field.Type = wanted.Elem()
		} else if !known {
			return problemAt(path.With(key), "unknown key %q. %s", path.With(key), keyHint(key, fields))
		}
		if found := checkShape(table[key], field.Type, field.Tag.Get("enum"), path.With(key)); found != nil {
			return found
		}
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if _, given := table[key]; !given && fields[key].Tag.Get("required") != "" {
			return problemAt(path, "%s lacks its %s key.", path, key)
		}
	}
	return nil
}

// keyHint names the table that a misplaced key belongs in, or else the key that was probably meant.
func keyHint(key string, fields map[string]reflect.StructField) string {
	known := slices.Sorted(maps.Keys(fields))
	tables := keysOf(reflect.TypeFor[Config]())
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		table, header := tables[name].Type, "["+name+"]"
		if table.Kind() == reflect.Slice {
			table, header = table.Elem(), "["+header+"]"
		}
		if _, belongs := keysOf(table)[key]; belongs && suggest.Closest(key, known) == "" {
			return "It belongs under " + header + "."
		}
	}
	return suggest.Hint(key, known)
}

func keysOf(table reflect.Type) map[string]reflect.StructField {
	fields := map[string]reflect.StructField{}
	if table.Kind() == reflect.Struct {
		for field := range table.Fields() {
			if key := field.Tag.Get("toml"); key != "-" {
				fields[key] = field
			}
		}
	}
	return fields
}
