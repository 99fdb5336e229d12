package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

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
	// approved is the change that the batch's card showed for it, if it showed one.
	approved *guards.Draft
}

func (s *step) UnmarshalJSON(data []byte) error {
	if err := json.Unmarshal(data, &s.arguments); err != nil {
		return err
	}
	_ = json.Unmarshal(s.arguments["do"], &s.Do)
	delete(s.arguments, "do")
	return nil
}

// text returns an argument that is text, or "".
func (s *step) text(name string) (value string) {
	_ = json.Unmarshal(s.arguments[name], &value)
	return value
}

func (s *step) prepare() error {
	tool, err := ToolNamed(s.Do)
	switch {
	case s.Do == "":
		return fault.New(fault.BadInput, `it needs "do", the name of a tool such as click.`)
	case err != nil:
		return err
	case slices.Contains([]string{"steps", runStep, "routines", "learn"}, strings.TrimPrefix(tool.Name, namePrefix)) || s.arguments["cursor"] != nil || s.text("approval") != "":
		return fault.New(fault.BadInput, "steps, routines, learning, cursors and waits for approval need a call of their own.")
	}
	s.Do = strings.TrimPrefix(tool.Name, namePrefix)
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
	Fill  [][]string `arg:"fill" about:"[target, value] pairs, set before the steps: text, an option, or true/false for a checkbox"`
	Steps []step     `arg:"steps"`
	onTab
}

func (in *stepsInput) validate() error {
	if count := len(in.Fill) + len(in.Steps); count > mostSteps {
		return fault.New(fault.TooLarge, "a call takes %d steps at most.", mostSteps)
	} else if count == 0 {
		return fault.New(fault.BadInput, "steps is missing or empty.")
	}
	for i := range in.Steps {
		if err := in.Steps[i].prepare(); err != nil {
			return inStep(err, fmt.Sprintf("no step was run, because step %d is wrong", i+1))
		}
	}
	for i, pair := range slices.Backward(in.Fill) {
		work, err := fillWork(pair)
		if err != nil {
			return inStep(err, fmt.Sprintf("no step was run, because pair %d of fill is wrong", i+1))
		}
		in.Steps = slices.Insert(in.Steps, 0, step{Do: "fill", Target: pair[0], Text: pair[1], work: work})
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
		Description: `Run several tools in one call, the fastest way. Stops at the first failure; returns one combined change. ` +
			`A form: {"fill":[["@e1","Ada"],["@e2","true"]],"steps":[{"do":"click","target":"@e7"}]}`,
	}, func(ctx context.Context, c *call, in *stepsInput) error {
		if c.session.learningRun() != nil {
			return errLearning
		}
		c.defaultTab = cmp.Or(in.Tab, c.defaultTab)
		approved, err := c.approvePlan(ctx, in.Steps)
		if err != nil {
			return inStep(err, "no step was run")
		}
		for i, each := range in.Steps {
			each.approved = approved[i]
			followsHurry := c.inHurry
			c.inHurry = each.isInput() && i+1 < len(in.Steps) && in.Steps[i+1].isInput()
			if err := c.runStep(ctx, each, followsHurry); err != nil {
				return inStep(err, fmt.Sprintf("step %d of %d (%s) failed, and the rest weren't run", i+1, len(in.Steps), each.Do))
			}
			if i > 0 && i == len(in.Fill)-1 {
				if err := c.runStep(ctx, step{work: confirmFilled}, false); err != nil {
					return inStep(err, "each pair of fill was set, and no later step was run")
				}
			}
		}
		c.done = fmt.Sprintf("Did %d steps.", len(in.Steps))
		return nil
	})
}

// isInput reports whether the step is one piece of input to the call's own tab.
func (s *step) isInput() bool {
	return s.arguments["tab"] == nil && slices.Contains([]string{"click", "type", "select", "fill"}, s.Do)
}

func (c *call) runStep(ctx context.Context, each step, followsHurry bool) error {
	c.hasActed = false
	c.visit.Expect(each.approved)
	err := context.Cause(ctx)
	if err == nil {
		err = each.work(ctx, c)
	}
	if err == nil && c.inHurry {
		return nil
	}
	if finishErr := c.finish(ctx); finishErr != nil {
		return cmp.Or(err, finishErr)
	}
	// What the step needs may come only with the frame that the one before it didn't wait for.
	if err != nil && followsHurry && !c.hasActed && !c.visit.HasAsked {
		return c.runStep(ctx, each, false)
	}
	return err
}
