package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func grant(origin, settings string) string {
	return fmt.Sprintf("[[grant]]\norigin = %q\n%s\n", origin, strings.ReplaceAll(settings, ", ", "\n"))
}

const actFreely = `allow = "act", approve = "never"`

func (c *personsChrome) agent(t *testing.T, config string, more ...string) *agent {
	t.Helper()
	return start(t, setup{config: config, flags: append([]string{"--attach", c.endpoint}, more...), env: []string{"SHOP_PASSWORD=" + shopPassword}})
}

// validArguments would make each tool do something, given a tab.
var validArguments = map[string]args{
	"navigate": {"action": "reload"}, "accessibility_tree": {}, "read_page": {}, "find_elements": {"query": "private"}, "get_text": {},
	"dom_outline": {}, "screenshot": {}, "click": {"target": "button"}, "type": {"target": "textbox", "text": "x"},
	"select": {"target": "combobox", "values": []string{"x"}}, "press": {"keys": "Enter"}, "hover": {"target": "button"},
	"scroll": {"direction": "down"}, "drag": {"target": "button", "to": "textbox"}, "upload": {"target": "button", "paths": []string{"x"}},
	"dialog": {"accept": true}, "wait": {"text": "private"}, "steps": {"steps": []args{{"do": "get_text"}}}, "tabs": {"action": "select", "tab": "t1"},
	"query_console": {}, "query_network": {}, "diagnose": {}, "emulate": {"offline": true, "tab": "t1"}, "trace": {}, "evaluate": {"script": "document.title"},
	"watches": {}, "routines": {}, "learn": {"action": "start", "goal": "x", "text": "x"}, "file_list": {}, "file_read": {"path": "x"}, "file_write": {"path": "x", "text": "x"}, "file_edit": {"path": "x", "old": "x", "new": "y"},
}

func TestEveryToolIsRefusedWithoutAGrant(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	tab := chrome.openTab(s.page("/diary", "<title>Diary</title><p>private</p><button>Go</button><input>"), "Diary")
	for name, config := range map[string]string{"no grants": "", "another origin": grant("https://elsewhere.example", actFreely)} {
		t.Run(name, func(t *testing.T) {
			a := chrome.agent(t, everyCapability+config)
			for _, tool := range listTools(t, a) {
				name := strings.TrimPrefix(tool.Name, "browser_")
				arguments, isCovered := validArguments[name]
				if !isCovered {
					t.Fatalf("this test lacks arguments for %s", name)
				}
				a.fails("denied", name, arguments).lacks("Diary", "private", s.port())
			}
			a.fails("denied", "navigate", args{"url": s.URL + "/diary"}).has("--allow " + s.URL)
			a.fails("needs_approval", "tabs", args{"action": "request"})
			a.call("tabs", args{}).lacks("Diary", "diary")
			if chrome.tabs()[tab].Attached || strings.Contains(a.stderr.String(), "diary") {
				t.Error("a tab that isn't granted was attached to or logged")
			}
		})
	}
}

func TestAttachLeavesThePersonsTabsAlone(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	s.page("/other", "<title>Other</title>")
	// This page was loaded before we came, and hides the functions that we would use.
	work := chrome.openTab(s.page("/work", `<title>Work</title><style>body{background:#00f}</style><p id=getAccessibleName>Ready</p><script>var debug=1</script>
		<input aria-label=Query oninput="clearTimeout(window.t);t=setTimeout(()=>o.textContent='Found '+this.value,300)"><p id=o></p>
		<iframe src="http://ads.test:PORT/other"></iframe><a href="http://mail.test:PORT/left">Leave</a>`), "Work")
	front := chrome.openTab(s.named("mail.test")+"/other", "Other")
	before := len(chrome.tabs())

	a := chrome.agent(t, grant(s.URL, actFreely))
	a.do("tabs", args{}).has(`t1 "Work" `+s.URL+"/work").lacks("Other", "mail.test", "t2")
	if chrome.tabs()[work].Attached {
		t.Error("listing attached to a tab")
	}
	a.do("accessibility_tree", args{}).has(`textbox "Query" @e`, "iframe (not granted: "+s.named("ads.test")+")")
	a.do("type", args{"target": `textbox "Query"`, "text": "tea"}).has("+ Found tea")
	wantColour(t, a.do("screenshot", args{}).images[0], 600, 500, blue)
	a.fails("denied", "click", args{"target": `link "Leave"`})
	a.fails("denied", "press", args{"target": "textbox", "keys": "Control+v"}).has("clipboard")
	a.open(s.page("/mine", "<p>Mine</p>")).has("Mine")
	wantColour(t, a.do("screenshot", args{}).images[0], 600, 500, white)

	if chrome.tabs()[front].Attached || chrome.evaluate(front, "document.visibilityState") != "visible" || len(s.received("/left")) > 0 {
		t.Error("the front tab was attached to or hidden, or a refused request was sent")
	}

	// The person takes the tab elsewhere, and we let go of it.
	chrome.evaluate(work, "location='"+s.named("mail.test")+"/other'")
	eventually(t, "we detached", func() bool { tab := chrome.tabs()[work]; return tab.Title == "Other" && !tab.Attached })
	a.fails("denied", "get_text", args{"tab": "t1"}).lacks("mail.test")
	a.do("tabs", args{}).lacks("t1", "mail.test")

	a.stop()
	if after := len(chrome.tabs()); after != before+1 {
		t.Errorf("there were %d tabs and we opened one, but there are %d", before, after)
	}
}

func TestChangesNeedWhatTheGrantSays(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	page := s.page("/shop", `<title>Shop</title><form action=/order><input aria-label=Note><label><input type=checkbox> Gift</label><button>Buy</button></form>
		<form action=/shop role=search><input name=q aria-label=Search></form><a href="/shop?more">More</a><div style="height:2000px"></div>`)
	chrome.openTab(page, "Shop")

	reader := chrome.agent(t, grant(s.URL, ""))
	reader.fails("denied", "navigate", args{"action": "reload"})
	reader.open(page).has(`button "Buy"`)
	reader.fails("denied", "click", args{"target": "checkbox"}).has("reading only", "--allow "+s.URL)
	reader.do("scroll", args{"direction": "down"})

	asker := chrome.agent(t, "", "--allow", s.URL)
	asker.open(page)
	asker.fails("needs_approval", "click", args{"target": "checkbox"}).has(`approve = "never"`)
	asker.do("accessibility_tree", args{}).lacks("checked")

	ordinary := chrome.agent(t, grant(s.URL, `allow = "act", approve = "consequential"`))
	ordinary.open(page)
	ordinary.click("checkbox").has("checked")
	ordinary.do("type", args{"target": `textbox "Note"`, "text": "hi"})
	ordinary.fails("needs_approval", "press", args{"keys": "Enter"})
	ordinary.fails("needs_approval", "press", args{"target": "checkbox", "keys": "Enter"})
	ordinary.fails("needs_approval", "press", args{"target": `button "Buy"`, "keys": "Space"})
	ordinary.fails("needs_approval", "type", args{"target": `textbox "Note"`, "text": "hi", "submit": true})
	ordinary.fails("needs_approval", "click", args{"target": `button "Buy"`})
	ordinary.do("type", args{"target": `textbox "Search"`, "text": "tea", "submit": true}).has("q=tea")
	ordinary.click(`link "More"`).has("?more")
	if len(s.received("/order")) > 0 {
		t.Error("the order was sent without approval")
	}
}

func TestSensitivePagesInAPersonsBrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	chrome := startChrome(t, s.asProxy())
	const signIn = `<p>Balance 12</p><input aria-label=User><input type=password aria-label=Password>`
	s.page("/enter", signIn)
	s.page("/news", `<p>The bank raised its rates.</p><input type=email aria-label=Newsletter><a href=/enter>Account</a><iframe src=/enter></iframe>`)
	a := chrome.agent(t, shopSecret+grant("http://*.example", actFreely)+grant("http://shop.example", actFreely+", sensitive = true")+grant(s.URL, actFreely))

	a.open("http://news.example/news").has("raised its rates", "iframe (sensitive, not granted: http://news.example)").lacks("Balance")
	a.fails("sensitive", "click", args{"target": `link "Account"`}).has("password field", "don't repeat it").lacks("Balance")
	a.fails("sensitive", "screenshot", args{})
	a.fails("sensitive", "type", args{"target": `textbox "User"`, "text": "ada"})
	a.fails("sensitive", "navigate", args{"url": "http://mybank.example/news"}).has("banking")

	a.open("http://shop.example/enter").has("Balance 12")
	a.fails("sensitive", "type", args{"target": `textbox "Password"`, "text": "guess"}).has("named secret")
	a.fails("sensitive", "press", args{"target": `textbox "User"`, "keys": "Tab g"})
	a.do("type", args{"target": `textbox "Password"`, "secret": "shop_password"}).has("filled")

	a.open(s.URL + "/enter")
	a.do("type", args{"target": `textbox "Password"`, "text": "local"}).has("filled")
}

func TestPopupsAndDownloadsInAPersonsBrowser(t *testing.T) {
	t.Parallel()
	chrome, s, workspace := startChrome(t, nil), newSite(t), t.TempDir()
	s.page("/popup", "<p>Popped</p>")
	page := s.page("/", `<title>Links</title><a href=/popup target=_blank>Ours</a> <a href="http://other.test:PORT/refused" target=_blank>Theirs</a> <a href="/file?name=ours.txt">Get</a>`)
	a := chrome.agent(t, grant(s.URL, actFreely), "--workspace", workspace)
	a.open(page)
	before := len(chrome.tabs())
	a.fails("denied", "click", args{"target": `link "Theirs"`})
	a.fails("denied", "click", args{"target": `link "Theirs"`, "button": "middle"})
	eventually(t, "the refused popups are gone", func() bool { return len(chrome.tabs()) == before })
	if len(s.received("/refused")) > 0 {
		t.Error("a refused popup's request was sent")
	}
	a.click(`link "Ours"`).has("popup: t")
	a.click(`link "Get"`).has("download: " + filepath.Join(workspace, "ours.txt"))

	chrome.evaluate(chrome.openTab(s.named("mail.test")+"/", "Links"), "location='/file?name=theirs.txt'")
	eventually(t, "the person's own download is where it always goes", func() bool {
		_, err := os.Stat(filepath.Join(chrome.home, "Downloads", "theirs.txt"))
		return err == nil
	})
}

func TestAttachByNameOrSocket(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	page := s.page("/", "<p>Reached</p>")
	response, err := http.Get(chrome.endpoint + "/json/version")
	must(t, err)
	defer response.Body.Close()
	version, _ := io.ReadAll(response.Body)
	socket := "ws://" + strings.Split(strings.Split(string(version), "ws://")[1], `"`)[0]

	// No name but localhost resolves everywhere, so this stand-in turns that one down as Chrome does others.
	target, _ := url.Parse(chrome.endpoint)
	picky := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Host = strings.Replace(r.Host, "localhost", "chrome", 1)
		httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
	}))
	t.Cleanup(picky.Close)
	byName := strings.Replace(picky.URL, "127.0.0.1", "localhost", 1)

	for _, endpoint := range []string{socket, byName, strings.Replace(socket, "ws://"+target.Host, "ws"+byName[4:], 1)} {
		a := start(t, setup{config: grant("http://127.0.0.1:*", ""), flags: []string{"--attach", endpoint}})
		a.open(page).has("Reached")
		parsed, _ := url.Parse(endpoint)
		a.fails("denied", "navigate", args{"url": "http://127.0.0.1:" + parsed.Port() + "/json"}).has("debugging port")
	}
}
