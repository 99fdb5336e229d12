package e2e

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/tabwarden/tabwarden/cdp"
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
