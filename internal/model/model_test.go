package model

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

var (
	png   = []byte("\x89PNG\r\n\x1a\npixels")
	jpeg  = []byte("\xff\xd8\xffpixels")
	tools = []Tool{{Name: "click", Description: "Clicks.", Schema: json.RawMessage(`{"type":"object","properties":{"ref":{"type":"string"}}}`)},
		{Name: "look", Description: "Looks.", Schema: json.RawMessage(`{"type":"object","properties":{}}`)}}
	twoCalls = []scripted.Call{{Name: "click", Arguments: map[string]any{"ref": "<é1>"}}, {Name: "look"}}
)

func init() { firstBackoff = 4 * time.Millisecond }

// isolate leaves no key, and points every provider at a port of ours that has been closed. It fails the test if an SDK prints.
func isolate(t testing.TB, env ...string) {
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, name := range config.KeyVariables {
		t.Setenv(name, "")
	}
	for _, name := range []string{"ANTHROPIC_BASE_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"} {
		t.Setenv(name, closed.URL)
	}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	var printed bytes.Buffer
	log.SetOutput(&printed)
	t.Cleanup(func() {
		log.SetOutput(os.Stderr)
		if printed.Len() > 0 {
			t.Errorf("printed %q", &printed)
		}
	})
}

// rig is a scripted server that gives its answers in turn, and then the last again.
type rig struct {
	*scripted.Server
	t    testing.TB
	wire string
}

func newRig(t testing.TB, format string, says ...scripted.Say) *rig {
	r := &rig{t: t, wire: strings.Replace(format, "responses", "openai", 1)}
	r.Server = scripted.New(t, r.wire, func(scripted.Heard) scripted.Say { return says[min(len(r.Heard()), len(says))-1] })
	r.NeedsResponses = format == "responses"
	isolate(t, r.Env()...)
	return r
}

var formats = append(slices.Clone(scripted.Wires), "responses")

func onEveryWire(t *testing.T, says []scripted.Say, test func(*testing.T, *rig)) {
	for _, format := range formats {
		t.Run(format, func(t *testing.T) { test(t, newRig(t, format, says...)) })
	}
}

func (r *rig) model() *Model { return choose(r.t, r.wire, "") }

func (r *rig) last() scripted.Heard { return r.Heard()[len(r.Heard())-1] }

func choose(t testing.TB, provider, name string) *Model {
	t.Helper()
	m, err := NewCatalog(config.Chat{}).Choose(t.Context(), provider, name)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func ask(text string) Request {
	return Request{System: "Be brief.", Tools: tools, Messages: []Message{{Role: User, Text: text}}}
}

// step answers a request, and adds the answer as a session would store it, with a result for each call.
func step(t *testing.T, m *Model, request *Request) Reply {
	t.Helper()
	reply, err := m.Answer(t.Context(), *request)
	if err != nil {
		t.Fatal(err)
	}
	var stored Message
	if data, err := json.Marshal(Message{Role: Assistant, Text: reply.Text, Calls: reply.Calls, Native: reply.Native}); err != nil || json.Unmarshal(data, &stored) != nil {
		t.Fatal("the reply can't be stored", err)
	}
	request.Messages = append(request.Messages, stored)
	for _, call := range reply.Calls {
		request.Messages = append(request.Messages, Message{Role: ToolResult, Answers: call, Text: "did " + call.Name})
	}
	return reply
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func readable(t *testing.T, err error, words ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", words)
	}
	text := err.Error()
	if strings.Contains(text, scripted.Key) || strings.ContainsAny(text, "{<\n") ||
		slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) }) {
		t.Errorf("got %q, want plain words with %q", text, words)
	}
}

func TestATaskWithParallelCallsAndImages(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Text: "Let me see.", Calls: twoCalls}, {Calls: twoCalls[:1]}, {Text: "All done."}}, func(t *testing.T, r *rig) {
		m, request := r.model(), ask("Buy it.")
		request.Messages[0].Images = [][]byte{png, jpeg}
		var pieces []string
		request.Streaming = func(piece string) { pieces = append(pieces, piece) }
		reply := step(t, m, &request)
		same(t, "pieces", pieces, []string{"Let ", "me ", "see."})
		same(t, "usage", reply.Usage, Usage{Input: 100, Cached: 60, Output: 20})
		var arguments map[string]any
		if len(reply.Calls) != 2 || reply.Calls[0].ID == reply.Calls[1].ID || json.Unmarshal([]byte(reply.Calls[0].Arguments), &arguments) != nil {
			t.Fatalf("calls: %+v", reply.Calls)
		}
		same(t, "arguments", arguments, twoCalls[0].Arguments)
		same(t, "no arguments", reply.Calls[1].Arguments, "{}")

		request.Messages[3].Images, request.Messages[2].Failed = [][]byte{jpeg}, true
		step(t, m, &request)
		step(t, m, &request)
		request.Messages = append(request.Messages, Message{Role: User, Text: "Thanks."})
		step(t, m, &request)
		heard := r.last()
		same(t, "messages", heard.Messages, []scripted.Message{{Role: "user", Text: "Buy it.", Images: 2}, {Role: "assistant", Text: "Let me see."},
			{Role: "tool", Text: "did click"}, {Role: "tool", Text: "did look", Images: 1}, {Role: "assistant"}, {Role: "tool", Text: "did click"},
			{Role: "assistant", Text: "All done."}, {Role: "user", Text: "Thanks."}})
		same(t, "the rest", []any{heard.Model, heard.System, heard.Tools, heard.Signed}, []any{scripted.Model, "Be brief.", []string{"click", "look"}, 2})
		if r.wire == "anthropic" {
			same(t, "cache marks", strings.Count(heard.Body, "cache_control"), 2)
			same(t, "the context", int(gjson.Get(heard.Body, "max_tokens").Int())+m.Abilities().InputTokens, m.listing.contextTokens)
		}
	})
}

func TestAForeignHistoryWithGaps(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Text: "Fine."}}, func(t *testing.T, r *rig) {
		calls := []Call{{ID: "functions.click:0" + strings.Repeat("x", 70), Name: "click", Arguments: `{"ref":`}, {ID: "b", Name: "look", Arguments: "[]"}}
		request := ask("One.")
		request.Messages = append(request.Messages, Message{Role: Assistant, Text: " "}, Message{Role: User, Text: "Two."},
			Message{Role: Assistant, Text: "\n", Calls: calls, Native: &Native{Model: "other/model", Data: json.RawMessage(`{"data":"theirs"}`)}},
			Message{Role: ToolResult, Answers: calls[0]}, Message{Role: ToolResult, Answers: calls[1], Images: [][]byte{png}}, Message{Role: User, Text: "Three."})
		step(t, r.model(), &request)
		heard := r.last()
		same(t, "heard", []any{len(heard.Messages), heard.Messages[0].Text, heard.Messages[3].Images, heard.Last().Text}, []any{5, "One.\n\nTwo.", 1, "Three."})
		same(t, "the caller's history", []string{request.Messages[0].Text, calls[0].Arguments}, []string{"One.", `{"ref":`})
	})
}

func TestThoughtsAfterTheHistoryChanges(t *testing.T) {
	for name, change := range map[string]struct {
		edit func(*Request)
		// kept is how many of two thoughts still hold where they are bound to what came before, and where they aren't.
		bound, unbound int
	}{
		"a result is shortened": {func(r *Request) { r.Messages[2].Text = "…" }, 1, 2},
		"a step is dropped":     {func(r *Request) { r.Messages = slices.Delete(r.Messages, 1, 4) }, 0, 1},
		"a tool goes":           {func(r *Request) { r.Tools = r.Tools[:1] }, 0, 2},
		"an answer is edited":   {func(r *Request) { r.Messages[1].Text = "Other." }, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryWire(t, []scripted.Say{{Text: "Next.", Calls: twoCalls}}, func(t *testing.T, r *rig) {
				m, request, want := r.model(), ask("Go."), change.unbound
				if r.wire == "anthropic" {
					want = change.bound
				}
				step(t, m, &request)
				step(t, m, &request)
				change.edit(&request)
				step(t, m, &request)
				same(t, "thoughts", r.last().Signed, want)
				step(t, m, &request)
				same(t, "thoughts with the one made since", r.last().Signed, want+1)
				step(t, choose(t, r.wire, scripted.OlderModel), &request)
				same(t, "thoughts sent to another model", r.last().Signed, 0)
			})
		})
	}
}

func TestRejectedThoughtsAreLeftOut(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Calls: twoCalls}, {Status: 400, Reason: "Invalid `signature` in `thinking` block"}, {Text: "Done."}}, func(t *testing.T, r *rig) {
		m, request := r.model(), ask("Go.")
		step(t, m, &request)
		same(t, "answer and thoughts", []any{step(t, m, &request).Text, r.last().Signed}, []any{"Done.", 0})
	})
}

func TestFailures(t *testing.T) {
	fine := scripted.Say{Text: "Fine."}
	for name, test := range map[string]struct {
		says        []scripted.Say
		requests    int
		text, words string
	}{
		"a rate limit passes":    {[]scripted.Say{{Status: 429}, {Status: 503}, fine}, 3, "Fine.", ""},
		"an early drop passes":   {[]scripted.Say{{Drops: true}, fine}, 2, "Fine.", ""},
		"an outage lasts":        {[]scripted.Say{{Status: 500}}, 4, "", "failed: Internal Server Error"},
		"the wait is long":       {[]scripted.Say{{Status: 429, Wait: time.Hour}}, 1, "", "Try again in 1h"},
		"the quota is spent":     {[]scripted.Say{{Spent: true}}, 1, "", "billing"},
		"the key is wrong":       {[]scripted.Say{{Status: 401}}, 1, "", ": Unauthorized"},
		"the request is bad":     {[]scripted.Say{{Status: 400}}, 1, "", "refused the request: Bad Request"},
		"an error in mid-stream": {[]scripted.Say{{Text: "So far", Breaks: true}, fine}, 1, "So far", "broke down"},
		"no finish marker":       {[]scripted.Say{{Text: "So far", Drops: true}, fine}, 1, "So far", "broke off"},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryWire(t, test.says, func(t *testing.T, r *rig) {
				request, waits, streamed := ask("Go."), 0, ""
				request.Waiting, request.Streaming = func(string) { waits++ }, func(piece string) { streamed += piece }
				reply, err := r.model().Answer(t.Context(), request)
				same(t, "requests, waits and texts", []any{len(r.Heard()), waits, reply.Text, streamed}, []any{test.requests, test.requests - 1, test.text, test.text})
				if test.words != "" {
					readable(t, err, test.words)
				} else if err != nil {
					t.Error(err)
				}
			})
		})
	}
}

func TestAnAnswerCutShortHasNoCalls(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Text: "So far", Calls: twoCalls, Limit: true}, {Text: "So far", Refuses: true}}, func(t *testing.T, r *rig) {
		for _, want := range []string{atLimit, declined} {
			if want == declined && r.wire == "ollama" {
				continue // It has no safety stop.
			}
			request := ask("Go.")
			reply := step(t, r.model(), &request)
			same(t, "reply", reply, Reply{Text: "So far", CutShort: want, Usage: reply.Usage})
		}
	})
}

func TestStopAndSilenceCloseTheStream(t *testing.T) {
	for _, format := range formats {
		for _, how := range []string{"stop", "silence"} {
			t.Run(format+"/"+how, func(t *testing.T) {
				gone := make(chan struct{})
				m := newRig(t, format, scripted.Say{Text: "So", Hold: make(chan struct{}), Gone: gone}).model()
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				request := ask("Go.")
				if how == "stop" {
					request.Streaming = func(string) { stop() }
				} else {
					m.provider.patience = 150 * time.Millisecond
				}
				reply, err := m.Answer(ctx, request)
				<-gone
				same(t, "text and cancellation", []any{reply.Text, errors.Is(err, context.Canceled)}, []any{"So", how == "stop"})
				if how == "silence" {
					readable(t, err, "sent nothing")
				}
			})
		}
	}
}

func TestStopEndsAWait(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Status: 429, Wait: 40 * time.Second}}, func(t *testing.T, r *rig) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		request, told := ask("Go."), ""
		request.Waiting = func(reason string) { told = reason; stop() }
		if _, err := r.model().Answer(ctx, request); !errors.Is(err, context.Canceled) || !strings.HasSuffix(told, "Trying again in 40 s.") {
			t.Errorf("got %v after %q", err, told)
		}
	})
}

func TestRefusalsCorrectTheAbilities(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Text: "Fine."}}, func(t *testing.T, r *rig) {
		m, request := r.model(), ask(strings.Repeat("word ", 4000))
		request.Messages[0].Images = [][]byte{png}
		r.LacksTools, r.LacksVision, r.ContextTokens = true, true, 4096
		refuses := func(want error) {
			_, err := m.Answer(t.Context(), request)
			readable(t, err)
			same(t, err.Error(), errors.Is(err, want), true)
		}
		refuses(ErrNoTools)
		request.Tools = nil
		refuses(ErrNoVision)
		request.Messages[0].Images = nil
		refuses(ErrTooLong)
		first := m.Abilities()
		if first.Tools || first.Vision || r.wire != "ollama" && first.InputTokens != 3072 {
			t.Errorf("got %+v", first)
		}
		refuses(ErrTooLong)
		same(t, "the limit after a second refusal", m.Abilities().InputTokens, first.InputTokens)
	})
}

// handMade is an OpenAI-compatible server with no key and no list of models.
func handMade(t *testing.T, name string, handle http.HandlerFunc) *Model {
	routes := http.NewServeMux()
	routes.Handle("/chat/completions", handle)
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	isolate(t, "OPENAI_BASE_URL="+strings.Replace(server.URL, "//", "//someone:pass-word-9@", 1))
	return choose(t, "", name)
}

func TestCallsThatShareAnIndex(t *testing.T) {
	var sent json.RawMessage
	m := handMade(t, "gemini-x", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(&sent)
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = w.Write([]byte(`data: {"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"click","arguments":"{\"ref\""}}]}}]}

data: {"choices":[{"delta":{"tool_calls":[{"function":{"arguments":":1}"}},{"id":"b","function":{"name":"look"}}]},"finish_reason":"stop"}]}

`))
	})
	request := ask("Go.")
	calls := step(t, m, &request).Calls
	same(t, "calls", calls, []Call{{calls[0].ID, "click", `{"ref":1}`}, {calls[len(calls)-1].ID, "look", "{}"}})
	step(t, m, &request)
	same(t, "stand-in signatures", bytes.Count(sent, []byte(unsignedCall)), 1)
}

// streaming answers every request with these deltas, and keeps the last request.
func streaming(sent *json.RawMessage, deltas ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewDecoder(r.Body).Decode(sent)
		w.Header().Set("Content-Type", "text/event-stream")
		for _, delta := range deltas {
			_, _ = w.Write([]byte(`data: {"choices":[{"delta":` + delta + "}]}\n\n"))
		}
		_, _ = w.Write([]byte(`data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"))
	}
}

const lookDelta = `{"tool_calls":[{"id":"a","function":{"name":"look"}}]}`

func TestOpenRoutersDetailsComeBackWhole(t *testing.T) {
	var sent json.RawMessage
	m := handMade(t, "google/gemini-3", streaming(&sent,
		`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"Let ","signature":""}]}`,
		`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"me."},{"type":"reasoning.text","index":0,"signature":"s"}]}`,
		`{"reasoning_details":[{"type":"reasoning.encrypted","index":0,"id":"a","data":"x"},{"type":"reasoning.encrypted","index":0,"data":"y"}]}`,
		`{"reasoning_details":null}`, lookDelta))
	request := ask("Go.")
	step(t, m, &request)
	step(t, m, &request)
	same(t, "details", gjson.GetBytes(sent, "messages.2.reasoning_details").Value(), gjson.Parse(`[{"type":"reasoning.text","index":0,"text":"Let me.","signature":"s"},
		{"type":"reasoning.encrypted","index":0,"id":"a","data":"x"},{"type":"reasoning.encrypted","index":0,"data":"y"}]`).Value())
	same(t, "stand-in signatures", bytes.Count(sent, []byte(unsignedCall)), 0)
}

func TestDeepSeekGetsReasoningOnEveryAnswer(t *testing.T) {
	for name, want := range map[string]string{"deepseek-reasoner": `[" ","Hm."," "]`, "other": `["Hm."]`} {
		var sent json.RawMessage
		m, request := handMade(t, name, streaming(&sent, `{"reasoning_content":"Hm."}`, lookDelta)), ask("Hello.")
		request.Messages = append(request.Messages, Message{Role: Assistant, Text: "Hello."}, Message{Role: User, Text: "Go."})
		step(t, m, &request)
		request.Messages = append(request.Messages, Message{Role: User, Text: "Stop."})
		step(t, m, &request)
		same(t, name, gjson.GetBytes(sent, "messages.#.reasoning_content").Raw, want)
	}
}

func TestGeminisMalformedCallIsTriedAgain(t *testing.T) {
	candidates := make(chan string, 2)
	candidates <- `{"finishReason":"MALFORMED_FUNCTION_CALL"}`
	candidates <- `{"content":{"parts":[{"text":"Fine."}]},"finishReason":"STOP"}`
	close(candidates)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			_, _ = w.Write([]byte(`{"models":[{"name":"models/gemini-x","supportedGenerationMethods":["generateContent"]}]}`))
			return
		}
		_, _ = w.Write([]byte(`data: {"candidates":[` + <-candidates + "]}\n\n"))
	}))
	defer server.Close()
	isolate(t, "GEMINI_API_KEY="+scripted.Key, "GOOGLE_GEMINI_BASE_URL="+server.URL)
	request := ask("Go.")
	same(t, "answer", step(t, choose(t, "gemini", ""), &request).Text, "Fine.")
}

func TestOddErrorsAreReadable(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{502, "<html>\n<h1>nginx</h1>", "failed: Bad Gateway."},
		{400, `[{"error":{"message":"In a list"}}]`, ": In a list."},
		{400, `{"error":"{\"error\":{\"message\":\"Nested\"}}"}`, ": Nested."},
		{422, `{"detail":[{"loc":1}]}`, ": Unprocessable Entity."},
		{401, `{"error":{"message":"Incorrect API key provided: sk-proj-ab****wxyz."}}`, "provided: [hidden]. Check OPENAI_API_KEY"},
		{400, "pass-word-9 at http://me:pw@host", ": [hidden] at http://[hidden]host."},
		{400, strings.Repeat("é", 5000), strings.Repeat("é", 300) + "…"},
		{307, "", "Set OPENAI_BASE_URL to the final address."},
		{200, "data: {\"choices\n\n", "not in its format"},
	} {
		m := handMade(t, "any", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(test.status)
			_, _ = w.Write([]byte(test.body))
		})
		_, err := m.Answer(t.Context(), ask("Go."))
		readable(t, err, test.want)
	}
}
