package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

const callTimeout = time.Minute

// contender is a server in one mode: how to start it, and its scripts.
type contender struct {
	name    string
	command func(at places) (words, env []string, err error)
	// pidFiles matches files in the server's home that name processes it has detached.
	pidFiles string
	// ref finds an element's reference, as the server takes it, on a line of its tree.
	ref *regexp.Regexp
	// open navigates, and asks for nothing else.
	open func(t *trial, url string) string
	// prepare opens a page and looks at it, for the rows that start from there.
	prepare func(t *trial, url string) string
	ways    map[job][]way
}

func (c contender) isPeer() bool { return !strings.HasPrefix(c.name, "tabwarden") && c.command != nil }

// places is where a starting server finds things.
type places struct {
	tabwarden, peers string
	home             string
	port             string
}

func (p places) endpoint() string { return "http://127.0.0.1:" + p.port }

// server is a running contender with a browser of its own.
type server struct {
	contender
	at      places
	client  *client.Client
	process *exec.Cmd
	// bare stands in for both of those in the floor.
	bare       *bare
	stopChrome func()
	requests   atomic.Int64
}

func startServer(ctx context.Context, c contender, browser chrome, at places) (_ *server, err error) {
	s := &server{contender: c, at: at}
	if s.at.port, s.stopChrome, err = browser.start(ctx, filepath.Join(at.home, "profile"), "about:blank"); err != nil {
		return nil, err
	}
	if err := s.launch(ctx); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *server) launch(ctx context.Context) (err error) {
	if s.command == nil {
		s.bare, err = dialBare(ctx, s.at)
		return err
	}
	words, env, err := s.command(s.at)
	if err != nil {
		return err
	}
	// A bare environment keeps the user's settings and proxies out of the comparison.
	env = append(env, "PATH="+os.Getenv("PATH"), "HOME="+s.at.home, "TMPDIR="+s.at.home, "DO_NOT_TRACK=1")
	s.client, err = client.NewStdioMCPClientWithOptions(words[0], env, words[1:], transport.WithCommandFunc(
		func(ctx context.Context, program string, env, args []string) (*exec.Cmd, error) {
			s.process = exec.CommandContext(ctx, program, args...)
			s.process.Env, s.process.Dir = env, s.at.home
			return s.process, nil
		}))
	if err != nil {
		return err
	}
	return s.initialize(ctx)
}

func (s *server) initialize(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	_, err := s.client.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ProtocolVersion: mcp.LATEST_LEGACY_PROTOCOL_VERSION, // the newest that all of them speak
		ClientInfo:      mcp.Implementation{Name: "bench", Version: "1"},
	}})
	return err
}

// firstPage starts the server anew on its running browser, and has it open and show a page.
func firstPage(t *trial) string {
	t.server.quit()
	started := time.Now()
	if err := t.server.launch(t.ctx); err != nil {
		t.failf("start: %w", err)
	}
	t.took += time.Since(started)
	return t.server.prepare(t, t.url)
}

// request returns the undecoded result, so that our decoding isn't charged to servers that say more.
func (s *server) request(ctx context.Context, method mcp.MCPMethod, params any) (json.RawMessage, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	start := time.Now()
	response, err := s.client.GetTransport().SendRequest(ctx, transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(fmt.Sprint("r", s.requests.Add(1))), Method: string(method), Params: params,
	})
	took := time.Since(start)
	switch {
	case err != nil:
		return nil, took, err
	case response.Error != nil:
		return nil, took, errors.New(response.Error.Message)
	}
	return response.Result, took, nil
}

func (s *server) detached() (pids []int) {
	if s.pidFiles == "" {
		return nil
	}
	files, _ := filepath.Glob(filepath.Join(s.at.home, s.pidFiles))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil && pid > 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func (s *server) stop() {
	s.quit()
	s.stopChrome()
}

// quit ends the server, and leaves its browser.
func (s *server) quit() {
	for _, pid := range s.detached() {
		if process, err := os.FindProcess(pid); err == nil {
			_ = process.Kill()
		}
	}
	if s.client != nil {
		_ = s.client.Close()
	}
	if s.bare != nil {
		s.bare.close()
	}
}
