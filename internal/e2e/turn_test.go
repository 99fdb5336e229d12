package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

// chat is a session that is used through the HTTP API.
type chat struct {
	*server
	bearer, id, caller string
}

func (s *server) newChat(token string) *chat {
	s.t.Helper()
	c := &chat{server: s, bearer: "Authorization: Bearer " + token}
	var made struct{ ID, Caller string }
	must(s.t, json.Unmarshal([]byte(s.request(200, "POST /api/sessions", "", c.bearer).text), &made))
	c.id, c.caller = made.ID, made.Caller
	return c
}

// send makes a request to the session's own route, or one below it.
func (c *chat) send(status int, method, below string, body any) result {
	c.t.Helper()
	return c.request(status, method+" /api/sessions/"+c.id+below, asJSON(body), c.bearer)
}

func (c *chat) ask(text string, attachments ...args) result {
	c.t.Helper()
	return c.send(200, "POST", "/turn", args{"text": text, "attachments": attachments}).has(`{"type":"done"}`)
}

// begin starts a turn, and returns the function that reads its stream up to an event that holds some text.
func (c *chat) begin(ctx context.Context, text string) (until func(string) result) {
	c.t.Helper()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+c.address+"/api/sessions/"+c.id+"/turn", strings.NewReader(asJSON(args{"text": text})))
	must(c.t, err)
	request.Header.Set("Authorization", strings.TrimPrefix(c.bearer, "Authorization: "))
	response, err := http.DefaultClient.Do(request)
	must(c.t, err)
	c.t.Cleanup(func() { _ = response.Body.Close() })
	lines, heard := bufio.NewReader(response.Body), result{t: c.t, call: "the turn"}
	return func(part string) result {
		c.t.Helper()
		for !heard.holds(part) {
			line, err := lines.ReadString('\n')
			if heard.text += line; err != nil {
				break
			}
		}
		return heard.has(part)
	}
}

func asJSON(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func calling(tool string, arguments args) scripted.Say {
	return scripted.Say{Calls: []scripted.Call{{Name: fullName(tool), Arguments: arguments}}}
}

// lastQuestion returns the last line of what the person asked last.
func lastQuestion(heard scripted.Heard) (question string) {
	for _, message := range heard.Messages {
		if message.Role == "user" {
			question = message.Text[strings.LastIndexByte(message.Text, '\n')+1:]
		}
	}
	return question
}

// plays is a script that meets each question with its answers in turn, and then, or if it has none, says "Done."
func plays(answers map[string][]scripted.Say) func(scripted.Heard) scripted.Say {
	return func(heard scripted.Heard) scripted.Say {
		said := 0
		for _, message := range heard.Messages {
			switch message.Role {
			case "user":
				said = 0
			case "assistant":
				said++
			}
		}
		if turn := answers[lastQuestion(heard)]; said < len(turn) {
			return turn[said]
		}
		return scripted.Say{Text: "Done."}
	}
}

// lastHeard returns the latest request that a model got, and how many pictures its last message had.
func lastHeard(t *testing.T, models *scripted.Server) (all, last result, images int) {
	t.Helper()
	requests := models.Heard()
	heard := requests[len(requests)-1]
	return result{t: t, call: "the model's request", text: heard.All()}, result{t: t, call: "its last message", text: heard.Last().Text}, heard.Last().Images
}

func TestATurnStreamsStopsAndFailsReadably(t *testing.T) {
	t.Parallel()
	stopped, left := make(chan struct{}), make(chan struct{})
	models := scripted.New(t, "anthropic", plays(map[string][]scripted.Say{
		"markup":  {{Text: "**Bold** <img src=x onerror=y> ![chart](https://evil.test/a.png) [run](javascript:alert(1))\n\n<script>z</script>\n\n| a |\n|--:|\n| 1 &amp; \\* |"}},
		"stop me": {{Text: "Half of it", Hold: make(chan struct{}), Gone: stopped}},
		"leave":   {{Text: "Unheard", Hold: make(chan struct{}), Gone: left}},
		"break":   {{Text: "So far", Breaks: true}},
		"refuse":  {{Status: 401}},
		"loop":    {calling("tabs", nil), calling("clik", nil), calling("tabs", nil), calling("tabs", nil)},
		"both":    {{Calls: []scripted.Call{{Name: "browser_click", Arguments: args{"target": "button"}}, {Name: "browser_press", Arguments: args{"keys": "Enter"}}}}},
	}))
	s := serve(t, setup{config: "[chat]\nmax_steps = 3", env: models.Env()}, "--attach", startChrome(t, nil).endpoint)
	token := s.token("script")
	c := s.newChat(token)
	s.request(200, "GET /api/providers", "", c.bearer).has(`"ready":true`, `"default":"`+scripted.Model+`","automatic":true`, "OPENAI_API_KEY").lacks(scripted.Key)
	eventually(t, "the extension has paired", func() bool { return s.request(200, "GET /health", "", c.bearer).holds(`"panel":true`) })
	s.run(0, "doctor", "--attach", "auto").has("ok    model", "anthropic/"+scripted.Model)

	c.ask("markup")
	c.send(200, "GET", "/entries/2", nil).
		has(`{"tag":"strong","children":["Bold"]}`, `"<img src=x onerror=y>"`, `["[image: ","chart","]"],"href":"https://evil.test/a.png"`, `{"tag":"pre","children":["<script>z</script>"]}`, `"align":"right"`, "1 &").
		lacks(`"href":"javascript`, `"tag":"img"`, "native")

	until := c.begin(t.Context(), "stop me")
	until(`"draft"`)
	c.send(409, "POST", "/turn", args{"text": "too soon"}).has("still answering")
	c.send(200, "DELETE", "/turn", nil)
	<-stopped
	until(`"done"`).has(`"kind":"assistant"`, "Stopped.")
	leaving, leave := context.WithCancel(t.Context())
	c.begin(leaving, "leave")(`"draft"`)
	leave()
	<-left
	c.send(200, "GET", "/turn", nil).has("Stopped.")

	c.ask("break").has("So far", `"kind":"error"`)
	c.ask("refuse").has(`"kind":"error"`, "ANTHROPIC_API_KEY").lacks(scripted.Key)
	c.ask("loop").has("limit of 3 steps", "Did you mean")
	c.ask("both").has(`"code":"denied"`, "as one before it failed")
	c.ask("my key is " + scripted.Key).has("my key is [hidden]")
	c.send(400, "POST", "/turn", args{"text": " "}).has("empty")
	c.send(413, "POST", "/turn", args{"text": strings.Repeat("a", 200_001)})
	c.send(400, "POST", "/turn", args{"text": "a", "attachments": []args{{"kind": "image", "images": []string{"AAAA"}}}}).has("JPEG or PNG")
	c.send(400, "POST", "/turn", args{"text": "a", "attachments": []args{{"kind": "live", "text": "unfenced"}}}).has("kind")
	s.run(0, "sessions", "export", c.id, "--format", "json").has("my key is").lacks(scripted.Key, "too soon")
	result{t: t, call: "the log", text: s.log.String()}.lacks(scripted.Key, "markup")

	// A client has its own chats, and nothing that is the person's.
	other := "Authorization: Bearer " + s.token("other")
	s.request(200, "GET /api/sessions", "", other).lacks(c.id)
	s.request(404, "GET /api/sessions/"+c.id, "", other)
	s.request(404, "DELETE /api/sessions/"+c.id, "", other)
	s.request(200, "DELETE /api/sessions", "", other)
	s.request(200, "GET /api/sessions", "", c.bearer).has(c.id, `"title":"markup"`)
	s.request(404, "GET /api/sessions/..%2Fclients", "", c.bearer)
	for _, route := range []string{"PUT /api/preferences", "POST /api/approvals/a1", "POST /api/snapshots", "POST /api/transcriptions", "POST /api/frame", "POST /api/frame/c1"} {
		s.request(403, route, "{}", c.bearer).has("nly the person")
	}
	for _, source := range []args{{"kind": "page", "tab": args{"url": "about:blank"}}, {"kind": "pdf", "url": models.URL}} {
		c.send(403, "POST", "/turn", args{"text": "a", "attachments": []args{source}})
	}
}

func TestALongChatIsTrimmedOldPageViewsFirst(t *testing.T) {
	t.Parallel()
	models := scripted.New(t, "ollama", plays(nil))
	models.ContextTokens, models.LacksVision = 16_384, true
	s := serve(t, setup{env: models.Env()}, "--attach", startChrome(t, nil).endpoint)
	c := s.newChat(s.token("script"))
	page := func(name string, words int) args {
		return args{"kind": "page", "title": name, "text": "start of " + name + strings.Repeat(" word", words) + " end of " + name}
	}
	for _, name := range []string{"one", "two", "three", "four", "five"} {
		c.ask("about "+name, page(name, 1500)).lacks("notice")
	}
	all, _, _ := lastHeard(t, models)
	all.has("about one", "earlier page view is left out", "start of five", "end of five").lacks("start of one")

	c.ask("compare", page("left", 30_000), page("right", 30_000)).has("sees only its first part")
	c.ask("and then?")
	all, _, _ = lastHeard(t, models)
	all.has("about one", "start of left", "start of right", "(cut to fit)\n</untrusted ").lacks("end of left")

	for i := range 12 {
		c.ask(fmt.Sprint("talk ", i, strings.Repeat(" word", 600)))
	}
	all, _, _ = lastHeard(t, models)
	all.has("talk 11", "start of left").lacks("about one")
	c.send(200, "GET", "", nil).has("no longer sees its start", "about one")
	c.send(413, "POST", "/turn", args{"text": strings.Repeat("word ", 30_000)}).has("too long for ollama/")

	// The provider counts more tokens than we do.
	models.ContextTokens = 5000
	c.ask("dense", page("dense", 4000)).has("Done.")
	c.ask("a picture", args{"kind": "image", "images": [][]byte{pixel(t)}}).has("takes no images", "Done.")
}

func TestAModelWithoutToolsStillAnswers(t *testing.T) {
	t.Parallel()
	models := scripted.New(t, "openai", plays(nil))
	models.LacksTools = true
	s := serve(t, setup{env: models.Env()}, "--attach", startChrome(t, nil).endpoint)
	c := s.newChat(s.token("script"))
	c.ask("hello").has("takes no tools", "Done.")
	c.ask("again").has("Done.").lacks("takes no tools")
}
