package e2e

import (
	"net/http"
	"testing"
)

func TestASecretCannotBeEditedIntoView(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{config: shopSecret, env: []string{"SHOP_PASSWORD=" + shopPassword}}), newSite(t)
	a.open(s.page("/", `<textarea aria-label=Note></textarea><form><input name=q aria-label=Q></form><input aria-label=Short maxlength=9>`))
	a.fails("denied", "type", args{"target": `textbox "Note"`, "secret": "shop_password"})
	a.fails("bad_input", "type", args{"target": `textbox "Short"`, "secret": "shop_password"})
	a.do("type", args{"target": `textbox "Q"`, "secret": "shop_password"})
	a.fails("sensitive", "press", args{"keys": "ArrowLeft - Enter"})

	// This origin isn't entitled to the secret, and shows it all the same.
	s.page("/echo", `<p style="font-size:99px;margin:0">c0rrect h&amp;rse</p>`)
	a.open(s.named("other.test") + "/echo").lacks("rrect")
	a.do("find_elements", args{"query": "c0r"}).has("No matches")
	a.do("find_elements", args{"query": `text "c0r"`}).has("No matches")
	wantUniform(t, a.do("screenshot", args{}).images[0], 20, 20, 500, 100)
}

func TestFieldValuesStayHiddenWhereThePageRepeatsThem(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	s.page("/next", "<p>Paid with 4111111111111111</p>")
	a.open(s.page("/", `<form action=/next><input type=password id=p name=p aria-label=P><input name=n autocomplete=cc-number value=4111111111111111><button>Go</button></form>
		<select autocomplete=cc-exp-year aria-label=Year><option>2030<option selected>2031</select>
		<button onclick="console.error('bad login',p.value);fetch('/check/'+p.value);document.title=p.value">Log</button><button onclick="alert(p.value)">Alert</button>`)).lacks(`value="2031"`)
	a.do("type", args{"target": `textbox "P"`, "text": "swordfish"})
	a.click(`button "Log"`).has("error: bad login [hidden]").lacks("swordfish")
	a.do("tabs", args{}).lacks("swordfish")
	a.click(`button "Alert"`).has(`alert "[hidden]"`)
	a.do("dialog", args{"accept": true})
	a.click(`button "Go"`).has("?p=[hidden]&n=[hidden]", "Paid with [hidden]")
}

func TestHiddenValuesCannotBeTested(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	a.open(s.page("/", `<input autocomplete=one-time-code aria-label=Code value=864209><textarea aria-label=Note></textarea><a href="/x?jwt=abc123">L</a><p>http://a.test/?token=qzx987</p>`))
	a.do("type", args{"target": `textbox "Note"`, "text": "864208 864209 864210"}).has("864208 864209 864210")
	a.fails("denied", "find_elements", args{"query": `css=a[href*="jwt=ab"]`})
	a.do("find_elements", args{"query": "token=qz"}).has("No matches")
	a.do("find_elements", args{"query": `text "token=qz"`}).has("No matches")

	a.do("press", args{"target": `textbox "Code"`, "keys": "Control+a"})
	a.fails("sensitive", "press", args{"keys": "Control+c"})
}

func TestAFrameThatIsNotGrantedIsNeitherHeardNorTouched(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	s.mux.HandleFunc("/me", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/users/ada", http.StatusFound) })
	s.page("/worker.js", `fetch('/inbox/42')`)
	s.page("/pay", `<body style="margin:0" onkeydown="fetch('/touched')"><button style="width:300px;height:150px" onclick="fetch('/touched')">Pay</button>
		<script>new Worker('/worker.js');console.error('Balance');onmessage=()=>parent.postMessage(confirm('Pay 12?'),'*')</script>`)
	a := chrome.agent(t, grant(s.URL, actFreely))
	a.open(s.page("/", `<div id=w style="display:inline-flex"><iframe src="http://mail.test:PORT/pay"></iframe></div><iframe src="http://mail.test:PORT/me"></iframe>
		<button onclick="frames[0].postMessage(1,'*');fetch('/api?ms=1000')">Ask</button><p id=o></p><script>fetch('/api?ms=900');onmessage=e=>o.append('Said '+e.data)</script>`)).
		has("not granted").lacks("/users/ada", "/inbox", "Balance")
	a.fails("bad_input", "click", args{"target": "css=#w iframe"})
	a.fails("covered", "click", args{"target": "css=#w"})
	a.fails("denied", "click", args{"x": 100, "y": 80})
	a.fails("bad_input", "press", args{"target": "css=#w iframe", "keys": "x"})
	if len(s.received("/touched")) > 0 {
		t.Error("input reached the frame")
	}
	a.fails("denied", "press", args{"target": `button "Ask"`, "keys": "Shift+Tab x"})

	a.click(`button "Ask"`).has("dialog: confirm (from").lacks("Pay 12")
	a.fails("denied", "dialog", args{"accept": true})
	a.do("dialog", args{"accept": false})
	a.do("wait", args{"text": "Said false"})
}

func TestARefusedPageStaysRefused(t *testing.T) {
	t.Parallel()
	chrome, own := startChrome(t, nil), newSite(t)
	own.page("/", "<title>Panel</title><p>Approve all</p>")
	a := chrome.agent(t, "[server]\nport = "+own.port()+"\n"+grant("http://*.test:*", actFreely))
	a.fails("denied", "navigate", args{"url": own.named("app.test")})
	a.do("tabs", args{}).lacks("Panel")
	a.fails("denied", "get_text", args{})
}

func TestASensitivePageSaysNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	chrome := startChrome(t, s.asProxy())
	s.page("/enter", `<title>Ada owes 12</title><form><input type=password aria-label=P></form><script>console.error("Balance 12")</script>`)
	s.page("/closed", `<p>Balance 99</p><div id=h></div><script>h.attachShadow({mode:"closed"}).innerHTML="<input type=password>"</script>`)
	a := chrome.agent(t, grant("http://news.example", actFreely)+grant("http://shop.example", actFreely+", sensitive = true"))
	a.fails("sensitive", "navigate", args{"url": "http://news.example/enter"}).lacks("Balance")
	a.do("tabs", args{}).lacks("Ada owes")
	a.fails("sensitive", "navigate", args{"url": "http://news.example/closed"}).lacks("Balance")

	a.open("http://shop.example/enter")
	a.click(`textbox "P"`)
	a.fails("sensitive", "press", args{"target": "css=form", "keys": "g"})
}

func TestATabThatThePersonOpensMeanwhileIsTheirs(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	arrived, release := make(chan struct{}), make(chan struct{})
	s.mux.HandleFunc("/held", func(http.ResponseWriter, *http.Request) {
		close(arrived)
		<-release
	})
	s.page("/next", "<title>Next</title>")
	a := chrome.agent(t, grant(s.URL, actFreely))
	a.open(s.page("/", `<a href=/next onclick="fetch('/held')">Go</a>`))
	clicked := a.begin("click", args{"target": "link", "modifiers": []string{"Control"}})
	<-arrived
	theirs := chrome.openTab(s.named("mail.test")+"/next", "Next")
	close(release)
	(<-clicked).has("popup: t2").lacks("mail.test")
	if tab, isOpen := chrome.tabs()[theirs]; !isOpen || tab.Attached {
		t.Error("the person's tab was closed or attached to")
	}
}
