package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheFirstVersionOfEachStoredFormatOpens(t *testing.T) {
	t.Parallel()
	home := setup{}.newHome(t)
	must(t, os.CopyFS(home, os.DirFS("testdata/stored")))
	s := serve(t, setup{home: home}, "--attach", startChrome(t, nil).endpoint)
	const bearer = "Authorization: Bearer tw_SAMPLE"
	s.request(200, "GET /api/sessions/kettle", "", bearer).has("Order it", "Steel kettle", "browser_click", "It is ordered.", `"cached":60`, "Stopped.")
	s.request(200, "GET /api/sessions/kettle/run", "", bearer).has(`button \"Order\"`, "https://shop.example/")
	s.request(200, "GET /api/preferences", "", bearer).has(`"provider":"ollama","model":"small","systemPrompt":"Be brief.","approve":"consequential"`)
	s.request(200, "GET /api/tools", "", bearer).has("browser_click").lacks("browser_diagnose")
	s.run(0, "pair", "list").has("Chrome on Linux", "off")
	s.run(0, "blocker").has("ads, trackers, cookies", "calm.example", "pixels.example", "news.example: div.rail")
	s.run(0, "filters", "list").has("mine", "CC0", "https://lists.example/mine.txt")
	s.run(0, "blocker", "why", "ads.example", "news.example").has("blocked: ||ads.example^")
	s.run(0, "audit").has(`script https://shop.example click button "Order"`)
	s.run(0, "routines", "list").has("Order a kettle", `Path to click button "Order"`, "note")
	s.run(0, "run", "--check", filepath.Join(home, "routines", "order.toml"), "--var", "note=x")
}
