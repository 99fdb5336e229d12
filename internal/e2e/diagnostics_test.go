package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

const (
	everyCapability = "[capabilities]\nemulate = true\ntrace = true\nevaluate = true\nfiles = true\nroutines = true\nwatches = true\n"
	cleanPage       = `<html lang=en><title>Clean</title><h1>Hello</h1><label>Name <input></label><button>Go</button><script>console.log("ready"); fetch("/api?text=ok").then(r => r.text())</script>`
)

// brokenSite returns a site whose /broken/ has the planted faults.
func brokenSite(t *testing.T) (*site, string) {
	t.Helper()
	s := newSite(t)
	s.mux.Handle("/broken/", fixtures.BrokenPage())
	return s, s.URL + "/broken/"
}

func TestEveryPlantedFaultIsFoundAndACleanPageHasNone(t *testing.T) {
	t.Parallel()
	s, broken := brokenSite(t)
	a := start(t, setup{})
	a.open(broken)
	a.do("diagnose", nil).has(fixtures.PlantedFaults...).has("500, which led to: Uncaught (in promise) SyntaxError")
	a.do("query_console", args{"level": "error"}).has("src/cart.ts:12:3").lacks("soon to go")
	a.do("query_console", args{"pattern": "SOON TO"}).has("soon to go (3 times)").lacks("cart.ts")
	a.do("query_network", args{"status": "5xx"}).has("/broken/orders 500 fetch").lacks("404")
	a.do("diagnose", args{"section": "performance"}).has("LCP ", "CLS ", "long task: spin", "render-blocking: ", "heavy: ")
	a.open(s.page("/clean", cleanPage))
	a.do("diagnose", nil).has("No findings.")
	a.do("query_console", nil).has("cart.ts", "ready")
	setup{}.run(t, 1, "diagnose", broken).has(fixtures.PlantedFaults...)
	setup{}.run(t, 0, "diagnose", strings.TrimPrefix(s.URL, "http://")+"/clean", "--fail-on", "warning").has("no findings")
}

func TestTheConsoleCoversObjectsFramesAndWorkers(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	s.page("/worker.js", `console.log("from the worker"); fetch("/api?status=418").then(() => { postMessage(1); throw new Error("worker broke") })`)
	s.page("/shared.js", `console.log("from the shared one"); onconnect = () => setInterval(() => fetch("/api?status=410"), 200)`)
	s.page("/frame", `<script>new SharedWorker("/shared.js"); console.warn("from the frame"); fetch("/api?status=409")</script>`)
	a.open(s.page("/", `<iframe src="http://localhost:PORT/frame"></iframe><script>
		console.log("%s has %d", "cart", 3, {id: 7, tags: ["a"]}, [1, 2]); console.debug("quiet");
		document.cookie = "loose=1; SameSite=None";
		new Worker("/worker.js").onmessage = () => document.body.append("worked");
		const x = new XMLHttpRequest(); x.open("GET", "/api", false); x.send()</script>`))
	a.do("wait", args{"text": "worked"})
	eventually(t, "the worker's error", func() bool { return a.do("query_console", nil).holds("worker broke") })
	eventually(t, "the shared worker's request", func() bool { return a.do("query_network", nil).holds(" 410 ") })
	a.do("query_console", nil).has("from the shared one", "cart has 3 {id: 7", "[1, 2]", "from the worker", "from the frame", "deprecation", "quiet", `warning cookie: Cookie "loose"`)
	a.do("query_network", args{"status": "failed"}).has(" 418 ", " 409 ")
	a.do("diagnose", args{"section": "workers"}).has("worker " + s.URL + "/worker.js")
	a.do("diagnose", args{"section": "dom"}).has("1 frames", "listeners")
	a.open(s.page("/strict", "Content-Security-Policy: img-src 'none'\n<img src=/api alt=Logo>"))
	a.do("diagnose", nil).has("csp: ")
}

func TestARequestInFull(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<script>
		fetch("/redirect?to=/api%3Ftext%3Dlanded").then(r => r.text());
		fetch("/api?status=422&text=no+such+kettle", {method: "POST", body: '{"item":"kettle"}', headers: {"x-shop": "north"}}).then(r => r.text());
		new EventSource("/stream?ms=20").onmessage = e => e.data == 2 && document.body.append("streamed")</script><body>`))
	a.do("wait", args{"text": "streamed"})
	a.do("query_network", nil).has(" 302 ", "(redirected from r")
	a.request(args{"method": "post"}).has("422", "initiator: ", "wait ", "x-shop: north", `{"item":"kettle"}`, "response body:\nno such kettle")
	a.request(args{"url": "stream"}).has("< 0", "< 2")
	s.mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			kind, message, _ := socket.Read(r.Context())
			_ = socket.Write(r.Context(), kind, message)
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	})
	a.open(s.page("/chat", `<body><script>const w = new WebSocket("ws://127.0.0.1:PORT/socket");
		w.onopen = () => w.send('{"say":"hi","token":"abc123def"}'); w.onmessage = () => document.body.append("echoed")</script>`))
	a.do("wait", args{"text": "echoed"})
	a.request(args{"url": "socket"}).has(" 101 ", `> {"say":"hi"`, `< {"say":"hi"`).lacks("abc123def")
	a.fails("not_found", "query_network", args{"id": "r999"})
	a.fails("bad_input", "query_network", args{"status": "broken"})
}

var requestID = regexp.MustCompile(`(?m)^r\d+`)

// request returns the first request that a filter lists, in full.
func (a *agent) request(filter args) result {
	a.t.Helper()
	return a.do("query_network", args{"id": requestID.FindString(a.do("query_network", filter).text)})
}

func TestTheFeedAndEventsNeverHoldTyping(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<input id=note aria-label=Note><button onclick="fetch('/api?status=503')">Save</button><script>console.log("early")</script>`))
	cursor := a.do("diagnose", args{"section": "feed"}).has("early").cursor()
	a.do("type", args{"target": "textbox", "text": "dear diary"})
	a.click("button")
	later := a.do("diagnose", args{"cursor": cursor}).has("input input#note", `click button "Save"`, " 503 ").lacks("early", "diary")
	a.do("diagnose", args{"cursor": later.cursor()}).has("Nothing has happened.")
	a.do("diagnose", args{"section": "events"}).has("input input#note", `click button "Save"`).lacks("diary")
}

func TestStylesNameTheRuleThatWon(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<style>.buy { color: red; width: 50px !important } #buy { color: blue; width: 90px } .gone { display: none }</style>
		<button id=buy class=buy>Buy</button><div class=gone><p id=lost>Lost</p></div>`))
	a.do("diagnose", args{"section": "styles", "target": "button"}).has("is 50x", "#buy", "color: blue", "width: 50px")
	a.do("diagnose", args{"section": "styles", "target": "css=#lost"}).has("not seen: display: none on div.gone")
	a.fails("bad_input", "diagnose", args{"section": "styles"})
}

func TestChatterIsDroppedAndErrorsAreKept(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<script>console.error("the first"); for (let i = 0; i < 1500; i++) console.log("line " + i)</script>`))
	a.all("query_console", nil).has("the first", "line 1499", "500 older messages were dropped").lacks("line 499\n")
	a.open(s.page("/next", cleanPage))
	a.do("query_console", nil).has("ready", "line 1499", "more are from earlier pages").lacks("line 1400")
	a.do("query_console", args{"level": "error"}).has("the first")
}

func TestPlantedCredentialsAreInNoOutput(t *testing.T) {
	t.Parallel()
	s, workspace := newSite(t), t.TempDir()
	s.mux.HandleFunc("/login", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "sid=PLANTED1cookie; HttpOnly; Path=/")
		w.Header().Set("X-Auth-Token", "PLANTED2header")
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = io.WriteString(w, `{"user":"ada","access_token":"PLANTED3body","echo":"PLANTED1cookie"}`)
	})
	s.page("/frame", `<script>localStorage.inner = "PLAN" + "TED18frame"; console.error("framed", localStorage.inner)</script>`)
	page := s.page("/", `<button>Go</button><input type=hidden name=csrf value=PLANTED4field><iframe src="http://localhost:PORT/frame"></iframe><script>
		const p = rest => "PLAN" + "TED" + rest;
		localStorage.prefs = p("5storage"); document.cookie = "theme=" + p("6cookie");
		fetch("/login?api_key=" + p("7query"), {method: "POST", headers: {Authorization: "Bearer " + p("8bearer")}, body: JSON.stringify({user: "ada", password: p("9post")})})
			.then(r => r.json()).then(answer => {
				console.error("login failed", answer, localStorage.prefs, document.cookie, {password: p("10object")});
				console.error("sent", p("8bearer"), p("7query"), p("9post"), "and got", answer.access_token);
				fetch("/api?status=400", {method: "POST", body: new URLSearchParams({user: "ada", client_secret: p("11form")})});
				fetch("/api", {method: "POST", body: JSON.stringify([{name: "password", value: p("15pair")}, {code_verifier: p("16pkce"), tokens: [p("17list")]}])});
				throw new Error("refused /login?token=" + p("12error"));
			})</script>`)
	a := start(t, setup{config: everyCapability, flags: []string{"--workspace", workspace}})
	a.open(page)
	a.do("query_console", nil).has("login failed", "framed [hidden]", "and got [hidden]")
	a.request(args{"url": "login"}).has("authorization: Bearer ", "sid=", "HttpOnly", `"user":"ada"`)
	for _, id := range requestID.FindAllString(a.do("query_network", nil).text, -1) {
		a.do("query_network", args{"id": id})
	}
	for _, section := range []string{"summary", "performance", "events", "feed"} {
		a.do("diagnose", args{"section": section})
	}
	a.do("diagnose", args{"section": "storage"}).has(`cookie "sid"`, "HttpOnly", `localStorage "prefs"`)
	a.do("evaluate", args{"script": "[document.cookie, localStorage.prefs]"}).has("theme=")
	a.do("trace", nil)
	a.do("evaluate", args{"script": `sessionStorage.late = p("13late"); console.log("late", sessionStorage.late); setTimeout(() => location = "//localhost:" + location.port + "/api?text=left")`})
	a.do("query_console", nil).has("late")
	a.open(s.page("/other", `<script>localStorage.other = "PLAN" + "TED14other"; console.log("other", localStorage.other)</script>`))
	a.open(s.named("localhost") + "/api?text=left")
	a.do("query_console", nil).has("other")
	all := a.heard.String() + a.stderr.String()
	all += setup{}.run(t, 1, "diagnose", page, "--har", filepath.Join(workspace, "a.har"), "--html", filepath.Join(workspace, "a.html")).text
	all += setup{}.run(t, 1, "diagnose", page, "--json").text
	files, _ := filepath.Glob(filepath.Join(workspace, "*.*"))
	if len(files) != 3 {
		t.Fatalf("wanted a trace, a HAR and a report, but got %v", files)
	}
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		all += string(content)
	}
	for _, leak := range regexp.MustCompile(`.{0,80}PLANTED\w*`).FindAllString(all, 20) {
		t.Errorf("leaked: %s", leak)
	}
}

func TestRecordsOfOriginsWithoutAGrantAreWithheld(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	s.page("/frame", `<script>console.error("frame " + "words"); fetch("/api?text=framed")</script>`)
	a := chrome.agent(t, everyCapability+grant(s.URL, actFreely))
	a.open(s.page("/", `<iframe src="http://localhost:PORT/frame"></iframe><script>console.error("own words");
		fetch("http://localhost:PORT/api?text=opaque" + "+answer", {mode: "no-cors"})</script>`))
	a.do("query_console", nil).has("own words").lacks("frame words")
	a.do("query_network", nil).lacks("framed")
	a.do("diagnose", nil).lacks("frame words")
	a.request(args{"url": "opaque"}).has("withheld").lacks("opaque answer")
	a.fails("needs_approval", "evaluate", args{"script": "1"})
}

func TestVitalsAgreeWithTheWebVitalsLibrary(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<script src="/npm/web-vitals/dist/web-vitals.iife.js"></script><div id=top></div><p>Small</p><h1 id=late></h1>
		<button onclick="for (const end = Date.now() + 250; Date.now() < end;);">Slow</button><script>
		for (const name of ["TTFB", "FCP", "LCP", "CLS", "INP"]) webVitals["on" + name](m => console.log("library", name, m.value), {reportAllChanges: true});
		new PerformanceObserver(() => fetch("/api?ms=200").then(() => {
			document.getElementById("top").style.height = "300px"; late.textContent = "A much larger heading than the paragraph";
		})).observe({type: "paint"})</script>`))
	reported := func(name string) func() bool {
		return func() bool {
			return regexp.MustCompile("library " + name + ` 0*\.?0*[1-9]`).MatchString(a.do("query_console", nil).text)
		}
	}
	eventually(t, "the shift", reported("CLS"))
	// Input ends the search for the largest paint.
	eventually(t, "the heading is painted", func() bool { return a.do("diagnose", args{"section": "performance"}).holds("h1#late") })
	a.click("button")
	for name, tolerance := range map[string]float64{"TTFB": 1, "FCP": 1, "LCP": 1, "CLS": 0.001, "INP": 1} {
		last := func(text, lead string) float64 {
			found := regexp.MustCompile(lead+name+` ([\d.]+)`).FindAllStringSubmatch(text, -1)
			if found == nil {
				return math.NaN()
			}
			value, _ := strconv.ParseFloat(found[len(found)-1][1], 64)
			return value
		}
		eventually(t, "agreement on "+name, func() bool {
			return math.Abs(last(a.do("diagnose", args{"section": "performance"}).text, "")-last(a.do("query_console", nil).text, "library ")) <= tolerance
		})
	}
	a.do("diagnose", args{"section": "performance"}).has("h1#late", `button "Slow"`)
}

func TestEmulation(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{config: everyCapability})
	page := s.page("/", `<meta name=viewport content="width=device-width"><p>Hello</p>`)
	a.open(page)
	a.do("emulate", args{"device": "Pixel 5", "color_scheme": "dark", "locale": "de-DE", "timezone": "Asia/Tokyo", "location": "52.5,13.4"})
	a.open(page)
	const facts = `[innerWidth, matchMedia("(prefers-color-scheme: dark)").matches, navigator.language, new Date(0).getHours()].join()`
	a.do("evaluate", args{"script": facts}).has("393,true,de-DE,9")
	a.do("evaluate", args{"script": "(await new Promise((ok, no) => navigator.geolocation.getCurrentPosition(ok, no))).coords.latitude"}).has("52.5")
	if sent := s.received("/"); !strings.Contains(sent[len(sent)-1].UserAgent(), "Pixel 5") {
		t.Errorf("the server saw %s", sent[len(sent)-1].UserAgent())
	}
	a.fails("bad_input", "emulate", args{"timezone": "Mars/Olympus"})
	a.do("evaluate", args{"script": facts}).has("de-DE,9")
	a.do("emulate", args{"offline": true})
	a.do("evaluate", args{"script": `fetch("/api").then(() => "reached", () => "cut off")`}).has("cut off")
	a.do("emulate", args{"reset": true, "network": "slow-4g"})
	a.do("evaluate", args{"script": `const at = Date.now(); await fetch("/api"); [innerWidth, Date.now() - at > 500].join()`}).has("1280,true")
	a.fails("bad_input", "emulate", args{"device": "Pixle 5"}).has("Pixel 5")
}

func TestEmulationKeepsClientHints(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{config: everyCapability})
	page := s.page("/", `<p>Hello</p>`)
	a.open(page)
	const facts = `const h = await navigator.userAgentData.getHighEntropyValues(["model"]); [navigator.language, h.brands.length > 0, h.mobile, h.model].join()`
	for _, step := range []struct {
		settings      args
		facts, mobile string
	}{
		{args{"locale": "de-DE"}, "de-DE,true,false,", "?0"},
		{args{"device": "Pixel 4a (5G)"}, "de-DE,true,true,Pixel 4a (5G)", "?1"},
		{args{"device": "iPhone 13"}, "de-DE,false", ""},
	} {
		a.do("emulate", step.settings)
		a.open(page)
		a.do("evaluate", args{"script": facts}).has(step.facts)
		sent := s.received("/")
		if header := sent[len(sent)-1].Header; header.Get("Sec-CH-UA-Mobile") != step.mobile || !strings.HasPrefix(header.Get("Accept-Language"), "de-DE") {
			t.Errorf("after %v the server saw %v", step.settings, header)
		}
	}
}

func TestATraceIsSummedUpAndOpensInDevTools(t *testing.T) {
	t.Parallel()
	s, workspace := newSite(t), t.TempDir()
	a := start(t, setup{config: everyCapability, flags: []string{"--workspace", workspace}})
	a.open(s.page("/", `<button onclick="(function spin() { for (const end = Date.now() + 200; Date.now() < end;); })()">Go</button>`))
	a.fails("not_found", "trace", args{"action": "stop"})
	a.do("trace", args{"action": "start"})
	a.click("button")
	a.do("trace", args{"action": "stop"}).has("trace.json", "script")
	content, err := os.ReadFile(filepath.Join(workspace, "trace.json"))
	must(t, err)

	chrome := startChrome(t, nil)
	var devtools struct{ TargetID string }
	chrome.send("", "Target.createTarget", args{"url": "devtools://devtools/bundled/trace_app.html"}, &devtools)
	chrome.enter(&devtools.TargetID)
	shows := func(words string) func() bool {
		const allText = `(function text(node) { return [node.data, ...[node.shadowRoot ?? [], ...node.childNodes].flat().map(text)].join(" ") })(document.body)`
		return func() bool { return strings.Contains(fmt.Sprint(chrome.evaluateIn(devtools.TargetID, allText)), words) }
	}
	eventually(t, "DevTools has started", shows("Performance"))
	quoted, _ := json.Marshal(string(content))
	chrome.evaluateIn(devtools.TargetID, `import("./panels/timeline/timeline.js").then(async ({TimelinePanel: {TimelinePanel}}) => {
		await (await import("./ui/legacy/legacy.js")).ViewManager.ViewManager.instance().showView("timeline");
		TimelinePanel.instance().loadFromFile(new File([`+string(quoted)+`], "trace.json"));
	})`)
	eventually(t, "DevTools sums the trace up", shows("Scripting"))
}

func TestEvaluate(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/", `<input type=password aria-label=Password><script>var cart = {items: 2}</script>`)
	closed := start(t, setup{})
	if listed := fmt.Sprint(listTools(t, closed)); regexp.MustCompile("browser_(evaluate|trace)").MatchString(listed) {
		t.Error("a tool is listed without its capability")
	}
	a := start(t, setup{config: everyCapability + fmt.Sprintf("[secrets.pw]\nenv = \"PW\"\norigins = [%q]\n", s.URL), env: []string{"PW=correct horse"}})
	a.open(page)
	a.do("evaluate", args{"script": "cart"}).has(`{"items":2}`)
	a.do("evaluate", args{"script": `() => { document.body.append("added"); return 6 * 7 }`}).has("42", "added")
	a.do("evaluate", args{"script": `const n = await 2; return [new Map([[1, n]]), document.body, new Date(0)]`}).has(`[[[1,2]],"<body>","1970-`)
	a.do("evaluate", args{"script": `{a: 1}`}).has(`{"a":1}`)
	a.do("evaluate", args{"script": `history.pushState(0, "", "/cart")`})
	a.do("diagnose", args{"section": "events"}).has("/cart")
	a.fails("bad_input", "evaluate", args{"script": "missing.field"}).has("missing is not defined")
	a.do("type", args{"target": "textbox", "secret": "pw"})
	a.fails("denied", "evaluate", args{"script": "1"})
}

func TestAwkwardPagesAreStillJudged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/bad.js", `null.x
//# sourceMappingURL=data:application/json;base64,`+base64.StdEncoding.EncodeToString([]byte(`{"version":3,"sources":["a.js"],"mappings":"AKAA,UAAA,UAAA"}`)))
	a := start(t, setup{config: "[guard]\nnever_read = [\"no.test\"]\n[budget]\nrequests = 1050\n"})
	a.open(s.page("/", `<script src=/bad.js></script><script>console.error("k=v|".repeat(10000)); fetch("http://no.test:PORT/private/path")</script>`))
	a.do("diagnose", nil).has("/bad.js:1", "no.test")
	a.do("query_console", nil).has("CORS")
	if strings.Contains(a.heard.String(), "private/path") {
		t.Errorf("a path under never_read was shown:\n%s", a.heard)
	}
	a.open(s.page("/many", `<body><script type=module>for (let i = 0; i < 1100; i += 50) await Promise.all(Array.from({length: 50}, (_, j) => fetch("/api?" + (i + j)))); document.body.append("fetched")</script>`))
	a.do("wait", args{"text": "fetched", "timeout_ms": 40_000})
	a.do("diagnose", nil).has("over the budget of 1050", "requests dropped")
}

func TestAFormIsShownOnlyIfItsOwnPageMayBeRead(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	a := chrome.agent(t, grant(s.URL, actFreely))
	const form = `<form method=post action="http://127.0.0.1:PORT/landed"><input name=note value=private></form><script>document.forms[0].submit()</script>`
	s.page("/landed", "<p>Landed</p>")
	s.page("/sender", form)
	for host, isShown := range map[string]bool{"localhost": false, "127.0.0.1": true} {
		a.open(s.page("/", `<iframe src="http://`+host+`:PORT/sender"></iframe>`))
		a.do("wait", args{"text": "Landed"})
		ids := requestID.FindAllString(a.do("query_network", args{"method": "POST"}).has("/landed").text, -1)
		if detail := a.do("query_network", args{"id": ids[len(ids)-1]}); detail.holds("note=private") != isShown {
			t.Errorf("from %s:\n%s", host, detail.text)
		}
	}
}

func TestMixedContentIsAFinding(t *testing.T) {
	t.Parallel()
	secure, plain := unstartedSite(t), newSite(t)
	secure.StartTLS()
	page := secure.page("/", `<script src="`+plain.named("plain.test")+`/app.js"></script>`)
	setup{config: fmt.Sprintf("[[site]]\norigin = %q\naccept_self_signed = true\n", secure.URL)}.run(t, 1, "diagnose", page).has("mixed-content", "app.js")
}

func TestStoredValuesStayHiddenWhileADialogHoldsThePage(t *testing.T) {
	t.Parallel()
	s, a := newSite(t), start(t, setup{})
	a.open(s.page("/", `<button onclick="localStorage.a = 'PLAN' + 'TED1storage'; console.error('saved', localStorage.a); alert('Saved')">Save</button>`))
	a.click("button").has("dialog: alert").lacks("PLANTED")
	a.call("query_console", nil).lacks("PLANTED")
	a.do("dialog", args{"accept": true})
	a.do("query_console", nil).has("saved [hidden]")
}

func TestAValueThatIsStoredAfterItWasLoggedIsHiddenFromThen(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	tab := chrome.openTab(s.page("/", `<title>Log</title><script>console.log("PLANTED1storage", "PLANTED2cookie")</script>`), "Log")
	a := chrome.agent(t, grant(s.URL, ""))
	a.do("query_console", nil).has("PLANTED1storage PLANTED2cookie")
	for script, shows := range map[string]string{"localStorage.a = 'PLANTED1storage'": "info: [hidden] ", "document.cookie = 'a=PLANTED2cookie'": " [hidden]\n"} {
		chrome.evaluate(tab, script)
		eventually(t, "the value is hidden", func() bool { return a.do("query_console", nil).holds(shows) })
	}
}
