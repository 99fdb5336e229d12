package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

func readJSON(t *testing.T, file string) (value any) {
	t.Helper()
	content, err := os.ReadFile(file)
	must(t, err)
	must(t, json.Unmarshal(content, &value))
	return value
}

func TestTheHARFitsItsSchema(t *testing.T) {
	t.Parallel()
	s, broken := brokenSite(t)
	file := filepath.Join(t.TempDir(), "pages.har")
	setup{}.run(t, 0, "diagnose", broken, s.URL+"/redirect?to="+s.page("/clean", cleanPage), "--har", file, "--fail-on", "never").has("[2/2]")
	compiler := jsonschema.NewCompiler()
	parts, _ := filepath.Glob(filepath.Join(widgets, "har-schema", "lib", "*.json"))
	for _, part := range parts {
		must(t, compiler.AddResource(part, readJSON(t, part)))
	}
	schema, err := compiler.Compile(filepath.Join(widgets, "har-schema", "lib", "har.json"))
	must(t, err)
	har := readJSON(t, file)
	must(t, schema.Validate(har))
	written, _ := json.Marshal(har)
	result{t: t, call: "the HAR", text: string(written)}.has(`"version":"1.2"`, `"status":500`, `"status":302`, `"redirectURL":"`+s.URL+`/clean"`)
}

func TestPageTextStaysTextInReports(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	page := s.page("/", `<script>console.error("<b>bold</b><img src=/fetched onerror=alert(1)> \x1b[2J")</script>`)
	setup{}.run(t, 1, "diagnose", page, "--html", filepath.Join(folder, "report.html")).has("<b>bold</b>").lacks("\x1b")
	s.mux.Handle("/out/", http.StripPrefix("/out/", http.FileServer(http.Dir(folder))))
	a := start(t, setup{})
	a.open(s.URL + "/out/report.html").has("<b>bold</b><img src=/fetched")
	if requests := a.do("query_network", nil).lacks("fetched"); strings.Contains(requests.text, "GET http") {
		t.Errorf("the report isn't self-contained:\n%s", requests.text)
	}
	a.do("diagnose", nil).has("No findings.")
}

func TestDiagnoseExitStatuses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	page := s.page("/", cleanPage)
	setup{config: "[budget]\nrequests = 1\nttfb_ms = 100"}.run(t, 1, "diagnose", page+"?ms=300").has("over the budget of 1", "over the budget of 100ms")
	setup{}.run(t, 1, "diagnose", s.URL+"/absent", "--json").has(`"severity": "error"`, "404")
	setup{}.run(t, 1, "diagnose", s.page("/alert", "<script>alert(1)</script>")).has("dialog")
	setup{}.run(t, 1, "diagnose", s.URL+"/file?name=a.txt").has("a download").lacks("TTFB")
	setup{}.run(t, 1, "diagnose", s.URL+"/api?status=500").has(" 500")
	setup{}.run(t, 0, "diagnose", s.URL+"/redirect?to=/").has("ended at " + page)
	setup{}.run(t, 1, "diagnose", s.page("/stuck", `<link rel=stylesheet href=/><script>fetch("/api?ms=60000")</script>`)).has("has had no answer", "not a stylesheet")
	gone := newSite(t)
	gone.Close()
	setup{}.run(t, 1, "diagnose", gone.URL, page).has("ERR_CONNECTION_REFUSED", "no findings")
	setup{}.run(t, 0, "diagnose", page+"?phone", "--device", "iphone 13", "--cpu", "2", "--network", "fast-4g")
	if sent := s.received("/"); !strings.Contains(sent[len(sent)-1].UserAgent(), "iPhone") {
		t.Errorf("the server saw %s", sent[len(sent)-1].UserAgent())
	}
	setup{}.run(t, 2, "diagnose", "file:///etc/hosts").has("not an http")
	setup{}.run(t, 2, "diagnose", page, "--network", "slow3g").has("slow-3g")
	setup{}.run(t, 2, "diagnose", page, "--html", "no/such/report.html").has("no folder")
}
