package cli

import (
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/mcp"
)

func mcpCommand(flags *settingFlags) *cobra.Command {
	return flags.addTo(&cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client on stdio",
		Long: "Serve the tools to an MCP client on stdio. With no option it launches a throwaway headless browser on first use.\n" +
			"--attach auto joins the running server, or starts one on your everyday Chrome.",
		Args: asInUsage,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			log := newLog(settings, zerolog.InfoLevel)
			switched := make(chan struct{}, 1)
			runner, release, err := runnerFor(command, settings, trust.Stdio, switched, log)
			if err != nil {
				return err
			}
			defer release()
			if _, isAlone := runner.(*actions.Session); isAlone {
				switched = nil
			}
			if err := mcp.ServeStdio(command.Context(), runner, switched, version(), os.Stdin, os.Stdout, log); err != nil {
				log.Error().Err(err).Msg("the client's connection failed")
				return exitError(exitFailed)
			}
			return nil
		},
	})
}
