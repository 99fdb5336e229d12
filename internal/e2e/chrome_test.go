package e2e

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// personsChrome is a browser with a debugging port, and the test's own hand on it as its person.
type personsChrome struct {
	t        *testing.T
	endpoint string
	socket   *websocket.Conn
	heard    chan chromeMessage
	lastID   int
	home     string
}

func startChrome(t *testing.T, flags []string) *personsChrome {
	t.Helper()
	return startChromeIn(t, shortTemp(t), flags)
}

func startChromeIn(t *testing.T, home string, flags []string) *personsChrome {
	t.Helper()
	if flags == nil {
		flags = fixtures.OfflineFlags
	}
	command := watched(t, chromium, append([]string{"--headless", "--remote-debugging-port=0", "--no-first-run", "--user-data-dir=" + home, "--window-size=1280,900"}, flags...)...)
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	command.Env = append(os.Environ(), "HOME="+home, "TMPDIR="+home, "XDG_CONFIG_HOME="+home)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := command.StderrPipe()
	must(t, err)
	must(t, command.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
		_ = command.Wait()
	})
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "DevTools listening on "); ok {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return handOn(t, address, home)
		}
	}
	t.Fatal("Chromium didn't open a debugging port")
	return nil
}

func handOn(t *testing.T, address, home string) *personsChrome {
	t.Helper()
	socket, _, err := websocket.Dial(t.Context(), address, nil) //nolint:bodyclose // The library closes it.
	must(t, err)
	socket.SetReadLimit(-1)
	t.Cleanup(func() { _ = socket.CloseNow() })
	parsed, _ := url.Parse(address)
	c := &personsChrome{t: t, endpoint: "http://" + parsed.Host, socket: socket, heard: make(chan chromeMessage), home: home}
	over, end := context.WithCancel(context.Background())
	t.Cleanup(end)
	go func() {
		defer close(c.heard)
		for message := (chromeMessage{}); wsjson.Read(over, socket, &message) == nil; message = (chromeMessage{}) {
			select {
			case c.heard <- message:
			case <-over.Done():
			}
		}
	}()
	return c
}

type chromeMessage struct {
	ID                int
	Result            json.RawMessage
	Method, SessionID string
	Params            struct{ SessionID string }
}

// ends reports whether a session's page or worker has gone, after which Chrome answers nothing in it.
func (m chromeMessage) ends(session string) bool {
	return (m.Method == "Target.detachedFromTarget" && m.Params.SessionID == session) || (m.Method == "Inspector.targetCrashed" && m.SessionID == session)
}

// send leaves the result as it is if the session ends first.
func (c *personsChrome) send(session, method string, params args, result any) {
	c.t.Helper()
	if !c.sendWithin(3*patience, session, method, params, result) {
		c.t.Fatalf("Chrome didn't answer %s %.300s", method, asJSON(params))
	}
}

func (c *personsChrome) sendWithin(limit time.Duration, session, method string, params args, result any) (isOver bool) {
	c.t.Helper()
	c.lastID++
	command := args{"id": c.lastID, "method": method, "params": params}
	if session != "" {
		command["sessionId"] = session
	}
	must(c.t, wsjson.Write(context.Background(), c.socket, command))
	for overdue := time.After(limit); ; {
		select {
		case message, isOpen := <-c.heard:
			if message.ID == c.lastID {
				_ = json.Unmarshal(message.Result, result)
			}
			if !isOpen || message.ID == c.lastID || message.ends(session) {
				return isOpen
			}
		case <-overdue:
			return false
		}
	}
}

type chromeTab struct {
	TargetID, Type, URL, Title string
	Attached                   bool
}

func (c *personsChrome) tabs() map[string]chromeTab {
	return c.targets("page")
}

func (c *personsChrome) targets(kind string) map[string]chromeTab {
	var listed struct{ TargetInfos []chromeTab }
	c.send("", "Target.getTargets", args{"filter": []args{{"type": kind}}}, &listed)
	tabs := map[string]chromeTab{}
	for _, tab := range listed.TargetInfos {
		tabs[tab.TargetID] = tab
	}
	return tabs
}

// openTab opens a tab in front, and waits until it shows its title.
func (c *personsChrome) openTab(url, title string) string {
	var created struct{ TargetID string }
	c.send("", "Target.createTarget", args{"url": url}, &created)
	eventually(c.t, "the tab has loaded", func() bool { return c.tabs()[created.TargetID].Title == title })
	return created.TargetID
}

// evaluate runs script in a tab, as its person might in the console.
func (c *personsChrome) evaluate(tab, expression string) any {
	defer c.enter(&tab)()
	return c.evaluateIn(tab, expression)
}

// enter turns a target's ID into that of a session on it, until leave is called.
func (c *personsChrome) enter(id *string) (leave func()) {
	var attached struct{ SessionID string }
	c.send("", "Target.attachToTarget", args{"targetId": *id, "flatten": true}, &attached)
	*id = attached.SessionID
	return func() { c.send("", "Target.detachFromTarget", args{"sessionId": attached.SessionID}, &struct{}{}) }
}

func (c *personsChrome) evaluateIn(session, expression string) any {
	var evaluated struct{ Result struct{ Value any } }
	c.send(session, "Runtime.evaluate", args{"expression": expression, "awaitPromise": true, "returnByValue": true}, &evaluated)
	return evaluated.Result.Value
}

func (c *personsChrome) clickAt(session string, point any) {
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		c.send(session, "Input.dispatchMouseEvent", args{"type": kind, "x": point.(args)["x"], "y": point.(args)["y"], "button": "left", "clickCount": 1}, &struct{}{})
	}
}

func (c *personsChrome) screenshot(session string) []byte {
	var shot struct{ Data []byte }
	c.send(session, "Page.captureScreenshot", args{}, &shot)
	return shot.Data
}

// patience is how long a test waits for what should come at once.
const patience = 20 * time.Second

// eventually polls for a state of the system that sends no signal.
func eventually(t *testing.T, what string, holds func() bool, explain ...func() string) {
	t.Helper()
	poll, deadline := time.Tick(20*time.Millisecond), time.After(patience)
	for !holds() {
		select {
		case <-poll:
		case <-deadline:
			for _, more := range explain {
				what += "\n" + more()
			}
			t.Fatalf("it never came true that %s", what)
		}
	}
}
