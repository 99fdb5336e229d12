package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

var handoffKinds = []string{"page", "video", "audio", "image"}

func handoffCommand(flags *settingFlags) *cobra.Command {
	var kind string
	var order guards.Handoff
	send := flags.verb("send DEVICE URL", "Send an address to a device's webhook", func(command *cobra.Command, settings *config.Config, words []string) error {
		if !slices.Contains(handoffKinds, kind) {
			return errors.New("--kind must be page, video, audio or image")
		}
		url, err := actions.ParseURL(words[1])
		if err != nil {
			return err
		}
		order.Device = words[0]
		err = guards.HandOffAddress(command.Context(), settings, newLog(settings, zerolog.WarnLevel), kind, url, order)
		switch {
		case err == nil:
			fmt.Printf("Sent to %s.\n", order.Device)
			return nil
		case fault.Is(err, fault.NotFound):
			return err
		case fault.Is(err, fault.NeedsApproval):
			err = fmt.Errorf("%w Add --with-credentials", plainly(err))
		}
		fmt.Fprintln(os.Stderr, "tabwarden:", printable(plainly(err).Error()))
		return exitError(exitFailed)
	})
	send.Flags().StringVar(&kind, "kind", "page", "the `KIND` of address: page, video, audio or image")
	send.Flags().StringVar(&order.Title, "title", "", "a `TITLE` for the device to show")
	send.Flags().BoolVar(&order.WithCredentials, "with-credentials", false, "send the address even if it holds a token or a signature")
	command := flags.verb("handoff", "List the devices that have a webhook, and send addresses to them", listDevices)
	command.AddCommand(flags.verb("list", "List the devices. Those that Chrome casts to are found in the side panel", listDevices), send)
	return command
}

func listDevices(_ *cobra.Command, settings *config.Config, _ []string) error {
	if len(settings.Handoffs) == 0 {
		fmt.Fprintln(os.Stderr, "No device is configured. Add a [[handoff]] with a name and a webhook to the config, or cast from the side panel.")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, device := range settings.Handoffs {
		// The rest of a webhook's address is often its password.
		site, _ := origin.Of(device.Webhook.URL)
		_, _ = fmt.Fprintf(out, "%s\t%s\n", printable(device.Name), site)
	}
	return out.Flush()
}
