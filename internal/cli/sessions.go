package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

// storedChats is what each of the sessions commands starts from.
type storedChats struct {
	*transcript.Store
	settings *config.Config
	all      []transcript.Summary
}

func sessionsCommand(flags *settingFlags) *cobra.Command {
	add := func(command *cobra.Command, run func(*cobra.Command, storedChats, []string) error) *cobra.Command {
		command.RunE = func(command *cobra.Command, words []string) (err error) {
			var chats storedChats
			if chats.settings, err = flags.load(command); err != nil {
				return err
			}
			chats.Store = transcript.OnDisk(chats.settings.Home)
			if chats.all, err = chats.List(); err != nil {
				return err
			}
			return run(command, chats, words)
		}
		return command
	}
	var asJSON, purgesAll bool
	var format string
	var days float64
	list := add(&cobra.Command{Use: "list", Short: "List the chats, latest first", Args: asInUsage},
		func(_ *cobra.Command, chats storedChats, _ []string) error { return chats.list(asJSON) })
	list.Flags().BoolVar(&asJSON, "json", false, "print a JSON object on each line")
	show := add(&cobra.Command{Use: "show ID", Short: "Print a chat's questions, answers and steps. The start of an ID is enough", Args: asInUsage},
		func(_ *cobra.Command, chats storedChats, words []string) error { return chats.export(words[0], "") })
	export := add(&cobra.Command{Use: "export ID", Short: "Print all of a chat, with what its model was sent", Args: asInUsage},
		func(_ *cobra.Command, chats storedChats, words []string) error {
			if format != "markdown" && format != "json" && format != "run" {
				return errors.New("--format must be markdown, json or run")
			}
			return chats.export(words[0], format)
		})
	export.Flags().StringVar(&format, "format", "markdown", "the `FORMAT`: markdown; json, which has the pictures too; or run, for its successful steps as a run file")
	purge := add(&cobra.Command{Use: "purge [ID]...", Short: "Delete chats for good"},
		func(command *cobra.Command, chats storedChats, ids []string) error {
			if len(slices.DeleteFunc([]bool{len(ids) > 0, purgesAll, days > 0}, func(isGiven bool) bool { return !isGiven })) != 1 {
				return errors.New("say which chats: their IDs, --older-than DAYS or --all")
			}
			return chats.purge(command, ids, config.Span(days, 24*time.Hour))
		})
	purge.Flags().BoolVar(&purgesAll, "all", false, "delete every chat")
	purge.Flags().Float64Var(&days, "older-than", 0, "delete those last used over so many `DAYS` ago")
	command := add(&cobra.Command{Use: "sessions", Short: "List, show, export and delete the side panel's chats", Args: asInUsage},
		func(_ *cobra.Command, chats storedChats, _ []string) error { return chats.list(false) })
	command.AddCommand(list, show, export, purge)
	return command
}

func (c storedChats) list(asJSON bool) error {
	if c.settings.Server.Persistence == "memory" {
		fmt.Fprintln(os.Stderr, `With server.persistence = "memory", new chats are only in the panel.`)
	} else if len(c.all) == 0 {
		fmt.Fprintln(os.Stderr, "No chat is stored.")
	}
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, each := range c.all {
		if asJSON {
			_ = json.NewEncoder(out).Encode(each)
		} else {
			_, _ = fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%s\n", each.ID, time.UnixMilli(each.Updated).Format(time.DateTime), printable(each.Owner), printable(each.Site), printable(each.Title))
		}
	}
	return out.Flush()
}

// find takes an ID, or as much of its start as tells it from the others.
func (c storedChats) find(start string) (transcript.Summary, error) {
	found := slices.DeleteFunc(slices.Clone(c.all), func(each transcript.Summary) bool { return start == "" || !strings.HasPrefix(each.ID, start) })
	if len(found) != 1 {
		return transcript.Summary{}, fmt.Errorf("%d chats have an ID that starts with %q. `tabwarden sessions list` shows them", len(found), start)
	}
	return found[0], nil
}

// export prints a chat in a format or, given none, only what the panel shows unfolded.
func (c storedChats) export(id, format string) error {
	summary, err := c.find(id)
	if err != nil {
		return err
	}
	session, err := c.Open(summary.ID)
	if err != nil {
		return err
	}
	entries, err := session.Entries(0, session.End())
	if err != nil {
		return err
	}
	if format == "json" {
		return json.NewEncoder(os.Stdout).Encode(struct {
			transcript.Header
			Entries []transcript.Entry `json:"entries"`
		}{session.Header, entries})
	}
	if format == "run" {
		text, err := transcript.RunFile(entries)
		if err != nil {
			return errors.New(fault.Sentence(err))
		}
		_, err = fmt.Print(text)
		return err
	}
	out := bufio.NewWriter(os.Stdout)
	for line := range strings.Lines(transcript.Markdown(summary, entries, format != "")) {
		cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		for i := range cells {
			cells[i] = printable(cells[i])
		}
		_, _ = io.WriteString(out, strings.Join(cells, "\t")+"\n")
	}
	return out.Flush()
}

func (c storedChats) purge(command *cobra.Command, starts []string, olderThan time.Duration) error {
	var ids []string
	for _, start := range starts {
		found, err := c.find(start)
		if err != nil {
			return err
		}
		ids = append(ids, found.ID)
	}
	for _, each := range c.all {
		if len(starts) == 0 && (olderThan == 0 || time.Since(time.UnixMilli(each.Updated)) > olderThan) {
			ids = append(ids, each.ID)
		}
	}
	if err := errors.Join(c.Delete(ids...), tellServer(command.Context(), c.settings.Home)); err != nil {
		return err
	}
	fmt.Printf("Deleted %d of %d chats.\n", len(ids), len(c.all))
	return nil
}
