package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

func blockerCommand(flags *settingFlags) *cobra.Command {
	choosing := func(use, short string, choice blocker.Choice) *cobra.Command {
		return blockerVerb(use, short, func(command *cobra.Command, ads *blocker.Blocker, words []string) error {
			if len(words) > 0 {
				choice.Name = words[0]
			} else {
				choice.Of = "blocker"
			}
			if err := ads.Change(func(settings *blocker.Settings) error { return settings.Apply(choice) }); err != nil {
				return err
			}
			return showBlocker(command, ads, nil)
		})
	}
	on := choosing("on [TIER]", "Switch the blocker on, or one tier: ads, trackers or cookies", blocker.Choice{Of: "tier", On: true})
	off := choosing("off [TIER]", "Switch the blocker off, or one tier", blocker.Choice{Of: "tier"})
	command := blockerVerb("blocker", "Show and change the ad blocker's settings", showBlocker)
	command.AddCommand(blockerVerb("list", "Show the settings", showBlocker), on, off,
		choosing("pause SITE", "Leave a site and its subdomains alone", blocker.Choice{Of: "pause", On: true}),
		choosing("resume SITE", "Take a pause back", blocker.Choice{Of: "pause"}),
		choosing("block DOMAIN", "Block requests to a domain, whatever the lists allow", blocker.Choice{Of: "block", On: true}),
		choosing("unblock DOMAIN", "Take a blocked domain off your list", blocker.Choice{Of: "block"}),
		choosing("undo SITE", "Show the element that was blocked last on a site again", blocker.Choice{Of: "undo"}),
		choosing("clear SITE", "Show all the elements that were blocked on a site again", blocker.Choice{Of: "clear"}),
		whyCommand(flags))
	return command
}

func showBlocker(_ *cobra.Command, ads *blocker.Blocker, _ []string) error {
	settings := ads.Settings()
	switch {
	case settings.IsOff:
		fmt.Println("The blocker is off.")
	case settings.AllTabs:
		fmt.Println("The blocker is on in the tabs that tabwarden drives and, while a server is attached, in all others.")
	default:
		fmt.Println("The blocker is on in the tabs that tabwarden drives.")
	}
	tiers := slices.DeleteFunc(slices.Clone(blocker.Tiers), func(tier string) bool { return !settings.IsOn(tier) })
	show := func(label string, values []string) {
		fmt.Printf("%s: %s\n", label, printable(cmp.Or(strings.Join(values, ", "), "none")))
	}
	show("Tiers", tiers)
	show("Paused on", settings.Paused)
	show("Blocked domains", settings.Blocked)
	for _, site := range slices.Sorted(maps.Keys(settings.Hidden)) {
		show("Blocked elements on "+printable(site), settings.Hidden[site])
	}
	return nil
}

func whyCommand(flags *settingFlags) *cobra.Command {
	var kindName string
	command := blockerVerb("why URL PAGE", "Say whether a request from a page is blocked, and by which rule. Nothing is sent", func(command *cobra.Command, ads *blocker.Blocker, words []string) error {
		settings, err := flags.load(command)
		url, urlErr := actions.ParseURL(words[0])
		page, pageErr := actions.ParseURL(words[1])
		if err = cmp.Or(err, urlErr, pageErr); err != nil {
			return err
		}
		kind, isKind := blocker.Kinds[kindName]
		if !isKind {
			return fmt.Errorf("there is no type %.40q. %s", kindName, suggest.Hint(kindName, slices.Sorted(maps.Keys(blocker.Kinds))))
		}
		rules := ads.For(page)
		if policy := (guards.Policy{NeverRead: settings.Guard.NeverRead}); rules == nil || !policy.MayBlockOn(page) {
			fmt.Println("allowed: the blocker is off, paused there, or never touches that page")
			return nil
		}
		isBlocked, rule := rules.Judge(blocker.Request{URL: url, Kind: kind})
		fmt.Printf("%s: %.300s\n", map[bool]string{true: "blocked", false: "allowed"}[isBlocked], printable(cmp.Or(rule, "no rule matches")))
		return nil
	})
	command.Flags().StringVar(&kindName, "type", "script", "the request's `TYPE`, as lists name it: script, image, xhr, frame and so on")
	return command
}
