package runfile

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// evidenceLimit bounds the look at a page whose step has failed.
const evidenceLimit = 5 * time.Second

// Status is how a step or a run stands.
type Status string

// The statuses. A run that was interrupted neither passed nor failed, and what it didn't reach is skipped.
const (
	Running     Status = "running"
	Passed      Status = "passed"
	Failed      Status = "failed"
	Interrupted Status = "interrupted"
	Skipped     Status = "skipped"
)

// Answer is a tool's result, with its own words apart from the page's.
type Answer struct {
	Code        fault.Code
	Words, Page string
	JPEGs       [][]byte
}

// Reason words a failure for a person: without its code, or what only an agent could do about it.
func (a Answer) Reason() string {
	words := strings.NewReplacer(" Look at the tree, or use browser_find_elements.", "", "Use one's ref, put", "Put",
		" Don't try the same again; ask them what they want instead.", "", "with browser_dialog", "with a dialog step", " List the tabs with browser_tabs.", "",
	).Replace(a.Words)
	return fault.Sentence(errors.New(strings.TrimPrefix(words, string(a.Code)+": ")))
}

// Player runs plans.
type Player struct {
	// Do runs a step. A prompt is one too.
	Do func(context.Context, Call) Answer
	// Fence marks a page's text for a model.
	Fence func(string) string
	// Progress, if set, hears of each step as it starts and ends.
	Progress func(index int, step StepResult)
	// GathersEvidence adds a screenshot and the page's errors to a failure.
	GathersEvidence bool
	// KeepsChanges has each step say what it changed.
	KeepsChanges bool
}

// Result is what came of a plan.
type Result struct {
	Path, Name string
	Status     Status
	Started    time.Time
	Took       time.Duration
	Steps      []StepResult
	Captured   map[string]string
	Failure    *Failure
}

// StepResult is what came of a step. Start is counted from the run's.
type StepResult struct {
	Line        string
	Status      Status
	Start, Took time.Duration
	Answer
}

// Failure is the step that ended a run, and the page as it was then.
type Failure struct {
	// Step counts from 0, and Where is its file and line.
	Step  int
	Where string
	// Answer's Page holds the nearest matches, where there are any.
	Answer
	Screenshot        []byte
	Console, Requests string
}

// NotRun returns the result of a plan that hasn't started.
func (p *Plan) NotRun() Result {
	result := Result{Path: p.Path, Name: p.Name, Status: Skipped, Started: time.Now(), Captured: map[string]string{}}
	for _, step := range p.steps {
		result.Steps = append(result.Steps, StepResult{Line: step.String(), Status: Skipped})
	}
	return result
}

// Play runs a plan's steps in order, up to the first that fails.
func (p Player) Play(ctx context.Context, plan *Plan) Result {
	result, captured := plan.NotRun(), scope{}
	result.Status = Passed
	for i, step := range plan.steps {
		now := &result.Steps[i]
		now.Status, now.Start = Running, time.Since(result.Started)
		p.tell(i, *now)
		call, err := step.call(captured, p.Fence)
		if err != nil {
			now.Answer = Answer{Code: fault.BadInput, Words: err.Error()}
		} else {
			call.IsSilent = !p.KeepsChanges
			call.InHurry = call.IsSilent && i+1 < len(plan.steps) && step.isInput() && plan.steps[i+1].isInput()
			now.Answer = p.Do(ctx, call)
		}
		now.Status, now.Took = Passed, time.Since(result.Started)-now.Start
		if now.Code != "" {
			if now.Status = Failed; ctx.Err() != nil {
				now.Status = Interrupted
			}
		}
		if p.tell(i, *now); now.Status != Passed {
			result.Status, result.Failure = now.Status, &Failure{Step: i, Where: step.file.source.Where(step.at("do")), Answer: now.Answer}
			break
		}
		if call.Captures {
			captured[step.Text("as")], result.Captured[step.Text("as")] = variable{value: now.Page, isData: true}, now.Page
		}
	}
	if result.Took = time.Since(result.Started); result.Status == Failed && p.GathersEvidence {
		p.gather(ctx, result.Failure)
	}
	return result
}

func (s Step) isInput() bool {
	return s.Arguments["tab"] == nil && slices.Contains([]string{"click", "type", "select", "set"}, s.Do)
}

func (p Player) tell(index int, step StepResult) {
	if p.Progress != nil {
		p.Progress(index, step)
	}
}

func (p Player) gather(ctx context.Context, failure *Failure) {
	ctx, cancel := context.WithTimeout(ctx, evidenceLimit)
	defer cancel()
	for expectation, into := range map[string]*string{"console_errors": &failure.Console, "failed_requests": &failure.Requests} {
		if answer := p.Do(ctx, Call{Do: "expect", With: map[string]any{expectation: 0}}); answer.Code == fault.Unmet {
			*into = answer.Page
		}
	}
	for _, picture := range p.Do(ctx, Call{Do: "screenshot"}).JPEGs {
		failure.Screenshot = picture
	}
}
