package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/jpeg"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

type args = map[string]any

// setup says how to start tabwarden.
type setup struct {
	config      string
	flags, env  []string
	chromeFlags []string
	dir         string
	// home, if set, is a data directory that is ready for use.
	home string
	// name is the one that the MCP client claims.
	name string
}

// agent is an MCP client of a tabwarden process of its own.
type agent struct {
	t       *testing.T
	client  *client.Client
	process *exec.Cmd
	stdin   io.WriteCloser
	home    string
	// temp is the process's TMPDIR.
	temp   string
	stderr *syncBuffer
	heard  *syncBuffer
}

type syncBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}

func (b *syncBuffer) wantNoFault(t *testing.T) {
	if log := b.String(); strings.Contains(log, "DATA RACE") || strings.Contains(log, "panic") || strings.Contains(log, "SIGQUIT") {
		t.Errorf("tabwarden printed:\n%s", log)
	}
}

// shortTemp is for folders that Chrome puts a socket in, whose path may be about 100 bytes long.
func shortTemp(t *testing.T) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "tw")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newHome returns a data directory with the config in it. What is left running there is stopped after the test.
func (s setup) newHome(t *testing.T) string {
	t.Helper()
	home, chromeFlags := shortTemp(t), fixtures.OfflineFlags
	if s.chromeFlags != nil {
		chromeFlags = s.chromeFlags
	}
	if !strings.Contains(s.config, "[server]") {
		s.config += "\n[server]\nport = 0"
	}
	quoted, _ := json.Marshal(chromeFlags)
	must(t, os.WriteFile(filepath.Join(home, "config.toml"), []byte(s.config+"\n[browser]\nargs = "+string(quoted)+"\n"), 0o600))
	t.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(home, "clients.json")); err == nil {
			setup{home: home}.run(t, 0, "stop")
		}
	})
	return home
}

func (s setup) command(t *testing.T, words ...string) (command *exec.Cmd, home, temp string) {
	t.Helper()
	if home, temp = s.home, shortTemp(t); home == "" {
		home = s.newHome(t)
	}
	command = watched(t, binary, append(words, s.flags...)...)
	command.Dir = s.dir
	command.Env = append(os.Environ(), "TABWARDEN_HOME="+home, "TMPDIR="+temp, "TABWARDEN_LOG_LEVEL=verbose", "GORACE=atexit_sleep_ms=0")
	command.Env = append(command.Env, s.env...)
	return command, home, temp
}

func start(t *testing.T, s setup) *agent {
	t.Helper()
	a := &agent{t: t, stderr: &syncBuffer{}, heard: &syncBuffer{}}
	a.process, a.home, a.temp = s.command(t, "mcp")
	a.process.Stderr = a.stderr
	in, err := a.process.StdinPipe()
	must(t, err)
	out, err := a.process.StdoutPipe()
	must(t, err)
	must(t, a.process.Start())
	a.stdin = in
	a.client = client.NewClient(transport.NewIO(out, in, nil))
	t.Cleanup(func() {
		a.stop()
		a.stderr.wantNoFault(t)
	})
	must(t, a.client.Start(context.Background()))
	_, err = a.client.Initialize(t.Context(), mcp.InitializeRequest{Params: mcp.InitializeParams{ClientInfo: mcp.Implementation{Name: s.name}}})
	must(t, err)
	return a
}

func (a *agent) stop() {
	_ = a.client.Close()
	_ = a.process.Wait()
}

// in returns the same agent, reporting to a subtest.
func (a *agent) in(t *testing.T) *agent {
	inner := *a
	inner.t = t
	return &inner
}

// result is what a call returned.
type result struct {
	t       *testing.T
	call    string
	text    string
	images  []image.Image
	isError bool
	took    time.Duration
}

func (a *agent) call(tool string, arguments args) result {
	a.t.Helper()
	started := time.Now()
	answer, err := a.client.CallTool(a.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: fullName(tool), Arguments: arguments}})
	must(a.t, err)
	shown, _ := json.Marshal(arguments)
	r := result{t: a.t, call: tool + " " + string(shown[:min(len(shown), 300)]), isError: answer.IsError, took: time.Since(started)}
	for _, content := range answer.Content {
		switch content := content.(type) {
		case mcp.TextContent:
			r.text += content.Text
		case mcp.ImageContent:
			picture, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(content.Data)))
			must(a.t, err)
			r.images = append(r.images, picture)
		}
	}
	if len(r.text) > 8000 || answer.StructuredContent != nil {
		a.t.Errorf("%s: the result has %d bytes, or structured content", r.call, len(r.text))
	}
	_, _ = a.heard.Write([]byte(r.text + "\n"))
	if os.Getenv("TRANSCRIPT") != "" {
		a.t.Logf("%s (%s)\n%s", r.call, r.took.Round(time.Millisecond), r.text)
	}
	return r
}

func fullName(tool string) string {
	if strings.HasPrefix(tool, "file_") {
		return tool
	}
	return "browser_" + tool
}

// begin makes a call in the background.
func (a *agent) begin(tool string, arguments args) <-chan result {
	done := make(chan result, 1)
	go func() {
		defer close(done)
		done <- a.call(tool, arguments)
	}()
	return done
}

// sendUnheard makes a call at once, whose answer nobody reads.
func (a *agent) sendUnheard(tool string, arguments args) {
	request := args{"jsonrpc": "2.0", "id": rand.Text(), "method": "tools/call", "params": args{"name": fullName(tool), "arguments": arguments}}
	must(a.t, json.NewEncoder(a.stdin).Encode(request))
}

// do makes a call that must succeed.
func (a *agent) do(tool string, arguments args) result {
	a.t.Helper()
	return a.call(tool, arguments).succeeded()
}

func (r result) succeeded() result {
	r.t.Helper()
	if r.isError {
		r.t.Fatalf("%s failed:\n%s", r.call, r.text)
	}
	return r
}

// fails makes a call that must fail with a code.
func (a *agent) fails(code, tool string, arguments args) result {
	a.t.Helper()
	return a.call(tool, arguments).failed(code)
}

func (r result) failed(code string) result {
	r.t.Helper()
	if !r.isError || !strings.HasPrefix(r.text, code+": ") {
		r.t.Fatalf("%s should fail with %s, but gave:\n%s", r.call, code, r.text)
	}
	return r
}

func (a *agent) open(url string) result {
	a.t.Helper()
	return a.do("navigate", args{"url": url})
}

func (a *agent) click(target string) result {
	a.t.Helper()
	return a.do("click", args{"target": target})
}

// ref returns the ref that was last given for a line that starts so.
func (a *agent) ref(line string) string {
	a.t.Helper()
	found := regexp.MustCompile(regexp.QuoteMeta(line)+` (@e\d+)`).FindAllStringSubmatch(a.heard.String(), -1)
	if found == nil {
		a.t.Fatalf("no result has had a ref for %s", line)
	}
	return found[len(found)-1][1]
}

var (
	anyRef     = regexp.MustCompile(`@e\d+`)
	cursorLine = regexp.MustCompile(`\ncursor: (\S+)$`)
)

// holds reports whether the text holds a part, in which "@e" stands for any ref.
func (r result) holds(part string) bool {
	return strings.Contains(r.text, part) || strings.Contains(anyRef.ReplaceAllString(r.text, "@e"), part)
}

func (r result) has(parts ...string) result {
	r.t.Helper()
	for _, part := range parts {
		if !r.holds(part) {
			r.t.Fatalf("%s should show %q, but gave:\n%s", r.call, part, r.text)
		}
	}
	return r
}

func (r result) lacks(parts ...string) result {
	r.t.Helper()
	for _, part := range parts {
		if r.holds(part) {
			r.t.Fatalf("%s shouldn't show %q, but gave:\n%s", r.call, part, r.text)
		}
	}
	return r
}

func (r result) cursor() string {
	if found := cursorLine.FindStringSubmatch(r.text); found != nil {
		return found[1]
	}
	return ""
}

// all follows a result's cursors, and returns its parts as one.
func (a *agent) all(tool string, arguments args) result {
	a.t.Helper()
	whole := a.do(tool, arguments)
	for part := whole; part.cursor() != ""; {
		part = a.do(tool, args{"cursor": part.cursor()})
		whole.text += "\n" + part.text
	}
	return whole
}
