package e2e

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// older stands between tabwarden and a browser, and makes that seem to be Chrome 130. It returns its endpoint.
func (c *personsChrome) older() string {
	aging := strings.NewReplacer(`"product":"Chrome/`, `"product":"Chrome/130.`, "emulateNetworkConditionsByRule", "unknown", `"filePath"`, `"unknown"`)
	relay := func(ctx context.Context, from, to *websocket.Conn) {
		defer func() { _ = to.CloseNow() }()
		from.SetReadLimit(-1)
		for {
			kind, message, err := from.Read(ctx)
			if err != nil || to.Write(ctx, kind, []byte(aging.Replace(string(message)))) != nil {
				return
			}
		}
	}
	endpoint, _ := url.Parse(c.endpoint)
	routes := http.NewServeMux()
	routes.Handle("/json/", httputil.NewSingleHostReverseProxy(endpoint))
	routes.HandleFunc("/devtools/", func(w http.ResponseWriter, r *http.Request) {
		browser, _, err := websocket.Dial(r.Context(), c.endpoint+r.URL.Path, nil) //nolint:bodyclose // The library closes it.
		if err != nil {
			return
		}
		if client, err := websocket.Accept(w, r, nil); err == nil {
			go relay(r.Context(), browser, client)
			relay(r.Context(), client, browser)
		}
	})
	server := httptest.NewServer(routes)
	c.t.Cleanup(server.Close)
	return server.URL
}

func TestAnOlderChromeFailsInPlainWords(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	tab := chrome.openTab(s.page("/", `<title>Work</title><a href="/file?name=ours.txt">Get</a>`), "Work")
	old := setup{config: everyCapability + grant(s.URL, actFreely), flags: []string{"--attach", chrome.older(), "--workspace", t.TempDir()}}
	old.run(t, 3, "doctor").has("FAIL  port", "Chrome/130.", "149 or later")

	a := start(t, old)
	a.do("tabs", args{})
	a.fails("bad_input", "emulate", args{"tab": "t1", "offline": true, "timezone": "Pacific/Chatham"}).has("tabwarden doctor").lacks("Set.")
	eventually(t, "none of the emulation is left", func() bool {
		return chrome.evaluate(tab, `navigator.onLine && new Intl.DateTimeFormat().resolvedOptions().timeZone != "Pacific/Chatham"`) == true
	})
	a.click(`link "Get"`).has("it finished, but Chrome didn't say where")
}
