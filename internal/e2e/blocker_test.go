package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

const testList = `[Adblock Plus 2.0]
! Title: Test List
! Licence: CC0
||ads.test^
@@||ads.test^*/allowed.js$script
||shop.test^*/promo.js
||trap.test^$document
##.advert
##[data-sponsored]
##.spared
shop.test#@#.spared
shop.test##.own-ad
frames.test##.in-frame
shop.test##+js(set, ads.enabled, false)
shop.test##+js(nostif, nag)
shop.test##+js(aopr, detectBlocker)
shop.test##+js(acs, document.write, inlineAd)
shop.test##+js(rmnt, script, removeMe)
shop.test##+js(json-prune, ads.*.url)
shop.test##+js(no-fetch-if, /beacon)
shop.test##+js(no-xhr-if, /beacon)
shop.test##+js(aeld, click, popunder)
shop.test##+js(nowoif)
shop.test##+js(ra, data-ad)
shop.test##+js(set-local-storage-item, consent, no)
shop.test##+js(set, stolen, anything a list likes)
shop.test#$#abort-on-property-write adLoader; override-property-read adCount 0
`

const adPage = `Content-Security-Policy: style-src 'self'
<title>News</title><h1>News</h1>
<p class="advert" id="a">Generic ad</p><p class="own-ad" id="b">Own ad</p><p data-sponsored id="c">Sponsored ad</p><p class="spared">Spared text</p>
<script>window.flashed = [a, b, c].some((each) => each.checkVisibility())</script>
<img id="banner" width=300 height=250 src="http://ads.test:PORT/banner.png">
<img id="moved" width=300 height=250 src="/redirect?to=http://ads.test:PORT/moved.png">
<img id="broken" width=30 height=30 src="/missing.png" alt="Broken">
<iframe id="slot" width=300 height=250 src="http://ads.test:PORT/slot"></iframe>
<iframe src="http://frames.test:PORT/frame"></iframe>
<script src="http://ads.test:PORT/ad.js"></script><script src="http://ads.test:PORT/allowed.js"></script><script src="/promo.js"></script>
<script>new Worker(URL.createObjectURL(new Blob(['fetch("http://ads.test:PORT/from-worker").catch(() => {})'])))</script>
<button onclick="out.textContent = 'flashed ' + flashed + ', room ' + [banner, moved, slot, broken].map((each) => each.offsetHeight > 0)">Measure</button><p id="out"></p>`

func (s *site) serveAds() {
	s.page("/allowed.js", `document.body.append("Allowed ran")`)
	s.page("/frame", `<p class="in-frame">Framed ad</p><p class="advert">Generic in frame</p><p>Framed text</p><script src="http://ads.test:PORT/from-frame.js"></script>`)
}

func (s *site) wantNone(t *testing.T, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if len(s.received(path)) > 0 {
			t.Errorf("%s was requested", path)
		}
	}
}

func tempFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	writeFile(t, content, path)
	return path
}

func TestAdsAreBlockedInDrivenTabs(t *testing.T) {
	t.Parallel()
	s, home := newSite(t), setup{config: "[capabilities]\nevaluate = true"}.newHome(t)
	cli := setup{home: home}
	cli.run(t, 0, "filters", "add", tempFile(t, "list.txt", testList))
	s.serveAds()
	s.page("/news", adPage)
	news, a := s.named("shop.test")+"/news", start(t, setup{home: home, flags: []string{"--allow", "http://*.test:*"}})
	a.open(news).has("Spared text", "Framed text", "Allowed ran").lacks("Generic ad", "Own ad", "Sponsored ad", "Framed ad", "Generic in frame", "failed:", "under way")
	a.click(`button "Measure"`).has("flashed false, room false,false,false,true")
	s.wantNone(t, "/banner.png", "/moved.png", "/slot", "/ad.js", "/promo.js", "/from-frame.js", "/from-worker")
	a.do("query_network", args{"url": "ad.js"}).has("blocked by tabwarden's ad blocker")
	a.do("diagnose", nil).has("missing.png").lacks("ads.test")

	s.page("/scripts", `<script>window.ran = []; ads = {enabled: true}; setTimeout(function nag() { ran.push("nag") }); setTimeout(() => ran.push("timer"))
		addEventListener("click", function popunder() { ran.push("popunder") }); addEventListener("click", () => ran.push("click"))</script>
		<script>detectBlocker; ran.push("detected")</script><script>adLoader = 1; ran.push("loader")</script>
		<script>/* inlineAd */ document.write("Inline ad")</script><script>document.write("Written")</script>
		<script>ran.push("removeMe")</script><button data-ad>Go</button>`)
	a.open(s.named("shop.test")+"/scripts").has("Written").lacks("Inline ad", "error:")
	a.click("button")
	a.do("evaluate", args{"script": `await fetch("/beacon"); const request = new XMLHttpRequest(); request.open("GET", "/beacon", false); request.send();
		[ran, ads.enabled, adCount, typeof stolen, JSON.parse('{"ads":[{"url":1,"id":2}]}'), open("/beacon"), localStorage.consent, document.querySelector("[data-ad]")]`}).
		has(`[["timer","click"],false,0,"undefined",{"ads":[{"id":2}]},null,"no",null]`)
	s.wantNone(t, "/beacon")

	s.page("/plain", `<h1>It opens</h1><p class="advert">Generic ad</p>`)
	a.open(s.named("ads.test") + "/plain").has("It opens").lacks("Generic ad")
	a.open(s.named("trap.test") + "/plain").has("It opens")

	cli.run(t, 0, "blocker", "block", "ADS.test").has("Blocked domains: ads.test")
	a.open(news).lacks("Allowed ran")
	s.wantNone(t, "/ad.js")
	cli.run(t, 0, "blocker", "pause", "www.shop.test").has("Paused on: shop.test")
	a.open(news).has("Generic ad", "Own ad")
	a.do("accessibility_tree", args{"scope": "page"}).has("Allowed ran", "Framed ad")
	cli.run(t, 0, "blocker", "resume", "shop.test")
	a.open(news).lacks("Generic ad")
	s.page("/long", `<p class="advert">Generic ad</p><p class="spared">Spared</p>`+strings.Repeat("<i></i>", 5000)+`<p class="advert">Late ad</p><p id="onetrust-consent-sdk">Cookies?</p>`)
	cli.run(t, 0, "blocker", "on", "cookies")
	a.open(s.named("shop.test")+"/long").has("Spared").lacks("Generic ad", "Late ad", "Cookies?")
	// It is painted while a script holds up its parser. A resize is reported just ahead of a paint.
	s.page("/held", "<p>Top</p>"+strings.Repeat("<i></i>", 5000)+`<script></script><p class="advert" id="late">Late ad</p>
		<script>window.heights = []; new ResizeObserver(() => heights.push(late.offsetHeight)).observe(document.body);
		new ResizeObserver(() => heights.push(late.offsetHeight)).observe(late)</script><script src="/api?ms=300"></script>
		<script>document.write("Painted " + (heights.length > 0) + ", flashed " + heights.some(Boolean))</script>`)
	a.open(s.named("shop.test") + "/held").has("Painted true, flashed false")
	cli.run(t, 0, "blocker", "off", "ads")
	a.open(news).has("Generic ad").lacks("Allowed ran")
	cli.run(t, 0, "blocker", "on", "ads")
	cli.run(t, 0, "blocker", "off").has("is off")
	a.open(news).has("Generic ad")
}

func TestTheBlockerLeavesLoopbackDiagnoseAndRunAlone(t *testing.T) {
	t.Parallel()
	s, home := newSite(t), setup{}.newHome(t)
	cli := setup{home: home}
	cli.run(t, 0, "filters", "add", tempFile(t, "list.txt", testList))
	local := s.page("/page", `<p class="advert">Generic ad</p><script src="http://ads.test:PORT/ad.js"></script>`)
	named := s.named("shop.test") + "/page"
	a := start(t, setup{home: home})
	a.open(local).has("Generic ad")
	a.open(named).lacks("Generic ad")
	a.open(local).has("Generic ad")
	cli.run(t, 1, "diagnose", named).has("ad.js").lacks("ad blocker")
	cli.run(t, 0, "run", tempFile(t, "run.toml", fmt.Sprintf("step = [{do = 'navigate', url = %q}, {do = 'expect', text = 'Generic ad'}]", named)))
	if count := len(s.received("/ad.js")); count != 4 {
		t.Errorf("the script was requested %d times, not 4", count)
	}
}

func TestThePanelExtendsTheBlockerToAllTabs(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	p.run(0, "filters", "add", tempFile(t, "list.txt", testList))
	p.site.serveAds()
	open := p.visit("/open", "Open", `<p class="advert">Generic ad</p><div id="onetrust-consent-sdk">Cookies?</div><p>Text</p>`)
	shows := func(tab, text string) {
		t.Helper()
		eventually(t, "the page shows only "+text, func() bool { return p.chrome.evaluate(tab, `document.body.innerText.split(/\s+/).join(" ")`) == text })
	}
	p.press("body", "Helpers")
	p.press("body", "Blocker")
	p.sees("[data-blocked]", "Not blocking here")
	p.press("body", "All tabs")
	shows(open, "Cookies? Text")
	p.sees("[data-blocked]", "0 requests blocked")
	p.press("body", "Cookie banners")
	shows(open, "Text")
	p.run(0, "audit").has("the ad blocker in all tabs")

	p.site.page("/news", adPage)
	news := p.chrome.openTab(p.shop()+"/news", "News")
	p.sees("[data-blocked]", "7 requests blocked")
	eventually(t, "no hole is left", func() bool {
		return p.chrome.evaluate(news, `!flashed && !banner.offsetHeight && !slot.offsetHeight`) == true
	})
	p.site.wantNone(t, "/banner.png", "/moved.png", "/slot", "/ad.js", "/promo.js", "/from-frame.js", "/from-worker")
	p.site.page("/plain", `<p class="advert">Generic ad</p>`)
	p.run(0, "run", "--attach", p.chrome.endpoint, tempFile(t, "run.toml", fmt.Sprintf("step = [{do = 'navigate', url = %q}, {do = 'expect', text = 'Generic ad'}]", p.shop()+"/plain")))
	agent := p.agent("Shopper")
	agent.fails("denied", "tabs", nil).lacks("shop.test")

	p.lend("News", "Shopper")
	p.approves(agent, "navigate", args{"action": "reload"}).lacks("Generic ad")
	agent.do("query_network", args{"url": "ad.js"}).has("blocked by tabwarden's ad blocker")
	p.press("body", "Stop all")

	tab := p.visit("/pick", "Pick", `<body style="margin:0"><div class="rail"><div class="offer x9f3a71 buy-now" style="height:100px">Buy now, Ada</div></div><p>Article</p>`)
	p.press("body", "Helpers")
	p.sees("[data-blocked]", "0 requests blocked")
	p.press("body", "Block this element")
	p.sees("body", "Click the element")
	p.look("blocker-picking")
	p.pick(tab, args{"x": 300, "y": 60})
	p.sees("[data-hidden]", "div.rail")
	shows(tab, "Article")
	p.press("body", "Block a domain, whatever the lists allow")
	p.chrome.send(p.panel, "Input.insertText", args{"text": "https://www.pixels.test/x"}, &struct{}{})
	p.press("body", "Block")
	p.sees("[data-domains=block]", "pixels.test")
	p.look("blocker")
	stored, err := os.ReadFile(filepath.Join(p.setup.home, "blocker.json"))
	must(t, err)
	result{t: t, call: "blocker.json", text: string(stored)}.has("div.rail").lacks("Ada", "buy")
	p.press("body", "Pause on this site")
	shows(tab, "Buy now, Ada Article")
	p.press("body", "Resume on this site")
	shows(tab, "Article")
	p.sees("[data-blocked]", "requests blocked")
	p.press("body", "Undo")
	shows(tab, "Buy now, Ada Article")

	p.seesNo("[data-hidden]:not([hidden])")
	p.press("body", "All tabs")
	shows(open, "Generic ad Cookies? Text")
	eventually(t, "the tabs are let go of", func() bool { return !p.chrome.tabs()[open].Attached })
	p.chrome.openTab(p.shop()+"/news", "News")
	eventually(t, "the ad goes out", func() bool { return len(p.site.received("/ad.js")) == 1 })
}

func TestFilterListsAreAddedValidatedAndUpdatedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s, cli := newSite(t), setup{home: setup{}.newHome(t)}
	served := &syncBuffer{}
	_, _ = served.Write([]byte("! Title: Tracking Watch\n! License: GPL-3.0\n||one.example^\n"))
	s.mux.HandleFunc("/list.txt", func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, served) })
	why := func(url string) result { return cli.run(t, 0, "blocker", "why", url, "news.example") }

	cli.run(t, 0, "filters", "add", s.URL+"/list.txt?key=hush").has("tracking-watch", "trackers", "GPL-3.0")
	cli.run(t, 0, "filters", "list").has("starter-ads", "cookies (off)", "GPL-3.0", s.URL+"/list.txt").lacks("hush")
	why("one.example/a.js").has("blocked: ||one.example^")
	why("securepubads.g.doubleclick.net/tag.js").has("blocked")
	_, _ = served.Write([]byte("||two.example^\n"))
	why("two.example").has("allowed: no rule")
	cli.run(t, 0, "filters", "update").has("2 rules")
	why("two.example").has("blocked")
	if count := len(s.received("/list.txt")); count != 2 {
		t.Errorf("the list was fetched %d times, not 2", count)
	}
	_, _ = served.Write([]byte("\x00"))
	cli.run(t, 2, "filters", "update", "tracking-watch").has("not a filter list")
	why("two.example").has("blocked")

	cli.run(t, 2, "filters", "add", s.page("/html", "<h1>Not found</h1>")).has("is a web page")
	cli.run(t, 2, "filters", "add", s.URL+"/none").has("answered 404")
	cli.run(t, 2, "filters", "add", tempFile(t, "hosts", "0.0.0.0 a.example\n0.0.0.0 b.example\n")).has("line 1", "||ads.example^")
	cli.run(t, 1, "filters", "validate", tempFile(t, "l.txt", "||a.example^\n||b.example^\n*\n||c.example^$csp=x\n##p{background:url(x)}\n")).
		has("2 rules for requests", "line 3: it would block nearly everything", `1 not used: the option "csp"`, "styles")

	windows := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(strings.ReplaceAll(testList, "\n", "\r\n"))) {
		windows = append(windows, byte(unit), byte(unit>>8))
	}
	cli.run(t, 0, "filters", "add", tempFile(t, "w.txt", string(windows))).has("test-list", "CC0")
	cli.run(t, 2, "filters", "add", tempFile(t, "w.txt", testList)).has("already")
	why("ads.test/a/allowed.js").has("allowed: @@")
	cli.run(t, 2, "filters", "remove", "test-lst").has(`Did you mean "test-list"`)
	cli.run(t, 0, "filters", "remove", "test-list")
	why("ads.test/ad.js").has("allowed")
	cli.run(t, 2, "blocker", "block", "not a domain").has("no domain")
}

func TestAServiceWorkerIsNoWayRoundTheBlocker(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	home := setup{chromeFlags: append([]string{"--unsafely-treat-insecure-origin-as-secure=" + s.named("shop.test")}, fixtures.OfflineFlags...)}.newHome(t)
	setup{home: home}.run(t, 0, "filters", "add", tempFile(t, "list.txt", testList))
	s.page("/worker.js", `onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))`)
	s.page("/app", `<p class="advert">Generic ad</p><button onclick="fetch('http://ads.test:PORT/ad', {mode: 'no-cors'}).then(() => 'Sent', () => 'Stopped').then((word) => this.append(word))">Ask</button>
		<script>navigator.serviceWorker.register("/worker.js"); navigator.serviceWorker.ready.then(() => document.body.append("Ready"))</script>`)
	a := start(t, setup{home: home, flags: []string{"--allow", "http://shop.test:*", "--allow", s.URL}})
	a.open(s.named("shop.test") + "/app")
	a.do("wait", args{"text": "Ready"})
	a.open(s.page("/elsewhere", "Elsewhere"))
	a.open(s.named("shop.test") + "/app").lacks("Generic ad")
	a.click("button").has("Stopped")
	s.wantNone(t, "/ad")
	s.page("/promo.js", "A page is no ad")
	a.open(s.named("shop.test") + "/promo.js").has("A page is no ad")
}
