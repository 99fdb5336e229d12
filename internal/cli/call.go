package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/trust"
)

func callCommand(flags *settingFlags) *cobra.Command {
	command := flags.addTo(&cobra.Command{
		Use:   "call TOOL [ARG=VALUE]...",
		Short: "Run one tool and print its result",
		Long: "Run one tool and print its result. The browser_ prefix is optional, lists are JSON, and pictures go to temporary files.\n" +
			"Tabs and refs last between calls: in the running server, or else in a throwaway browser that goes when idle.",
		Example: "  tabwarden call navigate url=https://example.com\n" +
			`  tabwarden call click 'target=link "Learn more"'`,
		Args: asInUsage,
		RunE: func(command *cobra.Command, words []string) error {
			arguments, err := parseArguments(words[0], words[1:])
			if err != nil {
				return err
			}
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			runner, release, err := runnerFor(command, settings, trust.Shell, nil, newLog(settings, zerolog.WarnLevel))
			if err != nil {
				return err
			}
			defer release()
			return printResult(runner.Queue(words[0], arguments)(command.Context()))
		},
	})
	command.SetHelpFunc(helpWithTools)
	return command
}

// parseArguments reads each value as the type that the tool's schema gives it.
func parseArguments(name string, pairs []string) (actions.Arguments, error) {
	tool, err := actions.ToolNamed(name)
	if err != nil {
		return nil, err
	}
	arguments := actions.Arguments{}
	for _, pair := range pairs {
		key, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return nil, fmt.Errorf("%q is not ARG=VALUE, such as url=https://example.com", pair)
		}
		arguments[key], _ = json.Marshal(value)
		switch property := tool.Schema.Properties[key]; {
		case property == nil || property.Type == "string":
		case property.Type == "array" && !strings.HasPrefix(value, "["):
			arguments[key], _ = json.Marshal([]string{value})
		case json.Valid([]byte(value)):
			arguments[key] = json.RawMessage(value)
		}
	}
	return arguments, nil
}

func printResult(result actions.Result) error {
	if result.Code != "" {
		fmt.Fprintln(os.Stderr, result.Text)
		if status, ok := map[fault.Code]exitError{fault.BadInput: exitUsage, fault.BrowserGone: exitNoBrowser}[result.Code]; ok {
			return status
		}
		return exitError(exitFailed)
	}
	for _, image := range result.JPEGs {
		file, err := os.CreateTemp("", "screenshot-*.jpg")
		if err != nil {
			return err
		}
		if _, err := file.Write(image); err != nil {
			return err
		}
		if err := file.Close(); err != nil {
			return err
		}
		fmt.Println("image:", file.Name())
	}
	fmt.Println(result.Text)
	return nil
}
