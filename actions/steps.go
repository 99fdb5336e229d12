package actions

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const mostSteps = 100

// step takes any tool's arguments. The commonest are declared, as some models use no others.
type step struct {
	Do     string   `arg:"do,required" about:"A tool's name less browser_; the other keys are its arguments"`
	Target string   `arg:"target"`
	Text   string   `arg:"text"`
	Submit bool     `arg:"submit"`
	Values []string `arg:"values"`
	Keys   string   `arg:"keys"`
	URL    string   `arg:"url"`

	arguments Arguments
	work      work
}

func (s *step) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &s.arguments); err != nil {
		return err
	}
	_ = json.Unmarshal(s.arguments["do"], &s.Do)
	delete(s.arguments, "do")
	return nil
}

func (s *step) prepare() error {
	tool, err := ToolNamed(s.Do)
	switch {
	case s.Do == "":
		return fault.New(fault.BadInput, `it needs "do", the name of a tool such as click.`)
	case err != nil:
		return err
	case tool.Name == namePrefix+"steps" || s.arguments["cursor"] != nil:
		return fault.New(fault.BadInput, "steps and cursors need a call of their own.")
	}
	for name, value := range s.arguments {
		// A model that fills in every declared key gives empty values for those of other tools.
		if raw := string(value); tool.Schema.Properties[name] == nil && (raw == `""` || raw == "false" || raw == "[]" || raw == "null") {
			delete(s.arguments, name)
		}
	}
	s.work, err = tool.prepare(s.arguments)
	return err
}

type stepsInput struct {
	Steps []step `arg:"steps,required"`
	onTab
}

func (in *stepsInput) validate() error {
	if len(in.Steps) > mostSteps {
		return fault.New(fault.TooLarge, "a call takes %d steps at most.", mostSteps)
	}
	for i := range in.Steps {
		if err := in.Steps[i].prepare(); err != nil {
			return inStep(err, fmt.Sprintf("no step was run, because step %d is wrong", i+1))
		}
	}
	return nil
}

func inStep(err error, where string) error {
	failure := asFault(err)
	return fault.New(failure.Code, "%s: %s", where, failure.Message).Quoting(failure.Quote)
}

func stepsTool() *Tool {
	return define(Tool{
		Name: "steps", Capability: guards.Actions, Effect: Changes,
		Description: `Run several tools in one call: the fastest way to fill a form. Stops at the first failure; returns one combined change. ` +
			`[{"do":"type","target":"textbox \"Email\"","text":"a@b.c"},{"do":"click","target":"@e7"}]`,
	}, func(ctx context.Context, c *call, in *stepsInput) error {
		c.defaultTab = in.Tab
		for i, each := range in.Steps {
			err := context.Cause(ctx)
			if err == nil {
				err = each.work(ctx, c)
			}
			if err != nil {
				return inStep(err, fmt.Sprintf("step %d of %d (%s) failed, and the rest weren't run", i+1, len(in.Steps), each.Do))
			}
		}
		c.done = fmt.Sprintf("Did %d steps.", len(in.Steps))
		return nil
	})
}
