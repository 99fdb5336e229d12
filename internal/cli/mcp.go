package cli

import (
	"os"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/mcp"
)

func mcpCommand(flags *settingFlags) *cobra.Command {
	return flags.addTo(&cobra.Command{
		Use:   "mcp",
		Short: "Serve the tools to an MCP client on stdio",
		Long:  "Serve the tools to an MCP client on stdio. With no option it launches a throwaway headless browser on first use.",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			log := newLog(settings, zerolog.InfoLevel)
			guard := guards.New(settings, log)
			defer guard.Close()
			if err := mcp.ServeStdio(command.Context(), actions.NewSession(guard, log), version(), os.Stdin, os.Stdout, log); err != nil {
				log.Error().Err(err).Msg("the client's connection failed")
				return exitError(exitFailed)
			}
			return nil
		},
	})
}
