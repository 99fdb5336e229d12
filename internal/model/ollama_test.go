//go:build ollama

package model

import (
	"errors"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

func TestRealOllama(t *testing.T) {
	isolate(t, scripted.Ollama(t)...)
	m := choose(t, "ollama", "")
	same(t, "model", []any{m.String(), m.Abilities()}, []any{"ollama/" + scripted.OllamaModel, Abilities{InputTokens: 6144}})

	request, pieces := ask("What is the capital of France?"), 0
	_, err := m.Answer(t.Context(), request)
	same(t, "tools are refused", errors.Is(err, ErrNoTools), true)

	request.Tools, request.Streaming = nil, func(string) { pieces++ }
	if reply := step(t, m, &request); !strings.Contains(reply.Text, "Paris") || pieces < 2 || reply.Usage.Input == 0 {
		t.Errorf("got %+v in %d pieces", reply, pieces)
	}

	// Left to itself, Ollama would drop the long message and answer the last.
	request.Messages[0].Text = strings.Repeat("word ", 9000)
	request.Messages = append(request.Messages, Message{Role: User, Text: "And of Italy?"})
	if _, err = m.Answer(t.Context(), request); !errors.Is(err, ErrTooLong) || m.Abilities().InputTokens >= 6144 {
		t.Errorf("got %v and %+v", err, m.Abilities())
	}
}
