package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// castStandIn lies between tabwarden and Chrome and plays the Cast domain, so that no search reaches a network.
type castStandIn struct {
	endpoint string

	mu        sync.Mutex
	client    *websocket.Conn
	observers map[string]bool
	// showing is what the one device that takes casts shows.
	showing string
}

func newCastStandIn(t *testing.T, chrome *personsChrome) *castStandIn {
	response, err := http.Get(chrome.endpoint + "/json/version")
	must(t, err)
	defer response.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	must(t, json.NewDecoder(response.Body).Decode(&version))
	c := &castStandIn{observers: map[string]bool{}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		browser, _, err := websocket.Dial(r.Context(), version.WebSocketDebuggerURL, nil) //nolint:bodyclose // The library closes it.
		if err != nil {
			return
		}
		defer func() { _ = browser.CloseNow() }()
		if client, err := websocket.Accept(w, r, nil); err == nil {
			c.relay(client, browser)
		}
	}))
	t.Cleanup(proxy.Close)
	c.endpoint = "ws" + strings.TrimPrefix(proxy.URL, "http") + "/devtools/browser"
	return c
}

func (c *castStandIn) relay(client, browser *websocket.Conn) {
	pump := func(from, to *websocket.Conn, isTaken func([]byte) bool) {
		defer func() { _ = to.CloseNow() }()
		for from.SetReadLimit(-1); ; {
			kind, message, err := from.Read(context.Background())
			if err != nil || (!isTaken(message) && to.Write(context.Background(), kind, message) != nil) {
				return
			}
		}
	}
	c.mu.Lock()
	c.client = client
	c.mu.Unlock()
	go pump(browser, client, func([]byte) bool { return false })
	pump(client, browser, c.play)
}

// play answers a command of the Cast domain as Chromium's cast_handler.cc does.
func (c *castStandIn) play(message []byte) bool {
	var command struct {
		ID                int
		SessionID, Method string
		Params            struct{ SinkName string }
	}
	if _ = json.Unmarshal(message, &command); !strings.HasPrefix(command.Method, "Cast.") {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	reply := args{"id": command.ID, "sessionId": command.SessionID, "result": args{}}
	switch {
	case command.Method == "Cast.enable":
		c.observers[command.SessionID] = true
	case command.Method == "Cast.disable":
		delete(c.observers, command.SessionID)
	case !c.observers[command.SessionID] || command.Params.SinkName != "Living room TV":
		reply["error"] = args{"code": -32000, "message": "Sink not found"}
	case command.Method == "Cast.startTabMirroring":
		c.showing = "Casting tab"
	case command.Method == "Cast.stopCasting":
		c.showing = ""
	}
	_ = wsjson.Write(context.Background(), c.client, reply)
	c.announce()
	return true
}

func (c *castStandIn) announce() {
	sinks := []args{{"name": "Living room TV", "id": "cast:1", "session": c.showing}, {"name": "Kitchen <b>speaker</b>", "id": "cast:2", "session": "Radio"}}
	for session := range c.observers {
		_ = wsjson.Write(context.Background(), c.client, args{"method": "Cast.sinksUpdated", "sessionId": session, "params": args{"sinks": sinks}})
	}
}

func (c *castStandIn) await(t *testing.T, showing string, observers int) {
	t.Helper()
	eventually(t, fmt.Sprintf("the device shows %q, with %d searches", showing, observers), func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.showing == showing && len(c.observers) == observers
	})
}

func TestHandoffCastsATabWhileItStaysOrdinary(t *testing.T) {
	t.Parallel()
	p := &person{chrome: startChrome(t, append([]string{"--disable-features=MediaRouter"}, fixtures.OfflineFlags...)), site: newSite(t)}
	tv := newCastStandIn(t, p.chrome)
	p.server = serve(t, setup{}, "--attach", tv.endpoint)
	p.openPanel()
	p.awaitConnection("ready")
	tab := p.visit("/film", "Night train", "<p>A film</p>")
	film := p.shop() + "/film"
	p.site.page("/next", "<title>Next</title><input type=search>")
	p.site.page("/form", "<input type=password>")
	p.openHelper("Handoff")
	p.sees(".handoff", "Night train", "add a [[handoff]]")
	tv.await(t, "", 0)
	p.look("handoff-start")
	p.press(".casting", "Find devices")
	p.sees(".casting", "Living room TV", "Kitchen <b>speaker</b>", "Takes over from: Radio")
	tv.await(t, "", 1)
	p.press(".casting", "Cast to Kitchen <b>speaker</b>")
	p.sees(".casting", "didn't take the cast (Sink not found)")
	p.look("handoff-devices")
	p.press(".casting", "Cast to Living room TV")
	p.sees("[data-cast=running]", "Casting to Living room TV", p.shop())
	tv.await(t, "Casting tab", 1)
	p.goTo(tab, p.shop()+"/next")
	p.chrome.evaluate(tab, `document.querySelector("input").focus()`)
	p.look("handoff-casting")
	p.press("[data-cast=running]", "Stop")
	p.seesNo("[data-cast]")
	tv.await(t, "", 0)
	p.run(0, "audit").has("the tab, to Living room TV", "Living room TV: you stopped it")

	cast := func(status int, url string) result {
		p.goTo(tab, url)
		return p.request(status, "POST /api/handoff/cast", asJSON(args{"tab": p.source("", url)["tab"], "device": "Living room TV"}), "Authorization: Bearer "+p.panelToken())
	}
	cast(403, p.shop()+"/form").has("aren't cast")
	tv.await(t, "", 0)
	for _, ending := range [][2]string{
		{`location = "/form"`, "sensitive page"},
		{`history.pushState(0, "", "/login")`, "sensitive page"},
		{`document.body.innerHTML = "<input autocomplete=cc-number>"; document.querySelector("input").focus()`, "sensitive page"},
		{`location.hostname = "other.test"`, "another site"},
		{"", "ended on the device"},
	} {
		cast(200, film)
		p.sees("[data-cast=running]")
		tv.await(t, "Casting tab", 1)
		if p.chrome.evaluate(tab, ending[0]); ending[0] == "" {
			tv.mu.Lock()
			tv.showing = ""
			tv.announce()
			tv.mu.Unlock()
		}
		p.sees("[data-cast=ended]", ending[1])
		tv.await(t, "", 0)
	}
	p.look("handoff-ended")
	cast(200, film)
	p.stop()
	tv.await(t, "", 0)
}

func TestHandoffSendsAWebhookJustWhatWasShown(t *testing.T) {
	t.Parallel()
	heard := make(chan string, 8)
	home := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.URL.Path != "/api/webhook/unguessable" {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		heard <- r.Header.Get("Authorization") + " " + string(body)
	}))
	t.Cleanup(home.Close)
	p := newPerson(t, fmt.Sprintf(`handoff = [
		{name = "Living room", webhook = {url = "%s/api/webhook/unguessable", secret = "home"}},
		{name = "Attic", webhook = {url = "%[1]s/broken"}}]
		guard.never_read = ["diary.test"]
		secrets.home = {env = "HOME_TOKEN", origins = [%[1]q]}`, home.URL), "HOME_TOKEN=home-token-77")
	last := func() result { return result{t: t, call: "the webhook", text: <-heard} }
	tab := p.visit("/film", `Night "train"`, `<meta property=og:image content=/poster.jpg><video preload=none src="/film.mp4?token=abc123"></video>
		<video id=assembled title=Trailer></video><audio preload=none src="http://diary.test:PORT/private.mp3"></audio>
		<audio preload=none src="http://localhost:PORT/local.mp3"></audio><audio preload=none src="/home-token-77/song.mp3"></audio>
		<script>assembled.src = URL.createObjectURL(new MediaSource())</script>`)
	url := p.shop() + "/film"
	p.goTo(tab, url)
	p.openHelper("Handoff")
	p.press(".sending", "Choose what")
	p.sees(".sending", url, "Image: poster.jpg", "Living room").lacks("unguessable", "private.mp3", "local.mp3", "home-token-77")
	p.press(".sending", "Send to Living room")
	p.sees(".sending", "Sent to Living room")
	last().has(`Bearer home-token-77 {"device":"Living room","kind":"page","title":"Night \"train\"","url":"` + url + `"}`)
	p.look("handoff-sent")
	p.press(".sending", "Send to Attic")
	p.sees(".sending", "answered 502").lacks("Sent to")
	p.choose("What to send", "Trailer")
	p.sees(".sending", "blob:", "Only casting the tab")
	p.look("handoff-blob")
	p.choose("What to send", "film.mp4")
	p.sees(".sending", "film.mp4?token=[hidden]").lacks("abc123")
	p.look("handoff-credentials")
	p.press(".sending", "Send the hidden part too. It looks like a credential.")
	p.press(".sending", "Send to Living room")
	p.sees(".sending", "Sent to Living room")
	last().has(`"kind":"video"`, "/film.mp4?token=abc123")

	seen := p.source("", url)["tab"]
	post := func(status int, path string, body args) result {
		return p.request(status, "POST /api/handoff/"+path, asJSON(body), "Authorization: Bearer "+p.panelToken())
	}
	var listed struct {
		Items []struct{ ID, Obstacle string }
	}
	must(t, json.Unmarshal([]byte(post(200, "items", args{"tab": seen}).has("never_read site", "holds a secret").text), &listed))
	post(400, "send", args{"tab": seen, "device": "Living room", "item": listed.Items[1].ID}).has("only if you agree")
	for _, item := range listed.Items[2:6] {
		post(403, "send", args{"tab": seen, "device": "Living room", "item": item.ID, "withCredentials": true})
	}
	p.chrome.evaluate(tab, `document.querySelector("video").remove()`)
	post(409, "send", args{"tab": seen, "device": "Living room", "item": listed.Items[1].ID, "withCredentials": true})
	p.chrome.evaluate(tab, `document.body.innerHTML = "<input type=password>"`)
	post(403, "send", args{"tab": seen, "device": "Living room", "item": listed.Items[0].ID}).has("aren't sent to a device")

	locked := p.site.page("/locked", "<video id=feature preload=none src=/feature.mp4></video>")
	p.goTo(tab, locked)
	p.chrome.evaluate(tab, `navigator.requestMediaKeySystemAccess("org.w3.clearkey", [{videoCapabilities: [{contentType: 'video/webm; codecs="vp8"'}]}])
		.then((access) => access.createMediaKeys()).then((keys) => feature.setMediaKeys(keys))`)
	post(200, "items", args{"tab": p.source("", locked)["tab"]}).has("protected by DRM").lacks("feature.mp4")

	send := func(status int, words ...string) result {
		return p.setup.run(t, status, append([]string{"handoff", "send"}, words...)...)
	}
	p.run(0, "handoff", "list").has("Living room", home.URL).lacks("unguessable")
	send(1, "Living room", "https://radio.example/live?sig=abc123").has("--with-credentials").lacks("abc123")
	send(1, "Living room", "https://diary.test/").has("never_read")
	send(2, "Garage", "https://radio.example/live").has("Garage")
	if len(heard) > 0 {
		t.Errorf("a refused handoff was sent: %s", <-heard)
	}
	send(0, "Living room", "https://radio.example/live", "--kind", "audio")
	last().has(`"kind":"audio"`, "https://radio.example/live")
	p.run(0, "audit").has("page to Living room", "video to Living room, with the credentials", "handoff failed", "audio to Living room").lacks("abc123")
}
