package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/extension"
	"github.com/tabwarden/tabwarden/internal/fixtures"
)

var extensionID = strings.TrimPrefix(extension.Origin, "chrome-extension://")

// server is a running `tabwarden serve`.
type server struct {
	t       *testing.T
	setup   setup
	process *exec.Cmd
	log     *syncBuffer
	address string
}

func serve(t *testing.T, s setup, flags ...string) *server {
	t.Helper()
	if s.home == "" {
		s.home = s.newHome(t)
	}
	running := &server{t: t, setup: s, log: &syncBuffer{}}
	running.process, _, _ = s.command(t, append([]string{"serve"}, flags...)...)
	running.process.Stderr = running.log
	must(t, running.process.Start())
	t.Cleanup(func() {
		running.stop()
		running.log.wantNoFault(t)
	})
	eventually(t, "the server has started", func() bool {
		var record struct {
			Data struct {
				Address string
				PID     int
			}
		}
		content, _ := os.ReadFile(filepath.Join(s.home, "serve.json"))
		_ = json.Unmarshal(content, &record)
		running.address = record.Data.Address
		return record.Data.PID == running.process.Process.Pid
	}, running.log.String)
	return running
}

func (s *server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}

// agent returns an MCP client that has joined the server.
func (s *server) agent(name string) *agent {
	s.t.Helper()
	return start(s.t, setup{home: s.setup.home, name: name, flags: []string{"--attach", "auto"}})
}

func (s *server) run(status int, words ...string) result {
	s.t.Helper()
	return setup{home: s.setup.home}.run(s.t, status, words...)
}

// person is somebody at a browser that a server is attached to, with its real side panel open.
type person struct {
	*server
	chrome *personsChrome
	site   *site
	// panel is the test's session on the side panel.
	panel string
}

func newPerson(t *testing.T, config string, env ...string) *person {
	t.Helper()
	p := &person{chrome: startChrome(t, append([]string{"--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"}, fixtures.OfflineFlags...)), site: newSite(t)}
	p.server = serve(t, setup{config: config, env: append(env, "SHOP_PASSWORD="+shopPassword)}, "--attach", p.chrome.endpoint)
	p.openPanel()
	p.awaitConnection("ready")
	return p
}

func (p *person) findTarget(kind, prefix string) (found string) {
	eventually(p.t, "there is a "+kind+" at "+prefix, func() bool {
		for id, target := range p.chrome.targets(kind) {
			if strings.HasPrefix(target.URL, prefix) {
				found = id
			}
		}
		return found != ""
	}, p.log.String)
	return found
}

// inWorker evaluates script in the extension's service worker. That of an extension which has been loaded anew is
// listed for a while, and never answers.
func (p *person) inWorker(expression string) (value any) {
	eventually(p.t, "the extension's worker answers", func() bool {
		worker := p.findTarget("service_worker", extension.Origin)
		defer p.chrome.enter(&worker)()
		var answer struct{ Result struct{ Value bool } }
		if p.chrome.sendWithin(2*time.Second, worker, "Runtime.evaluate", args{"expression": "!!globalThis.chrome?.runtime?.id"}, &answer); answer.Result.Value {
			value = p.chrome.evaluateIn(worker, expression)
		}
		return answer.Result.Value
	})
	return value
}

func (p *person) togglePanel() {
	eventually(p.t, "the toolbar button opens the panel", func() bool {
		return p.inWorker("chrome.sidePanel.getPanelBehavior().then((behavior) => behavior.openPanelOnActionClick)") == true
	})
	for id, tab := range p.chrome.targets("tab") {
		if !strings.HasPrefix(tab.URL, extension.Origin) {
			p.chrome.send("", "Extensions.triggerAction", args{"id": extensionID, "targetId": id}, &struct{}{})
			return
		}
	}
}

func (p *person) openPanel() {
	p.togglePanel()
	p.panel = p.findTarget("page", extension.Origin+"/panel.html")
	p.chrome.enter(&p.panel)
}

func (p *person) closePanel() {
	p.inPanel("window.close()")
	eventually(p.t, "the panel has closed", func() bool {
		return p.inWorker(`chrome.runtime.getContexts({contextTypes: ["SIDE_PANEL"]}).then((all) => all.length)`) == 0.0
	})
}

func (p *person) inPanel(format string, values ...any) any {
	for i, value := range values {
		values[i], _ = json.Marshal(value)
	}
	return p.chrome.evaluateIn(p.panel, fmt.Sprintf(format, values...))
}

func (p *person) textOf(selector string) string {
	text, _ := p.inPanel(`[...document.querySelectorAll(%s)].map((each) => each.innerText).join("\n")`, selector).(string)
	return text
}

func (p *person) everything() string {
	return "The panel shows:\n" + p.textOf("body") + "\nThe server printed:\n" + p.log.String()
}

// sees waits until a part of the panel shows some texts, and returns all that it shows.
func (p *person) sees(selector string, parts ...string) result {
	p.t.Helper()
	shown := result{t: p.t, call: "the panel's " + selector}
	eventually(p.t, fmt.Sprintf("%s shows %q", selector, parts), func() bool {
		shown.text = p.textOf(selector)
		for _, part := range parts {
			if !strings.Contains(shown.text, part) {
				return false
			}
		}
		return shown.text != ""
	}, p.everything)
	return shown
}

func (p *person) seesNo(selector string) {
	p.t.Helper()
	eventually(p.t, "there is no "+selector, func() bool { return p.textOf(selector) == "" }, p.everything)
}

func (p *person) awaitConnection(state string) {
	p.t.Helper()
	p.sees("body[data-connection=" + state + "]")
}

const (
	anyCard  = "[data-card]"
	anyLease = "[data-lease]"
)

func leaseThatIs(state string) string { return anyLease + "[data-state=" + state + "]" }

// press clicks a control of the panel by its name, once it takes clicks.
func (p *person) press(within, name string) {
	p.t.Helper()
	var point any
	eventually(p.t, fmt.Sprintf("%q can be pressed in %s", name, within), func() bool {
		point = p.inPanel(`(() => {
			const control = [...document.querySelectorAll(%s + " :is(button, input, textarea, summary)")]
				.find((each) => (each.ariaLabel ?? (each.labels?.[0] ?? each).textContent) === %s && each.checkVisibility());
			if (!control || control.disabled || control.ariaDisabled === "true") return null;
			const before = control.getBoundingClientRect().y;
			control.scrollIntoView({block: "nearest"});
			const box = control.getBoundingClientRect();
			return box.y === before ? {x: box.x + box.width / 2, y: box.y + box.height / 2} : null;
		})()`, within, name)
		return point != nil
	}, p.everything)
	p.chrome.clickAt(p.panel, point)
}

// choose picks the option of a select that holds some text.
func (p *person) choose(label, text string) {
	p.t.Helper()
	eventually(p.t, label+" offers "+text, func() bool {
		return p.inPanel(`(() => {
			const select = [...document.querySelectorAll("select")].find((each) => each.checkVisibility() && each.labels[0].textContent.startsWith(%s));
			const option = [...(select?.options ?? [])].find((each) => (each.value + " " + each.text).includes(%s));
			if (!option) return false;
			option.selected = true;
			return select.dispatchEvent(new Event("change", {bubbles: true}));
		})()`, label, text) == true
	}, p.everything)
}

// visit opens a page of shop.test in front.
func (p *person) visit(path, title, html string) (tab string) {
	p.site.page(path, "<title>"+title+"</title>"+html)
	return p.chrome.openTab(p.shop()+path, title)
}

func (p *person) shop() string {
	return p.site.named("shop.test")
}

// offer presses Lend for the tab in front, which has this title.
func (p *person) offer(title, agent string) {
	p.t.Helper()
	p.press("body", "Tab")
	p.sees("body", title)
	p.choose("Agent", agent)
	p.press("body", "Lend this tab")
}

func (p *person) lend(title, agent string) {
	p.t.Helper()
	earlier := p.inPanel(`[...document.querySelectorAll(%s)].map((each) => ":not([data-lease=" + each.dataset.lease + "])").join("")`, anyLease)
	p.offer(title, agent)
	p.sees(leaseThatIs("active")+earlier.(string), agent)
}

// answers makes a call, checks the card that it brings, and presses a button on that.
func (p *person) answers(button string, a *agent, tool string, arguments args, onCard ...string) result {
	p.t.Helper()
	call := a.begin(tool, arguments)
	p.answer(button, onCard...)
	return <-call
}

func (p *person) answer(button string, onCard ...string) {
	p.t.Helper()
	p.sees(anyCard, onCard...)
	card := fmt.Sprintf("[data-card=%s]", p.inPanel(`document.querySelector(%s).dataset.card`, anyCard))
	p.press(card, button)
	p.seesNo(card)
}

func (p *person) approves(a *agent, tool string, arguments args, onCard ...string) result {
	p.t.Helper()
	return p.answers("Approve", a, tool, arguments, onCard...).succeeded()
}

func (p *person) awaitBadge(text string) {
	p.t.Helper()
	eventually(p.t, "the badge says "+text, func() bool {
		return p.inWorker(`chrome.tabs.query({active: true}).then(([tab]) => chrome.action.getBadgeText({tabId: tab.id}))`) == text
	})
}

// look saves pictures of the panel, light and dark, into the folder that SCREENSHOTS names.
func (p *person) look(name string) {
	if folder := os.Getenv("SCREENSHOTS"); folder != "" {
		for _, scheme := range []string{"dark", "light"} {
			p.chrome.send(p.panel, "Emulation.setEmulatedMedia", args{"features": []args{{"name": "prefers-color-scheme", "value": scheme}}}, &struct{}{})
			must(p.t, os.WriteFile(filepath.Join(folder, name+"-"+scheme+".png"), p.chrome.screenshot(p.panel), 0o600))
		}
	}
}
