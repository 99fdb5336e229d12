package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/blocker"
)

// mostMistakesShown bounds the lines that are printed of a list's flaws.
const mostMistakesShown = 20

func blockerVerb(use, short string, run func(*cobra.Command, *blocker.Blocker, []string) error) (command *cobra.Command) {
	command = verb(use, short, func(home string, words []string) error {
		var unreadable error
		ads := blocker.In(home, func(err error) { unreadable = err })
		if ads.Settings(); unreadable != nil {
			return unreadable
		}
		return cmp.Or(plainly(run(command, ads, words)), unreadable)
	})
	return command
}

func filtersCommand() *cobra.Command {
	var wanted blocker.List
	add := blockerVerb("add FILE|URL", "Check a list in Adblock Plus syntax, and use it", func(command *cobra.Command, ads *blocker.Blocker, words []string) error {
		wanted.Source = words[0]
		list, tally, err := ads.Add(command.Context(), wanted)
		if err != nil {
			return err
		}
		printTaken("Added", list, tally)
		if !ads.Settings().IsOn(list.Tier) {
			fmt.Printf("Its tier is off. Switch that on with `tabwarden blocker on %s`.\n", list.Tier)
		}
		return nil
	})
	add.Flags().StringVar(&wanted.Name, "name", "", "call it `NAME`, in place of its title")
	add.Flags().StringVar(&wanted.Tier, "tier", "", "put it into this `TIER`: ads, trackers or cookies (default: by its title)")
	add.Flags().StringVar(&wanted.Licence, "licence", "", "record this `LICENCE`, in place of the one that it states")
	update := blockerVerb("update [NAME]", "Read one list, or all, from its source again", updateFilters)
	command := blockerVerb("filters", "List, add, validate, update and remove the ad blocker's lists", listFilters)
	command.AddCommand(blockerVerb("list", "List the lists, with source and licence", listFilters), add, update,
		blockerVerb("validate FILE|URL", "Say what would be used of a list, and store nothing", validateFilters),
		blockerVerb("remove NAME", "Stop using a list", func(_ *cobra.Command, ads *blocker.Blocker, words []string) error { return ads.Remove(words[0]) }))
	return command
}

func listFilters(_ *cobra.Command, ads *blocker.Blocker, _ []string) error {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(out, "NAME\tTIER\tRULES\tUPDATED\tLICENCE\tSOURCE")
	for _, list := range ads.Lists() {
		tier, updated := list.Tier, "-"
		if !ads.Settings().IsOn(tier) {
			tier += " (off)"
		}
		if !list.Updated.IsZero() {
			updated = list.Updated.Local().Format(time.DateOnly)
		}
		_, _ = fmt.Fprintf(out, "%s\t%s\t%d\t%s\t%s\t%s\n", printable(list.Name), tier, list.Rules, updated, printable(cmp.Or(list.Licence, "not stated")), printable(list.ShownSource()))
	}
	return out.Flush()
}

func updateFilters(command *cobra.Command, ads *blocker.Blocker, names []string) (failures error) {
	if len(names) == 0 {
		for _, list := range ads.Settings().Lists {
			names = append(names, list.Name)
		}
	}
	if len(names) == 0 {
		fmt.Println("No list has been added. The built-in ones change with tabwarden itself.")
	}
	for _, name := range names {
		list, tally, err := ads.Update(command.Context(), name)
		if failures = errors.Join(failures, plainly(err)); err == nil {
			printTaken("Updated", list, tally)
		}
	}
	return failures
}

func printTaken(done string, list blocker.List, tally blocker.Tally) {
	fmt.Printf("%s %s, in the tier %s: %d rules. Licence: %s.\n", done, printable(list.Name), list.Tier, list.Rules, printable(cmp.Or(list.Licence, "not stated")))
	if len(tally.Flaws) > 0 {
		fmt.Printf("%d lines aren't used, %d of them for a mistake. `tabwarden filters validate` says why.\n", len(tally.Flaws), len(tally.Mistakes()))
	}
}

func validateFilters(command *cobra.Command, _ *blocker.Blocker, words []string) error {
	_, tally, err := blocker.Load(command.Context(), words[0])
	if err != nil {
		return err
	}
	fmt.Printf("Used: %d rules for requests, %d for elements, %d scriptlets.\n", tally.Requests, tally.Elements, tally.Scriptlets)
	unused := map[string]int{}
	for _, flaw := range tally.Flaws {
		if !flaw.IsMistake {
			unused[flaw.Reason]++
		}
	}
	commonest := slices.SortedFunc(maps.Keys(unused), func(a, b string) int { return cmp.Or(unused[b]-unused[a], cmp.Compare(a, b)) })
	for _, reason := range commonest[:min(len(commonest), mostMistakesShown)] {
		fmt.Printf("%d %s\n", unused[reason], printable(reason))
	}
	mistakes := tally.Mistakes()
	for _, mistake := range mistakes[:min(len(mistakes), mostMistakesShown)] {
		fmt.Printf("line %d: %s\n", mistake.Line, printable(mistake.Reason))
	}
	if len(mistakes) > mostMistakesShown {
		fmt.Printf("and %d more\n", len(mistakes)-mostMistakesShown)
	}
	if len(mistakes) > 0 {
		return exitError(exitFailed)
	}
	return nil
}
