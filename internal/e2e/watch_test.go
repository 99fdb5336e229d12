package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

const (
	watchReview  = "[data-watch-review]"
	quickWatches = "[watches]\nspacing_seconds = 0\npatience_seconds = 0.1\n"
)

// pointAt has the panel's picker take an element of the tab in front.
func (p *person) pointAt(tab, selector string) {
	p.t.Helper()
	point := p.chrome.handsOn(tab).point(selector).(args)
	p.press("body", "Pick a value to watch")
	p.sees(".watch-picking")
	p.look("watch-picking")
	p.pick(tab, point)
}

func (s *server) storedWatches() result {
	content, err := os.ReadFile(filepath.Join(s.setup.home, "watches.json"))
	must(s.t, err)
	return result{t: s.t, call: "watches.json", text: string(content)}
}

func TestAWatchIsReviewedConfirmedAndAlertsOnce(t *testing.T) {
	t.Parallel()
	hook, posted := newSite(t), make(chan string, 9)
	var hookCalls atomic.Int32
	hook.mux.HandleFunc("/hook", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); hookCalls.Add(1) == 1 {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			posted <- string(body)
		}
	})
	p := newPerson(t, fmt.Sprintf("[capabilities]\nwatches = true\n%sconfirm_seconds = 0.05\nwebhook = { url = %q }", quickWatches, hook.URL+"/hook"))
	row := func(build, name, price string) string {
		return fmt.Sprintf(`<li class="css-%s"><h3>%s</h3><span class="Card_price__%[1]s">%[3]s</span>`, build, name, price)
	}
	tab := p.visit("/kettles", "Steel kettle", `<ul>`+row("1a2b3", "Glass pot", "20 €")+row("1a2b3", "Tall boiler", "1.299 €"))
	p.press("body", "Helpers")
	p.sees("body", "None yet")
	p.look("watch-empty")
	p.pointAt(tab, "li:last-child span")
	p.sees(watchReview, p.shop()+"/kettles", "1.299 €", "Card_price__", "more than one number")
	p.look("watch-review-doubt")
	if len(p.site.received("/kettles")) != 1 || p.inPanel(`document.querySelector("[data-watch-review] .primary").disabled`) != true {
		t.Error("the page was opened before the review, or an ambiguous number needs no answer")
	}
	p.choose("Read it as", "1299")
	p.choose("Alert when it", "below")
	p.fill("Limit", "1,200")
	p.press(watchReview, "Start watching")
	p.sees(watchReview, "can mean 1200 or 1.2")
	p.look("watch-review")
	p.fill("Limit", "1 200")
	p.inWorker(`self.raised = 0; chrome.tabs.onActivated.addListener(() => raised++)`)
	p.press(watchReview, "Start watching")
	p.sees("[data-watch=w1]", "Watching", "Next check", "goes below 1200, checked every hour")
	p.look("watch-new")

	// A new build: other classes, another order, a wrapper, and a price that comes late.
	p.site.page("/kettles", `<div><ul>`+row("9z8y7", "Tall boiler", "Loading…")+row("9z8y7", "Glass pot", "5 €")+
		`</ul></div><script>fetch("/api?ms=100&text=1.099 €").then((r) => r.text()).then((price) => document.querySelector("span").textContent = price)</script>`)
	p.closePanel()
	p.run(0, "watches", "check", "w1").has("confirming", "(1099)").lacks("alert of")
	select {
	case body := <-posted:
		result{t: t, call: "the webhook", text: body}.has(`"watch":"w1"`, `"number":1099`, `"number":1299`, "goes below 1200")
	case <-time.After(20 * time.Second):
		t.Fatalf("the webhook got no alert\n%s", p.log)
	}
	eventually(t, "the desktop is notified", func() bool { return p.inWorker(`chrome.notifications.getAll().then((all) => "watch" in all)`) == true })
	p.run(0, "watches", "check", "w1").has("met")
	if len(p.site.received("/kettles")) != 5 || hookCalls.Load() != 2 {
		t.Errorf("the page was loaded %d times, and the webhook called %d", len(p.site.received("/kettles")), hookCalls.Load())
	}
	if p.inWorker("raised") != 0.0 {
		t.Error("a check brought its tab to the front")
	}
	p.storedWatches().lacks("Tall boiler", "Glass pot")

	p.openPanel()
	p.sees("[data-alert=w1]", "Steel kettle", "1.099 €", "was 1.299 €")
	p.look("watch-alert")
	p.press("[data-alert]", "Dismiss")
	p.seesNo("[data-alert]")
	a := p.agent("reader")
	a.do("watches", args{"id": "w1"}).has("<untrusted ", "history", "(1099)", "(1299)")
	a.fails("bad_input", "watches", args{"url": p.shop()})
	a.fails("denied", "tabs", args{})
	client := "Authorization: Bearer " + strings.Fields(p.run(0, "clients", "add", "script").text)[0]
	for _, route := range []string{"GET /api/watches", "POST /api/watches", "POST /api/watches/pick", "POST /api/watches/w1/check"} {
		p.request(403, route, "{}", client)
	}
	p.request(401, "POST /owner/watches", "{}", client)

	p.press("body", "Helpers")
	p.sees("[data-watch=w1]", "Condition met")
	p.inPanel(`document.querySelector("[data-watch]").open = true`)
	p.site.page("/kettles", `<ul>`+row("9z8y7", "Glass pot", "5 €"))
	p.press("[data-watch]", "Check now")
	p.sees("[data-watch=w1]", "Failing", "isn't on the page", "1.099 €")
	if label := fmt.Sprint(p.inPanel(`document.querySelector(".plot svg").ariaLabel`)); !strings.Contains(label, "1 change, from 1,099 to 1,299") {
		t.Errorf("the plot is described as %q", label)
	}
	p.press("[data-watch]", "Revoke")
	p.look("watch-failing")
	p.press("[data-watch]", "Revoke watch")
	p.sees("body", "None yet")
	p.run(0, "audit").has("watch granted", "/kettles, when it goes below 1200", "watch revoked")

	tab = p.visit("/pot", "Glass pot", `<script type="application/ld+json">{"@type":"Product","name":"Pot","offers":{"price":"19.99","priceCurrency":"USD"}}</script>
		<p class="price"><s>$25.00</s> <span>$</span><b>19</b><sup>99</sup></p>`)
	p.sees("body", "Glass pot")
	p.pointAt(tab, "b")
	p.sees(watchReview, "$19⁹⁹", "product data").lacks("25")
	p.look("watch-review-data")
}

func TestAWatchCheckReadsOneValueAndNothingElse(t *testing.T) {
	t.Parallel()
	chrome, shop := startChrome(t, append([]string{"--disable-popup-blocking"}, fixtures.OfflineFlags...)), newSite(t)
	s := serve(t, setup{config: quickWatches + "[secrets.pw]\nenv = \"PW\"\norigins = [\"https://elsewhere.example\"]", env: []string{"PW=" + shopPassword}}, "--attach", chrome.endpoint)
	var answer atomic.Pointer[http.HandlerFunc]
	shop.mux.HandleFunc("/item", func(w http.ResponseWriter, r *http.Request) { (*answer.Load())(w, r) })
	show := func(html string) {
		answer.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "max-age=3600")
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			_, _ = io.WriteString(w, "<!doctype html>"+html)
		})))
	}
	const price = `<b class="price">$10.00</b>`
	address := shop.named("shop.test") + "/item"
	show(price + "<i>1,299</i>")
	s.awaitBrowser()
	tabs := len(chrome.tabs())
	s.run(2, "watches", "add", address, "i").has("1299 or 1.299 or text")
	s.run(2, "watches", "add", address, "b[[").has("selector")
	s.run(2, "watches", "add", address, "b", "--every", "1s").has("5 minutes")
	s.run(2, "watches", "add", address+"?access_token=abcdef123456", "b").has("credential")
	s.run(2, "watches", "add", "http://"+s.address+"/health", "b").has("tabwarden's own")
	s.run(0, "watches", "add", address, ".price").has("w1", "(10)")

	for html, reason := range map[string]string{
		`<p>Sold out`:                                  "isn't on the page",
		price + price:                                  "2 elements",
		`<b class="price">Loading…</b>`:                "placeholder",
		price + `<input type=password>`:                "password field",
		price + `<script>location = "/other"</script>`: "another page",
		price + `<script>history.replaceState(0, "", "/other")</script>`:                        "another page",
		price + `<form method=post></form><script>document.forms[0].submit()</script>`:          "send a form",
		price + `<script>setInterval(alert)</script><script>while (true) confirm("?")</script>`: "dialogs",
	} {
		show(html)
		s.run(1, "watches", "check", "w1").has("failing", reason, "(10)").lacks("read once")
	}
	for reason, handler := range map[string]http.HandlerFunc{
		"redirects to a sign-in page":    http.RedirectHandler("/login", http.StatusFound).ServeHTTP,
		"redirects to http://other.test": http.RedirectHandler(shop.named("other.test")+"/other", http.StatusFound).ServeHTTP,
		"404 Not Found":                  http.NotFound,
		"gave a file": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=list.txt")
			_, _ = io.WriteString(w, "list")
		},
	} {
		answer.Store(&handler)
		s.run(1, "watches", "check", "w1").has(reason)
	}
	show(`<script>alert("Hello"); open("/other"); open(); location.hash = "top"</script><b class="price">$9.00</b>`)
	s.run(0, "watches", "check", "w1").has("confirming", "(9)")
	show(price)
	s.run(0, "watches", "check", "w1").has("watching").lacks("alert of", "(9)")

	data := `<script type="application/ld+json">[{"@type":"Product","name":"Pot","offers":[{"sku":"s","price":4},{"sku":"l","price":"%s"}]}]</script>`
	show(price + fmt.Sprintf(data, "10.00"))
	s.run(0, "watches", "add", address, ".price").has("w2", "product data")
	show("<p>All new" + fmt.Sprintf(data, "8.50"))
	s.run(0, "watches", "check", "w2").has("(8.5)")

	show("<p>Hello " + shopPassword)
	s.run(0, "watches", "add", address, "p").has("Hello [hidden]")
	s.storedWatches().lacks(shopPassword)

	if sent := len(shop.received("/other")) + len(shop.received("/login")); sent > 0 {
		t.Errorf("%d requests went to other pages", sent)
	}
	eventually(t, "every check's tab has closed", func() bool { return len(chrome.tabs()) == tabs })
	eventually(t, "no download is kept", func() bool {
		files, _ := filepath.Glob(filepath.Join(chrome.home, "Downloads", "*"))
		return len(files) == 0
	})
	s.agent("reader").fails("denied", "watches", args{}).has("capability is off")
}

func TestAWatchFindsItsElementAgainOrNone(t *testing.T) {
	t.Parallel()
	p := newPerson(t, quickWatches)
	const shadow = `<x-stock><template shadowrootmode=open><b class="%s">%s</b></template></x-stock>`
	const split = `<p id=deal><span class=price><span style="position:absolute;opacity:0">$%d.50</span><span aria-hidden=true>$<i>%[1]d</i><small>50</small></span></span>`
	tab := p.visit("/all", "All", `<table><tr><td>Gold<td>1<td id=x123>2<tr><td>Iron<td>3<td>4</table>
		<dl><dt>Wind<dd>5<dt>Rain<dd>6</dl><ul><li><h3>Pot</h3><p><b class=cost>7</b> <em>Sale</em><li><h3>Pan</h3><p><b class=cost>8</b></ul>
		<ol><li>9<li>10</ol>`+fmt.Sprintf(shadow, "stock in-stock", "11 left")+fmt.Sprintf(split, 12))
	bearer, mine := "Authorization: Bearer "+p.panelToken(), p.chrome.handsOn(tab)
	wanted := asJSON(args{"tab": p.source("", p.shop()+"/all")["tab"]})
	pick := func(status int, selector string) result {
		point, picked := mine.point(selector).(args), make(chan result)
		go func() { picked <- p.request(status, "POST /api/watches/pick", wanted, bearer) }()
		p.pick(tab, point)
		return <-picked
	}
	pick(400, "ol li").has("Only its place")
	var grants []string
	for _, selector := range []string{"#x123", "dd:last-child", ".cost", "x-stock", "#deal i"} {
		var draft struct{ ID string }
		must(t, json.Unmarshal([]byte(pick(200, selector).text), &draft))
		grants = append(grants, asJSON(args{"draft": draft.ID, "condition": "changed", "minutes": 5}))
	}
	p.site.page("/all", `<table><tr><td>Iron<td>23<td>24<tr><td>Gold<td>21<td id=x456>22</table>
		<dl><dt>Rain<dd>26<dt>Wind<dd>25</dl><ul><li><h3>Pan</h3><p><b class=cost>28</b> <em>Sale</em><li><h3>Pot</h3><p><del><b class=cost>99</b></del> <b class=cost>27</b></ul>`+
		fmt.Sprintf(shadow, "stock", "31 left")+fmt.Sprintf(split, 32))
	for i, number := range []string{"22", "26", "27", "31", "32.5"} {
		p.request(200, "POST /api/watches", grants[i], bearer)
		eventually(t, "the watch has been checked", func() bool { return !p.storedWatches().holds(`"checked": 0`) })
		p.run(0, "watches", "show", fmt.Sprint("w", i+1)).has("A fresh load shows another value", "("+number+")")
	}
	p.request(409, "POST /api/watches", grants[0], bearer)
}

func (s *server) awaitBrowser() {
	bearer := "Authorization: Bearer " + strings.Fields(s.run(0, "clients", "add", "health").text)[0]
	eventually(s.t, "the browser is connected", func() bool { return s.request(200, "GET /health", "", bearer).holds(`"browser":true`) })
}

func TestWatchesOutlastARestartWithoutABurst(t *testing.T) {
	t.Parallel()
	shop := newSite(t)
	sample, err := os.ReadFile("testdata/stored/watches.json")
	must(t, err)
	var stored struct{ Data struct{ Watches []args } }
	must(t, json.Unmarshal(sample, &stored))
	watches := stored.Data.Watches
	watches[0]["checked"] = 1
	var loading, overlaps atomic.Int32
	shop.mux.HandleFunc("/count", func(w http.ResponseWriter, r *http.Request) {
		overlaps.Add(loading.Add(1) - 1)
		defer loading.Add(-1)
		latency(r)
		_, _ = io.WriteString(w, "<!doctype html><b>Open</b>")
	})
	for i, host := range []string{"shop.test", "shop.test", "diary.test"} {
		watches = append(watches, args{
			"id": fmt.Sprint("w", i+2), "name": host + "\x1b[2J", "url": shop.named(host) + "/count?ms=50", "element": args{"selector": "b"},
			"condition": args{"kind": "changed"}, "minutes": 5, "history": []args{{"time": 1, "text": "Open"}}, "read": 1, "next": i,
		})
	}
	home := setup{config: "[capabilities]\nwatches = true\n[guard]\nnever_read = [\"diary.test\"]\n" + quickWatches}.newHome(t)
	path, offline := filepath.Join(home, "watches.json"), setup{home: home}
	must(t, os.WriteFile(path, sample, 0o600))
	offline.run(t, 0, "watches", "show", "w1").has("Steel kettle", "goes below 40, checked every 6 hours", "(54.9)", "(38.9)", "isn't on the page", "alert of")
	must(t, os.WriteFile(path, []byte(asJSON(args{"version": 1, "data": args{"lastId": 4, "watches": watches}})), 0o600))
	offline.run(t, 3, "watches", "check", "w2").has("no server")
	offline.run(t, 2, "watches", "revoke", "w9").has("no watch")

	// The site stands in for a browser that isn't there.
	absent := serve(t, offline, "--attach", newSite(t).URL)
	absent.run(2, "watches", "check", "w2").has("isn't connected")
	absent.stop()
	offline.run(t, 0, "watches", "list").has(`w2  watching  shop.test\x1b`).lacks("\x1b")

	p := &person{chrome: startChrome(t, nil)}
	p.server = serve(t, offline, "--attach", p.chrome.endpoint)
	p.openPanel()
	p.sees("[data-alert=w1]", "39,90 €")
	p.press("body", "Helpers")
	p.sees("[data-watch=w4]", "Failing", "never_read")
	p.inPanel(`document.querySelector("[data-watch=w1]").open = true`)
	p.sees("[data-watch=w1]", "54,90 €")
	p.look("watch-list")
	p.inPanel(`document.querySelector("[data-watch=w1]").scrollIntoView()`)
	p.look("watch-history")
	p.agent("reader").do("watches", args{}).has("w3").lacks("diary")
	p.run(0, "pair", "access", strings.SplitN(p.run(0, "pair", "list").text, "  ", 2)[0], "off")
	p.sees("body", "Checks wait while agent access is switched off")
	p.run(2, "watches", "check", "w2").has("switched off")
	p.run(0, "watches", "show", "w2", "--json").has(`"state":"watching"`)
	if loads := len(shop.received("/count")); loads != 2 || overlaps.Load() != 0 {
		t.Errorf("two overdue watches made %d loads, of which %d overlapped", loads, overlaps.Load())
	}
	p.stop()
	offline.run(t, 0, "watches", "revoke", "w2")
	offline.run(t, 0, "watches", "list", "--json").has(`"w3"`).lacks(`"w2"`)
	offline.run(t, 0, "audit").has("watch revoked")
}
