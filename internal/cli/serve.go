package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/extension"
	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

func serveCommand(flags *settingFlags) *cobra.Command {
	var keep string
	command := flags.addTo(&cobra.Command{
		Use:   "serve",
		Short: "Share one browser, with a side panel in which you lend tabs and approve steps",
		Long: "Share one browser among all clients, with a side panel in which you lend tabs and approve steps.\n" +
			"With no option it opens a visible Chrome on a lasting profile of its own. --attach auto uses your everyday one.",
		Args: asInUsage,
		RunE: func(command *cobra.Command, _ []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			log := newLog(settings, zerolog.InfoLevel)
			if keep != "" {
				return api.Keep(command.Context(), settings, keep, version(), log)
			}
			err = api.Serve(command.Context(), settings, version(), log)
			if fault.Is(err, fault.BrowserGone) {
				fmt.Fprintln(os.Stderr, "tabwarden:", err)
				return exitError(exitNoBrowser)
			}
			return err
		},
	})
	command.Flags().StringVar(&keep, "keep", "", "keep a throwaway browser for the call command")
	_ = command.Flags().MarkHidden("keep")
	return command
}

func stopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "End the running server, and the browser that call keeps",
		Args:  asInUsage,
		RunE: func(command *cobra.Command, _ []string) error {
			home, err := config.Home()
			if err != nil {
				return err
			}
			stopped := 0
			for _, slot := range api.Slots(home) {
				if record := slot.Find(); record != nil {
					if err := stop(command.Context(), slot, record); err != nil {
						return err
					}
					stopped++
					fmt.Printf("Stopped process %d.\n", record.PID)
				}
			}
			if stopped == 0 {
				fmt.Println("Nothing is running.")
			}
			return nil
		},
	}
}

func stop(ctx context.Context, slot api.Slot, record *api.Record) error {
	// It may go before it has answered.
	err := record.Ask(ctx, http.MethodPost, "/owner/stop", nil, nil)
	for poll, overdue := time.Tick(pollInterval), time.After(startLimit); slot.IsHeld(); {
		select {
		case <-poll:
		case <-overdue:
			return fmt.Errorf("process %d didn't stop (%w). End it by hand", record.PID, err)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func extensionCommand(flags *settingFlags) *cobra.Command {
	return &cobra.Command{
		Use:   "extension DIR",
		Short: "Write the side panel's extension out, for Load unpacked",
		Args:  asInUsage,
		RunE: func(command *cobra.Command, words []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			if !extension.Owns(words[0]) {
				return fmt.Errorf("%s holds other files. Name a new or empty folder", words[0])
			}
			connection := extension.Connection{Host: api.DialHost(settings.Server.Host), Port: settings.Server.Port}
			if record := api.ServeSlot(settings.Home).Find(); record != nil {
				connection.Host, connection.Port = record.HostAndPort()
			} else if connection.Port == 0 {
				return fmt.Errorf("server.port is 0, so the extension couldn't find the server. Set a port")
			}
			if err := extension.Write(words[0], connection); err != nil {
				return err
			}
			fmt.Printf("Wrote %s. At chrome://extensions switch on Developer mode, press Load unpacked and choose that folder.\n"+
				"Then, with `tabwarden serve` running, open the panel and press Pair.\n", words[0])
			return nil
		},
	}
}
