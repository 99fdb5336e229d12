package e2e

import (
	"bytes"
	"image/color"
	"image/png"
	"strings"
	"testing"
)

var (
	amber = color.RGBA{0xfb, 0xbf, 0x24, 0xff}
	slate = color.RGBA{0x5b, 0x61, 0x6b, 0xff}
)

// awaitBanner waits until the person sees a banner of some colour on a white page, or white for none.
func (p *person) awaitBanner(tab string, want color.Color) {
	p.t.Helper()
	defer p.chrome.enter(&tab)()
	eventually(p.t, "the banner has its colour", func() bool {
		picture, err := png.Decode(bytes.NewReader(p.chrome.screenshot(tab)))
		return err == nil && isClose(picture.At(picture.Bounds().Dx()/2, 8), want)
	})
}

func (p *person) stopOnBanner(tab string) {
	p.t.Helper()
	defer p.chrome.enter(&tab)()
	p.chrome.clickAt(tab, p.chrome.evaluateIn(tab, `(() => {
		for (let x = 0; x < innerWidth; x++) if (document.elementFromPoint(x, 22).localName === "tabwarden-banner") return {x: x + 12, y: 22};
	})()`))
}

func TestALeaseLendsOneTabOnOneOrigin(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	diary := p.visit("/diary", "Diary", "<p>private</p>")
	p.site.page("/away", "<title>Away</title><p>Elsewhere</p>")
	tab := p.visit("/cart", "Cart", `<p style="margin-top:80px">Two teas</p><a href="http://other.test:PORT/away">Partner</a>
		<script>setInterval(() => console.error("stock is low"), 50)</script>`)
	for name, arguments := range validArguments {
		if r := a.call(name, arguments); !r.isError || !strings.HasPrefix(r.text, "denied: ") || r.holds("Cart") {
			t.Errorf("%s without a lease gave: %s", name, r.text)
		}
	}
	p.look("no-lease")

	p.lend("Cart", "helper")
	p.sees(anyLease, "14:5", p.shop())
	p.awaitBadge("ON")
	p.awaitBanner(tab, amber)
	p.look("lent")
	// Recording began with the lease, before any call.
	p.press("body", "Diagnostics")
	p.sees("body", "stock is low")
	p.look("diagnostics")
	p.press("body", "Tab")

	a.do("tabs", args{}).has(`t1 current "Cart"`).lacks("Diary", "t2")
	for _, tool := range []string{"accessibility_tree", "read_page", "get_text", "dom_outline"} {
		a.do(tool, args{}).has("Two teas").lacks("tabwarden", "Stop")
	}
	a.do("find_elements", args{"query": "Stop"}).lacks("button")
	picture := a.do("screenshot", args{}).images[0]
	wantUniform(t, picture, 0, 0, picture.Bounds().Dx(), 60)
	p.awaitBanner(tab, amber)

	// It holds in the background too, and the other tab of that origin stays closed.
	p.chrome.send("", "Target.activateTarget", args{"targetId": diary}, &struct{}{})
	p.sees("body", "Other lent tabs")
	a.do("get_text", args{}).has("Two teas")
	p.press(anyLease, "Go to tab")

	p.chrome.evaluate(tab, "location='"+p.site.named("other.test")+"/away'")
	p.sees(leaseThatIs("paused"), "left "+p.shop(), "Away")
	p.awaitBadge("OFF")
	p.awaitBanner(tab, slate)
	p.look("paused")
	a.do("tabs", args{}).has("t1 current (lease paused").lacks("other.test", "Away")
	p.answers("Deny", a, "get_text", args{}, "Asks for its tab back").failed("denied").lacks("Elsewhere")
	call := a.begin("get_text", args{})
	p.sees(anyCard, "different site")
	p.look("resume-card")
	p.answer("Resume")
	(<-call).succeeded().has("Elsewhere")

	p.press(anyLease, "Pause")
	p.sees(leaseThatIs("paused"))
	p.chrome.evaluate(tab, "history.back()")
	p.sees(anyLease, "Cart")
	p.press(anyLease, "Resume")
	p.sees(leaseThatIs("active"), p.shop())
	p.approves(a, "click", args{"target": `link "Partner"`}, "Leaves this site").has("Clicked.", "paused").lacks("Elsewhere")

	p.awaitBanner(tab, slate)
	p.stopOnBanner(tab)
	p.seesNo(anyLease)
	p.awaitBanner(tab, white)
	p.awaitBadge("")
	a.fails("denied", "get_text", args{}).has("pressed Stop")
	eventually(t, "we have let go", func() bool { return !p.chrome.tabs()[tab].Attached })
	p.press("body", "Activity")
	p.sees("body", "Stop was pressed on the page")
	p.look("activity")
	log := p.run(0, "audit").has("lent", "paused", "resumed", "denied", "approved", `click link "Partner"`, "stopped", "helper (stdio)")
	if p.chrome.tabs()[diary].Attached || strings.Contains(log.text+p.log.String()+a.heard.String(), "iary") {
		t.Error("a tab that isn't lent was attached to, logged or shown")
	}
}

func TestALeaseExpiresUnlessItIsExtended(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[panel]\nlease_minutes = 0.1")
	a := p.agent("helper")
	tab := p.visit("/", "Cart", `<button style="margin-top:80px" onclick="fetch('/paid')">Pay</button>`)
	p.lend("Cart", "helper")
	p.sees(anyLease, "0:04")
	p.press(anyLease, "Extend")
	p.sees(anyLease, "0:06")

	late := a.begin("click", args{"target": "button"})
	p.sees(anyLease, "ends soon")
	p.look("ending")
	(<-late).failed("denied").has("expired")
	p.seesNo(anyCard)
	p.sees(leaseThatIs("expired"))
	p.awaitBanner(tab, white)
	p.look("expired")
	p.answers("Resume", a, "get_text", args{}, "time ran out").succeeded().has("Pay")
	if len(p.site.received("/paid")) > 0 {
		t.Error("a card outlived its lease")
	}
}

func TestSensitivePagesAreNotLent(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[guard]\nnever_read = [\"secret.test\"]")
	a := p.agent("helper")
	const signIn = `<p>Balance 12</p><input type=password aria-label=Password>`
	p.press("body", "Tab")
	p.site.page("/plain", "<title>Plain</title>")
	p.site.page("/gate", `<title>Gate</title><div id=h></div><script>h.attachShadow({mode: "closed"}).innerHTML = "<input type=password>"</script>`)
	for url, says := range map[string][2]string{
		p.site.named("mybank.test") + "/plain": {"Plain", "banking"},
		p.site.named("secret.test") + "/plain": {"Plain", "never_read"},
		p.shop() + "/gate":                     {"Gate", "password field"},
	} {
		tab := p.chrome.openTab(url, says[0])
		p.sees("body", url[:strings.LastIndex(url, "/")])
		p.offer(says[0], "helper")
		p.sees("[role=alert]", says[1])
		eventually(t, "we have let go", func() bool { return !p.chrome.tabs()[tab].Attached })
	}
	p.look("refused")
	p.seesNo(anyLease)
	p.run(0, "audit").lacks("mybank", "secret.test", "shop.test")
	a.fails("sensitive", "navigate", args{"url": p.site.named("mybank.test")})

	p.site.page("/enter", "<title>Enter</title>"+signIn)
	tab := p.visit("/news", "News", `<p>The bank raised its rates.</p><input type=email aria-label=Newsletter><a href=/enter>Account</a>`)
	p.lend("News", "helper")
	p.answers("Approve", a, "click", args{"target": "link"}).failed("sensitive").has("paused", "Resume").lacks("Balance")
	p.press(leaseThatIs("paused"), "Resume")
	p.sees("[role=alert]", "password field")

	// The person signs in and hands the tab back.
	p.chrome.evaluate(tab, "location='/news'")
	p.sees(anyLease, "News")
	p.answers("Resume", a, "get_text", args{}).succeeded().has("raised its rates")
	p.chrome.evaluate(tab, "document.body.innerHTML = '"+signIn+"'")
	p.sees(leaseThatIs("paused"), "sensitive")
}

func TestAnAgentAsksForTabs(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.site.page("/receipt", "<title>Receipt</title><p>Paid</p>")
	p.site.page("/help", `<title>Help</title><a href="http://pay-docs.test:PORT/receipt" target=_blank>Barred</a> <a href="http://docs.test:PORT/receipt" target=_blank>Receipt</a>`)
	p.visit("/", "Cart", "<p>Two teas</p>")

	call := a.begin("tabs", args{"action": "request", "reason": "To check <b>your</b> basket"})
	p.sees(anyCard, "To check <b>your</b> basket", "Cart")
	p.look("request-card")
	p.answer("Lend this tab")
	(<-call).succeeded().has("Two teas")

	before, help := len(p.chrome.tabs()), p.site.named("help.test")+"/help"
	p.answers("Deny", a, "navigate", args{"url": help}, help).failed("denied")
	if len(p.chrome.tabs()) != before || len(p.site.received("/help")) > 0 {
		t.Error("a tab was opened without approval")
	}
	call = a.begin("navigate", args{"url": help})
	p.sees(anyCard, help)
	p.look("open-card")
	p.answer("Approve")
	(<-call).succeeded().has(`link "Receipt"`, "t2")
	p.sees(anyLease, "help.test", "Help").lacks("shop.test")
	a.fails("denied", "get_text", args{"tab": "t1"}).has("one at a time")

	call = a.begin("click", args{"target": `link "Barred"`})
	p.sees(anyCard, "In another tab")
	p.look("card-elsewhere")
	p.press(anyCard, "Go to tab")
	p.answer("Approve", "Wants to act on a page")
	(<-call).succeeded().has("popup: t3 (not granted)").lacks("pay-docs")
	p.approves(a, "click", args{"target": `link "Receipt"`}).has("popup: t4 (offered").lacks("Paid")
	p.sees(anyCard, "popup", "docs.test", "Receipt")
	p.look("popup-card")
	p.answers("Lend the popup", a, "get_text", args{"tab": "t4"}).succeeded().has("Paid")
	p.approves(a, "tabs", args{"action": "focus"}, "Focus tab")
	p.answers("Approve", a, "tabs", args{"action": "close"}, "Close tab").succeeded().has("Closed t4")
	p.seesNo(anyLease)
}

func TestTwoClientsAtOnce(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	ada, bob := p.agent("ada"), p.agent("bob")
	// The two tabs differ only in their place and their state.
	const counter = `<button onclick="document.title = this.textContent += '+'">Count</button>`
	first := p.visit("/", "Twin", counter)
	p.chrome.evaluate(first, "document.title = document.querySelector('button').textContent = 'First'")
	p.lend("First", "ada")
	second := p.visit("/", "Twin", counter)
	p.lend("Twin", "bob")
	ada.do("get_text", args{}).has("First")
	bob.do("tabs", args{}).has("Twin").lacks("First")

	adas := ada.begin("click", args{"target": "button"})
	p.sees(anyCard, "ada")
	bobs := bob.begin("click", args{"target": "button"})
	p.sees(anyCard, "ada", "bob")
	p.awaitBadge("2")
	p.look("two-clients")
	p.press(anyCard+":last-of-type", "Approve")
	(<-bobs).succeeded().has("Count+")
	p.answer("Deny", "ada")
	(<-adas).failed("denied")
	if tabs := p.chrome.tabs(); tabs[first].Title != "First" || tabs[second].Title != "Count+" {
		t.Errorf("the wrong tab was clicked: %v", tabs)
	}

	// A tab has one borrower, and a lease ends with its caller.
	p.offer("Count+", "ada")
	eventually(t, "one lease is left", func() bool {
		return !strings.Contains(p.textOf(anyLease), "bob") && ada.call("get_text", args{}).holds("Count+")
	})
	bob.fails("denied", "get_text", args{}).has("another caller")
	ada.stop()
	p.seesNo(anyLease)
}

func TestATabThatWasPrerenderedIsLent(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.site.page("/next", `<title>Next</title><button onclick="this.textContent = 'Done'">Go</button><script>if (document.prerendering) fetch("/api?text=early")</script>`)
	tab := p.visit("/", "First", `<script type=speculationrules>{"prerender": [{"urls": ["/next"]}]}</script><a href=/next>Next</a>`)
	eventually(t, "the next page is prerendered", func() bool { return len(p.site.received("/api")) > 0 })
	p.chrome.evaluate(tab, `document.links[0].click()`)
	p.lend("Next", "helper")
	p.approves(a, "click", args{"target": "button"}).has("Done")
	p.approves(a, "navigate", args{"action": "reload"}).has(`button "Go"`)
	p.snapshot(200, p.source("page", p.shop()+"/next")).has("Go")
}

func TestNeverAskStaysBehindWhenALeaseMovesToAnotherSite(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.site.page("/away", "<title>Away</title><p>Elsewhere</p>")
	tab := p.visit("/", "Shop", tally)
	p.lend("Shop", "helper")
	p.neverAsk()
	a.click("button").has("Count+")
	for _, place := range [][2]string{{p.site.named("other.test") + "/away", "Away"}, {p.shop(), "Shop"}} {
		p.chrome.evaluate(tab, "location='"+place[0]+"'")
		p.sees(leaseThatIs("paused"), place[1])
		p.press(anyLease, "Resume")
		p.sees(leaseThatIs("active"), place[1])
	}
	p.answers("Deny", a, "click", args{"target": "button"}).failed("denied")
}
