package e2e

import (
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

func (p *person) pairByCode(within, button string, more ...string) result {
	p.t.Helper()
	p.press(within, button)
	code := p.sees("[data-code]").text
	p.look("code")
	paired := p.run(0, append([]string{"pair", strings.ToLower(code)}, more...)...)
	p.awaitConnection("ready")
	return paired
}

func TestPairingByCodeAndRevoking(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	a := p.agent("helper")
	p.run(0, "doctor", "--attach", "auto").has("ok    server", "ok    attached", "ok    panel")
	if p.inWorker(`new Promise((resolve) => { indexedDB.open("tabwarden").onsuccess = ({target}) => {
		target.result.transaction("identity").objectStore("identity").get("self").onsuccess = ({target}) => resolve(target.result.pairing.keys.privateKey) }
	}).then((key) => key.algorithm.namedCurve + key.extractable)`) != "P-256false" {
		t.Error("the panel's key can be taken out, or isn't P-256")
	}

	// Pairing again that is never confirmed leaves the old key working.
	p.press("body", "Settings")
	p.press("body", "Pair again")
	p.sees("[data-code]")
	p.run(2, "pair", "0000-0000").has("no panel shows that code")
	p.press("body", "Cancel")
	p.awaitConnection("ready")

	p.press("body", "Agent access")
	eventually(t, "access is off", func() bool { return p.run(0, "pair", "list").holds("agent access off") })
	a.fails("denied", "navigate", args{"url": p.shop()}).has("switched off")
	p.look("access-off")
	p.pairByCode("body", "Pair again", "--name", "Work laptop").has(`"Work laptop"`)
	if list := p.run(0, "pair", "list").has("Work laptop", "agent access off"); strings.Count(list.text, "\n") != 1 {
		t.Errorf("pairing again made another browser:\n%s", list.text)
	}
	a.fails("denied", "tabs", args{"action": "request"}).has("switched off")
	p.run(0, "pair", "access", "work laptop", "on")

	p.visit("/", "Basket", checkout)
	p.lend("Basket", "helper")
	call := a.begin("click", args{"target": "css=#pay"})
	p.sees(anyCard)
	p.run(2, "pair", "revoke", "Work labtop").has(`"Work laptop"`)
	p.run(0, "pair", "revoke", "Work laptop")
	(<-call).failed("denied")
	p.awaitConnection("revoked")
	p.look("revoked")
	a.fails("denied", "get_text", args{})
	a.fails("needs_approval", "navigate", args{"url": p.shop()}).has("no side panel is connected")
	p.wantOrders(0)

	// A server that loads the extension again doesn't undo that.
	p.stop()
	p.awaitConnection("offline")
	p.look("offline")
	p.server = serve(t, p.setup, "--attach", p.chrome.endpoint)
	p.reopenPanel()
	p.awaitConnection("revoked")
	p.run(1, "doctor", "--attach", "auto").has("FAIL  panel")
	p.pairByCode("body", "Pair").has("Work laptop")
	p.answers("Approve", a, "navigate", args{"url": p.shop()}).succeeded().has("Your basket")
	p.run(0, "audit").has("paired", "revoked", "switched off   agent access")
}

// reopenPanel opens the panel again after the extension was loaded anew, which closes it.
func (p *person) reopenPanel() {
	eventually(p.t, "the extension is loaded", func() bool { return p.run(-1, "doctor", "--attach", "auto").holds("ok    attached") })
	eventually(p.t, "the old panel has gone", func() bool { return p.inPanel("1") == nil })
	p.openPanel()
}

func TestAWrittenOutExtensionPairsByCodeAndKnowsItsServer(t *testing.T) {
	t.Parallel()
	loader := newPerson(t, "")
	folder := filepath.Join(t.TempDir(), "panel")
	loader.run(0, "extension", folder).has("Load unpacked")
	loader.run(0, "extension", folder)
	loader.run(2, "extension", filepath.Dir(folder)).has("holds other files")
	if content, _ := os.ReadFile(filepath.Join(folder, "connection.json")); strings.Contains(string(content), "secret") {
		t.Error("a written-out extension can pair itself")
	}

	p := &person{server: loader.server, chrome: startChrome(t, nil), site: loader.site}
	p.chrome.send("", "Extensions.loadUnpacked", args{"path": folder}, &struct{}{})
	p.openPanel()
	p.awaitConnection("unpaired")
	p.look("unpaired")
	p.pairByCode("body", "Pair").has("Linux 2")

	// Its tabs are not the attached browser's.
	p.visit("/", "Basket", checkout)
	p.offer("Basket", "shell")
	p.sees("[role=alert]", "isn't in the browser that tabwarden is attached to")

	// Another program takes the port, and gets no proof.
	p.stop()
	var proofs atomic.Int32
	listener, err := net.Listen("tcp", p.address)
	must(t, err)
	squatter := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
		var message args
		if err != nil || wsjson.Read(r.Context(), socket, &message) != nil {
			return
		}
		_ = wsjson.Write(r.Context(), socket, args{"type": "challenge", "key": message["key"], "nonce": message["nonce"], "signature": "AAAA"})
		if wsjson.Read(r.Context(), socket, &message) == nil {
			proofs.Add(1)
		}
	})}
	go func() { _ = squatter.Serve(listener) }()
	defer squatter.Close()
	p.awaitConnection("impostor")
	p.look("impostor")
	if proofs.Load() > 0 {
		t.Error("the panel proved itself to a stranger")
	}
	_, port, _ := strings.Cut(p.address, ":")
	setup{home: p.setup.home, env: []string{"TABWARDEN_SERVER_PORT=" + port}}.run(t, 2, "serve").has("another program is listening", "server.port")
}
