//go:build conformance

package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// The suite needs Node 22 or later.
func TestMCPConformance(t *testing.T) {
	modules, err := fixtures.InstallNPM(filepath.Join("testdata", "conformance"))
	must(t, err)
	s := serve(t, setup{}, "--attach", startChrome(t, nil).endpoint)
	token := s.token("suite")
	// The suite can't send a header. This adds the token, and swaps its own address for the server's and nothing else.
	var front *httptest.Server
	front = httptest.NewServer(&httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) {
		own := strings.NewReplacer(front.Listener.Addr().String(), s.address)
		r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = "http", s.address, own.Replace(r.In.Host)
		r.Out.Header.Set("Authorization", "Bearer "+token)
		if origin := r.In.Header.Get("Origin"); origin != "" {
			r.Out.Header.Set("Origin", own.Replace(origin))
		}
	}, ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }})
	defer front.Close()
	for _, scenario := range []string{"server-initialize", "ping", "tools-list", "logging-set-level", "server-sse-multiple-streams", "dns-rebinding-protection"} {
		command := exec.Command("node", filepath.Join(modules, ".bin", "conformance"), "server", "--url", front.URL+"/mcp", "--scenario", scenario)
		output, err := command.CombinedOutput()
		if err != nil || !strings.Contains(string(output), ", 0 failed, 0 warnings") || strings.Contains(string(output), "Passed: 0/") {
			t.Errorf("%s: %v\n%s", scenario, err, output)
		}
	}
}
