package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

func readFile(t *testing.T, path ...string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(content)
}

func writeFile(t *testing.T, content string, path ...string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(path...)), 0o700))
	must(t, os.WriteFile(filepath.Join(path...), []byte(content), 0o600))
}

func TestSessionsOutlastATornLineAndALostIndex(t *testing.T) {
	t.Parallel()
	models := scripted.New(t, "gemini", plays(map[string][]scripted.Say{"work": {calling("tabs", nil), {Text: "No tab \x1b[2J is lent."}}}))
	endpoint := startChrome(t, nil).endpoint
	s := serve(t, setup{env: models.Env()}, "--attach", endpoint)
	token := s.token("script")
	first, second := s.newChat(token), s.newChat(token)
	s.run(0, "sessions", "list").lacks(first.id)
	first.ask("first question", args{"kind": "page", "url": "https://shop.example/a?access_token=PLANTED123456", "text": "page words"})
	second.ask("second question")
	folder := filepath.Join(s.setup.home, "sessions")
	before := readFile(t, folder, first.id+".jsonl")
	first.ask("work")
	whole := readFile(t, folder, first.id+".jsonl")
	if info, _ := os.Stat(filepath.Join(folder, first.id+".jsonl")); info.Mode().Perm() != 0o600 || !strings.HasPrefix(whole, before) || !strings.HasPrefix(whole, `{"version":1,`) {
		t.Errorf("the file has mode %v, lacks its version or didn't only grow:\n%s", info.Mode(), whole)
	}
	s.run(0, "sessions", "list").has(first.id, "https://shop.example", "first question", "second question")
	s.run(0, "sessions", "show", first.id[:6]).has("## You", "Step: `browser_tabs", "Failed: `denied", `\x1b[2J`).lacks("page words", "\x1b")
	s.run(0, "sessions", "export", first.id).has("    page words").lacks("PLANTED")
	s.run(2, "sessions", "show", "nothing").has("sessions list")

	// The server dies while it writes a call's result.
	s.stop()
	torn := whole[:strings.Index(whole, `{"kind":"tool"`)+30]
	writeFile(t, torn, folder, first.id+".jsonl")
	writeFile(t, "{broken", folder, "index.json")
	writeFile(t, `{"version":2,"owner":"script"}`+"\n", folder, "newer.jsonl")
	s = serve(t, s.setup, "--attach", endpoint)
	first.server, second.server = s, s
	s.request(200, "GET /api/sessions", "", first.bearer).has("first question", "second question")
	s.request(400, "GET /api/sessions/newer", "", first.bearer).has("newer tabwarden")
	first.ask("go on").has("Done.")
	all, _, _ := lastHeard(t, models)
	all.has("page words", "The call was interrupted")
	must(t, os.Remove(filepath.Join(folder, "index.json")))
	s.run(0, "sessions", "show", first.id).has("first question", "browser_tabs", "go on")
	if !strings.HasPrefix(readFile(t, folder, first.id+".jsonl"), torn) {
		t.Error("the torn file was rewritten")
	}

	s.run(2, "sessions", "purge").has("--all")
	s.run(0, "sessions", "purge", "--older-than", "1").has("Deleted 0 of 3")
	s.run(0, "sessions", "purge", first.id)
	first.send(404, "POST", "/turn", args{"text": "anybody?"})
	result{t: t, call: "the index", text: readFile(t, folder, "index.json")}.has("second question").lacks("first question")
	s.run(0, "sessions", "purge", "--all").has("Deleted 2 of 2")
}

func TestSessionsInMemoryLeaveNoFile(t *testing.T) {
	t.Parallel()
	models := scripted.New(t, "openai", plays(nil))
	s := serve(t, setup{env: append(models.Env(), "TABWARDEN_SERVER_PERSISTENCE=memory")}, "--attach", startChrome(t, nil).endpoint)
	c := s.newChat(s.token("script"))
	c.ask("remember me")
	// So many others that the first has to be opened again.
	for range 25 {
		s.newChat(strings.TrimPrefix(c.bearer, "Authorization: Bearer "))
	}
	c.send(200, "GET", "", nil).has("remember me", "Done.").lacks(`"caller":"` + c.caller + `"`)
	s.request(200, "GET /api/sessions", "", c.bearer).has("remember me")
	if _, err := os.Stat(filepath.Join(s.setup.home, "sessions")); err == nil {
		t.Error("a chat was written to disk")
	}
	c.send(200, "DELETE", "", nil)
	c.send(404, "GET", "", nil)
}
