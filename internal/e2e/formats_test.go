package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// sampleHome returns a copy of the committed data directory.
func sampleHome(t *testing.T) setup {
	home := shortTemp(t)
	must(t, os.CopyFS(home, os.DirFS("testdata/stored")))
	return setup{home: home}
}

// holdSlot plays the server that wrote serve.json.
func (s setup) holdSlot(t *testing.T) {
	lock := flock.New(filepath.Join(s.home, "serve.lock"))
	must(t, lock.Lock())
	t.Cleanup(func() { _ = lock.Close() })
}

func TestTheSampleRecordAndIndexOpen(t *testing.T) {
	t.Parallel()
	shell := sampleHome(t)
	// A title that only the index has shows that the list came from there.
	writeFile(t, strings.Replace(readFile(t, shell.home, "sessions", "index.json"), "Order it", "Indexed", 1), shell.home, "sessions", "index.json")
	shell.run(t, 0, "sessions", "list").has("Indexed")
	writeFile(t, strings.Replace(readFile(t, shell.home, "sessions", "index.json"), `"version": 1`, `"version": 2`, 1), shell.home, "sessions", "index.json")
	shell.run(t, 0, "sessions", "list").has("Order it")
	shell.holdSlot(t)
	shell.run(t, 2, "serve").has("already running", "process 4242, at 127.0.0.1:0")
}

func TestANewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	t.Parallel()
	firstVersion := regexp.MustCompile(`(?m)("version": ?|^version = |^tabwarden_clip: )1`)
	for file, command := range map[string]string{
		"advice.json":           "routines list",
		"audit.jsonl":           "audit",
		"blocker.json":          "blocker pause news.example",
		"clients.json":          "clients add other",
		"panels.json":           "pair list",
		"serve.json":            "serve",
		"watches.json":          "watches list",
		"preferences.json":      "serve",
		"routines/order.toml":   "routines run order",
		"sessions/kettle.jsonl": "sessions show kettle",
		"clips/Kitchen/2027-01-02-steel-kettle.md": "clips list Kitchen",
	} {
		t.Run(file, func(t *testing.T) {
			shell := sampleHome(t)
			shell.env = []string{"TABWARDEN_SERVER_PORT=0", "TABWARDEN_BROWSER_PATH=/no/chrome"}
			newer := firstVersion.ReplaceAllString(readFile(t, shell.home, file), "${1}2")
			if writeFile(t, newer, shell.home, file); file == "serve.json" {
				shell.holdSlot(t)
			}
			shell.run(t, -1, strings.Fields(command)...).has("format 2", "newer tabwarden")
			if readFile(t, shell.home, file) != newer {
				t.Error("the file was changed")
			}
		})
	}
}
