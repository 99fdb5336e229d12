package e2e

import (
	"bufio"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

func TestCallKeepsAThrowawayBrowserUntilItIsIdle(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, "cv.txt"), []byte("x"), 0o600))
	page := s.page("/", `<button onclick="this.textContent += '+'">Count</button><input type=file>`)
	shell := setup{home: setup{}.newHome(t)}
	shell.run(t, 0, "call", "navigate", "url="+page).has(`button "Count" @e1`)
	shell.run(t, 0, "call", "click", "target=@e1").has("Count+")
	// Each call brings its own flags and folder to the same tabs.
	shell.run(t, 1, "call", "upload", "target=@e2", "paths=cv.txt").has("not_found")
	setup{home: shell.home, dir: folder}.run(t, 0, "call", "upload", "target=@e2", "paths=cv.txt").has("cv.txt")
	shell.run(t, 0, "call", "click", "target=@e1", "--allow", "http://nas.test").has("Count++")
	shell.run(t, 0, "stop").has("Stopped")
	shell.run(t, 1, "call", "click", "target=@e1").has("no current tab")
	shell.run(t, 0, "stop")

	for _, minutes := range []string{"0.001", "0"} {
		command, _, temp := setup{home: shell.home, env: []string{"TABWARDEN_BROWSER_KEEP_MINUTES=" + minutes}}.command(t, "call", "navigate", "url="+page)
		must(t, command.Run())
		eventually(t, "the browser has gone", func() bool { return (&agent{t: t, temp: temp}).leftovers() == 0 })
	}
}

// startDisplay starts an X server that keeps its screen in a folder, and returns the variable that names it.
func startDisplay(t *testing.T, folder string) string {
	t.Helper()
	command := exec.Command("Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-fbdir", folder)
	output, err := command.StdoutPipe()
	must(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("install Xvfb and xdotool (on Debian: apt-get install xvfb xdotool): %v", err)
	}
	t.Cleanup(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		_ = command.Wait()
	})
	number, err := bufio.NewReader(output).ReadString('\n')
	must(t, err)
	return "DISPLAY=:" + strings.TrimSpace(number)
}

func TestServeOpensAVisibleBrowserOnALastingProfile(t *testing.T) {
	t.Parallel()
	// The wrapper gives the test its own hand on the browser.
	wrapper := filepath.Join(t.TempDir(), "chrome")
	must(t, exec.Command("sh", "-c", `printf '#!/bin/sh\nexec %s --remote-debugging-port=0 --password-store=basic "$@"\n' "$1" >"$0" && chmod +x "$0"`, wrapper, chromium).Run())
	p := &person{site: newSite(t)}
	own := setup{env: []string{startDisplay(t, t.TempDir()), "TABWARDEN_BROWSER_PATH=" + wrapper}}
	own.home = own.newHome(t)
	portFile := filepath.Join(own.home, "profile", "DevToolsActivePort")
	sitDown := func() {
		var lines []string
		eventually(t, "the browser listens", func() bool {
			content, _ := os.ReadFile(portFile)
			lines = strings.Fields(string(content))
			return len(lines) == 2
		})
		must(t, os.Remove(portFile))
		p.chrome = handOn(t, "ws://127.0.0.1:"+lines[0]+lines[1], "")
		p.openPanel()
		p.awaitConnection("ready")
	}
	p.server = serve(t, own)
	sitDown()
	a := p.agent("helper")
	page := p.site.page("/", `<p id=o></p><script>o.textContent = "Visit " + (localStorage.n = +(localStorage.n ?? 0) + 1) + navigator.userAgent</script>`)
	p.approves(a, "navigate", args{"url": page}).has("Visit 1").lacks("Headless")

	// The person quits it, and it comes back only for a call.
	p.chrome.send("", "Browser.close", args{}, &struct{}{})
	eventually(t, "the server has noticed", func() bool { return strings.Contains(p.log.String(), "the browser was closed") })
	p.run(2, "watches", "add", page, "#o").has("isn't connected")
	call := a.begin("navigate", args{"url": page})
	sitDown()
	p.answer("Approve")
	(<-call).succeeded().has("Visit 2")

	p.stop()
	eventually(t, "the browser has gone with the server", func() bool { return len((&agent{t: t, temp: own.home}).browserProcesses()) == 0 })
	p.server = serve(t, own)
	sitDown()
	a.fails("denied", "get_text", args{})
	p.approves(a, "navigate", args{"url": page}).has("Visit 3")
	if list := p.run(0, "pair", "list"); strings.Count(list.text, "\n") != 1 {
		t.Errorf("restarts made more pairings:\n%s", list.text)
	}
}

// everydayChrome is a browser on its default profile, with remote debugging switched on at chrome://inspect.
type everydayChrome struct {
	t       *testing.T
	env     []string
	profile string
	process *exec.Cmd
}

func (c *everydayChrome) start() {
	// Chrome listens on the port that it finds in this file.
	spare := httptest.NewServer(nil)
	spare.Close()
	must(c.t, os.MkdirAll(c.profile, 0o700))
	must(c.t, os.WriteFile(filepath.Join(c.profile, "DevToolsActivePort"), []byte(spare.URL[strings.LastIndex(spare.URL, ":")+1:]+"\n/stale"), 0o600))
	must(c.t, os.WriteFile(filepath.Join(c.profile, "Local State"), []byte(`{"devtools":{"remote_debugging":{"user-enabled":true}}}`), 0o600))
	c.process = exec.Command(chromium, append([]string{"--no-first-run", "--password-store=basic", "--window-size=1280,900", "--window-position=0,0", "--hide-crash-restore-bubble"}, fixtures.OfflineFlags...)...)
	if os.Geteuid() == 0 {
		c.process.Args = append(c.process.Args, "--no-sandbox")
	}
	c.process.Env, c.process.SysProcAttr = append(os.Environ(), c.env...), &syscall.SysProcAttr{Setpgid: true}
	must(c.t, c.process.Start())
}

func (c *everydayChrome) kill() {
	_ = syscall.Kill(-c.process.Process.Pid, syscall.SIGKILL)
	_ = c.process.Wait()
}

// promptCorner returns the bottom right corner of Chrome's prompt: a white box on a dimmed window.
func (c *everydayChrome) promptCorner() (x, y int, isShown bool) {
	screen, err := os.ReadFile(filepath.Join(filepath.Dir(c.profile), "Xvfb_screen0"))
	must(c.t, err)
	green := func(x, y int) byte { return screen[len(screen)-4*1280*(900-y)+4*x+1] }
	if dimmed := green(20, 700); dimmed < 60 || dimmed > 140 || green(640, 90) != 255 {
		return 0, 0, false
	}
	for x = 640; x < 1279 && green(x+1, 90) == 255; {
		x++
	}
	for y = 90; y < 899 && green(x-4, y+1) == 255; {
		y++
	}
	return x, y, true
}

func (c *everydayChrome) isPrompting() bool {
	_, _, isShown := c.promptCorner()
	return isShown
}

// answer presses the button that lies so far from the prompt's right edge.
func (c *everydayChrome) answer(fromRight int) {
	c.t.Helper()
	eventually(c.t, "Chrome asks", c.isPrompting)
	// Chrome ignores clicks that come within half a second of the prompt, or of each other.
	pace := time.Tick(700 * time.Millisecond)
	eventually(c.t, "the prompt is answered", func() bool {
		<-pace
		x, y, isShown := c.promptCorner()
		if isShown {
			click := exec.Command("xdotool", "mousemove", strconv.Itoa(x-fromRight), strconv.Itoa(y-38), "click", "1")
			click.Env = append(os.Environ(), c.env...)
			must(c.t, click.Run())
		}
		return !isShown
	})
}

func TestAttachingToAnEverydayChrome(t *testing.T) {
	t.Parallel()
	const allow, cancel = 60, 150
	home, s := shortTemp(t), newSite(t)
	chrome := &everydayChrome{t: t, env: []string{startDisplay(t, home), "HOME=" + home, "XDG_CONFIG_HOME=" + home, "TMPDIR=" + home}, profile: filepath.Join(home, "chromium")}
	everyday := setup{config: grant(s.URL, ""), env: chrome.env, flags: []string{"--attach", "auto"}}
	everyday.home = everyday.newHome(t)
	page := s.page("/", "<p>Hello</p>")
	everyday.run(t, 3, "doctor").has("chrome://inspect/#remote-debugging")

	// The first client starts the server, and the others share its one connection.
	a := start(t, everyday)
	a.fails("browser_gone", "navigate", args{"url": page}).has("chrome://inspect/#remote-debugging")
	chrome.start()
	t.Cleanup(chrome.kill)
	b := start(t, everyday)
	chrome.answer(allow)
	a.open(page).has("Hello")
	b.open(page).has("Hello")
	everyday.run(t, 0, "call", "navigate", "url="+page).has("Hello")
	eventually(t, "the panel has paired itself", func() bool { return everyday.run(t, -1, "doctor").holds("ok    panel") })

	if log, _ := os.ReadFile(filepath.Join(everyday.home, "serve.log")); strings.Count(string(log), "connecting.") != 1 {
		t.Errorf("Chrome should have been asked once:\n%s", log)
	}

	chrome.kill()
	chrome.start()
	chrome.answer(cancel)
	for range 3 {
		a.fails("browser_gone", "navigate", args{"url": page}).has("cancelled")
	}
	if chrome.isPrompting() {
		t.Error("Chrome was asked again straight after Cancel")
	}
	chrome.kill()
	chrome.start()
	chrome.answer(allow)
	a.open(page).has("Hello")
}
