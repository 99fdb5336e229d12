package e2e

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// watched is a command that is ended before the run's own timeout, so that a hang fails one test, by name and with
// the process's stacks.
func watched(t *testing.T, path string, words ...string) *exec.Cmd {
	deadline, hasDeadline := t.Deadline()
	if !hasDeadline {
		return exec.Command(path, words...)
	}
	limit, cancel := context.WithTimeout(context.Background(), time.Until(deadline)*3/4)
	t.Cleanup(cancel)
	command := exec.CommandContext(limit, path, words...)
	command.WaitDelay = patience
	command.Cancel = func() error {
		if errors.Is(limit.Err(), context.DeadlineExceeded) {
			t.Errorf("this hung: %.200s", command)
		}
		return command.Process.Signal(syscall.SIGQUIT)
	}
	return command
}

// run runs a command that must end with a status (or given -1, any), and returns all that it printed.
func (s setup) run(t *testing.T, status int, words ...string) result {
	t.Helper()
	command, _, _ := s.command(t, words...)
	output, err := command.CombinedOutput()
	if _, hasStatus := errors.AsType[*exec.ExitError](err); err != nil && !hasStatus {
		t.Fatal(err)
	}
	if got := command.ProcessState.ExitCode(); got != status && status >= 0 {
		t.Fatalf("%v ended with %d, not %d:\n%s", words, got, status, output)
	}
	return result{t: t, call: strings.Join(words, " "), text: string(output)}
}

// browserProcesses returns the command lines of the processes that use an agent's profile.
func (a *agent) browserProcesses() map[int]string {
	listing, err := exec.Command("ps", "-A", "-ww", "-o", "pid=,args=").Output()
	must(a.t, err)
	found := map[int]string{}
	for line := range bytes.Lines(listing) {
		if number, words, _ := strings.Cut(strings.TrimSpace(string(line)), " "); strings.Contains(words, "--user-data-dir="+a.temp+"/") {
			pid, _ := strconv.Atoi(number)
			found[pid] = words
		}
	}
	return found
}

func (a *agent) leftovers() int {
	entries, err := os.ReadDir(a.temp)
	must(a.t, err)
	return len(entries) + len(a.browserProcesses())
}

func TestTheBrowserComesOnFirstUseAndGoesWithUs(t *testing.T) {
	t.Parallel()
	page := newSite(t).page("/", "<p>Hello</p>")
	for name, end := range map[string]func(*agent) error{
		"end of input": func(a *agent) error { return a.stdin.Close() },
		"SIGTERM":      func(a *agent) error { return a.process.Process.Signal(syscall.SIGTERM) },
		"SIGKILL":      func(a *agent) error { return a.process.Process.Kill() },
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, setup{})
			if listTools(t, a); a.leftovers() > 0 {
				t.Fatal("a browser was started before it was needed")
			}
			if a.open(page); len(a.browserProcesses()) == 0 {
				t.Fatal("the browser's processes can't be found")
			}
			must(t, end(a))
			eventually(t, "the browser and its profile are gone", func() bool { return a.leftovers() == 0 })
		})
	}
}

func TestALostBrowserIsStartedAgain(t *testing.T) {
	t.Parallel()
	a, page := start(t, setup{}), newSite(t).page("/", "<button>Hello</button>")
	a.open(page)
	old := a.ref(`button "Hello"`)
	for pid, words := range a.browserProcesses() {
		if !strings.Contains(words, "--type=") {
			must(t, syscall.Kill(pid, syscall.SIGKILL))
		}
	}
	a.fails("browser_gone", "get_text", args{})
	a.open(page).has("Hello")
	a.fails("stale", "click", args{"target": old})
}

func TestNoBrowserNamesTheCauseAndTheFix(t *testing.T) {
	t.Parallel()
	fake := func(script string) []string {
		path := filepath.Join(t.TempDir(), "chrome")
		// A shell writes it, as a file that this process held open while it forks couldn't be run.
		must(t, exec.Command("sh", "-c", `printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0"`, path, script).Run())
		return []string{"TABWARDEN_BROWSER_PATH=" + path}
	}
	closed := httptest.NewServer(nil)
	closed.Close()
	for name, c := range map[string]struct {
		setup setup
		says  []string
	}{
		"wrong path":   {setup{env: []string{"TABWARDEN_BROWSER_PATH=/no/chrome"}}, []string{"/no/chrome", "browser.path"}},
		"no sandbox":   {setup{env: fake(`echo "FATAL:zygote_host_impl_linux.cc No usable sandbox!" >&2; exit 1`)}, []string{"No usable sandbox!", `args = ["--no-sandbox"]`}},
		"no library":   {setup{env: fake(`echo "error while loading shared libraries: libnss3.so" >&2; exit 127`)}, []string{"libnss3.so", "exit status 127", "Install"}},
		"no display":   {setup{flags: []string{"--headed"}, env: []string{"DISPLAY=", "WAYLAND_DISPLAY="}}, []string{"Missing X server", "--headed"}},
		"refused port": {setup{flags: []string{"--attach", closed.URL, "--allow", "http://127.0.0.1:*"}}, []string{"connection refused", "--remote-debugging-port"}},
		"not a browser": {
			setup{flags: []string{"--attach", newSite(t).URL, "--allow", "http://127.0.0.1:*"}}, []string{"404", "debugging port"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := start(t, c.setup)
			a.fails("browser_gone", "navigate", args{"url": "http://127.0.0.1:1234/"}).has(c.says...)
			c.setup.run(t, 3, "doctor").has("FAIL").has(c.says...)
			eventually(t, "nothing is left", func() bool { return a.leftovers() == 0 })
		})
	}
}

func TestTheCommandLine(t *testing.T) {
	t.Parallel()
	page := newSite(t).page("/", "<h1>Hello</h1>")
	setup{}.run(t, 0, "call", "navigate", "url="+page).has(`heading "Hello"`)
	setup{}.run(t, 1, "call", "browser_steps", `steps=[{"do":"navigate","url":"`+page+`"},{"do":"click","target":"button"}]`).has("not_found: step 2")
	setup{}.run(t, 2, "call", "navigat").has(`"navigate"`)
	setup{}.run(t, 2, "call", "navigate", "uri=x").has(`"url"`)
	setup{}.run(t, 0, "doctor").has("ok    config", "ok    browser", "ok    launch     Chrome/")
	setup{}.run(t, 2, "mcp", "--allow", "localhost:3000").has("--allow", `"http://localhost:3000"`)
	setup{}.run(t, 2, "mcp", "--config", "missing.toml").has("missing.toml")
	setup{config: "\n[log]\nlevl = \"quiet\""}.run(t, 2, "mcp").has("config.toml:3:", `Did you mean "level"?`)
	setup{config: shopSecret}.run(t, 2, "doctor").has("FAIL  secret", "SHOP_PASSWORD")

	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "config.toml"), []byte("broken"), 0o600))
	setup{dir: folder}.run(t, 0, "call", "tabs")
}
