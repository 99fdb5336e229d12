package cli

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/report"
	"github.com/tabwarden/tabwarden/internal/routine"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/trust"
)

func routinesCommand(flags *settingFlags) *cobra.Command {
	inLibrary := func(use, short string, run func(routine.Library, []string) error) *cobra.Command {
		return verb(use, short, func(home string, words []string) error { return plainly(run(routine.Library(home), words)) })
	}
	command := inLibrary("routines", "List, show, export, delete and run routines, playbooks and site notes", listRoutines)
	command.AddCommand(
		inLibrary("list", "List all three kinds", listRoutines),
		inLibrary("show ID", "Print one's steps or text", showRoutine),
		inLibrary("export ID", "Print one as a file: a routine as a run file, and the others as JSON", func(library routine.Library, words []string) error {
			_, text, err := library.Export(words[0])
			fmt.Print(text)
			return err
		}),
		inLibrary("delete ID", "Delete one", func(library routine.Library, words []string) error { return library.Delete(words[0]) }),
		inLibrary("note ORIGIN TEXT", "Set the note that agents are given on a site", func(library routine.Library, words []string) error {
			address, _ := actions.ParseURL(words[0])
			return library.SetNote(address, words[1])
		}),
		replayCommand(flags),
	)
	return command
}

func listRoutines(library routine.Library, _ []string) error {
	items, err := library.Items()
	if len(items) == 0 && err == nil {
		fmt.Fprintln(os.Stderr, "Nothing is saved. Press Teach in the side panel to record a routine.")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, item := range items {
		_, _ = fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", printable(item.ID), item.Kind, printable(item.Origin), printable(item.Name))
	}
	return errors.Join(err, out.Flush())
}

func showRoutine(library routine.Library, words []string) error {
	item, err := library.Find(words[0])
	if err != nil {
		return err
	}
	fmt.Printf("%s: a %s for %s\n", printable(item.Name), item.Kind, printable(item.Origin))
	for _, line := range item.Lines {
		fmt.Println("  " + printable(line))
	}
	for _, parameter := range item.Parameters {
		fmt.Printf("--var %s=…  %s\n", parameter.Name, printable(parameter.About))
	}
	return nil
}

func replayCommand(flags *settingFlags) *cobra.Command {
	var vars []string
	command := flags.addTo(&cobra.Command{
		Use:   "run ID",
		Short: "Replay a routine, in the browser that call would use",
		Args:  asInUsage,
		RunE: func(command *cobra.Command, words []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			values, err := parseValues(vars)
			if err != nil {
				return err
			}
			_, file, err := routine.Library(settings.Home).Routine(words[0])
			if err != nil {
				return plainly(err)
			}
			runner, release, err := runnerFor(command, settings, trust.Shell, nil, newLog(settings, zerolog.WarnLevel))
			if err != nil {
				return err
			}
			defer release()
			plan, err := file.Plan(values, func(step runfile.Call) error { return actions.CheckStep(runner, step) })
			if err != nil {
				return err
			}
			player := actions.PlayerOf(runner)
			player.Progress = report.NewProgress(os.Stderr, false).Of(plan)
			results := []runfile.Result{player.Play(command.Context(), plan)}
			if err := report.RunText(os.Stdout, results); err != nil {
				return err
			}
			return statusOf(results)
		},
	})
	command.Flags().StringArrayVar(&vars, "var", nil, "give a parameter a value, as `NAME=VALUE` (repeatable)")
	return command
}
