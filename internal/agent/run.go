package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

// mostRefits is how often one answer is asked for again, after the provider has refused the request's size or parts.
const mostRefits = 5

// mostCalls bounds the calls of one answer, which max_steps counts as one.
const mostCalls = 100

// run is the work of one turn.
type run struct {
	*Chat
	turn  *Turn
	model *model.Model
	past  *history
	// sent is the size of the last request's messages.
	sent int
	// hasCut says that the person has been told, in this turn, that an attachment was cut.
	hasCut bool
}

// prepare does all that can refuse the question, and then stores it.
func (r *run) prepare(ctx context.Context, text string, gather func(context.Context) ([]transcript.Attachment, error)) (err error) {
	defer fault.Contain(&err)
	if r.model, err = r.agent.Model(ctx); err != nil {
		return err
	}
	if r.past, err = r.historyFor(r.model); err != nil {
		return err
	}
	if _, room, _ := r.frame(r.model.Abilities()); tokensOf(text) > room*2/3 {
		return r.tooLong(room)
	}
	question := transcript.Entry{Kind: transcript.Question, Text: text}
	if question.Attachments, err = gather(ctx); err != nil {
		return err
	}
	if text == "" && len(question.Attachments) == 0 {
		return fault.New(fault.BadInput, "the question is empty.")
	}
	if loan := r.tools.Caller().Loan(); loan != nil && loan.IsActive {
		question.Attachments = append(question.Attachments, r.livePage(ctx, loan))
	} else if tab := r.tools.Caller().CurrentTab(); tab != "" && r.isUnattended {
		question.Attachments = append(question.Attachments, r.livePage(ctx, &guards.Loan{Tab: tab}))
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	return r.store(question)
}

// livePage looks at a lent tab as the model itself would.
func (r *run) livePage(ctx context.Context, loan *guards.Loan) transcript.Attachment {
	look := "accessibility_tree"
	if !r.model.Abilities().Tools {
		look = "read_page"
	}
	name, _ := json.Marshal(loan.Tab)
	result := r.tools.Queue(look, actions.Arguments{"tab": name})(ctx)
	return transcript.Attachment{Kind: transcript.LivePage, Title: "Live page", URL: loan.Origin, Text: result.Text}
}

func (r *run) store(entry transcript.Entry) error {
	entry, err := r.Append(entry)
	if err == nil {
		r.past.add(entry)
		r.turn.show(entry)
	}
	return err
}

// finish runs the turn to its end, and stores why if that wasn't an answer.
func (r *run) finish(ctx context.Context) {
	defer r.turn.end()
	switch err := r.loop(ctx); {
	case err == nil:
	case ctx.Err() != nil:
		r.conclude(transcript.Notice, "Stopped.")
	default:
		r.conclude(transcript.Failure, fault.Sentence(err))
	}
}

// conclude shows its words even if they can't be stored, which may be what they say.
func (r *run) conclude(kind transcript.Kind, text string) {
	entry := transcript.Entry{Kind: kind, Text: r.agent.guard.Conceal(text)}
	if r.store(entry) != nil {
		entry.N = r.End()
		r.turn.show(entry)
	}
}

func (r *run) loop(ctx context.Context) (err error) {
	defer fault.Contain(&err)
	for range r.agent.maxSteps {
		reply, err := r.answer(ctx)
		if err != nil {
			// What the person has seen of it is kept.
			reply = model.Reply{Text: reply.Text}
		}
		isEmpty := strings.TrimSpace(reply.Text) == "" && len(reply.Calls) == 0
		if !isEmpty {
			answer := transcript.Entry{Kind: transcript.Answer, Text: reply.Text, Model: r.model.String(), Calls: reply.Calls, Native: reply.Native, Usage: reply.Usage}
			err = cmp.Or(r.store(answer), err)
		}
		switch {
		case err != nil:
			return err
		case reply.CutShort != "":
			return r.store(transcript.Entry{Kind: transcript.Notice, Text: reply.CutShort})
		case isEmpty:
			return errors.New("the model gave an empty answer. Ask again, or choose another model")
		case len(reply.Calls) == 0:
			return nil
		}
		if err := r.callTools(ctx, reply.Calls); err != nil {
			return err
		}
	}
	return r.store(transcript.Entry{Kind: transcript.Notice, Text: fmt.Sprintf("Paused at the limit of %d steps for one turn. Tell it to go on, if it should.", r.agent.maxSteps)})
}

func (r *run) answer(ctx context.Context) (model.Reply, error) {
	for refits := 0; ; refits++ {
		able := r.model.Abilities()
		request, err := r.request(able)
		if err != nil {
			return model.Reply{}, err
		}
		reply, err := r.model.Answer(ctx, request)
		canRefit := errors.Is(err, model.ErrTooLong) || errors.Is(err, model.ErrNoTools) || errors.Is(err, model.ErrNoVision)
		if !canRefit || reply.Text != "" || refits == mostRefits {
			return reply, err
		}
		// The provider didn't say how much it takes, or our count of tokens was too low.
		if r.model.Abilities() == able {
			r.past.ceiling = r.sent * 3 / 4
		}
	}
}

func (r *run) callTools(ctx context.Context, calls []model.Call) error {
	hasFailed := false
	for _, call := range calls {
		var result actions.Result
		if len(calls) > mostCalls {
			result = actions.Failure(fault.New(fault.TooLarge, "an answer may make %d calls at most, so none was run.", mostCalls))
		} else {
			result = r.callTool(ctx, call, hasFailed)
		}
		hasFailed = hasFailed || result.Code != ""
		if err := r.store(transcript.Entry{Kind: transcript.Result, Call: call.ID, Text: result.Text, Code: result.Code, Images: result.JPEGs, Steps: result.Taken}); err != nil {
			return err
		}
	}
	return context.Cause(ctx)
}

func (r *run) callTool(ctx context.Context, call model.Call, followsFailure bool) actions.Result {
	tool, err := actions.ToolNamed(call.Name)
	var arguments actions.Arguments
	switch {
	case err != nil:
	case json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &arguments) != nil:
		err = fault.New(fault.BadInput, "the arguments must be one JSON object.")
	case followsFailure && tool.Effect != actions.Reads:
		// Submitting a form whose typing was denied is not what anybody meant.
		err = fault.New(fault.Stale, "this call wasn't run, as one before it failed.")
	default:
		return r.tools.Queue(call.Name, arguments)(ctx)
	}
	return actions.Failure(err)
}
