package actions

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/routine"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

type routinesInput struct {
	Action string     `arg:"action" enum:"list,run,export"`
	Name   string     `arg:"name"`
	Values [][]string `arg:"values" about:"[parameter, text] pairs"`
	paged
	onTab
}

func (in *routinesInput) validate() error {
	if in.Action == "run" && in.Name == "" {
		return fault.New(fault.BadInput, "run needs the name of a routine.")
	}
	if slices.ContainsFunc(in.Values, func(pair []string) bool { return len(pair) != 2 }) {
		return fault.New(fault.BadInput, `values are pairs, such as [["item", "kettle"]].`)
	}
	return nil
}

func routinesTool() *Tool {
	return define(Tool{
		Name: "routines", Capability: guards.Routines, Effect: Changes,
		Description: "list (default) or run the routines that the person has taught for this tab's site. export gives your own successful steps as a run file.",
	}, func(ctx context.Context, c *call, in *routinesInput) error {
		switch {
		case in.Cursor != "":
			return c.resume(in.Cursor)
		case c.isInRun:
			return fault.New(fault.BadInput, "a run or a routine takes another's steps with include.")
		case in.Action == "export":
			return c.exportTrail(in.Name)
		}
		// Which sites the person has routines for is none of the caller's business.
		tab, err := c.tab(ctx, in.onTab)
		if err == nil {
			_, err = tab.Main(ctx)
		}
		if err != nil {
			return err
		}
		items, err := c.session.library().Items()
		items = slices.DeleteFunc(items, func(item routine.Item) bool {
			site, _ := origin.Of(item.Origin)
			return item.Kind != routine.KindRoutine || site != tab.Origin()
		})
		if in.Action == "run" {
			return c.runRoutine(ctx, items, in)
		}
		for _, item := range items {
			c.show(fmt.Sprintf("%s %q, %d steps", item.ID, item.Name, len(item.Lines)), "")
			for _, parameter := range item.Parameters {
				c.show("  "+parameter.Name+": "+parameter.About, "")
			}
		}
		if len(items) == 0 {
			c.note("The person has taught no routine for this site.")
		}
		return err
	})
}

func (c *call) exportTrail(name string) error {
	trail := c.session.takenSteps()
	if len(trail) == 0 {
		return fault.New(fault.NotFound, "you have taken no step since the routines capability came on.")
	}
	c.show(runfile.OfTrail(cmp.Or(name, "An agent's steps"), trail).TOML(), "")
	return nil
}

func (c *call) runRoutine(ctx context.Context, offered []routine.Item, in *routinesInput) error {
	i := slices.IndexFunc(offered, func(item routine.Item) bool { return item.ID == in.Name || strings.EqualFold(item.Name, in.Name) })
	if i < 0 {
		return fault.New(fault.NotFound, "this tab's site has no routine of that name. List them first.")
	}
	values := map[string]string{}
	for _, pair := range in.Values {
		values[pair[0]] = pair[1]
	}
	plan, err := PlanRoutine(c.session, c.session.library(), offered[i].ID, values)
	if err != nil {
		return err
	}
	c.defaultTab = in.Tab
	result := c.player().Play(ctx, plan)
	if failure := result.Failure; failure != nil {
		_, reason, _ := strings.Cut(failure.Words, ": ")
		return fault.New(failure.Code, "step %d of %d failed, and the rest weren't run: %s", failure.Step+1, plan.Len(), reason).
			Quoting(strings.TrimSpace(result.Steps[failure.Step].Line + "\n" + failure.Page))
	}
	c.done = fmt.Sprintf("Did the routine's %d steps.", plan.Len())
	for name, value := range result.Captured {
		c.show(name+": "+value, "")
	}
	c.used.Forget()
	c.touch(c.used)
	return nil
}

// PlanRoutine plans a stored routine with values for its parameters, and for nothing else.
func PlanRoutine(runner Runner, library routine.Library, id string, values map[string]string) (*runfile.Plan, error) {
	_, file, err := library.Routine(id)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, parameter := range file.Parameters {
		if _, isGiven := values[parameter.Name]; !isGiven {
			return nil, fault.New(fault.BadInput, "the routine needs a value for %s.", parameter.Name)
		}
		names = append(names, parameter.Name)
	}
	for name := range values {
		if !slices.Contains(names, name) {
			return nil, fault.New(fault.BadInput, "the routine has no parameter %.40q. %s", name, suggest.Hint(name, names))
		}
	}
	plan, err := file.Plan(values, func(step runfile.Call) error { return CheckStep(runner, step) })
	if err != nil {
		return nil, fault.New(fault.BadInput, "%v", err)
	}
	return plan, nil
}

func (s *Session) library() routine.Library {
	return routine.Library(s.guard.Home())
}
