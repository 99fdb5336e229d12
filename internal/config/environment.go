package config

import (
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
)

// readEnvironment sets each plain key for which there is a TABWARDEN_TABLE_KEY variable.
func (c *Config) readEnvironment() error {
	for tableName, table := range keysOf(reflect.TypeFor[Config]()) {
		for key, field := range keysOf(table.Type) {
			variable := strings.ToUpper("TABWARDEN_" + tableName + "_" + key)
			text := os.Getenv(variable)
			if text == "" || field.Type.Kind() == reflect.Slice {
				continue
			}
			value := typedLike(text, field.Type)
			if found := checkShape(value, field.Type, field.Tag.Get("enum"), keyPath{tableName, key}); found != nil {
				return fmt.Errorf("%s: %s", variable, found.message)
			}
			target := reflect.ValueOf(c).Elem().FieldByIndex(table.Index).FieldByIndex(field.Index)
			if target.Kind() == reflect.Pointer {
				target.Set(reflect.New(field.Type.Elem()))
				target = target.Elem()
			}
			target.Set(reflect.ValueOf(value).Convert(target.Type()))
		}
	}
	if found := c.checkMeaning(); found != nil {
		return fmt.Errorf("%s: %s", strings.ToUpper("TABWARDEN_"+strings.ReplaceAll(found.path.String(), ".", "_")), found.message)
	}
	return nil
}

// typedLike reads text as the type that TOML would give a key, or leaves it text if it can't.
func typedLike(text string, wanted reflect.Type) any {
	if wanted.Kind() == reflect.String {
		return text
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && wanted.Kind() == reflect.Int {
		return number
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && wanted.Kind() == reflect.Float64 {
		return number
	}
	if flag, err := strconv.ParseBool(text); err == nil {
		return flag
	}
	return text
}

// AllowedByEnvironment returns the origins in TABWARDEN_ALLOW, which commas or spaces separate.
func AllowedByEnvironment() []string {
	return strings.Fields(strings.ReplaceAll(os.Getenv("TABWARDEN_ALLOW"), ",", " "))
}
