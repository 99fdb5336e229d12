package manual

import (
	"maps"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/actions"
)

func toolReference() string {
	var out strings.Builder
	out.WriteString(heads("Tool", "Capability", "Description", "Arguments"))
	for _, tool := range actions.Tools() {
		var arguments []string
		for _, name := range slices.Sorted(maps.Keys(tool.Schema.Properties)) {
			if name != "tab" {
				arguments = append(arguments, describeArgument(name, tool.Schema))
			}
		}
		out.WriteString(row(code(tool.Name), code(string(tool.Capability)), prose(tool.Description), strings.Join(arguments, "<br>")))
	}
	return out.String()
}

func describeArgument(name string, tool *actions.Schema) string {
	argument, text := tool.Properties[name], code(name)
	if slices.Contains(tool.Required, name) {
		text = "**" + text + "**"
	}
	switch {
	case argument.Enum != nil:
		text += " (" + strings.Join(argument.Enum, ", ") + ")"
	case argument.Items != nil:
		text += " (list of " + argument.Items.Type + "s)"
	case argument.Type != "string":
		text += " (" + argument.Type + ")"
	}
	if argument.Description != "" {
		text += ": " + prose(argument.Description)
	}
	return text
}
