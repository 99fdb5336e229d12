package agent

import (
	"context"
	"strings"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

const pursuitRules = "\n\nDo this with the tools, in the tab that you have. Nobody will answer a question. " +
	"End your last answer with the line DONE if a result showed that it is done, and otherwise say why not."

// Pursue hands a run's goal to the model, with the run's own caller. Nothing of it is stored.
func (a *Agent) Pursue(ctx context.Context, tools *actions.Session, goal string) runfile.Answer {
	c := newChat(a, transcript.InMemory().New(""), tools)
	c.isUnattended = true
	turn, err := c.Ask(ctx, goal+pursuitRules, func(context.Context) ([]transcript.Attachment, error) { return nil, nil })
	if err != nil {
		return runfile.Answer{Code: fault.Unmet, Words: a.guard.Conceal(fault.Sentence(err))}
	}
	defer context.AfterFunc(ctx, turn.Stop)()
	<-turn.done
	last := turn.entries[len(turn.entries)-1]
	switch said := strings.TrimRight(last.Text, " \n*.`"); {
	case last.Kind != transcript.Answer:
		return runfile.Answer{Code: fault.Unmet, Words: last.Text}
	case strings.TrimLeft(said[strings.LastIndexByte(said, '\n')+1:], " *`") != "DONE":
		return runfile.Answer{Code: fault.Unmet, Words: "The model didn't reach the goal. It said:", Page: last.Text}
	}
	return runfile.Answer{Words: "The model said:", Page: last.Text}
}
