package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/suggest"
)

// asInUsage wants the arguments that the command's usage line names. Those in brackets may be left out, and one
// that ends in dots may be repeated.
func asInUsage(command *cobra.Command, words []string) error {
	most := strings.Count(command.Use, " ")
	least := most - strings.Count(command.Use, "[")
	switch {
	case len(words) >= least && (len(words) <= most || strings.HasSuffix(command.Use, "...")):
		return nil
	case command.HasSubCommands():
		var verbs []string
		for _, each := range command.Commands() {
			verbs = append(verbs, each.Name())
		}
		return fmt.Errorf("%s has no command %.40q. %s", command.Name(), words[0], suggest.Hint(words[0], verbs))
	}
	return fmt.Errorf("the usage is: %s. Add --help for more", command.UseLine())
}

func showHelp(command *cobra.Command, _ []string) error {
	return command.Help()
}
