package config

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const exampleFile = "../../config.example.toml"

func load(t *testing.T, text string) (*Config, error) {
	t.Helper()
	t.Setenv("TABWARDEN_HOME", t.TempDir())
	if err := os.WriteFile(filepath.Join(os.Getenv("TABWARDEN_HOME"), "config.toml"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load("")
}

func example(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(exampleFile)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheExampleHasEveryKeyAndTheDefaults(t *testing.T) {
	text := example(t)
	got, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	want := Default()
	if got.Capabilities != want.Capabilities || got.Server != want.Server || got.Log != want.Log || got.Workspace != want.Workspace {
		t.Errorf("the example's defaults are %+v", got)
	}
	var check func(reflect.Type)
	check = func(table reflect.Type) {
		for table.Kind() == reflect.Slice || table.Kind() == reflect.Map || table.Kind() == reflect.Pointer {
			table = table.Elem()
		}
		for key, field := range keysOf(table) {
			if key == "" {
				continue
			}
			if !regexp.MustCompile(`\b` + key + ` =|\[` + key + `[].]`).MatchString(text) {
				t.Errorf("the example lacks %s", key)
			}
			check(field.Type)
		}
	}
	check(reflect.TypeFor[Config]())
}

func TestAFileSavedOnWindowsReadsTheSame(t *testing.T) {
	want, _ := load(t, example(t))
	crlf := strings.ReplaceAll(example(t), "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	for _, text := range []string{crlf, "\ufeff" + crlf, utf16} {
		got, err := load(t, text)
		if err != nil || !reflect.DeepEqual(got.Grants, want.Grants) || !reflect.DeepEqual(got.Sites, want.Sites) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestAMistakeGivesLineAndSuggestion(t *testing.T) {
	const grant = "[[grant]]\norigin = \"https://a.example\"\n"
	for text, want := range map[string]string{
		"[brwser]":                   `:1: unknown key "brwser". Did you mean "browser"?`,
		"\n[browser]\nPath = \"\"":   `:3: unknown key "browser.Path". Did you mean "path"?`,
		"never_read = []":            ":1: unknown key \"never_read\". It belongs under [guard].",
		"[grant]\norigin = \"x\"":    ":1: grant is a list. Start each entry with [[grant]]",
		"[[grant]]\nallow = \"act\"": ":1: grant lacks its origin key",
		grant + "allow = \"acts\"\n" + grant + "allow = \"act\"":                   `:3: grant.allow can't be "acts". Did you mean "act"?`,
		grant + grant + "sensitive = \"yes\"":                                      ":5: grant.sensitive must be true or false",
		"[[grant]]\norigin = \"shop.example\"":                                     `:2: grant.origin: "shop.example" has no scheme. Write it as "https://shop.example"`,
		"[[grant]]\norigin = \"https://a.example/cart\"":                           `Write "https://a.example"`,
		"[[grant]]\norigin = \"https://*\"":                                        "is not an origin",
		"[[grant]]\norigin = \"https://*.a.example\"\nsensitive = true":            ":3: grant.sensitive needs an exact host",
		"[browser]\nargs = [\n  \"--a\",\n  \"b\",\n]\n":                           `:2: browser.args: "b" is not a flag`,
		"[browser]\nargs = [\"--user-data-dir=/x\"]":                               "--attach",
		"[browser]\nattach = \"9222\"":                                             `"http://127.0.0.1:9222"`,
		"[browser]\npath = \"C:\\Users\\me\"":                                      "single quotes",
		"[log]\nlevel = quiet":                                                     "Text needs quotes",
		"[log]\nlevel = “quiet”":                                                   "straight quotes",
		"[server]\nport = \"80\"":                                                  ":2: server.port must be a whole number",
		"[server]\nhost = \"0.0.0.0\"":                                             "unsafe_bind",
		"[guard]\nnever_read = \"bank.example\"":                                   "must be a list",
		"[secrets.a]\nenv = \"A\"\norigins = []":                                   ":1: secrets.a needs",
		"[[site]]\norigin = \"https://a.example\"\nheaders = { K = \"literal9\" }": ":3: site.headers.K names no secret. Give the name",
		strings.Repeat("# filler\n", 40_000):                                       "256 KiB at most",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.toml") {
			t.Errorf("for %.80q\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestTheEnvironmentBeatsTheFile(t *testing.T) {
	t.Setenv("TABWARDEN_SERVER_PORT", "9000")
	t.Setenv("TABWARDEN_CAPABILITIES_EMULATE", "false")
	got, err := load(t, "[server]\nport = 8000\n[workspace]\nroot = \"files\"")
	if err != nil || got.Server.Port != 9000 || *got.Capabilities.Emulate || got.Workspace.Root != filepath.Join(got.Home, "files") {
		t.Errorf("got %+v, %v", got, err)
	}
	t.Setenv("TABWARDEN_LOG_LEVEL", "verbos")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), `TABWARDEN_LOG_LEVEL: log.level can't be "verbos". Did you mean "verbose"?`) {
		t.Errorf("got %v", err)
	}
}
