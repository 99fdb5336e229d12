package actions

import (
	"encoding"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// Schema is the part of JSON Schema that every client accepts.
type Schema struct {
	Type        string             `json:"type"`
	Description string             `json:"description,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
}

// parameter is a field of an input struct. Its tags are arg (the name, then ",required"), about, enum and range.
type parameter struct {
	reflect.StructField
	name       string
	isRequired bool
}

func parametersOf(input reflect.Type) (parameters []parameter) {
	for _, field := range reflect.VisibleFields(input) {
		if name, isRequired := strings.CutSuffix(field.Tag.Get("arg"), ",required"); name != "" {
			parameters = append(parameters, parameter{field, name, isRequired})
		}
	}
	return parameters
}

func schemaOf(t reflect.Type) *Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case kind == reflect.String || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return &Schema{Type: "string"}
	case kind == reflect.Bool:
		return &Schema{Type: "boolean"}
	case kind == reflect.Int:
		return &Schema{Type: "integer"}
	case kind == reflect.Float64:
		return &Schema{Type: "number"}
	case kind == reflect.Slice:
		return &Schema{Type: "array", Items: schemaOf(t.Elem())}
	}
	object := &Schema{Type: "object", Properties: map[string]*Schema{}}
	for _, each := range parametersOf(t) {
		property := schemaOf(each.Type)
		property.Description = each.Tag.Get("about")
		if choices := each.Tag.Get("enum"); choices != "" {
			property.Enum = strings.Split(choices, ",")
		}
		object.Properties[each.name] = property
		if each.isRequired {
			object.Required = append(object.Required, each.name)
		}
	}
	return object
}

func decodeArguments(arguments Arguments, input reflect.Value) error {
	parameters := parametersOf(input.Type())
	var names []string
	for _, each := range parameters {
		names = append(names, each.name)
	}
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		if !slices.Contains(names, name) {
			return fault.New(fault.BadInput, "there is no argument %.40q. %s", name, suggest.Hint(name, names))
		}
	}
	for _, each := range parameters {
		raw := string(arguments[each.name])
		// Some models fill in every argument, with "" for those they don't mean. Only text can mean "".
		if raw == "" || raw == "null" || raw == "[]" || (raw == `""` && each.Type != reflect.TypeFor[*string]()) {
			if each.isRequired {
				return fault.New(fault.BadInput, "%s is missing or empty.", each.name)
			}
			continue
		}
		if err := each.decode(arguments[each.name], input.FieldByIndex(each.Index)); err != nil {
			return err
		}
	}
	return nil
}

func (p parameter) decode(raw json.RawMessage, field reflect.Value) error {
	if err := json.Unmarshal(raw, field.Addr().Interface()); err != nil {
		if failure, ok := errors.AsType[*fault.Error](err); ok {
			return failure
		}
		wanted := schemaOf(p.Type)
		if wanted.Items != nil {
			return fault.New(fault.BadInput, "%s must be an array of %ss.", p.name, wanted.Items.Type)
		}
		return fault.New(fault.BadInput, "%s must be of type %s.", p.name, wanted.Type)
	}
	if choices := strings.Split(p.Tag.Get("enum"), ","); len(choices) > 1 && !slices.Contains(choices, field.String()) {
		return fault.New(fault.BadInput, "%s can't be %.40q. %s", p.name, field.String(), suggest.Hint(field.String(), choices))
	}
	if low, high, isBounded := strings.Cut(p.Tag.Get("range"), ","); isBounded {
		lowest, _ := strconv.ParseInt(low, 10, 64)
		highest, _ := strconv.ParseInt(high, 10, 64)
		if number := reflect.Indirect(field).Int(); number < lowest || number > highest {
			return fault.New(fault.BadInput, "%s must be from %s to %s.", p.name, low, high)
		}
	}
	return nil
}

// exactlyOne checks that just one of some arguments is given.
func exactlyOne(names string, given ...bool) error {
	if len(slices.DeleteFunc(given, func(isGiven bool) bool { return !isGiven })) == 1 {
		return nil
	}
	return fault.New(fault.BadInput, "give exactly one of %s.", names)
}
