package actions

import (
	"context"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/watch"
)

type watchesInput struct {
	ID string `arg:"id" about:"one watch, with its history"`
	paged
}

func watchesTool() *Tool {
	return define(Tool{
		Name: "watches", Capability: guards.Watches, Effect: Reads,
		Description: "List the page values that the person watches. Only they can add or change one.",
	}, func(_ context.Context, c *call, in *watchesInput) error {
		isShown, err := c.visit.ShownWatches()
		if err != nil {
			return err
		}
		if in.Cursor != "" {
			return c.resume(in.Cursor)
		}
		watches, err := watch.Shelf(c.session.guard.Home()).List()
		if err != nil {
			return fault.New(fault.NotFound, "%v.", err)
		}
		watches = slices.DeleteFunc(watches, func(w watch.Watch) bool { return !isShown(w.WatchGrant) || (in.ID != "" && w.ID != in.ID) })
		for _, w := range watches {
			if c.show(strings.Join(w.Lines(), "\n"), ""); in.ID != "" {
				c.show(strings.Join(w.HistoryLines(), "\n"), "")
			}
		}
		if len(watches) == 0 && in.ID != "" {
			return fault.New(fault.NotFound, "there is no watch of that id. List them first.")
		} else if len(watches) == 0 {
			return fault.New(fault.Denied, "the person has granted no watch. They make one under Helpers in the side panel.")
		}
		return nil
	})
}
