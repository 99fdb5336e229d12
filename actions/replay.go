package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// This file lets the player of run files reach the tools: in this process, in a server, or inside another call.

const (
	runStep = "run_step"
	// retryPace is the time between two tries of a step that the page isn't ready for.
	retryPace = 25 * time.Millisecond
)

type nestedArguments struct{ Arguments }

func (n *nestedArguments) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &n.Arguments)
}

// runStepInput is a runfile.Call.
type runStepInput struct {
	Do        string          `arg:"do,required"`
	With      nestedArguments `arg:"with"`
	Origin    string          `arg:"origin"`
	TimeoutMS int             `arg:"timeout_ms" range:"0,45000"`
	Captures  bool            `arg:"captures"`
	Match     string          `arg:"match"`
	IsSilent  bool            `arg:"silent"`
	InHurry   bool            `arg:"hurry"`

	tool  *Tool
	match *regexp.Regexp
}

func (in *runStepInput) validate() (err error) {
	if in.tool, err = ToolNamed(in.Do); err != nil || in.tool.Name == namePrefix+runStep {
		names := append([]string{"expect", "set", runfile.Include, runfile.Prompt}, shortNames()...)
		return fault.New(fault.BadInput, "there is no tool %.40q. %s", in.Do, suggest.Hint(in.Do, names))
	}
	if in.Captures && (in.Do == "expect" || in.Do == "wait" || in.Do == "screenshot" || (in.tool.Effect != Reads && in.Do != "evaluate")) {
		return fault.New(fault.BadInput, "as goes with a step that reads, such as get_text.")
	}
	if in.match, err = regexp.Compile(in.Match); err != nil {
		return fault.New(fault.BadInput, "match is no regular expression.")
	}
	_, err = in.tool.prepare(in.With.Arguments)
	return err
}

func runStepTool() *Tool {
	return define(Tool{Name: runStep, Effect: Changes}, func(ctx context.Context, c *call, in *runStepInput) error {
		if c.isInRun = true; c.session.learningRun() != nil {
			return errLearning
		}
		if in.Origin != "" {
			c.visit.Only, _ = origin.Of(in.Origin)
		}
		for deadline := time.Now().Add(time.Duration(in.TimeoutMS) * time.Millisecond); ; {
			do, _ := in.tool.prepare(in.With.Arguments)
			c.notes, c.content = nil, nil
			c.visit.Expect(nil)
			// Where a person is asked, what follows from a step must be seen to its end under that step's licence.
			c.inHurry = in.InHurry && c.session.guard.IsForRuns() && !c.session.guard.CanAsk()
			err := do(ctx, c)
			if c.used != nil {
				outcome, endErr := c.used.EndInHurry(ctx)
				err = cmp.Or(err, c.keep(c.used, outcome, endErr))
			}
			if err == nil && in.Captures {
				err = c.capture(in.match, in.Do == "evaluate")
			}
			if err == nil && in.IsSilent {
				c.touched = nil
			}
			// A tab that is named may be a popup that has yet to open.
			hasPage := (c.used != nil && c.used.Ended() == nil) || (c.used == nil && in.With.Arguments["tab"] != nil)
			if !isPremature(err) || c.hasEverActed || c.isHopeless || c.visit.HasAsked || !hasPage || time.Now().After(deadline) {
				return err
			}
			select {
			case <-time.After(retryPace):
			case <-ctx.Done():
				return err
			}
		}
	})
}

// isPremature reports whether a failure may be only that the page has yet to catch up.
func isPremature(err error) bool {
	return fault.Is(err, fault.Unmet) || fault.Is(err, fault.NotFound) || fault.Is(err, fault.Ambiguous) ||
		fault.Is(err, fault.Covered) || fault.Is(err, fault.Disabled) || fault.Is(err, fault.Stale)
}

// capture leaves of a result only the value that was read.
func (c *call) capture(match *regexp.Regexp, isOfScript bool) error {
	value := strings.TrimSpace(strings.Join(c.content[:min(1, len(c.content))], ""))
	if isOfScript {
		// A string loses its quotes, and any other value stays JSON.
		value = strings.TrimPrefix(value, "result: ")
		_ = json.Unmarshal([]byte(value), &value)
	}
	value = c.visit.Redactor().Text(value)
	c.notes, c.content, c.touched, c.cursor, c.done = nil, nil, nil, "", ""
	if found := match.FindStringSubmatch(value); found == nil {
		return fault.New(fault.Unmet, "the text doesn't fit match.").Quoting(value)
	} else if match.String() != "" {
		value = found[min(1, len(found)-1)]
	}
	if len(value) > largestResult-longestNotes {
		return fault.New(fault.TooLarge, "a captured value may be 6,000 bytes at most. Narrow the target, or add a match.")
	}
	c.show(value, "")
	return nil
}

func argumentsOf(value any) (arguments Arguments) {
	encoded, _ := json.Marshal(value)
	_ = json.Unmarshal(encoded, &arguments)
	return arguments
}

// CheckStep says what is wrong with a step of a run that has no model, if anything.
func CheckStep(runner Runner, step runfile.Call) error {
	if step.Do == runfile.Prompt {
		return fault.New(fault.BadInput, "a prompt step runs only under `tabwarden run`.")
	}
	stepTool, _ := ToolNamed(runStep)
	if _, err := stepTool.prepare(argumentsOf(step)); err != nil {
		return err
	}
	if tool, _ := ToolNamed(step.Do); !runner.Offers(tool) {
		return fault.New(fault.Denied, "%s needs the %s capability, which is off. Set %[2]s = true under [capabilities] in the config.", step.Do, tool.Capability)
	}
	return nil
}

// PlayerOf returns a player whose steps are calls of a runner. Each waits for its card as long as that takes.
func PlayerOf(runner Runner) runfile.Player {
	return runfile.Player{Fence: Fence, Do: func(ctx context.Context, step runfile.Call) runfile.Answer {
		result := runner.Queue(runStep, argumentsOf(step))(ctx)
		for result.Code == fault.Pending && ctx.Err() == nil {
			result = runner.Queue("wait", argumentsOf(map[string]string{"approval": pendingID.FindString(result.Text)}))(ctx)
		}
		answer := answerOf(result)
		if answer.Code != "" {
			// People read these, and can do nothing with a ref.
			answer.Page = refs.ReplaceAllString(answer.Page, "")
		}
		return answer
	}}
}

var (
	refs      = regexp.MustCompile(` @e\d+\b`)
	pendingID = regexp.MustCompile(`\bp\d+\b`)
)

func answerOf(result Result) runfile.Answer {
	words, view := SplitResult(result.Text)
	answer := runfile.Answer{Code: result.Code, Words: words, JPEGs: result.JPEGs}
	if found := fencedText.FindStringSubmatch(view); found != nil {
		answer.Page = found[1]
	}
	return answer
}

// player returns one whose steps are part of this call.
func (c *call) player() runfile.Player {
	return runfile.Player{Fence: Fence, Do: func(ctx context.Context, step runfile.Call) runfile.Answer {
		inner := c.session.newCall()
		inner.visit, inner.defaultTab = c.visit, c.defaultTab
		defer func() { c.visit.Only, c.visit.Notes, c.hasEverActed = origin.Origin{}, nil, true }()
		result := inner.result(inner.run(ctx, runStep, argumentsOf(step)))
		if inner.used != nil {
			c.used = inner.used
		}
		return answerOf(result)
	}}
}
