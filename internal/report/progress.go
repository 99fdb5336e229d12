package report

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/tabwarden/tabwarden/internal/runfile"
)

var marks = map[runfile.Status]string{runfile.Passed: "ok", runfile.Failed: "FAIL", runfile.Interrupted: "stop", runfile.Skipped: "skip"}

// Progress prints each step of the runs as it ends. It holds its lines back while a question is open.
type Progress struct {
	out io.Writer
	// namesFiles puts the file on each line, for runs whose lines mingle.
	namesFiles bool

	mu       sync.Mutex
	isAsking bool
	held     string
}

// NewProgress returns one that prints to out.
func NewProgress(out io.Writer, namesFiles bool) *Progress {
	return &Progress{out: out, namesFiles: namesFiles}
}

// Of returns the function that hears of a plan's steps.
func (p *Progress) Of(plan *runfile.Plan) func(int, runfile.StepResult) {
	return func(index int, step runfile.StepResult) {
		line := fmt.Sprintf("%-4s %3d/%d %6d ms  %s\n", marks[step.Status], index+1, plan.Len(), step.Took.Milliseconds(), Printable(step.Line))
		switch {
		case step.Status != runfile.Running && p.namesFiles:
			p.print(Printable(plan.Path) + "  " + line)
		case step.Status != runfile.Running:
			p.print(line)
		case index == 0 && !p.namesFiles:
			p.print(fmt.Sprintf("%s (%s)\n", Printable(plan.Name), Printable(plan.Path)))
		}
	}
}

func (p *Progress) print(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held += text; !p.isAsking {
		_, _ = io.WriteString(p.out, p.held)
		p.held = ""
	}
}

// Ask closes the open question, if any, and shows another unless that is empty.
func (p *Progress) Ask(question string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = io.WriteString(p.out, p.held)
	p.held, p.isAsking = "", question != ""
	// It shows also where progress doesn't.
	_, _ = os.Stderr.WriteString(question)
}
