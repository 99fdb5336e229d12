package mcp

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/server"

	"github.com/tabwarden/tabwarden/actions"
)

const (
	// Few clients say when they go. One that has been silent this long leaves the panel's list, and is a new caller if it returns.
	callerIdle = time.Hour
	// mostSessions is how many of a credential's sessions are known: those that were used last.
	mostSessions = 64
)

// HTTP serves Streamable HTTP for one credential. Each MCP session is a caller, and stateless requests are the credential's own.
type HTTP struct {
	http.Handler
	served     *server.MCPServer
	standing   func() *actions.Session
	newSession func() *actions.Session

	mu       sync.Mutex
	sessions []*httpSession
}

type httpSession struct {
	id     string
	name   string
	caller *actions.Session
	idle   *time.Timer
}

// NewHTTP returns a handler that checks neither Host nor credential.
func NewHTTP(standing, newSession func() *actions.Session, version string) *HTTP {
	h := &HTTP{standing: standing, newSession: newSession}
	h.served = newServer(h.runnerOf, version, true, func() {})
	h.Handler = sessionIDs{h}.require(server.NewStreamableHTTPServer(h.served, server.WithSessionIdManager(sessionIDs{h}),
		server.WithDisableLocalhostProtection(true), server.WithStreamableHTTPLogger(slog.New(slog.DiscardHandler))))
	return h
}

// AnnounceTools tells the clients that other tools are on offer.
func (h *HTTP) AnnounceTools() {
	announceTools(h.served)
}

// Close ends the callers of all sessions.
func (h *HTTP) Close() {
	h.drop(func(*httpSession) bool { return true })
}

func (h *HTTP) drop(matches func(*httpSession) bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions = slices.DeleteFunc(h.sessions, func(s *httpSession) bool {
		if !matches(s) {
			return false
		}
		s.endCaller()
		h.served.UnregisterSession(context.Background(), s.id)
		return true
	})
}

func (s *httpSession) endCaller() {
	if s.caller != nil {
		s.idle.Stop()
		s.caller.End()
		s.name, s.caller = s.caller.Name(), nil
	}
}

func (h *HTTP) find(id string) *httpSession {
	if i := slices.IndexFunc(h.sessions, func(s *httpSession) bool { return s.id == id }); i >= 0 {
		return h.sessions[i]
	}
	return nil
}

func (h *HTTP) runnerOf(ctx context.Context) actions.Runner {
	id := server.ClientSessionFromContext(ctx).SessionID()
	if id == "" {
		return h.standing()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.find(id)
	if s == nil {
		// The session was ended while this request was on its way.
		ended := h.newSession()
		ended.End()
		return ended
	}
	if s.caller == nil {
		s.caller = h.newSession()
		s.caller.Introduce(s.name)
		s.idle = time.AfterFunc(callerIdle, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			s.endCaller()
		})
	}
	s.idle.Reset(callerIdle)
	h.sessions = append(slices.DeleteFunc(h.sessions, func(other *httpSession) bool { return other == s }), s)
	return s.caller
}

// sessionIDs is an HTTP as mcp-go's keeper of session IDs.
type sessionIDs struct{ *HTTP }

func (h sessionIDs) Generate() string {
	id := rand.Text()
	h.mu.Lock()
	h.sessions = append(h.sessions, &httpSession{id: id})
	surplus := slices.Clone(h.sessions[:max(0, len(h.sessions)-mostSessions)])
	h.mu.Unlock()
	h.drop(func(s *httpSession) bool { return slices.Contains(surplus, s) })
	return id
}

func (h sessionIDs) Validate(id string) (isTerminated bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.find(id) == nil {
		return false, errors.New("unknown session")
	}
	return false, nil
}

func (h sessionIDs) Terminate(id string) (isNotAllowed bool, err error) {
	h.drop(func(s *httpSession) bool { return s.id == id })
	return false, nil
}
