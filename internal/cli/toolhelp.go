package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
)

func shortName(tool *actions.Tool) string {
	return strings.TrimPrefix(tool.Name, "browser_")
}

func firstSentence(text string) string {
	sentence, _, _ := strings.Cut(text, ". ")
	return strings.TrimSuffix(sentence, ".")
}

// helpWithTools gives a shell what an MCP client gets from the tools' listing.
func helpWithTools(command *cobra.Command, words []string) {
	out := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	defer func() { _ = out.Flush() }()
	if tool, err := actions.ToolNamed(command.Flags().Arg(0)); err == nil {
		describeTool(out, tool)
		return
	}
	command.Parent().HelpFunc()(command, words)
	_, _ = fmt.Fprintln(out, "\nTools (`tabwarden call TOOL --help` gives one's arguments):")
	for _, tool := range actions.Tools() {
		_, _ = fmt.Fprintf(out, "  %s\t%s\n", shortName(tool), firstSentence(tool.Description))
	}
}

func describeTool(out io.Writer, tool *actions.Tool) {
	_, _ = fmt.Fprintf(out, "%s\n\nUsage:\n  tabwarden call %s [ARG=VALUE]... [flags]\n\nArguments:\n", tool.Description, shortName(tool))
	for _, name := range slices.Sorted(maps.Keys(tool.Schema.Properties)) {
		argument := tool.Schema.Properties[name]
		kind := argument.Type
		if argument.Enum != nil {
			kind = strings.Join(argument.Enum, "|")
		}
		if slices.Contains(tool.Schema.Required, name) {
			kind += ", required"
		}
		_, _ = fmt.Fprintf(out, "  %s\t%s\t%s\n", name, kind, argument.Description)
	}
	if tool.Capability != "" {
		_, _ = fmt.Fprintf(out, "\nIt needs the capability %q.\n", tool.Capability)
	}
}
