package cli

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/clip"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/trust"
)

// verb returns a command that needs the config. An argument that was left out is given to it as "".
func (f *settingFlags) verb(use, short string, run func(*cobra.Command, *config.Config, []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: asInUsage,
		RunE: func(command *cobra.Command, words []string) error {
			settings, err := f.load(command)
			if err != nil {
				return err
			}
			return plainly(run(command, settings, append(words, make([]string, strings.Count(use, " ")-len(words))...)))
		},
	}
}

func clipsCommand(flags *settingFlags) *cobra.Command {
	onShelf := func(use, short string, run func(clip.Shelf, []string) error) *cobra.Command {
		return flags.verb(use, short, func(_ *cobra.Command, settings *config.Config, words []string) error {
			if len(words) == 2 {
				// add prints a file's name with its project before it.
				words[1] = strings.TrimPrefix(words[1], words[0]+"/")
			}
			return run(clip.ShelfOf(settings), words)
		})
	}
	var number, from, to int
	var isAll bool
	show := onShelf("show PROJECT CLIP", "Print a clip, given its ID or a file's name", func(shelf clip.Shelf, words []string) error {
		return showClip(shelf, words, number)
	})
	show.Flags().IntVar(&number, "version", 0, "print version `N`, from 1, in place of the latest")
	diff := onShelf("diff PROJECT CLIP", "Print how a page changed between two versions", func(shelf clip.Shelf, words []string) error {
		return diffClip(shelf, words, from, to)
	})
	diff.Flags().IntVar(&from, "from", 0, "the earlier version's `N` (default: the one before --to)")
	diff.Flags().IntVar(&to, "to", 0, "the later version's `N` (default: the latest)")
	remove := onShelf("delete PROJECT [CLIP]", "Delete a clip, the one version in a file, or with --all a project", func(shelf clip.Shelf, words []string) error {
		if isAll == (words[1] != "") {
			return errors.New("name a clip, or give --all to delete the whole project")
		}
		if strings.HasSuffix(strings.ToLower(words[1]), ".md") {
			return shelf.Delete(words[0], words[1], words[1])
		}
		return shelf.Delete(words[0], words[1], "")
	})
	remove.Flags().BoolVar(&isAll, "all", false, "delete the project with all its clips")
	forget := onShelf("forget [PROJECT]", "Erase what the hint has learned of a project. Its clips stay", func(shelf clip.Shelf, words []string) error {
		if isAll == (words[0] != "") {
			return errors.New("name a project, or give --all")
		}
		return shelf.Forget(words[0])
	})
	forget.Flags().BoolVar(&isAll, "all", false, "erase it for every project")
	command := onShelf("clips", "Add, list, show, compare and delete clips", func(shelf clip.Shelf, _ []string) error { return listClips(shelf, []string{""}) })
	command.AddCommand(onShelf("list [PROJECT]", "List the clips of all projects, or those of one with their versions", listClips), addClipCommand(flags), show, diff, remove, forget)
	return command
}

func listClips(shelf clip.Shelf, words []string) (err error) {
	projects, isOne := make([]clip.Project, 1), words[0] != ""
	if isOne {
		projects[0], err = shelf.Project(words[0])
	} else if projects, err = shelf.Projects(); err == nil && len(projects) == 0 {
		fmt.Fprintln(os.Stderr, "Nothing is clipped. Use Helpers > Clips in the side panel, or `tabwarden clips add URL --project NAME`.")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, project := range projects {
		for _, problem := range project.Problems {
			fmt.Fprintln(os.Stderr, printable(project.Name+": "+problem))
		}
		for _, each := range project.Clips {
			for i, version := range each.Versions {
				if isOne || i == len(each.Versions)-1 {
					_, _ = fmt.Fprintf(out, "%s\t%s\t%s\tv%d\t%s\t%s\t%s\n", printable(project.Name), each.ID, printable(each.Kind), i+1,
						version.Date.Local().Format(time.DateTime), printable(map[bool]string{true: version.File, false: each.Title}[isOne]), printable(each.Source))
				}
			}
		}
	}
	return errors.Join(err, out.Flush())
}

// versionNamed returns a clip and the number of one version: the given one, else the named file's, else the latest.
func versionNamed(shelf clip.Shelf, words []string, number int) (found clip.Clip, _ int, err error) {
	project, err := shelf.Project(words[0])
	if err == nil {
		found, err = project.Clip(words[1])
	}
	if err != nil {
		return found, 0, err
	}
	for i, version := range found.Versions {
		if number == 0 && (version.File == words[1] || i == len(found.Versions)-1) {
			number = i + 1
		}
	}
	if number < 1 || number > len(found.Versions) {
		err = fmt.Errorf("the clip has no version %d. Its latest is %d", number, len(found.Versions))
	}
	return found, number, err
}

func showClip(shelf clip.Shelf, words []string, number int) error {
	found, number, err := versionNamed(shelf, words, number)
	if err == nil {
		version := found.Versions[number-1]
		printLines(fmt.Sprintf("%s\n%s\nVersion %d of %d, %s\n\n%s", found.Title, found.Source, number, len(found.Versions), version.Date.Local().Format(time.DateTime), version.Text))
	}
	return err
}

func diffClip(shelf clip.Shelf, words []string, from, to int) error {
	found, to, err := versionNamed(shelf, words, to)
	if from == 0 {
		from = to - 1
	}
	switch {
	case err != nil:
		return err
	case from == 0:
		return errors.New("that is the clip's first version, so there is none before it to compare with")
	case from < 0 || from > len(found.Versions):
		return fmt.Errorf("the clip has no version %d. Its latest is %d", from, len(found.Versions))
	}
	printLines(clip.Diff(found.Versions[from-1], found.Versions[to-1]))
	return nil
}

func printLines(text string) {
	for line := range strings.Lines(text) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		fmt.Println(strings.Join(cells, "\t"))
	}
}

func addClipCommand(flags *settingFlags) *cobra.Command {
	var project string
	command := flags.verb("add URL", "Clip a page in a throwaway browser, without your cookies", func(command *cobra.Command, settings *config.Config, words []string) error {
		// A person's own browser is read only on a click in the panel.
		settings.Browser.Attach = ""
		log := newLog(settings, zerolog.WarnLevel)
		guard := guards.New(settings, log)
		defer guard.Close()
		if err := guard.Allows(guards.Page); err != nil {
			return err
		}
		session := actions.NewSession(guard, trust.Shell, log)
		arguments, err := parseArguments("navigate", []string{"url=" + words[0]})
		if err != nil {
			return err
		}
		if opened := session.Queue("navigate", arguments)(command.Context()); opened.Code != "" {
			return printResult(opened)
		}
		visit := session.Caller().Visit()
		defer visit.End()
		tab, err := visit.Tab(command.Context(), "")
		if err != nil {
			return err
		}
		if status := tab.Document().Status(); status >= http.StatusBadRequest {
			fmt.Fprintf(os.Stderr, "tabwarden: the page answered with status %d, so nothing was clipped.\n", status)
			return exitError(exitFailed)
		}
		read, err := tab.Clip(command.Context())
		if err != nil {
			return err
		}
		added, err := clip.ShelfOf(settings).Add(project, clip.Draft{Kind: clip.Page, Title: read.Title, Source: read.URL, Text: read.Markdown})
		if err == nil {
			outcome := map[bool]string{true: "Unchanged since", false: "Saved as"}[added.IsUnchanged]
			fmt.Printf("%s version %d of %s: %s\n", outcome, added.Version, added.Clip, printable(added.Project+"/"+added.File))
		}
		return err
	})
	command.Flags().StringVar(&project, "project", "", "the project's `NAME`, which is made if it is new (required)")
	command.Flags().StringArrayVar(&flags.allow, "allow", nil, "grant a private `ORIGIN` (repeatable)")
	_ = command.MarkFlagRequired("project")
	return command
}
