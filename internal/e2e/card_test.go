package e2e

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const checkout = `<style>body{font:16px system-ui;margin:60px 40px}label{display:block;margin:10px 0}</style><h1>Your basket</h1>
	<form action=/order target=sink><label>Note <input name=note></label><label>Size <select name=size><option>Small<option>Large</select></label>
	<label><input type=checkbox name=gift> Gift wrap</label><p>Total £24.00 <button id=pay>Pay now</button></p></form><iframe name=sink hidden></iframe>`

func (p *person) wantOrders(count int) {
	p.t.Helper()
	if got := len(p.site.received("/order")); got != count {
		p.t.Fatalf("the shop has had %d orders, not %d", got, count)
	}
}

func TestEachChangeWaitsForACard(t *testing.T) {
	t.Parallel()
	workspace := t.TempDir()
	must(t, os.WriteFile(filepath.Join(workspace, "cv.txt"), []byte("x"), 0o600))
	p := newPerson(t, "[capabilities]\nevaluate = true\n[workspace]\nroot = '"+workspace+"'")
	a := p.agent("helper")
	p.site.page("/next", "<p>Next page</p>")
	p.visit("/", "Basket", checkout+`<input type=file aria-label=CV><button onclick="o.textContent = confirm('Empty it?')">Empty</button><p id=o></p>
		<p draggable=true>Tea</p><p ondragover="return false" ondrop="o.textContent = 'dropped'">Bin</p>
		<button role=combobox aria-label=Colour aria-expanded=false aria-controls=l onclick="l.hidden = false; this.ariaExpanded = true">None</button>
		<div id=l role=listbox hidden><p role=option onclick="l.hidden = true; c = l.previousElementSibling; c.textContent = 'Red'; c.ariaExpanded = false">Red</div>
		<div style="height:2000px"></div><button aria-label="<img src=x onerror=alert(1)>" style="position:fixed;top:0;left:0;width:100%;height:40px">Top</button>`)
	p.lend("Basket", "helper")

	call := a.begin("click", args{"target": `button "Pay now"`})
	p.sees(anyCard, "helper", "stdio", p.shop(), "Click", `button "Pay now"`, "Consequential", p.shop()+"/order")
	eventually(t, "the card has its picture", func() bool { return p.inPanel(`document.querySelector("[data-card] img").naturalWidth > 200`) == true })
	p.awaitBadge("1")
	p.look("click-card")
	p.inPanel(`document.querySelector("[data-card] input").value = "too dear"`)
	p.answer("Deny")
	(<-call).failed("denied").has(`said: "too dear"`)
	p.wantOrders(0)

	p.approves(a, "type", args{"target": "textbox", "text": "Ring twice"}, "Type", `textbox "Note"`, "Ring twice", "Ordinary").has("Ring twice")
	p.approves(a, "press", args{"target": "textbox", "keys": "End ! Enter"}, "End ! Enter", "Consequential")
	p.wantOrders(1)
	p.approves(a, "select", args{"target": `combobox "Size"`, "values": []string{"Large"}}, "Select", "Large")
	p.approves(a, "select", args{"target": `combobox "Colour"`, "values": []string{"Red"}}, `combobox "Colour"`, "Red").has("Red")
	p.approves(a, "drag", args{"target": `text "Tea"`, "to": `text "Bin"`}, "Drag", "Tea", "Bin").has("dropped")
	p.approves(a, "upload", args{"target": "css=[type=file]", "paths": []string{"cv.txt"}}, "Upload", "cv.txt")
	p.approves(a, "click", args{"target": `button "Empty"`}).has("Empty it?")
	p.approves(a, "dialog", args{"accept": true}, "Accept dialog", `confirm "Empty it?"`).has("true")
	p.approves(a, "click", args{"target": "css=[style*=fixed]"}, "<img src=x onerror=alert(1)>")
	a.do("hover", args{"target": `button "Empty"`})
	a.do("scroll", args{"direction": "down"})

	// Script asks even where nothing else does.
	p.neverAsk()
	a.click(`button "Pay now"`)
	p.wantOrders(2)
	call = a.begin("evaluate", args{"script": "document.title\n  .toUpperCase()"})
	p.sees(anyCard, "Run script", ".toUpperCase()")
	p.look("script-card")
	p.answer("Approve")
	(<-call).succeeded().has("BASKET")

	p.choose("Ask me before", "every")
	eventually(t, "the choice is logged", func() bool { return p.run(0, "audit").holds("every change asks") })
	p.approves(a, "navigate", args{"url": p.shop() + "/next"}, "Go to", "/next").has("Next page")
	p.approves(a, "navigate", args{"action": "back"}, "Go to").has("Your basket")
	p.approves(a, "navigate", args{"action": "reload"}, "Reload")
}

func TestWhatWasApprovedIsWhatHappens(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	tab := p.visit("/", "Basket", checkout+`<a id=more href=/more>More</a><ul><li><span id=who>Ada</span> <button onclick="fetch('/order')">Delete</button></ul>`)
	p.lend("Basket", "helper")
	for _, c := range [][2]string{
		{"css=#pay", "pay.replaceWith(pay.cloneNode(true))"},
		{"css=#pay", "pay.textContent = 'Pay £2,400'"},
		{"css=#pay", "pay.setAttribute('formaction', '/order?gift')"},
		{"css=#more", "more.href = '/order'"},
		{`button "Delete"`, "who.textContent = 'Bob'"},
	} {
		call := a.begin("click", args{"target": c[0]})
		p.sees(anyCard)
		p.chrome.evaluate(tab, c[1]+", 0")
		p.answer("Approve")
		(<-call).failed("stale").has("while the card was open")
	}
	p.chrome.evaluate(tab, `document.body.insertAdjacentHTML("beforeend", "<li><span id=left></span> <button>Bid</button>"); setInterval(() => left.textContent = (1e5 - performance.now() | 0) + " s", 20)`)
	p.approves(a, "click", args{"target": `button "Bid"`})
	for _, script := range []string{"history.pushState(0, '', '/?step=2')", "location.reload()"} {
		call := a.begin("click", args{"target": "css=#pay"})
		p.sees(anyCard)
		p.chrome.evaluate(tab, script)
		(<-call).failed("stale")
		p.seesNo(anyCard)
	}
	p.sees("[data-gone]", "the page moved on")
	p.look("card-gone")
	p.wantOrders(0)
}

func TestOrdinaryStepsAndBatches(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.site.page("/", `<form action=/suche role=search><input name=q aria-label=Suche></form>`)
	p.site.page("/suche", `<a href=/tee>Grüner Tee</a>`)
	p.site.page("/tee", `<details><summary>Mehr</summary>Sencha</details><button onclick="fetch('/cart')">In den Korb</button><video controls aria-label=Film></video>
		<a href=/file?name=x download>Datenblatt</a> <a href="/redirect?to=http://other.test:PORT/lure">Angebot</a> <a href=/basket>Korb</a>`)
	p.site.page("/basket", checkout+`<button type=button onclick="this.nextSibling.innerHTML = '<button onclick=fetch(&quot;/sure&quot;)>Sure</button>'">Clear</button><p></p>`)

	// From nothing to the cart in two cards.
	p.answers("Approve ordinary steps", a, "navigate", args{"url": p.shop()}).succeeded()
	a.do("type", args{"target": "textbox", "text": "Tee", "submit": true})
	a.click("link")
	a.click(`text "Mehr"`).has("Sencha")
	p.approves(a, "click", args{"target": `button "In den Korb"`})
	for _, c := range []args{{"target": `button "In den Korb"`, "keys": "Space"}, {"target": "css=video", "keys": "ArrowRight"}, {"target": `link "Datenblatt"`, "keys": "Enter"}} {
		p.answers("Deny", a, "press", c, "Consequential").failed("denied")
	}
	a.fails("denied", "click", args{"target": `link "Angebot"`}).has("leaving the lent site")
	if len(p.site.received("/cart")) != 1 || len(p.site.received("/lure")) > 0 {
		t.Error("something consequential ran unasked")
	}

	a.click(`link "Korb"`)
	batch := args{"fill": [][]string{{`textbox "Note"`, "Ring"}, {"combobox", "Large"}, {"checkbox", "true"}}, "steps": []args{
		{"do": "click", "target": `button "Pay now"`}, {"do": "click", "target": `button "Clear"`}, {"do": "click", "target": `button "Sure"`},
	}}
	p.answers("Deny", a, "steps", batch).failed("denied").has("no step was run")
	a.do("accessibility_tree", args{}).lacks("Ring")
	call := a.begin("steps", batch)
	p.sees(anyCard, "Ring", "Large", "Gift wrap", "Pay now", "Clear", "Will ask again")
	p.look("steps-card")
	p.answer("Approve")
	p.sees(anyCard, `button "Sure"`).lacks("Pay now")
	p.wantOrders(1)
	p.answer("Approve")
	(<-call).succeeded().has("Did 6 steps")
	if order := p.site.received("/order")[0].URL.RawQuery; order != "note=Ring&size=Large&gift=on" || len(p.site.received("/sure")) != 1 {
		t.Errorf("the batch sent %s", order)
	}
}

func TestACardOutlastsItsCallAndRunsAtMostOnce(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[panel]\npending_seconds = 1.5")
	a := p.agent("helper")
	p.visit("/", "Basket", checkout)
	p.lend("Basket", "helper")
	pend := func() args { return a.leaveClickPending(args{"target": "css=#pay"}) }

	p.closePanel()
	first := pend()
	p.awaitBadge("1")
	a.fails("pending", "wait", args{"approval": first["approval"], "timeout_ms": 10})
	a.do("get_text", args{}).has("Your basket")
	second := pend()
	a.fails("stale", "wait", first).has("took this card's place")
	p.openPanel()
	p.approves(a, "wait", second).has("Clicked")
	a.do("wait", second).has("Clicked")
	p.agent("stranger").fails("not_found", "wait", second)
	p.wantOrders(1)

	stopped := pend()
	p.press(anyLease, "Stop")
	a.fails("denied", "wait", stopped).has("Stop")
	p.seesNo(anyCard)
	p.wantOrders(1)
}

func TestACardGoesWithItsCall(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.visit("/", "Basket", checkout)
	p.lend("Basket", "helper")
	send := func(id int64) {
		go func() {
			_, _ = a.client.GetTransport().SendRequest(t.Context(), transport.JSONRPCRequest{
				JSONRPC: "2.0", ID: mcp.NewRequestId(id), Method: "tools/call", Params: args{"name": "browser_click", "arguments": args{"target": "css=#pay"}},
			})
		}()
		p.sees(anyCard)
	}
	send(900)
	cancel := mcp.Notification{Method: "notifications/cancelled", Params: mcp.NotificationParams{AdditionalFields: args{"requestId": 900}}}
	must(t, a.client.GetTransport().SendNotification(context.Background(), mcp.JSONRPCNotification{JSONRPC: "2.0", Notification: cancel}))
	p.seesNo(anyCard)

	// A switch holds at once, for an open card and for the list of tools.
	call := a.begin("click", args{"target": "css=#pay"})
	p.sees(anyCard)
	p.press("body", "Settings")
	p.press("body", "actions")
	eventually(t, "the tools are off the list", func() bool { return len(listTools(t, a)) < 15 })
	p.look("settings")
	(<-call).failed("denied").has("actions capability is off")
	p.press("body", "actions")
	eventually(t, "the tools are back", func() bool { return len(listTools(t, a)) > 15 })

	send(901)
	must(t, a.stdin.Close())
	p.seesNo(anyCard)
	p.wantOrders(0)
}

func TestThePanelWorksByKeyboardAndLendsOnlyWhatItShowed(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.visit("/", "Basket", checkout)
	p.sees("body", "Basket")
	if reply := p.inPanel(`(async () => {
		const {request} = await import("./panel/link.js"), {model} = await import("./panel/model.js");
		const [{id, windowId, index, url}] = await chrome.tabs.query({active: true});
		return (await request({type: "lend", caller: model.snapshot.state.callers[0].id, tab: {id, windowId, index, url: url + "?earlier"}})).error.code;
	})()`); reply != "stale" {
		t.Errorf("lending under another URL gave %v", reply)
	}

	key := func(name string, code int, text string) {
		for _, kind := range []string{"keyDown", "keyUp"} {
			p.chrome.send(p.panel, "Input.dispatchKeyEvent", args{"type": kind, "key": name, "windowsVirtualKeyCode": code, "text": text}, &struct{}{})
		}
	}
	enter := func(name string) {
		eventually(t, "Tab reaches "+name, func() bool {
			if p.inPanel("document.activeElement.textContent") != name {
				key("Tab", 9, "")
			}
			return p.inPanel("document.activeElement.textContent + !!document.activeElement.ariaDisabled") == name+"false"
		}, p.everything)
		key("Enter", 13, "\r")
	}
	enter("Tab")
	enter("Lend this tab")
	p.sees(leaseThatIs("active"), "helper")
	call := a.begin("click", args{"target": "css=#pay"})
	p.sees(anyCard)
	enter("Approve")
	(<-call).succeeded()
	p.wantOrders(1)
}
