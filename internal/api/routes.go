package api

import (
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/extension"
)

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /health", s.health)
	mux.Handle("/mcp", s.forClients(func(w http.ResponseWriter, r *http.Request, c *client) { c.mcp.ServeHTTP(w, r) }))
	mux.Handle("GET /api/tools", s.forClients(func(w http.ResponseWriter, _ *http.Request, c *client) {
		answer(w, http.StatusOK, map[string]any{"tools": toolsOf(c.standing())})
	}))
	mux.Handle("POST /api/call", s.forClients(func(w http.ResponseWriter, r *http.Request, c *client) { callTool(w, r, c.standing()) }))
	mux.Handle("GET /api/join", s.forClients(s.join))
	mux.Handle("POST /owner/stop", s.forOwner(func(*http.Request) (any, error) {
		s.stop()
		return struct{}{}, nil
	}))
	mux.Handle("POST /owner/reload", s.forOwner(s.reload))
	if s.panels != nil {
		mux.Handle("POST /owner/pair", s.forOwner(s.panels.confirm))
		mux.Handle("GET /owner/model", s.forOwner(func(r *http.Request) (any, error) {
			chosen, err := s.agent.Model(r.Context())
			return fmt.Sprint(chosen), err
		}))
		s.addOwnerWatchRoutes(mux)
		mux.HandleFunc("GET /bus", s.panels.serveBus)
		route := func(pattern string, handle visitorHandler) { mux.Handle(pattern, s.forVisitors(handle)) }
		s.addChatRoutes(route)
		s.addSettingRoutes(route)
		s.addFrameRoutes(route)
		s.addRoutineRoutes(route)
		s.addWatchRoutes(route)
		s.addClipRoutes(route)
		s.addHandoffRoutes(route)
		s.addBlockerRoutes(route)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if !s.isOwnHost(r.Host) {
			refuse(w, http.StatusForbidden, "the Host header isn't this server's. Use http://"+s.address()+".")
			return
		}
		if !s.isWelcome(r) {
			refuse(w, http.StatusForbidden, "requests from that Origin are refused. No web page may call this server.")
			return
		}
		if r.Header.Get("Origin") == extension.Origin {
			w.Header().Set("Access-Control-Allow-Origin", extension.Origin)
			if r.Method == http.MethodOptions {
				w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE")
				w.Header().Set("Access-Control-Allow-Headers", "Authorization, Content-Type")
				w.Header().Set("Access-Control-Max-Age", "7200")
				return
			}
		}
		mux.ServeHTTP(w, r)
	})
}

// isOwnHost turns down every name that somebody else could point at this machine.
func (s *server) isOwnHost(hostAndPort string) bool {
	host, port, err := net.SplitHostPort(strings.ToLower(hostAndPort))
	if err != nil || port != strconv.Itoa(s.where.Port) {
		return false
	}
	if slices.Contains([]string{"127.0.0.1", "localhost", "::1", strings.ToLower(s.where.Host)}, host) {
		return true
	}
	_, err = netip.ParseAddr(host)
	machine, _ := os.Hostname()
	return s.where.UnsafeBind && (err == nil || strings.EqualFold(host, machine))
}

// isWelcome lets only the extension at the bus, and no web page at the rest. The server's own origin has no pages.
func (s *server) isWelcome(r *http.Request) bool {
	origins := r.Header.Values("Origin")
	if isPanel := slices.Equal(origins, []string{extension.Origin}); isPanel || r.URL.Path == "/bus" {
		return isPanel && (r.URL.Path == "/bus" || strings.HasPrefix(r.URL.Path, "/api/"))
	}
	return len(origins) == 0 || slices.Equal(origins, []string{"http://" + r.Host})
}

func answer(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body)
}

type refusal struct {
	Error string `json:"error"`
}

func refuse(w http.ResponseWriter, status int, reason string) {
	answer(w, status, refusal{reason})
}

func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token != "" && strings.EqualFold(scheme, "Bearer") && subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1
}

func (s *server) forClients(handle func(http.ResponseWriter, *http.Request, *client)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.admit(w, r, func(r *http.Request, c *client) {
			if r.ContentLength > largestRequest {
				refuseAsTooLarge(w)
				return
			}
			r.Body = http.MaxBytesReader(w, r.Body, largestRequest)
			handle(w, r, c)
		})
	})
}

// admit serves a request if it is a client's.
func (s *server) admit(w http.ResponseWriter, r *http.Request, serve func(*http.Request, *client)) {
	if r.Header.Get("Origin") == extension.Origin {
		refuse(w, http.StatusForbidden, "the panel's token has ended with its connection, or doesn't open this route.")
		return
	}
	c := s.clientOf(r)
	if c == nil {
		w.Header().Set("WWW-Authenticate", `Bearer realm="tabwarden"`)
		refuse(w, http.StatusUnauthorized, "send Authorization: Bearer TOKEN, with a token from `tabwarden clients add NAME`.")
		return
	}
	r, release := bind(c.life, r)
	defer release()
	s.load.bear(w, c, func() { serve(r, c) })
}

func (s *server) forOwner(handle func(*http.Request) (any, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, largestRequest)
		if !bears(r, s.ownerToken) {
			refuse(w, http.StatusUnauthorized, "this route is for tabwarden's own commands. A client's token doesn't open it.")
		} else if result, err := handle(r); err != nil {
			refuse(w, http.StatusBadRequest, err.Error())
		} else {
			answer(w, http.StatusOK, result)
		}
	})
}

// Health is how a server stands. A stranger gets Status alone.
type Health struct {
	Status  string `json:"status"`
	Version string `json:"version,omitempty"`
	Browser *bool  `json:"browser,omitempty"`
	Product string `json:"product,omitempty"`
	Panel   *bool  `json:"panel,omitempty"`
	Problem string `json:"problem,omitempty"`
}

func (s *server) health(w http.ResponseWriter, r *http.Request) {
	health := Health{Status: "ok"}
	if bears(r, s.ownerToken) || s.clientOf(r) != nil {
		chrome, hasPanel, _ := s.guard.Status()
		health.Version, health.Browser, health.Panel, health.Problem = s.version, &chrome.Connected, &hasPanel, chrome.Problem
		health.Product = s.guard.Product()
	}
	answer(w, http.StatusOK, health)
}

// reload takes in what a command has changed in the data directory.
func (s *server) reload(r *http.Request) (any, error) {
	err := errors.Join(s.loadClients(), s.guard.ApplyBlocker(r.Context()))
	if s.panels != nil {
		err = errors.Join(err, s.panels.update(nil), s.agent.Reload())
	}
	return struct{}{}, err
}

func toolsOf(session *actions.Session) []map[string]any {
	tools := []map[string]any{}
	for _, tool := range actions.Offered(session) {
		tools = append(tools, map[string]any{"name": tool.Name, "description": tool.Description, "inputSchema": tool.Schema})
	}
	return tools
}

func callTool(w http.ResponseWriter, r *http.Request, session *actions.Session) {
	var call struct {
		Tool      string
		Arguments actions.Arguments
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&call); isOverLimit(err) {
		refuseAsTooLarge(w)
		return
	} else if err != nil {
		refuse(w, http.StatusBadRequest, `the body must be JSON such as {"tool":"navigate","arguments":{"url":"…"}}: `+err.Error())
		return
	}
	answer(w, http.StatusOK, session.Queue(call.Tool, call.Arguments)(r.Context()))
}
