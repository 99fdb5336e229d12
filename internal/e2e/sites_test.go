package e2e

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"testing"
)

func TestSelfSignedCertificateForOneOrigin(t *testing.T) {
	t.Parallel()
	trusted, other := unstartedSite(t), unstartedSite(t)
	for _, s := range []*site{trusted, other} {
		s.Config.ErrorLog = log.New(io.Discard, "", 0)
		s.StartTLS()
		s.page("/", `<p id=o></p><script>fetch('/api?text=Secure').then(r=>r.text()).then(t=>o.textContent=t)</script>`)
	}
	start(t, setup{}).fails("navigation_failed", "navigate", args{"url": trusted.URL}).has("ERR_CERT_AUTHORITY_INVALID", "accept_self_signed")

	a := start(t, setup{config: fmt.Sprintf("[[site]]\norigin = %q\naccept_self_signed = true", trusted.URL)})
	a.open(trusted.URL).has("Secure")
	a.fails("navigation_failed", "navigate", args{"url": other.URL}).has("ERR_CERT_AUTHORITY_INVALID")
	a.fails("navigation_failed", "navigate", args{"url": trusted.named("other.test")}).has("ERR_CERT_")
}

func TestCredentialsGoToTheirOriginOnly(t *testing.T) {
	t.Parallel()
	staging, other := newSite(t), newSite(t)
	other.page("/", "<p>Other</p>")
	staging.mux.HandleFunc("/private", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ada" || password != shopPassword || r.Header.Get("X-Api-Key") != "key-5577" {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprintf(w, "<html><p>Welcome %s %s</p><script>fetch('/api');fetch('%s/api',{mode:'no-cors'})</script>", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"), other.URL)
	})
	start(t, setup{}).fails("navigation_failed", "navigate", args{"url": staging.URL + "/private"}).has("basic_auth")

	s := setup{env: []string{"SHOP_PASSWORD=" + shopPassword, "API_KEY=key-5577"}, config: shopSecret + fmt.Sprintf(`
[secrets.api_key]
env = "API_KEY"
origins = [%q]

[[site]]
origin = %[1]q
basic_auth = { user = "ada", secret = "shop_password" }
headers = { "X-Api-Key" = "api_key" }
`, staging.URL)}
	a := start(t, s)
	a.open(staging.URL + "/private").has("Welcome Basic [hidden]").lacks("key-5577")
	a.open(staging.URL + "/redirect?to=" + other.URL).has("Other")
	if staging.received("/api")[0].Header.Get("X-Api-Key") == "" {
		t.Error("the page's own request lacked the header")
	}
	for _, r := range []*http.Request{other.received("/")[0], other.received("/api")[0]} {
		if r.Header.Get("X-Api-Key")+r.Header.Get("Authorization") != "" {
			t.Errorf("credentials went to %s", r.URL)
		}
	}
	s.run(t, 0, "doctor").has("ok    secret     api_key from API_KEY", "ok    site       "+staging.URL).lacks("key-5577")
}
