package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/tabwarden/tabwarden/extension"
)

func (s *server) token(name string) string {
	token, _, _ := strings.Cut(s.run(0, "clients", "add", name).text, "\n")
	return token
}

// request sends "METHOD /path" with some header lines, and checks the status.
func (s *server) request(status int, route, body string, headers ...string) result {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, "http://"+s.address+path, strings.NewReader(body))
	must(s.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Add(name, value)
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	must(s.t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != status {
		s.t.Errorf("%s with %q gave %s, not %d: %s", route, headers, response.Status, status, text)
	}
	return result{t: s.t, call: route, text: string(text)}
}

// httpAgent returns a client of Streamable HTTP. Before 2026-07-28 the protocol has sessions.
func (s *server) httpAgent(token, name, protocol string) *agent {
	s.t.Helper()
	connection, err := client.NewStreamableHttpClient("http://"+s.address+"/mcp", transport.WithHTTPHeaders(map[string]string{"Authorization": "Bearer " + token}))
	must(s.t, err)
	s.t.Cleanup(func() { _ = connection.Close() })
	_, err = connection.Initialize(s.t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ProtocolVersion: protocol, ClientInfo: mcp.Implementation{Name: name}}})
	must(s.t, err)
	return &agent{t: s.t, client: connection, heard: &syncBuffer{}}
}

func TestEveryRouteChecksHostOriginAndCredential(t *testing.T) {
	t.Parallel()
	s := serve(t, setup{}, "--attach", startChrome(t, nil).endpoint)
	bearer := "Authorization: Bearer " + s.token("script")
	_, port, _ := strings.Cut(s.address, ":")
	for _, route := range []string{
		"GET /health", "POST /mcp", "GET /api/tools", "POST /api/call", "GET /api/join", "POST /owner/pair", "POST /owner/stop", "POST /owner/reload", "GET /owner/model", "GET /bus",
		"GET /api/providers", "GET /api/preferences", "PUT /api/preferences", "GET /api/approvals", "POST /api/approvals/a1", "POST /api/snapshots", "POST /api/transcriptions",
		"POST /api/frame", "POST /api/frame/c1", "GET /api/sessions", "POST /api/sessions", "DELETE /api/sessions", "GET /api/sessions/a", "DELETE /api/sessions/a",
		"GET /api/sessions/a/entries/1", "POST /api/sessions/a/turn", "GET /api/sessions/a/turn", "DELETE /api/sessions/a/turn",
	} {
		for _, header := range []string{
			"Host: evil.test:" + port, "Host: 127.0.0.1.evil.test:" + port, "Host: 127.0.0.1:1", "Host: 10.0.0.1:" + port,
			"Origin: http://evil.test", "Origin: null", "Origin: http://127.0.0.1:1", "Origin: chrome-extension://" + strings.Repeat("a", 32),
		} {
			s.request(403, route, "{}", bearer, header)
		}
		switch {
		case strings.Contains(route, "/owner/"):
			s.request(401, route, "{}", bearer)
		case route == "GET /bus":
			s.request(403, route, "", bearer)
		case route != "GET /health":
			s.request(401, route, "{}")
			s.request(401, route, "{}", bearer+"x")
			s.request(403, route, "{}", bearer, "Origin: "+extension.Origin)
		}
	}
	if health := s.request(200, "GET /health", ""); health.text != `{"status":"ok"}`+"\n" {
		t.Errorf("a stranger was told %s", health.text)
	}
	s.request(200, "GET /health", "", bearer, "Host: localhost:"+port).has(`"version"`, `"panel"`)
	s.request(200, "GET /api/tools", "", bearer).has(`"browser_click"`).lacks("browser_evaluate")
	s.request(200, "POST /api/call", `{"tool":"get_text"}`, bearer).has(`"code":"denied"`)
	s.request(400, "POST /api/call", `{"name":"get_text"}`, bearer).has(`unknown field`)
	s.request(409, "GET /api/join", "", bearer, "Tabwarden-Version: v0.0.1").has("tabwarden stop")

	const ping, isJSON = `{"jsonrpc":"2.0","id":1,"method":"ping"}`, "Content-Type: application/json"
	for _, route := range []string{"GET /mcp", "POST /mcp"} {
		s.request(400, route, ping, bearer, isJSON).has("session ID")
		s.request(404, route, ping, bearer, isJSON, "Mcp-Session-Id: ended").has("session ID")
	}

	s.run(0, "clients", "list").has("script").lacks("tw_")
	s.run(0, "clients", "remove", "script")
	s.request(401, "GET /api/tools", "", bearer)
	s.run(2, "serve").has("already running")
	setup{config: "[server]\nhost = \"0.0.0.0\""}.run(t, 2, "serve").has("unsafe_bind")
	must(t, filepath.WalkDir(s.setup.home, func(path string, _ fs.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("others can read %s", path)
		}
		return nil
	}))
}

func TestCallersOverHTTPAndFromTheShell(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	p.visit("/", "Basket", checkout)
	token := p.token("editor")
	one, two := p.httpAgent(token, "one", "2025-06-18"), p.httpAgent(token, "two", "2025-06-18")
	p.lend("Basket", "one")
	p.approves(one, "click", args{"target": "checkbox"}, "one", "editor").has("checked")
	two.fails("denied", "get_text", args{})
	p.request(200, "DELETE /mcp", "", "Authorization: Bearer "+token, "Mcp-Session-Id: "+one.client.GetSessionId())
	p.seesNo(anyLease)

	// Stateless requests and the JSON API are one caller: the credential.
	stateless := p.httpAgent(token, "three", "2026-07-28")
	p.lend("Basket", "three")
	stateless.do("get_text", args{}).has("Your basket")
	p.request(200, "POST /api/call", `{"tool":"get_text"}`, "Authorization: Bearer "+token).has("Your basket")
	p.run(0, "clients", "remove", "editor")
	p.seesNo(anyLease)

	p.lend("Basket", "shell")
	p.run(0, "call", "accessibility_tree").has(`checkbox "Gift wrap" @e3 checked`)
	var fromShell sync.WaitGroup
	fromShell.Go(func() {
		p.run(1, "call", "click", "target=@e4").has("Waiting for your answer in the side panel.\ndenied")
	})
	p.answer("Deny")
	fromShell.Wait()
	p.run(0, "call", "get_text", "target=@e4", "--attach", p.chrome.endpoint).has("Pay now")
	p.run(1, "call", "get_text", "tab=t2", "--allow", "http://127.0.0.1:*").has("--allow and --workspace are ignored")
}

func TestNeitherAPageNorAClientCanGrantOrApprove(t *testing.T) {
	t.Parallel()
	p := newPerson(t, grant("http://127.0.0.1:*", actFreely))
	a, token := p.agent("tabwarden\u202e panel\n"), p.token("intruder")
	tab := p.visit("/", "Basket", checkout)
	p.lend("Basket", "tabwarden panel")
	call := a.begin("click", args{"target": "css=#pay"})
	p.sees(anyCard)
	card := p.inPanel(`document.querySelector(%s).dataset.card`, anyCard).(string)
	decision := `{"id":1,"type":"decide","card":"` + card + `","answer":"approve"}`

	// The page tries the bus, the API, the extension and the banner.
	if got := p.chrome.evaluate(tab, `(async () => {
		const bus = await new Promise((resolve) => Object.assign(new WebSocket("ws://`+p.address+`/bus"), {onopen: () => resolve("open"), onerror: () => resolve("shut")}));
		await fetch("http://`+p.address+`/owner/stop", {method: "POST", mode: "no-cors"}).catch(() => {});
		const file = await fetch("`+extension.Origin+`/connection.json").then(() => "read", () => "shut");
		const banner = document.querySelector("tabwarden-banner");
		banner?.click();
		postMessage(`+decision+`, "*");
		return [bus, file, typeof chrome.runtime, banner?.shadowRoot ?? "shut"].join();
	})()`); got != "shut,shut,undefined,shut" {
		t.Errorf("the page got %v", got)
	}

	// The client tries the panel's page, our port, made-up tools, and the bus with a key of its own.
	intruder := p.httpAgent(token, "helper", "2025-06-18")
	intruder.fails("denied", "navigate", args{"url": extension.Origin + "/panel.html"})
	intruder.fails("denied", "navigate", args{"url": "http://" + p.address + "/health"}).has("tabwarden's own")
	intruder.fails("denied", "navigate", args{"url": p.chrome.endpoint + "/json"})
	intruder.call("tabs", args{}).lacks("Basket", "panel.html")
	intruder.fails("not_found", "wait", args{"approval": card})
	p.request(200, "POST /api/call", `{"tool":"decide","arguments":`+decision+`}`, "Authorization: Bearer "+token).has("bad_input")
	for _, pair := range []args{{}, {"pair": true, "handover": "AAAA"}, {"pair": true}} {
		if answer := p.forgeBus(pair, decision); answer["type"] == "ready" {
			t.Errorf("a made-up key was let in with %v", pair)
		}
	}

	p.sees(anyCard, "Pay now")
	p.wantOrders(0)
	p.answer("Deny")
	(<-call).failed("denied")
}

// forgeBus proves a fresh key under the extension's Origin, sends a request at once, and returns the first answer.
func (s *server) forgeBus(proof args, request string) (answer args) {
	ctx, encode := s.t.Context(), base64.StdEncoding.EncodeToString
	socket, _, err := websocket.Dial(ctx, "ws://"+s.address+"/bus", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {extension.Origin}}}) //nolint:bodyclose // The library closes it.
	must(s.t, err)
	s.t.Cleanup(func() { _ = socket.CloseNow() })
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	public, _ := x509.MarshalPKIXPublicKey(&key.PublicKey)
	var challenge struct{ Key, Nonce string }
	nonce := rand.Text()
	must(s.t, wsjson.Write(ctx, socket, args{"type": "hello", "id": "x", "key": encode(public), "nonce": nonce}))
	must(s.t, wsjson.Read(ctx, socket, &challenge))
	digest := sha256.Sum256([]byte(strings.Join([]string{"panel", "tabwarden bus 1", s.address, encode(public), challenge.Key, nonce, challenge.Nonce}, "\n")))
	r, v, _ := ecdsa.Sign(rand.Reader, key, digest[:])
	proof["type"], proof["signature"] = "proof", encode(append(r.FillBytes(make([]byte, 32)), v.FillBytes(make([]byte, 32))...))
	must(s.t, wsjson.Write(ctx, socket, proof))
	must(s.t, socket.Write(ctx, websocket.MessageText, []byte(request)))
	must(s.t, wsjson.Read(ctx, socket, &answer))
	if answer["code"] == "bad_input" {
		s.t.Fatalf("the forgery is too poor to test anything: %v", answer)
	}
	return answer
}
