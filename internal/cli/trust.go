package cli

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/trust"
)

func clientsCommand(flags *settingFlags) *cobra.Command {
	command := &cobra.Command{Use: "clients", Short: "Make, list and remove the tokens of HTTP clients", Args: asInUsage, RunE: showHelp}
	command.AddCommand(
		verb("add NAME", "Print a client's token, making one if it has none", func(home string, words []string) error {
			token, err := trust.ClientsIn(home).Token(words[0])
			if err != nil {
				return err
			}
			fmt.Println(token)
			if settings, err := flags.load(command); err == nil {
				address := net.JoinHostPort(api.DialHost(settings.Server.Host), strconv.Itoa(settings.Server.Port))
				if record := api.ServeSlot(home).Find(); record != nil {
					address = record.Address
				}
				fmt.Fprintf(os.Stderr, "Send it to http://%s/mcp in the header Authorization: Bearer TOKEN.\n", address)
			}
			return nil
		}),
		verb("list", "List the clients' names", func(home string, _ []string) error {
			tokens, err := trust.ClientsIn(home).Read()
			if len(tokens) == 0 && err == nil {
				fmt.Fprintln(os.Stderr, "No client has a token. Make one with `tabwarden clients add NAME`.")
			}
			for _, name := range slices.Sorted(maps.Keys(tokens)) {
				fmt.Println(name)
			}
			return err
		}),
		verb("remove NAME", "Make a client's token worthless, and end its connections", func(home string, words []string) error {
			return trust.ClientsIn(home).Remove(words[0])
		}))
	return command
}

func pairCommand() *cobra.Command {
	var word api.Confirmation
	command := &cobra.Command{
		Use:   "pair [CODE]",
		Short: "Confirm the code that a side panel shows, or list and revoke paired browsers",
		Args:  cobra.MaximumNArgs(2),
		RunE: func(command *cobra.Command, words []string) error {
			home, err := config.Home()
			if err != nil {
				return err
			}
			record := api.ServeSlot(home).Find()
			if record == nil {
				return errors.New("no server is running. Start `tabwarden serve`, and press Pair in the side panel")
			}
			if word.Code = strings.Join(words, ""); word.Code == "" {
				fmt.Fprint(os.Stderr, "Press Pair in the side panel. The code that it shows: ")
				line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
				word.Code = strings.TrimSpace(line)
			}
			if len(word.Code) < len("1A2B3C4D") {
				return fmt.Errorf("%q is neither a code, such as 1A2B-3C4D, nor one of list, revoke and access", word.Code)
			}
			if err := record.Ask(command.Context(), http.MethodPost, "/owner/pair", word, &word); err != nil {
				return err
			}
			fmt.Printf("Paired %q.\n", word.Name)
			return nil
		},
	}
	command.Flags().StringVar(&word.Name, "name", "", "call the browser by this `NAME`")
	change := func(home, name string, change func(*trust.Browser)) error {
		_, err := trust.PanelsIn(home).Update(func(stored *trust.Panels) error {
			browser, err := stored.Named(name)
			if err == nil {
				change(browser)
			}
			return err
		})
		return err
	}
	command.AddCommand(
		verb("list", "List the browsers that are or were paired", listBrowsers),
		verb("revoke NAME", "Cut a browser's panel off, and end every lease", func(home string, words []string) error {
			return change(home, words[0], func(browser *trust.Browser) { browser.Key = "" })
		}),
		verb("access NAME on|off", "Set a browser's agent-access switch", func(home string, words []string) error {
			if words[1] != "on" && words[1] != "off" {
				return fmt.Errorf("access is on or off, not %q", words[1])
			}
			return change(home, words[0], func(browser *trust.Browser) { browser.AccessOff = words[1] == "off" })
		}))
	return command
}

func listBrowsers(home string, _ []string) error {
	stored, err := trust.PanelsIn(home).Read()
	if err != nil {
		return err
	}
	if len(stored.Browsers) == 0 {
		fmt.Fprintln(os.Stderr, "No browser has been paired. `tabwarden serve` pairs the one that it loads the side panel into.")
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, browser := range stored.Browsers {
		state, access := "paired "+browser.Paired.Local().Format(time.DateOnly), "on"
		if browser.Key == "" {
			state = "revoked"
		}
		if browser.AccessOff {
			access = "off"
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\tagent access %s\n", browser.Name, state, access)
	}
	return table.Flush()
}
