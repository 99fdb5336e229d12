package model

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Model is one provider's model. It is safe for concurrent use.
type Model struct {
	provider *provider
	listing  listing

	mutex     sync.Mutex
	abilities Abilities
}

func newModel(p *provider, found listing) *Model {
	return &Model{provider: p, listing: found,
		abilities: Abilities{InputTokens: inputShare(found.contextTokens), Tools: !found.lacksTools, Vision: !found.lacksVision}}
}

// answerShare is the room that a context keeps for the answer.
func answerShare(contextTokens int) int { return min(contextTokens/4, 16_384) }

// inputShare is what remains of a context once the answer has its room.
func inputShare(contextTokens int) int { return contextTokens - answerShare(contextTokens) }

func (m *Model) String() string { return m.provider.name + "/" + m.listing.name }

// Abilities says what the model takes, as far as is known by now.
func (m *Model) Abilities() Abilities {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.abilities
}

// question is a request as an adapter gets it, with its messages made fit by Model.prepare.
type question struct {
	Request
	model listing
}

// draft is an answer as an adapter collects it. Its calls have the provider's own ids, if any.
type draft struct {
	text      strings.Builder
	streaming func(string)
	calls     []Call
	// native is marshalled, and comes back as the message's Native.Data.
	native any
	usage  Usage
	// finished says that the provider marked the end of the answer.
	finished bool
	cutShort string
}

// The usual reasons why an answer is cut short.
const (
	atLimit  = "The answer reached the model's token limit."
	declined = "The provider stopped the answer under its content rules."
)

func (d *draft) write(piece string) {
	d.text.WriteString(piece)
	if piece != "" && d.streaming != nil {
		d.streaming(piece)
	}
}

// Answer streams the model's answer. With an error, the reply holds the text so far.
func (m *Model) Answer(ctx context.Context, request Request) (Reply, error) {
	reply, err := m.answer(ctx, request, true)
	// Signatures also go stale for reasons that we can't see, such as a change of account.
	if reply.Text == "" && refusedFor(err, staleThoughts) {
		reply, err = m.answer(ctx, request, false)
	}
	if err != nil && ctx.Err() != nil {
		return reply, ctx.Err()
	}
	if lesson := m.learn(request, err); lesson != nil {
		return reply, &plainError{m.provider.explain(err).Error(), lesson}
	}
	return reply, m.provider.explain(err)
}

func (m *Model) answer(ctx context.Context, request Request, withNative bool) (Reply, error) {
	wire, err := m.provider.adapter()
	if err != nil {
		return Reply{}, err
	}
	asked, before := m.prepare(request, withNative)
	var answer *draft
	err = m.provider.persist(ctx, request.Waiting, func(ctx context.Context) (bool, error) {
		answer = &draft{streaming: request.Streaming}
		err := wire.answer(ctx, asked, answer)
		if err == nil && !answer.finished {
			err = errBrokenOff
		}
		return answer.text.Len() == 0, err
	})
	reply := Reply{Text: answer.text.String(), CutShort: answer.cutShort, Usage: answer.usage}
	if err != nil || reply.CutShort != "" {
		return reply, err
	}
	// The ids are ours, since some providers give none and some give the same in every answer.
	for _, call := range answer.calls {
		reply.Calls = append(reply.Calls, Call{ID: "call_" + rand.Text()[:12], Name: call.Name, Arguments: cmp.Or(call.Arguments, "{}")})
	}
	reply.Native, err = m.keep(before, reply, answer)
	return reply, err
}

var statedLimit = regexp.MustCompile(`(?i)(?:context (?:length|size|window) (?:is |of |\()(?:only )?|tokens > |allowed \(?)(\d{3,9})`)

// learn corrects the abilities by a refusal, and returns the error that says which it corrected.
func (m *Model) learn(request Request, err error) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
	case refused.isForLength():
		// All chats share the model, so only a limit that the provider states is kept.
		if stated := statedLimit.FindStringSubmatch(refused.reason()); stated != nil {
			limit, _ := strconv.Atoi(stated[1])
			m.abilities.InputTokens = min(m.abilities.InputTokens, inputShare(limit))
		}
		return ErrTooLong
	case len(request.Tools) > 0 && refusedFor(err, noTools):
		m.abilities.Tools = false
		return ErrNoTools
	case slices.ContainsFunc(request.Messages, func(m Message) bool { return len(m.Images) > 0 }) && refusedFor(err, noVision):
		m.abilities.Vision = false
		return ErrNoVision
	}
	return nil
}
