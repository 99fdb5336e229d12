package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/api"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/watch"
)

// watchVerb is one run of a verb of `tabwarden watches`.
type watchVerb struct {
	*cobra.Command
	words  []string
	home   string
	asJSON bool
}

func watchesCommand(*settingFlags) *cobra.Command {
	var asJSON bool
	define := func(use, short string, run func(watchVerb) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: asInUsage, RunE: func(command *cobra.Command, words []string) error {
			home, err := config.Home()
			if err != nil {
				return err
			}
			return plainly(run(watchVerb{command, words, home, asJSON}))
		}}
	}
	command := define("watches", "List, show, add, check and revoke watches on values in pages", watchVerb.list)
	command.PersistentFlags().BoolVar(&asJSON, "json", false, "print JSON")
	add := define("add URL SELECTOR", "Watch the one element that a CSS selector finds. With no condition, any change alerts", watchVerb.add)
	add.Flags().String(watch.Above, "", "alert when the number goes above this `LIMIT`")
	add.Flags().String(watch.Below, "", "alert when the number goes below this `LIMIT`")
	add.Flags().String(watch.Contains, "", "alert when the value comes to contain this `TEXT`")
	add.MarkFlagsMutuallyExclusive(watch.Above, watch.Below, watch.Contains)
	add.Flags().Var(new(span(time.Hour)), "every", "the `TIME` between checks, such as 30m, 6h or 2d")
	add.Flags().String("name", "", "call the watch by this `NAME`, in place of its host")
	add.Flags().String("read-as", "", "which `NUMBER` the value is now, if it can be read in several ways, or text")
	command.AddCommand(
		define("list", "List the watches", watchVerb.list),
		define("show ID", "Print one's terms, state and history", watchVerb.show),
		add,
		define("check ID", "Check one now. The status is 1 if that fails", watchVerb.check),
		define("revoke ID", "End one, and delete its history", watchVerb.revoke),
	)
	return command
}

func (v watchVerb) list() error {
	summaries, err := watch.Shelf(v.home).Summaries()
	switch {
	case err != nil:
		return err
	case v.asJSON:
		return json.NewEncoder(os.Stdout).Encode(summaries)
	case len(summaries) == 0:
		fmt.Fprintln(os.Stderr, "Nothing is watched. Pick a value under Helpers in the side panel, or use `tabwarden watches add URL SELECTOR`.")
	case api.ServeSlot(v.home).Find() == nil:
		fmt.Fprintln(os.Stderr, "No server is running, so nothing is being checked.")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, w := range summaries {
		_, _ = fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\t%s\n", printable(w.ID), w.State, printable(w.Name), printable(w.Value.Text), printable(w.Condition.String()), printable(w.URL))
	}
	return out.Flush()
}

func (v watchVerb) show() error {
	w, err := watch.Shelf(v.home).Find(v.words[0])
	if err != nil {
		return err
	}
	return v.print(w, w.HistoryLines()...)
}

func (v watchVerb) print(w watch.Watch, more ...string) error {
	if v.asJSON {
		return json.NewEncoder(os.Stdout).Encode(w.Summary())
	}
	for _, line := range append(w.Lines(), more...) {
		fmt.Println(printable(line))
	}
	return nil
}

// askToRead has the server read a page in its browser, and prints the watch as it then stands.
func (v watchVerb) askToRead(path string, body any) error {
	record := api.ServeSlot(v.home).Find()
	if record == nil {
		fmt.Fprintln(os.Stderr, "tabwarden: no server is running, and a watch is read in the server's browser. Start `tabwarden serve`")
		return exitError(exitNoBrowser)
	}
	var w watch.Watch
	if err := record.Await(v.Context(), http.MethodPost, path, body, &w); err != nil {
		return errors.New(printable(err.Error()))
	}
	if err := v.print(w); err != nil || w.Failures == 0 {
		return err
	}
	return exitError(exitFailed)
}

func (v watchVerb) add() error {
	address, err := actions.ParseURL(v.words[0])
	if err != nil {
		return err
	}
	flags, order := v.Flags(), api.WatchOrder{URL: address, Selector: v.words[1]}
	every := time.Duration(*flags.Lookup("every").Value.(*span))
	order.Condition, order.Minutes = watch.Changed, every.Minutes()
	order.Name, _ = flags.GetString("name")
	order.ReadAs, _ = flags.GetString("read-as")
	for _, kind := range []string{watch.Above, watch.Below, watch.Contains} {
		if flags.Changed(kind) {
			order.Condition, order.Operand = kind, flags.Lookup(kind).Value.String()
		}
	}
	return v.askToRead("/owner/watches", order)
}

func (v watchVerb) check() error {
	if _, err := watch.Shelf(v.home).Find(v.words[0]); err != nil {
		return err
	}
	return v.askToRead("/owner/watches/"+url.PathEscape(v.words[0])+"/check", nil)
}

func (v watchVerb) revoke() error {
	if record := api.ServeSlot(v.home).Find(); record != nil {
		return record.Ask(v.Context(), http.MethodDelete, "/owner/watches/"+url.PathEscape(v.words[0]), nil, nil)
	}
	grant, err := watch.Shelf(v.home).Remove(v.words[0])
	if err != nil {
		return err
	}
	return guards.LogWatchRevoked(v.home, grant)
}
