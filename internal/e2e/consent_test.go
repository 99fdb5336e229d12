package e2e

import (
	"path/filepath"
	"regexp"
	"testing"
)

// These tests are of the ways in which something other than what the person agreed to could happen.

var pendingID = regexp.MustCompile(`"(p\d+)"`)

// leaveClickPending makes a call that nobody answers, and returns the arguments that pick it up.
func (a *agent) leaveClickPending(arguments args) args {
	a.t.Helper()
	return args{"approval": pendingID.FindStringSubmatch(a.fails("pending", "click", arguments).text)[1], "timeout_ms": 20_000}
}

func (p *person) neverAsk() {
	p.t.Helper()
	p.choose("Ask me before", "never")
	p.sees(anyLease, "prompt injection")
	p.look("never-ask")
	p.press(anyLease, "Stop asking")
	p.sees(anyLease, "without asking")
}

func TestACardCoversOnlyWhatItShows(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.site.page("/basket", checkout)
	tab := p.visit("/", "Basket", checkout+`<button id=help type=button>Help</button> <span role=menuitem onclick="fetch('/order')">Delete account</span>
		<select aria-label=Plan><option>None<option value=Free>Gold, £500 a month</select> <a href=/basket>Basket</a>`)
	p.lend("Basket", "helper")

	p.chrome.evaluate(tab, "help.focus()")
	call := a.begin("press", args{"keys": "Enter"})
	p.sees(anyCard, `button "Help"`)
	p.chrome.evaluate(tab, "pay.focus()")
	p.answer("Approve")
	(<-call).failed("stale").has("focus moved")

	p.answers("Deny", a, "select", args{"target": `combobox "Plan"`, "values": []string{"Free"}}, "Gold, £500 a month").failed("denied")
	call = a.begin("select", args{"target": "menuitem", "values": []string{"Keep my account"}})
	p.answer("Approve", "Select")
	p.answer("Deny", "Click", "Consequential")
	(<-call).failed("denied")

	call = a.begin("steps", args{"steps": []args{{"do": "click", "target": "link"}, {"do": "click", "target": "css=#pay"}}})
	p.answer("Approve", `link "Basket"`)
	p.answer("Deny", `button "Pay now"`)
	(<-call).failed("denied").has("step 2")
	p.wantOrders(0)
}

func TestAPendingCardGoesWhenItsTabIsChanged(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[panel]\npending_seconds = 2")
	a := p.agent("helper")
	tab := p.visit("/", "Basket", checkout)
	p.lend("Basket", "helper")
	pay := args{"target": "css=#pay"}

	// What is queued behind a call doesn't overtake it.
	typing := a.begin("type", args{"target": "textbox", "text": "24"})
	p.sees(anyCard)
	a.fails("stale", "click", pay).has("still pending")
	picksUp := args{"approval": pendingID.FindStringSubmatch((<-typing).text)[1], "timeout_ms": 20_000}
	p.answers("Approve ordinary steps", a, "wait", picksUp, "24").succeeded()

	picksUp = a.leaveClickPending(pay)
	a.do("type", args{"target": "textbox", "text": "2400"})
	a.fails("stale", "wait", picksUp).has("another change")

	picksUp = a.leaveClickPending(pay)
	p.neverAsk()
	a.do("click", pay)
	a.fails("stale", "wait", picksUp)

	// The next lease on the site asks again.
	p.chrome.send("", "Target.closeTarget", args{"targetId": tab}, &struct{}{})
	p.seesNo(anyLease)
	p.visit("/", "Basket", checkout)
	p.lend("Basket", "helper")
	a.leaveClickPending(pay)
	p.wantOrders(1)
}

func TestNothingOfAPausedTabIsLearnt(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	tab := p.visit("/", "Basket", `<button style="margin:80px" onclick="w = window.open(); w.document.title = 'Scratch'">Open</button>
		<script>say = (words) => console.error(words); say("before " + "lending")</script>`)
	p.lend("Basket", "helper")
	p.chrome.evaluate(tab, "say('while lent')")
	p.approves(a, "click", args{"target": "button"}).has("(not granted)")
	a.do("tabs", args{}).lacks("Scratch")
	p.press(anyLease, "Pause")
	p.sees(leaseThatIs("paused"))
	p.chrome.evaluate(tab, "say('while paused')")
	p.press(anyLease, "Resume")
	p.sees(leaseThatIs("active"))
	a.do("query_console", nil).has("while lent").lacks("while paused", "before lending", "2 times")

	// A blank page belongs to whoever sent the tab there.
	p.chrome.evaluate(tab, "location = 'about:blank'")
	p.sees(leaseThatIs("paused"))
}

func TestGrantsAndLeasesTogether(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[panel]\nlease_minutes = 0.05\n"+grant("http://shop.test:*", "")+grant("http://127.0.0.1:*", `allow = "act"`))
	a, b := p.agent("ada"), p.agent("bob")
	p.visit("/", "Basket", checkout)
	for _, each := range []*agent{a, b, a} {
		each.do("get_text", args{}).has("Your basket")
	}
	p.lend("Basket", "ada")
	b.fails("denied", "get_text", args{"tab": "t1"}).has("another caller")
	p.press(anyLease, "Pause")
	p.sees(leaseThatIs("expired"))
	p.answers("Deny", a, "get_text", args{}).failed("denied")

	a.open(p.site.page("/in", `<input type=password aria-label=Password>`))
	p.approves(a, "type", args{"target": "textbox", "text": "hunter2-hunter2"})
	p.answers("Deny", a, "navigate", args{"url": p.site.named("docs.test") + "/?access_token=abcdef0123456789"})
	p.run(0, "audit").has("configured", `type textbox "Password"`, "access_token=").lacks("hunter2", "abcdef0123456789")
}

func TestAStepThatOnlyLooksOrdinaryIsStopped(t *testing.T) {
	t.Parallel()
	workspace := t.TempDir()
	p := newPerson(t, "[workspace]\nroot = '"+workspace+"'")
	a := p.agent("helper")
	p.visit("/", "Plan", `<p style="margin-top:80px"><a href="/file?name=all.csv">Export</a> <a href=# onclick="fetch('/order')">Delete account</a>
		<form method=post action=/order><select aria-label=Plan onchange="form.submit()"><option>Free<option>Gold</select></form>
		<form action=/note><input aria-label=Note><input type=checkbox><button>Save</button></form>`)
	p.lend("Plan", "helper")
	p.answers("Approve ordinary steps", a, "click", args{"target": "checkbox"}).succeeded()

	p.answers("Deny", a, "click", args{"target": `link "Delete account"`}, "Consequential").failed("denied")
	p.answers("Deny", a, "press", args{"target": "textbox", "keys": "Tab Tab Enter"}, `button "Save"`).failed("denied")
	a.fails("denied", "click", args{"target": `link "Export"`}).has("a download")
	p.approves(a, "click", args{"target": `link "Export"`}).has("download: " + filepath.Join(workspace, "all.csv"))
	if files, _ := filepath.Glob(filepath.Join(p.chrome.home, "Downloads", "*")); len(files) > 0 {
		t.Errorf("the stopped download left %v", files)
	}
	a.fails("denied", "select", args{"target": "combobox", "values": []string{"Gold"}}).has("sending of a form")
	p.wantOrders(0)

	// One card shows where a key will go.
	p.approves(a, "steps", args{"steps": []args{{"do": "type", "target": "textbox", "text": "Hi"}, {"do": "press", "keys": "Enter"}}}, "Enter", p.shop()+"/note")
}
