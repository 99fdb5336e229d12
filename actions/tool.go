// Package actions defines every tool once, and runs each call through the same pipeline:
// validate, resolve and pin, authorize, act once, settle, then redact, cap and label.
package actions

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// Effect says how much a tool can change.
type Effect int

// The effects.
const (
	// Reads leaves the page as it is.
	Reads Effect = iota
	// Moves changes what is shown, and nothing that lasts.
	Moves
	// Changes may do anything that a person's click could.
	Changes
)

const namePrefix = "browser_"

// Arguments are a call's arguments, still as JSON.
type Arguments map[string]json.RawMessage

// Tool is one tool. Its schema and its validation both come from its input struct.
type Tool struct {
	Name        string
	Description string
	Capability  guards.Capability
	Effect      Effect
	Schema      *Schema

	// prepare validates arguments, and returns the work that they ask for.
	prepare func(Arguments) (work, error)
}

type work func(context.Context, *call) error

// validator is an input with rules beyond the types of its fields.
type validator interface {
	validate() error
}

func define[In any](tool Tool, run func(context.Context, *call, *In) error) *Tool {
	if tool.Capability != guards.Files {
		tool.Name = namePrefix + tool.Name
	}
	tool.Schema = schemaOf(reflect.TypeFor[In]())
	tool.prepare = func(arguments Arguments) (work, error) {
		in := new(In)
		if err := decodeArguments(arguments, reflect.ValueOf(in).Elem()); err != nil {
			return nil, err
		}
		if checked, ok := any(in).(validator); ok {
			if err := checked.validate(); err != nil {
				return nil, err
			}
		}
		return func(ctx context.Context, c *call) error {
			c.visit.Needs = nil
			// The result of a call that was allowed is always there to be picked up.
			if wait, ok := any(in).(*waitInput); tool.Capability != "" && (!ok || wait.Approval == "") {
				if err := c.need(tool.Capability); err != nil {
					return err
				}
			}
			err := c.tracing(strings.TrimPrefix(tool.Name, namePrefix), arguments, func() error { return run(ctx, c, in) })
			c.hasEverActed = c.hasEverActed || (err == nil && tool.Effect != Reads)
			return err
		}, nil
	}
	return &tool
}

var (
	// unlistedTools serve run files, and no client is told of them.
	allTools, unlistedTools []*Tool
	defineAllFor            sync.Once
)

// Tools returns every tool, in the order in which they are listed.
func Tools() []*Tool {
	defineAllFor.Do(func() {
		allTools = []*Tool{
			navigateTool(), treeTool(), readTool(), findTool(), textTool(), outlineTool(), screenshotTool(),
			clickTool(), typeTool(), selectTool(), pressTool(), hoverTool(), scrollTool(), dragTool(), uploadTool(), dialogTool(),
			waitTool(), stepsTool(), tabsTool(), consoleTool(), networkTool(), diagnoseTool(), emulateTool(), traceTool(), evaluateTool(),
			fileListTool(), fileReadTool(), fileWriteTool(), fileEditTool(), routinesTool(), learnTool(), watchesTool(),
		}
		unlistedTools = []*Tool{expectTool(), setTool(), runStepTool()}
	})
	return allTools
}

func shortNames() (names []string) {
	for _, tool := range Tools() {
		names = append(names, strings.TrimPrefix(tool.Name, namePrefix))
	}
	return names
}

// ToolNamed finds a tool, with or without its prefix.
func ToolNamed(name string) (*Tool, error) {
	name = strings.TrimPrefix(name, namePrefix)
	names := shortNames()
	if i := slices.Index(names, name); i >= 0 {
		return Tools()[i], nil
	}
	if i := slices.IndexFunc(unlistedTools, func(tool *Tool) bool { return tool.Name == namePrefix+name }); i >= 0 {
		return unlistedTools[i], nil
	}
	return nil, fault.New(fault.BadInput, "there is no tool %.40q. %s", name, suggest.Hint(name, names))
}
