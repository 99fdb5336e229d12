package cdp

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// Find returns the configured browser's executable or, with none configured, the first one installed.
func Find(configured string) (string, error) {
	if configured != "" {
		found, err := exec.LookPath(configured)
		if err != nil {
			return "", fault.New(fault.BrowserGone, "browser.path can't be run (%v). Correct it, or leave it empty to search the usual places.", err)
		}
		return found, nil
	}
	for _, candidate := range usualPlaces() {
		if found, err := exec.LookPath(candidate); err == nil {
			return found, nil
		}
	}
	return "", fault.New(fault.BrowserGone, "no Chrome, Chromium or Edge was found on PATH or in the usual places. "+
		"Install one (on Debian: apt-get install chromium), set browser.path in the config, or use --attach URL.")
}

func usualPlaces() []string {
	places := []string{"google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "chrome", "microsoft-edge", "microsoft-edge-stable", "msedge"}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge"} {
			for _, root := range []string{"/", os.Getenv("HOME")} {
				places = append(places, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				places = append(places, filepath.Join(os.Getenv(root), program))
			}
		}
	default:
		// MCP clients often start servers with a bare PATH.
		places = append(places, "/opt/google/chrome/chrome", "/usr/bin/chromium", "/snap/bin/chromium", "/opt/microsoft/msedge/msedge")
	}
	return places
}
