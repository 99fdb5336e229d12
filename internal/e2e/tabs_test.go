package e2e

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

func TestTabsAndPopups(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	a.fails("not_found", "get_text", args{}).has("browser_navigate")
	s.page("/child", `<title>Child</title><body style="background:#00f"><button onclick="opener?.postMessage('Signed','*');window.close()">Done</button>`)
	s.page("/shouts", `<script>alert("Hey")</script><p>Quiet</p>`)
	a.open(s.page("/", `<title>Home</title><button onclick="window.open('/child?ms=200')">Window</button><a href=/child>Link</a><a href=/shouts target=_blank>Shout</a>
		<button onclick="window.open().document.write('<button>Written</button>')">Blank</button><p id=o></p><script>onmessage=e=>o.textContent=e.data</script>`))

	a.click(`button "Window"`).has("popup: t2 " + s.URL + "/child")
	a.do("tabs", args{}).has(`t1 current "Home" `+s.URL, "\nt2 \"Child\"")
	wantColour(t, a.do("screenshot", args{}).images[0], 600, 500, white)
	wantColour(t, a.do("screenshot", args{"tab": "t2"}).images[0], 600, 500, blue)
	a.do("accessibility_tree", args{"tab": "t2"})
	a.fails("not_found", "click", args{"target": a.ref(`button "Done"`)}).has("another tab")
	a.do("click", args{"target": `button "Done"`, "tab": "t2"}).has("The tab closed.")
	a.do("get_text", args{}).has("Signed")
	a.fails("not_found", "get_text", args{"tab": "t2"})

	a.do("click", args{"target": `link "Link"`, "modifiers": []string{"Control"}}).has("popup: t3")
	a.click(`link "Shout"`).has("popup: t4", `dialog: alert "Hey"`)
	a.do("dialog", args{"accept": true, "tab": "t4"}).has("Quiet")
	a.click(`button "Blank"`).has("popup: t5")
	a.do("tabs", args{"action": "select", "tab": "t5"}).has(`button "Written"`)
	a.do("tabs", args{"action": "close"}).has("t4 current").lacks("t5 ")
	a.do("tabs", args{"action": "focus", "tab": "t1"}).has(`button "Window"`)
	a.do("tabs", args{"action": "open"}).has("t6")
	a.open(s.URL + "/child").has(`button "Done"`)
}

func TestCallsOnATabKeepTheirOrderAndTabsRunInParallel(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	arrived, release := make(chan struct{}), make(chan struct{})
	s.mux.HandleFunc("/held", func(http.ResponseWriter, *http.Request) {
		close(arrived)
		<-release
	})
	page := s.page("/", `<input aria-label=Log><button onclick="fetch('/held')">Hold</button>`)
	a.open(page)
	a.do("tabs", args{"action": "open", "url": page})

	// Not waited for, as a client does that sends a model's parallel calls.
	for letter := 'a'; letter <= 't'; letter++ {
		a.sendUnheard("type", args{"target": "textbox", "append": true, "text": string(letter)})
	}
	a.do("get_text", args{"target": "textbox"}).has("abcdefghijklmnopqrst")

	held := a.begin("click", args{"target": "button"})
	<-arrived
	a.do("type", args{"target": "textbox", "text": "free", "tab": "t1"})
	if len(held) > 0 {
		t.Error("the call on the other tab ran only after the held one")
	}
	close(release)
	<-held

	// Neither of two calls that use the same tabs in opposite orders waits for the other for ever.
	crossing := func(first, second string) <-chan result {
		return a.begin("steps", args{"tab": first, "steps": []args{{"do": "type", "target": "textbox", "text": "x"}, {"do": "get_text", "tab": second}}})
	}
	one, other := crossing("t1", "t2"), crossing("t2", "t1")
	(<-one).has("Did 2 steps.")
	(<-other).has("Did 2 steps.")

	// A tab that isn't current is closed only after the calls that were made on it.
	a.do("navigate", args{"tab": "t1", "url": s.page("/last", `<button onclick="fetch('/api?ms=200').then(() => fetch('/saved'))">Save</button>`)})
	a.sendUnheard("click", args{"tab": "t1", "target": "button"})
	a.sendUnheard("click", args{"tab": "t1", "target": "button"})
	if a.do("tabs", args{"action": "close", "tab": "t1"}); len(s.received("/saved")) != 2 {
		t.Error("the closing overtook a click")
	}
}

func TestPagingDoesNotWalkAgain(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	a.open(s.page("/", `<button onclick="l.remove()">Clear</button><div id=l></div><script>for(let i=0;i<900;i++)l.innerHTML+='<p>Zeile '+i+' – größer als gedacht</p>'</script>`))
	part := a.do("accessibility_tree", args{"scope": "page"})
	a.click("button")
	text, cursor := part.text, part.cursor()
	for part.cursor() != "" {
		part = a.do("accessibility_tree", args{"cursor": part.cursor()})
		text += part.text
	}
	for i := range 900 {
		if count := strings.Count(text, fmt.Sprintf("\nZeile %d – größer als gedacht\n", i)); count != 1 {
			t.Fatalf("line %d came %d times", i, count)
		}
	}
	a.fails("bad_input", "get_text", args{"cursor": "c9-9"})
	a.do("navigate", args{"action": "reload"})
	a.fails("stale", "accessibility_tree", args{"cursor": cursor})
}

func TestAnAnswerOnASocketIsWaitedFor(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	s.mux.HandleFunc("/socket", func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = socket.CloseNow() }()
		if kind, message, err := socket.Read(context.Background()); err == nil && latency(r) {
			_ = socket.Write(context.Background(), kind, message)
		}
	})
	a.open(s.page("/", `<button onclick="w.send('Echoed')">Send</button><p id=o></p>
		<script>w=new WebSocket('ws://127.0.0.1:PORT/socket?ms=200');w.onopen=()=>o.textContent='Open';w.onmessage=e=>o.textContent=e.data</script>`))
	a.do("wait", args{"text": "Open"})
	a.click("button").has("+ Echoed")
}

func TestAStuckPageTimesOutAndCanBeLeft(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	a.open(s.page("/", `<button onclick="console.error('hanging'); for(;;);">Hang</button>`))
	a.fails("timeout", "click", args{"target": "button"})
	a.open(s.page("/next", "<p>Free</p>")).has("Free")
}
