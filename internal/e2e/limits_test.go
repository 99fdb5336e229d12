package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/tabwarden/tabwarden/extension"
	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

func nested(depth int) json.RawMessage {
	return json.RawMessage(strings.Repeat("[", depth) + strings.Repeat("]", depth))
}

func TestACallPastALimitIsRefusedBeforeAnyBrowserStarts(t *testing.T) {
	t.Parallel()
	a := start(t, setup{})
	for _, c := range []struct {
		tool      string
		arguments args
		limit     string
	}{
		{"type", args{"target": "textbox", "text": strings.Repeat("a", 1<<20)}, "1 MiB"},
		{"type", args{"target": "textbox", "text": strings.Repeat(`"{`, 2<<20)}, "4 MiB"},
		{"steps", args{"steps": nested(33)}, "32 deep"},
		{"steps", args{"steps": nested(5000)}, "64 deep"},
		{"steps", args{"steps": slices.Repeat([]args{{"do": "get_text"}}, 101)}, "100 steps"},
		{"press", args{"keys": strings.Repeat("a ", 201)}, "200 keys"},
		{"click", args{"target": strings.Repeat("list > ", 32) + "button"}, "32 parts"},
		{"click", args{"target": "css=" + strings.Repeat(":is(", 2500)}, "10000 bytes"},
		{"find_elements", args{"query": strings.Repeat("word ", 2001)}, "10000 bytes"},
		{"query_console", args{"pattern": strings.Repeat("(.?){1000}", 50)}, "4000 characters"},
	} {
		a.fails("too_large", c.tool, c.arguments).has(c.limit)
	}
	// Just inside the limits, only the tab is missing.
	a.fails("not_found", "click", args{"target": strings.Repeat("list > ", 31) + "button"})
	a.fails("not_found", "type", args{"target": "textbox", "text": strings.Repeat("[", 1000_000)})
	if started := a.browserProcesses(); len(started) > 0 {
		t.Errorf("a browser was started: %v", started)
	}
}

func TestAnOverlongLineIsAnsweredUnderItsOwnID(t *testing.T) {
	t.Parallel()
	padding := strings.Repeat("a", 5<<20)
	command, _, _ := setup{}.command(t, "mcp")
	// The TypeScript SDK writes the id last.
	command.Stdin = strings.NewReader(`{"method":"tools/call","params":{"id":1,"name":"` + padding + `"},"jsonrpc":"2.0","id":"last"}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"ping","params":` + string(nested(20_000)) + "}\n" +
		`{"jsonrpc":"2.0","method":"notifications/progress","params":{"a":"` + padding + `"}}` + "\n" +
		padding + "\n" + `{"jsonrpc":"2.0","id":3,"method":"ping"}` + "\n")
	output, err := command.Output()
	must(t, err)
	want := [][]string{{`"id":"last"`, `"isError":true`, "too_large: "}, {`"id":2`, "-32600", "too_large: "}, {`"id":null`, "too_large: "}, {`"id":3`, `"result"`}}
	lines := slices.Collect(strings.Lines(string(output)))
	if len(lines) != len(want) {
		t.Fatalf("the answers were:\n%s", output)
	}
	for i, line := range lines {
		result{t: t, call: "an answer", text: line}.has(want[i]...)
	}
}

func TestTheServersLimits(t *testing.T) {
	t.Parallel()
	flood := scripted.Say{Calls: slices.Repeat([]scripted.Call{{Name: "browser_tabs"}}, 101)}
	models := scripted.New(t, "openai", plays(map[string][]scripted.Say{"flood": {flood}}))
	s := serve(t, setup{env: models.Env()}, "--attach", startChrome(t, nil).endpoint)
	token := s.token("script")
	bearer := "Authorization: Bearer " + token
	announce := func(path string, length int) net.Conn {
		connection, err := net.Dial("tcp", s.address)
		must(t, err)
		t.Cleanup(func() { _ = connection.Close() })
		_, err = fmt.Fprintf(connection, "POST %s HTTP/1.1\r\nHost: %s\r\n%s\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", path, s.address, bearer, length)
		must(t, err)
		return connection
	}
	wantStatus := func(connection net.Conn, status int) result {
		response, err := http.ReadResponse(bufio.NewReader(connection), nil)
		must(t, err)
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		if response.StatusCode != status {
			t.Fatalf("got %s, not %d: %s", response.Status, status, text)
		}
		return result{t: t, call: "the request", text: string(text)}
	}
	for _, path := range []string{"/mcp", "/api/call"} {
		wantStatus(announce(path, 4<<20+1), 413).has("too_large: ", "4 MiB")
	}
	s.request(431, "GET /health", "", "Padding: "+strings.Repeat("a", 80<<10))
	s.request(200, "POST /api/call", asJSON(args{"tool": "steps", "arguments": args{"steps": nested(40)}}), bearer).has(`"code":"too_large"`)
	s.newChat(token).ask("flood").has("100 calls at most").lacks(`"code":"denied"`)

	socket, _, err := websocket.Dial(t.Context(), "ws://"+s.address+"/bus", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {extension.Origin}}}) //nolint:bodyclose // The library closes it.
	must(t, err)
	_ = socket.Write(t.Context(), websocket.MessageText, make([]byte, 256<<10+2))
	if _, _, err := socket.Read(t.Context()); websocket.CloseStatus(err) != websocket.StatusMessageTooBig {
		t.Errorf("an overlong message on the bus gave %v", err)
	}

	// A request that has been told to go on with its body is open.
	other := "Authorization: Bearer " + s.token("other")
	var last net.Conn
	for range 512 {
		last = announce("/api/call", 2)
		wantStatus(last, 100)
	}
	s.request(429, "GET /api/tools", "", bearer).has("too_large: ", "512 requests")
	s.request(200, "GET /api/tools", "", other)
	_, err = io.WriteString(last, "{}")
	must(t, err)
	wantStatus(last, 200)
	s.request(200, "GET /api/tools", "", bearer)
}

func TestAPagePastALimitIsRefusedAndOneInsideIsRead(t *testing.T) {
	t.Parallel()
	chrome, s := startChrome(t, nil), newSite(t)
	// In the head, Chrome itself spends no time on them.
	chrome.openTab(s.page("/huge", `<body><p>Top</p><script>document.head.appendChild(document.createElement("div")).innerHTML = "<br>".repeat(500000); document.title = "Huge"</script>`), "Huge")
	a := chrome.agent(t, grant(s.URL, actFreely))
	for tool, arguments := range map[string]args{"get_text": {}, "read_page": {}, "accessibility_tree": {"scope": "page"}, "find_elements": {"query": "the top"}} {
		a.fails("too_large", tool, arguments).has("500,000 elements")
	}

	s.page("/deep", `<body><script>let at = document.body;
		for (let i = 0; i < +location.search.slice(1); i++) at = at.appendChild(document.createElement("div"));
		at.innerHTML = "<button>Bottom</button>"</script>`)
	a.open(s.URL + "/deep?512").has(`button "Bottom"`)
	a.fails("too_large", "navigate", args{"url": s.URL + "/deep?1700"}).has("nested too deep")
	a.do("get_text", args{"target": "css=button"}).has("Bottom")

	a.open(s.page("/frames", `<body><script>let at = document;
		for (let i = 1; i <= 17; i++) {
			const frame = at.body.appendChild(at.createElement("iframe"));
			frame.style = "border:0;width:100%;height:700px";
			(at = frame.contentDocument).body.append("Level " + i + ".");
		}</script>`))
	a.do("get_text", args{}).has("Level 16.", "iframe (").lacks("Level 17.")

	a.open(s.page("/table", `<table style="table-layout:fixed;width:600px">`+strings.Repeat("<tr><td>a<td>b<td>c<td>d", 9_999)+"<tr><td>Last row</table>"))
	a.all("get_text", args{}).has("Last row")
}

func TestOnlySoManyCallsAreOpenOnStdio(t *testing.T) {
	t.Parallel()
	a, sale := start(t, setup{}), newSale(t, newSite(t), "held")
	a.open(sale.site.URL + sale.path)
	held := a.begin("click", pay)
	sale.await(t, "order")
	for range 98 {
		a.sendUnheard("tabs", args{})
	}
	a.fails("too_large", "click", pay).has("99 calls", "wasn't run")
	sale.release()
	(<-held).succeeded()
	a.do("get_text", args{}).has("Paid")
	sale.wantOrders(t, 1)
}

func TestMarkupDoesNotSwellOnItsWayToTheServer(t *testing.T) {
	t.Parallel()
	s := serve(t, setup{}, "--attach", startChrome(t, nil).endpoint)
	command, _, _ := setup{home: s.setup.home}.command(t, "mcp", "--attach", "auto")
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	// Go's client would escape it itself.
	_, err = fmt.Fprintf(in, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"browser_type","arguments":{"target":"textbox","text":"%s"}}}`+"\n", strings.Repeat("<", 800_000))
	must(t, err)
	answer, _ := bufio.NewReader(out).ReadString('\n')
	must(t, errors.Join(in.Close(), command.Wait()))
	result{t: t, call: "typing", text: answer}.has("denied: no tab")
}
