// Package cli is the command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/cdp"
)

// The exit statuses.
const (
	exitFailed    = 1
	exitUsage     = 2
	exitNoBrowser = 3
)

// exitError ends the program with a status. Whatever there was to say has been printed.
type exitError int

func (e exitError) Error() string {
	return fmt.Sprintf("exit status %d", int(e))
}

// Main runs the program and returns its exit status.
func Main() int {
	if cdp.ServeAsReaper() {
		return 0
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err := Root().ExecuteContext(ctx)
	if status, ok := errors.AsType[exitError](err); ok {
		return int(status)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "tabwarden:", err)
		return exitUsage
	}
	return 0
}

// Root returns the tree of commands.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:           "tabwarden",
		Short:         "Gives AI agents a real Chrome as MCP tools, under default-deny guards",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := &settingFlags{}
	root.PersistentFlags().StringVar(&flags.config, "config", "", "read this config `FILE` in place of config.toml in the data directory")
	root.AddCommand(mcpCommand(flags), callCommand(flags), diagnoseCommand(flags), doctorCommand(flags),
		serveCommand(flags), stopCommand(), extensionCommand(flags), pairCommand(), clientsCommand(flags), auditCommand(), sessionsCommand(flags), runCommand(flags), routinesCommand(flags),
		watchesCommand(flags), clipsCommand(flags), handoffCommand(flags), filtersCommand(), blockerCommand(flags), versionCommand())
	flags.addCompletion(root)
	return root
}
