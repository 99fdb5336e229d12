package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/internal/clip"
	"github.com/tabwarden/tabwarden/internal/config"
)

// execute returns what cobra itself prints, which is help and completions.
func execute(t *testing.T, words ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	root := Root()
	root.SetArgs(words)
	root.SetOut(&out)
	root.SetErr(&strings.Builder{})
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// offers returns the completions of a line's last word, without their descriptions.
func offers(t *testing.T, line string) []string {
	t.Helper()
	out, err := execute(t, append([]string{"__completeNoDesc"}, strings.Split(line, " ")...)...)
	must(t, err)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	return lines[:len(lines)-1]
}

func addClip(t *testing.T) clip.Added {
	t.Helper()
	settings, err := config.Load("")
	must(t, err)
	added, err := clip.ShelfOf(settings).Add("Kitchen", clip.Draft{Kind: clip.Page, Title: "Kettle", Source: "https://shop.example/", Text: "Steel"})
	must(t, err)
	return added
}

func TestCompletion(t *testing.T) {
	home := t.TempDir()
	t.Setenv("TABWARDEN_HOME", home)
	list := filepath.Join(home, "mine.txt")
	must(t, os.WriteFile(list, []byte("||ads.example^\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte("[[handoff]]\nname = 'Den'\nwebhook = { url = 'http://127.0.0.1/' }"), 0o600))
	for _, words := range [][]string{{"filters", "add", list}, {"clients", "add", "script"}} {
		_, err := execute(t, words...)
		must(t, err)
	}
	for line, want := range map[string]string{
		"wat":                                 "watches",
		"call sc":                             "screenshot scroll",
		"call browser_cl":                     "browser_click",
		"call navigate ":                      "action= tab= url=",
		"call browser_navigate url=x ":        "action= tab=",
		"call navigate action=":               "action=back action=forward action=reload",
		"call type submit=t":                  "submit=true",
		"call navigate url=":                  "",
		"call nothing ":                       "",
		"diagnose --fail-on ":                 "error warning never",
		"diagnose --network slow":             "slow-3g slow-4g",
		"blocker on ":                         "ads trackers cookies",
		"blocker on ads ":                     "",
		"pair access Laptop o":                "on off",
		"run a.toml ":                         "toml",
		"handoff send ":                       "Den",
		"filters remove ":                     "mine",
		"clients remove ":                     "script",
		"clients add ":                        "",
		"clips show K":                        "Kitchen",
		"clips add shop.example --project ":   "Kitchen",
		"clips show Kitchen ":                 addClip(t).Clip,
		"clips show --config missing.toml Ki": "",
	} {
		if got := offers(t, line); !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q is completed by %q, and should be by %q", line, got, want)
		}
	}
}

func TestStoredIDsAreCompleted(t *testing.T) {
	home := t.TempDir()
	t.Setenv("TABWARDEN_HOME", home)
	must(t, os.CopyFS(home, os.DirFS("../e2e/testdata/stored")))
	for _, line := range []string{"watches show ", "routines show ", "sessions show ", "pair revoke "} {
		got := offers(t, line)
		if len(got) == 0 {
			t.Errorf("nothing completes %q", line)
		} else if _, err := execute(t, append(strings.Fields(line), got[0])...); err != nil {
			t.Errorf("%s%s: %v", line, got[0], err)
		}
	}
}

func TestAUsageMistakeSaysWhatIsWanted(t *testing.T) {
	t.Setenv("TABWARDEN_HOME", t.TempDir())
	for line, want := range map[string]string{
		"watches lst":         `watches has no command "lst". Did you mean "list"?`,
		"sessions shw 1":      `Did you mean "show"?`,
		"call":                "tabwarden call TOOL [ARG=VALUE]...",
		"clips show Kitchen":  "tabwarden clips show PROJECT CLIP",
		"blocker on ads ads":  "tabwarden blocker on [TIER]",
		"audit --since 1week": "30m, 6h or 2d",
	} {
		if _, err := execute(t, strings.Fields(line)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestASpanMayBeInDays(t *testing.T) {
	for text, want := range map[string]time.Duration{"2d": 48 * time.Hour, "0.5d": 12 * time.Hour, "1h30m": 90 * time.Minute, "999999d": 0, "d": 0} {
		var got span
		if err := got.Set(text); time.Duration(got) != want || (err != nil) != (want == 0) {
			t.Errorf("%s is %v, %v", text, time.Duration(got), err)
		}
	}
}

func TestHelpNamesTheToolsAndTheirArguments(t *testing.T) {
	for line, want := range map[string]string{"call --help": "find_elements", "help call": "find_elements", "call navigate --help": "back|forward|reload"} {
		if out, err := execute(t, strings.Fields(line)...); err != nil || !strings.Contains(out, want) {
			t.Errorf("%s lacks %s: %v\n%s", line, want, err, out)
		}
	}
}

func TestAClipIsFoundByTheNameThatAddPrints(t *testing.T) {
	t.Setenv("TABWARDEN_HOME", t.TempDir())
	added := addClip(t)
	_, err := execute(t, "clips", "delete", added.Project, added.Project+"/"+added.File)
	must(t, err)
	if left := offers(t, "clips show Kitchen "); len(left) > 0 {
		t.Errorf("%q is still there", left)
	}
}
