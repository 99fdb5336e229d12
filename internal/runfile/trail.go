package runfile

import (
	"maps"
	"slices"
)

// Taken is a step that an agent took with success, with a target that outlasts the page.
type Taken struct {
	Step
	// Page is the address at which it was taken.
	Page string `json:"page,omitempty"`
}

// OfTrail returns the file that repeats an agent's steps.
func OfTrail(name string, trail []Taken) *File {
	f := &File{Name: name}
	for i, taken := range trail {
		if i == 0 && taken.Text("url") == "" && taken.Page != "" {
			f.Steps = append(f.Steps, Step{"navigate", map[string]any{"url": Literal(taken.Page)}})
		}
		f.Steps = append(f.Steps, Step{taken.Do, literalValue(taken.Arguments).(map[string]any)})
	}
	return f
}

func literalValue(value any) any {
	switch value := value.(type) {
	case string:
		return Literal(value)
	case []any:
		value = slices.Clone(value)
		for i := range value {
			value[i] = literalValue(value[i])
		}
		return value
	case map[string]any:
		value = maps.Clone(value)
		for name := range value {
			value[name] = literalValue(value[name])
		}
		return value
	}
	return value
}
