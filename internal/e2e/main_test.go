package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fixtures"
)

var binary, chromium, widgets, pythonDocs string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "e2e-")
	if err == nil {
		err = setUp(folder)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, "can't run the tests:", err)
	}
	_ = os.RemoveAll(folder)
	os.Exit(status)
}

func setUp(folder string) (err error) {
	if err := shutOutProviders(); err != nil {
		return err
	}
	var flags []string
	if build, _ := debug.ReadBuildInfo(); slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	if chromium, err = cdp.Find(""); err != nil {
		return err
	}
	if binary, err = fixtures.Build(folder, flags...); err != nil {
		return err
	}
	if widgets, err = fixtures.Widgets(); err != nil {
		return err
	}
	pythonDocs, err = fixtures.PythonDocs()
	return err
}

// shutOutProviders keeps the keys and the Ollama of whoever runs the tests from being used. This Ollama has no model.
func shutOutProviders() error {
	for _, variable := range append([]string{"OPENAI_BASE_URL"}, config.KeyVariables...) {
		_ = os.Unsetenv(variable)
	}
	empty := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, `{"models":[]}`) }))
	return os.Setenv("OLLAMA_HOST", empty.URL)
}
