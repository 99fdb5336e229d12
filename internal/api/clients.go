package api

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/mcp"
)

// client is one credential.
type client struct {
	name, token string
	// life ends when the credential is removed.
	life context.Context
	end  func()
	// standing returns the caller of all its requests that belong to no connection.
	standing   func() *actions.Session
	newSession func() *actions.Session
	mcp        *mcp.HTTP
}

func (s *server) newClient(name, token string) *client {
	c := &client{name: name, token: token, newSession: func() *actions.Session { return actions.NewSession(s.guard, name, s.log) }}
	life, end := context.WithCancel(s.life)
	c.standing = sync.OnceValue(c.newSession)
	// The person can lend it a tab before it has called. Each holder of the stdio credential is a caller of its own.
	if name != trust.Stdio {
		c.standing()
	}
	c.life, c.mcp = life, mcp.NewHTTP(c.standing, c.newSession, s.version)
	c.end = func() {
		end()
		c.mcp.Close()
		c.standing().End()
		if s.agent != nil {
			s.agent.Dismiss(name)
		}
	}
	return c
}

// bind makes a request end with its credential.
func bind(life context.Context, r *http.Request) (bound *http.Request, release func()) {
	ctx, cancel := context.WithCancel(r.Context())
	ignore := context.AfterFunc(life, cancel)
	return r.WithContext(ctx), func() {
		ignore()
		cancel()
	}
}

// loadClients brings the clients in line with the file. If that can't be read, none is left.
func (s *server) loadClients() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tokens, err := trust.ClientsIn(s.settings.Home).Read()
	if s.panels == nil {
		// Whoever joins a kept browser sets its grants.
		maps.DeleteFunc(tokens, func(name, _ string) bool { return name != trust.Shell })
	}
	for name, c := range s.clients {
		if tokens[name] != c.token {
			c.end()
			delete(s.clients, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(tokens)) {
		if s.clients[name] == nil {
			s.clients[name] = s.newClient(name, tokens[name])
		}
	}
	return err
}

func (s *server) allClients() []*client {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.clients))
}

// clientOf returns the client whose token a request bears, or nil.
func (s *server) clientOf(r *http.Request) *client {
	if r.Header.Get("Authorization") == "" {
		return nil
	}
	if err := s.loadClients(); err != nil {
		s.log.Error().Msg(err.Error())
	}
	for _, c := range s.allClients() {
		if bears(r, c.token) {
			return c
		}
	}
	return nil
}

// watchSwitches calls tell with the capabilities that are on: now, and after each change, until the context ends.
func (s *server) watchSwitches(ctx context.Context, tell func(on []guards.Capability)) {
	var told []guards.Capability
	for isFirst := true; ; isFirst = false {
		_, _, changed := s.guard.Status()
		if on := s.guard.CapabilitiesOn(); isFirst || !slices.Equal(on, told) {
			told = on
			tell(on)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (s *server) announceSwitches() {
	s.watchSwitches(s.life, func([]guards.Capability) {
		for _, c := range s.allClients() {
			c.mcp.AnnounceTools()
		}
	})
}
