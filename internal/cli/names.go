package cli

import (
	"maps"
	"slices"

	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/clip"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/routine"
	"github.com/tabwarden/tabwarden/internal/transcript"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/internal/watch"
)

// storedNames returns what completes a place of a usage line, such as "watches ID". It asks no server or browser, and
// passes over errors, which the command itself will report. Titles come from pages, so a shell isn't given them.
func (f *settingFlags) storedNames(place string, earlier []string) []string {
	settings, err := config.Load(f.config)
	if err != nil {
		return nil
	}
	switch home := settings.Home; place {
	case "watches ID":
		watches, _ := watch.Shelf(home).List()
		return namesOf(watches, func(each watch.Watch) string { return each.ID })
	case "routines ID":
		items, _ := routine.Library(home).Items()
		return namesOf(items, func(each routine.Item) string { return each.ID })
	case "sessions ID":
		chats, _ := transcript.OnDisk(home).List()
		return namesOf(chats, func(each transcript.Summary) string { return each.ID })
	case "clips PROJECT":
		projects, _ := clip.ShelfOf(settings).Projects()
		return namesOf(projects, func(each clip.Project) string { return each.Name })
	case "clips CLIP":
		project, _ := clip.ShelfOf(settings).Project(earlier[0])
		return namesOf(project.Clips, func(each clip.Clip) string { return each.ID })
	case "handoff DEVICE":
		return namesOf(settings.Handoffs, func(each config.Handoff) string { return each.Name })
	case "filters NAME":
		return namesOf(blocker.In(home, func(error) {}).Settings().Lists, func(each blocker.List) string { return each.Name })
	case "pair NAME":
		panels, _ := trust.PanelsIn(home).Read()
		return namesOf(panels.Browsers, func(each trust.Browser) string { return each.Name })
	case "clients NAME":
		tokens, _ := trust.ClientsIn(home).Read()
		return slices.Sorted(maps.Keys(tokens))
	}
	return nil
}

func namesOf[T any](all []T, name func(T) string) (names []string) {
	for _, each := range all {
		names = append(names, printable(name(each)))
	}
	return names
}
