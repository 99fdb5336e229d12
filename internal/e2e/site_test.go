package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// site is a loopback server for test pages. Any *.test name reaches it, and so does any name at all
// when it is the browser's proxy, which is how tests get "public" pages.
type site struct {
	*httptest.Server
	mux *http.ServeMux

	mu       sync.Mutex
	pages    map[string]string
	requests []*http.Request
}

func newSite(t *testing.T) *site {
	t.Helper()
	s := unstartedSite(t)
	s.Start()
	return s
}

func unstartedSite(t *testing.T) *site {
	t.Helper()
	s := &site{mux: http.NewServeMux(), pages: map[string]string{}}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r)
		s.mu.Unlock()
		s.mux.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	s.mux.HandleFunc("/", s.servePage)
	s.mux.Handle("/npm/", http.StripPrefix("/npm/", http.FileServer(http.Dir(widgets))))
	s.mux.Handle("/python/", http.StripPrefix("/python/", http.FileServer(http.Dir(pythonDocs))))
	s.mux.HandleFunc("/api", serveAPI)
	s.mux.HandleFunc("/stream", serveStream)
	s.mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
	})
	s.mux.HandleFunc("/file", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Disposition", fmt.Sprintf("attachment; filename=%q", r.FormValue("name")))
		_, _ = io.WriteString(w, "file content")
	})
	return s
}

// latency plays a slow server. It reports whether the client is still there.
func latency(r *http.Request) bool {
	ms, _ := strconv.Atoi(r.URL.Query().Get("ms"))
	select {
	case <-time.After(time.Duration(ms) * time.Millisecond):
		return true
	case <-r.Context().Done():
		return false
	}
}

// serveAPI answers after ms with the given status and text.
func serveAPI(w http.ResponseWriter, r *http.Request) {
	latency(r)
	w.Header().Set("Cache-Control", "no-store")
	if status, err := strconv.Atoi(r.FormValue("status")); err == nil {
		w.WriteHeader(status)
	}
	_, _ = io.WriteString(w, r.FormValue("text"))
}

// serveStream sends an event every ms, for ever.
func serveStream(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for count := 0; latency(r); count++ {
		_, _ = fmt.Fprintf(w, "data: %d\n\n", count)
		w.(http.Flusher).Flush()
	}
}

func (s *site) servePage(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	page, exists := s.pages[r.URL.Path]
	s.mu.Unlock()
	if !exists {
		http.NotFound(w, r)
		return
	}
	latency(r)
	if policy, rest, ok := strings.Cut(page, "\n"); ok && strings.HasPrefix(policy, "Content-Security-Policy: ") {
		w.Header().Set("Content-Security-Policy", strings.TrimPrefix(policy, "Content-Security-Policy: "))
		page = rest
	}
	if path.Ext(r.URL.Path) == ".js" {
		w.Header().Set("Content-Type", "text/javascript")
	} else {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		page = "<!doctype html>" + page
	}
	_, _ = io.WriteString(w, page)
}

// page serves some HTML, in which PORT stands for the server's port, and returns its URL.
func (s *site) page(path, html string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = strings.ReplaceAll(html, "PORT", s.port())
	return s.URL + path
}

func (s *site) port() string {
	return s.URL[strings.LastIndexByte(s.URL, ':')+1:]
}

// named returns the server's origin under another host name.
func (s *site) named(host string) string {
	return strings.Replace(s.URL, "127.0.0.1", host, 1)
}

// received returns the requests that have come for a path.
func (s *site) received(path string) []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r *http.Request) bool { return r.URL.Path != path })
}

// asProxy returns flags that send all but loopback addresses to this server.
func (s *site) asProxy() []string {
	return []string{
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic", "--disable-features=HttpsUpgrades",
		"--proxy-server=" + s.URL, "--host-resolver-rules=MAP * ~NOTFOUND,EXCLUDE 127.0.0.1,EXCLUDE localhost",
	}
}
