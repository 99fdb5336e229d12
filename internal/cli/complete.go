package cli

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/config"
)

// addCompletion has a command and those under it complete their arguments, and the flags that take one of a few values.
func (f *settingFlags) addCompletion(command *cobra.Command) {
	command.ValidArgsFunction = f.completeArgument
	for _, name := range []string{"attach", "fail-on", "format", "kind", "network", "project", "tier", "type"} {
		if command.Flags().Lookup(name) != nil {
			_ = command.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return startingWith(typed, f.flagValues(name)), cobra.ShellCompDirectiveNoFileComp
			})
		}
	}
	for _, each := range command.Commands() {
		f.addCompletion(each)
	}
}

func (f *settingFlags) flagValues(name string) []string {
	if name == "project" {
		return f.storedNames("clips PROJECT", nil)
	}
	return map[string][]string{
		"attach":  {config.AttachAuto},
		"fail-on": {"error", "warning", "never"},
		"format":  {"markdown", "json", "run"},
		"kind":    handoffKinds,
		"network": argumentValues("emulate", "network"),
		"tier":    blocker.Tiers,
		"type":    slices.Sorted(maps.Keys(blocker.Kinds)),
	}[name]
}

// completeArgument goes by the word that stands in the argument's place in the usage line.
func (f *settingFlags) completeArgument(command *cobra.Command, words []string, typed string) ([]string, cobra.ShellCompDirective) {
	places := strings.Fields(command.Use)[1:]
	if len(words) >= len(places) && !strings.HasSuffix(command.Use, "...") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var offers []string
	switch place := strings.Trim(places[min(len(words), len(places)-1)], "[]."); place {
	case "FILE.toml":
		return []string{"toml"}, cobra.ShellCompDirectiveFilterFileExt
	case "FILE|URL":
		return nil, cobra.ShellCompDirectiveDefault
	case "DIR":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "ARG=VALUE":
		return completeToolArgument(words[0], words[1:], typed)
	case "TOOL":
		for _, tool := range actions.Tools() {
			name := shortName(tool)
			if strings.HasPrefix(typed, "b") {
				name = tool.Name
			}
			offers = append(offers, cobra.CompletionWithDesc(name, firstSentence(tool.Description)))
		}
	case "TIER":
		offers = blocker.Tiers
	case "on|off":
		offers = strings.Split(place, "|")
	default:
		if command.Name() != "add" {
			offers = f.storedNames(command.Parent().Name()+" "+place, words)
		}
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp
}

func completeToolArgument(name string, given []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
	if key, _, hasKey := strings.Cut(typed, "="); hasKey {
		for _, value := range argumentValues(name, key) {
			offers = append(offers, key+"="+value)
		}
		return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp
	}
	if tool, err := actions.ToolNamed(name); err == nil {
		for _, key := range slices.Sorted(maps.Keys(tool.Schema.Properties)) {
			if !slices.ContainsFunc(given, func(pair string) bool { return strings.HasPrefix(pair, key+"=") }) {
				offers = append(offers, cobra.CompletionWithDesc(key+"=", tool.Schema.Properties[key].Description))
			}
		}
	}
	return startingWith(typed, offers), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// argumentValues returns all that a tool's argument can be, if that is known.
func argumentValues(name, key string) []string {
	tool, err := actions.ToolNamed(name)
	switch {
	case err != nil || tool.Schema.Properties[key] == nil:
		return nil
	case tool.Schema.Properties[key].Type == "boolean":
		return []string{"true", "false"}
	}
	return tool.Schema.Properties[key].Enum
}

func startingWith(typed string, offers []string) []string {
	return slices.DeleteFunc(slices.Clone(offers), func(offer string) bool { return !strings.HasPrefix(offer, typed) })
}
