package manual

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabwarden/tabwarden/internal/cli"
)

func commandReference() string {
	var out strings.Builder
	tree := cli.Root()
	out.WriteString(heads("Command", "Job"))
	for _, command := range tree.Commands() {
		out.WriteString(row(fmt.Sprintf("[`%s`](#%[1]s)", command.Name()), prose(command.Short)))
	}
	out.WriteString("\nEvery command takes:\n" + heads("Flag", "Means") + strings.Join(flagRows(tree, false), ""))
	for _, command := range tree.Commands() {
		describeCommand(&out, command)
	}
	return out.String()
}

func describeCommand(out *strings.Builder, command *cobra.Command) {
	about := command.Long
	if about == "" {
		about = command.Short + "."
	}
	fmt.Fprintf(out, "\n## %s\n\n`tabwarden %s`\n\n%s\n", command.Name(), command.Use, prose(about))
	if command.Example != "" {
		fmt.Fprintf(out, "\n```sh\n%s\n```\n", strings.ReplaceAll(strings.TrimSpace(command.Example), "\n  ", "\n"))
	}
	flags := flagRows(command, false)
	if command.HasSubCommands() {
		out.WriteString(heads("Command", "Job"))
	}
	for _, verb := range command.Commands() {
		out.WriteString(row(code(command.Name()+" "+verb.Use), prose(verb.Short)))
		flags = append(flags, flagRows(verb, true)...)
	}
	if len(flags) > 0 {
		out.WriteString(heads("Flag", "Means") + strings.Join(flags, ""))
	}
}

func flagRows(command *cobra.Command, isVerb bool) (rows []string) {
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		name := "--" + flag.Name + " " + value
		if isVerb {
			name = command.Name() + " " + name
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, flag.DefValue) {
			usage += " (default: " + flag.DefValue + ")"
		}
		if !flag.Hidden {
			rows = append(rows, row(code(strings.TrimSpace(name)), prose(strings.ToUpper(usage[:1])+usage[1:])))
		}
	})
	return rows
}
