package model

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

func statusOf(t *testing.T, provider string) Status {
	return NewCatalog(config.Chat{}).Providers(t.Context())[slices.Index(config.Providers, provider)]
}

func TestListingAndChoosing(t *testing.T) {
	onEveryWire(t, nil, func(t *testing.T, r *rig) {
		status := statusOf(t, r.wire)
		same(t, "status", status, Status{Name: r.wire, Label: status.Label, Ready: true, Models: []string{scripted.Model, scripted.OlderModel}, Default: scripted.Model, Automatic: status.Automatic})
		want := Abilities{InputTokens: 111_616, Tools: true, Vision: true}
		if r.wire == "ollama" {
			want.InputTokens = 12_288
		}
		same(t, "abilities", r.model().Abilities(), want)

		catalog := NewCatalog(config.Chat{ContextTokens: 8000})
		r.ListStatus = http.StatusUnauthorized
		_, err := catalog.Choose(t.Context(), r.wire, "")
		readable(t, err, "Unauthorized")
		r.ListStatus, r.ContextTokens, r.LacksTools, r.LacksVision = 0, 4000, true, true
		m, err := catalog.Choose(t.Context(), r.wire, "")
		if err != nil {
			t.Fatal(err)
		}
		same(t, "what the provider tells", m.Abilities(), map[string]Abilities{
			"anthropic": {3000, true, false}, "openai": {6000, true, true}, "gemini": {3000, true, true}, "ollama": {3000, false, false}}[r.wire])
		r.ListStatus = http.StatusInternalServerError
		for _, name := range []string{"", scripted.Model} {
			if again, err := catalog.Choose(t.Context(), r.wire, name); again != m {
				t.Errorf("%q was asked for again: %v", name, err)
			}
		}
	})
}

func TestTheFirstConfiguredProviderIsChosen(t *testing.T) {
	var env []string
	for _, wire := range slices.Backward(scripted.Wires) {
		env = append(env, scripted.New(t, wire, nil).Env()...)
		isolate(t, env...)
		catalog := NewCatalog(config.Chat{})
		// The address that isolates OpenAI would count as a compatible server.
		catalog.providers[1].configured = catalog.providers[1].key != ""
		m, err := catalog.Choose(t.Context(), "", "")
		if err != nil {
			t.Fatal(err)
		}
		same(t, "model", m.String(), wire+"/"+scripted.Model)
	}
}

func TestReasons(t *testing.T) {
	serving := func(status int, body string) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	for _, test := range []struct {
		provider, env, want string
		ready               bool
	}{
		{"anthropic", "ANTHROPIC_AUTH_TOKEN=other", "Set ANTHROPIC_API_KEY in the environment of `tabwarden serve`.", false},
		{"gemini", "GOOGLE_API_KEY=key", "can't be reached", false},
		{"openai", "OPENAI_BASE_URL=nowhere", "OPENAI_BASE_URL must be a whole", false},
		{"openai", "OPENAI_BASE_URL=" + serving(401, ""), "rejected the key", false},
		{"openai", "OPENAI_BASE_URL=" + serving(404, ""), "Name one", true},
		{"ollama", "OLLAMA_DEBUG=", "Nothing answers at OLLAMA_HOST", false},
		{"ollama", "OLLAMA_HOST=" + serving(200, `{"models":[]}`), "no model is pulled", false},
	} {
		isolate(t, test.env)
		if status := statusOf(t, test.provider); status.Ready != test.ready || !strings.Contains(status.Reason, test.want) || status.Models == nil {
			t.Errorf("with %s: got %+v, want %q", test.env, status, test.want)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	onEveryWire(t, nil, func(t *testing.T, r *rig) {
		catalog := NewCatalog(config.Chat{})
		_, err := catalog.Choose(t.Context(), r.wire+"x", "")
		readable(t, err, "There is no provider")
		m, err := catalog.Choose(t.Context(), r.wire, "missing")
		if err == nil {
			_, err = m.Answer(t.Context(), ask("Go."))
		}
		readable(t, err, "missing")
	})
}

func TestOtherCredentialsAreIgnored(t *testing.T) {
	onEveryWire(t, []scripted.Say{{Text: "Fine."}}, func(t *testing.T, r *rig) {
		for name, value := range map[string]string{"ANTHROPIC_AUTH_TOKEN": "other", "ANTHROPIC_CUSTOM_HEADERS": "X-Api-Key: other", "OPENAI_ADMIN_KEY": "other",
			"OPENAI_CUSTOM_HEADERS": "X-Api-Key: other", "GOOGLE_API_KEY": "other", "GOOGLE_GENAI_USE_VERTEXAI": "1", "GOOGLE_CLOUD_PROJECT": "other"} {
			t.Setenv(name, value)
		}
		request := ask("Go.")
		same(t, "answer", step(t, r.model(), &request).Text, "Fine.")
	})
}

func TestDefaults(t *testing.T) {
	isolate(t)
	for i, test := range []struct {
		models []listing
		want   string
	}{
		{[]listing{{name: "claude-opus-9"}, {name: "claude-sonnet-8"}, {name: "claude-sonnet-7"}}, "claude-sonnet-8"},
		{[]listing{{name: "gpt-9-astra"}, {name: "gpt-8.1-sol"}, {name: "gpt-5.5"}}, "gpt-8.1-sol"},
		{[]listing{{name: "gemini-9-pro"}, {name: "gemini-9-flash-lite"}, {name: "gemini-8.5-flash"}}, "gemini-8.5-flash"},
		{[]listing{{name: "cloud", inCloud: true}, {name: "plain", lacksTools: true}, {name: "able"}}, "able"},
	} {
		same(t, "default", providersFromEnvironment()[i].preferred(test.models).name, test.want)
	}
	same(t, "default of cloud models", providersFromEnvironment()[3].preferred([]listing{{name: "cloud", inCloud: true}}).name, "")
}

func TestOnlyOpenAIsOwnHostsAreOfficial(t *testing.T) {
	for address, want := range map[string]bool{"https://api.openai.com/v1": true, "https://eu.api.openai.com/v1": true, "https://notapi.openai.com.test": false} {
		same(t, address, isOpenAIs(address), want)
	}
}

func TestTranscribe(t *testing.T) {
	r := newRig(t, "openai")
	r.Transcript = " Hello. "
	// The server fails the test if this key is sent.
	t.Setenv("OPENAI_API_KEY", "not-for-speech")
	t.Setenv("SPEECH_KEY", scripted.Key)
	settings := config.Chat{TranscriptionURL: r.URL + "/v1", TranscriptionModel: "whisper-1"}
	for _, settings.TranscriptionKeyEnv = range []string{"", "SPEECH_KEY"} {
		text, err := Transcribe(t.Context(), settings, []byte("sound"), "audio/webm;codecs=opus")
		same(t, "transcript", []any{text, err}, []any{"Hello.", nil})
	}
	same(t, "recordings", r.Recordings(), [][]byte{[]byte("sound"), []byte("sound")})
	_, err := Transcribe(t.Context(), settings, nil, "text/plain")
	readable(t, err, "Content-Type")
	t.Setenv("SPEECH_KEY", "")
	_, err = Transcribe(t.Context(), settings, nil, "audio/wav")
	readable(t, err, "Set SPEECH_KEY")
	_, err = Transcribe(t.Context(), config.Chat{}, nil, "audio/wav")
	readable(t, err, "chat.transcription_url")
}
