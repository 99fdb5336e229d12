//go:build latency

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

// TestCardLatency times a card from the client's call to its place in the real panel's document.
func TestCardLatency(t *testing.T) {
	p := newPerson(t, "")
	a := p.agent("helper")
	p.inPanel(`new MutationObserver(() => { if (document.querySelector(%s)) window.shownAt ??= Date.now() }).observe(document.body, {childList: true, subtree: true})`, anyCard)
	for _, page := range [][2]string{
		{"getpass", "getpass — Portable password input — Python 3.11.2 documentation"},
		{"stdtypes", "Built-in Types — Python 3.11.2 documentation"},
	} {
		p.chrome.openTab(p.shop()+"/python/library/"+page[0]+".html", page[1])
		p.lend(page[1], "helper")
		ref := anyRef.FindString(a.do("find_elements", args{"query": `link "Report a Bug"`}).text)
		for name, target := range map[string]string{"ref": ref, "role and name": `link "Report a Bug" #1`} {
			var times []int64
			for range 11 {
				p.inPanel("window.shownAt = undefined")
				started := time.Now().UnixMilli()
				p.answers("Deny", a, "click", args{"target": target}).failed("denied")
				times = append(times, int64(p.inPanel("shownAt").(float64))-started)
			}
			report(t, page[0]+", by "+name, 100, times)
		}
	}
}

func report(t *testing.T, what string, limit int64, times []int64) {
	slices.Sort(times)
	median := times[len(times)/2]
	t.Logf("%s: median %d ms, slowest %d ms", what, median, times[len(times)-1])
	if median > limit {
		t.Errorf("that is over %d ms", limit)
	}
}

// TestFirstTokenLatency times from the press of Send to the first word in the panel's document, with a model that answers at once.
func TestFirstTokenLatency(t *testing.T) {
	for _, wire := range scripted.Wires {
		t.Run(wire, func(t *testing.T) {
			p := newPerson(t, "", scripted.New(t, wire, plays(nil)).Env()...)
			p.chrome.openTab(p.shop()+"/python/library/getpass.html", "getpass — Portable password input — Python 3.11.2 documentation")
			p.inPanel(`addEventListener("click", () => { window.sentAt = performance.now(); window.took = 0 }, true);
				new MutationObserver(() => { if (document.querySelector("[data-entry=draft], [data-entry=assistant]")?.textContent) took ||= performance.now() - sentAt })
					.observe(document.body, {childList: true, subtree: true, characterData: true})`)
			for _, with := range []string{"nothing", "the page", "the live page"} {
				var times []int64
				for range 11 {
					p.press("body", "New chat")
					p.sees(chipOf("page"))
					switch with {
					case "nothing":
						p.press(chipOf("page"), "Remove")
					case "the live page":
						p.letChatWork()
					}
					p.fill("Message", "Hello")
					// Nobody types and sends within the milliseconds that making the session takes.
					p.sees(`[data-chat]:not([data-chat=""])`)
					p.press(composer, "Send")
					p.sees(anyAnswer)
					times = append(times, int64(p.inPanel("took").(float64)))
					if with == "the live page" {
						p.press(anyLease, "Stop")
					}
				}
				report(t, "a new chat, with "+with, 50, times)
			}
		})
	}
}

// TestLongSessionLatency times from the click in the picker to the last message, drawn. Each session is opened for the first time.
func TestLongSessionLatency(t *testing.T) {
	p := newPerson(t, "")
	exchange := asJSON(args{"kind": "user", "text": "Click it"}) + "\n" +
		asJSON(args{"kind": "assistant", "calls": []args{{"id": "c", "name": "browser_click", "arguments": `{"target":"@e1"}`}}}) + "\n" +
		asJSON(args{"kind": "tool", "call": "c", "text": strings.Repeat("link \"More\" @e12\n", 450)}) + "\n" +
		asJSON(args{"kind": "assistant", "text": strings.Repeat("- Some **words** and `code`\n", 10)}) + "\n"
	for i := range 11 {
		writeFile(t, `{"version":1,"owner":"side panel"}`+"\n"+strings.Repeat(exchange, 500), p.setup.home, "sessions", fmt.Sprint("s", i, ".jsonl"))
	}
	var times []int64
	for i := range 11 {
		row := fmt.Sprintf("[data-session=s%d] button", i)
		p.press("body", "Chats")
		p.sees(row)
		times = append(times, int64(p.inPanel(`(async () => {
			const started = performance.now();
			document.querySelector(%s).click();
			while (!document.querySelector(%s)) await new Promise(requestAnimationFrame);
			await new Promise(requestAnimationFrame);
			return performance.now() - started;
		})()`, row, fmt.Sprintf("[data-chat=s%d] %s", i, anyAnswer)).(float64)))
	}
	report(t, "2,000 messages", 200, times)
}
