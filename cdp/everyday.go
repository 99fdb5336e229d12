package cdp

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var errNoEveryday = fault.New(fault.BrowserGone, "no everyday Chrome or Edge is running with remote debugging on. Start it. The first time, switch that on at "+
	"chrome://inspect/#remote-debugging (in Edge, edge://inspect/#remote-debugging). Then click Allow when it asks.")

// FindEveryday returns the endpoint of the person's own running browser: of several, the one that started last.
func FindEveryday() (endpoint string, err error) {
	var newest time.Time
	for _, profile := range everydayProfiles() {
		file := filepath.Join(profile, "DevToolsActivePort")
		content, _ := os.ReadFile(file)
		info, err := os.Stat(file)
		lines := strings.Fields(string(content))
		if err != nil || len(lines) != 2 || !strings.HasPrefix(lines[1], "/") || !info.ModTime().After(newest) {
			continue
		}
		// The file outlives its browser. A bare connection prompts nobody.
		address := net.JoinHostPort("127.0.0.1", lines[0])
		if connection, err := net.DialTimeout("tcp", address, time.Second); err == nil {
			_ = connection.Close()
			endpoint, newest = "ws://"+address+lines[1], info.ModTime()
		}
	}
	if endpoint == "" {
		return "", errNoEveryday
	}
	return endpoint, nil
}

func everydayProfiles() []string {
	base, _ := os.UserConfigDir()
	home, _ := os.UserHomeDir()
	profiles := []string{"google-chrome", "google-chrome-beta", "google-chrome-unstable", "chromium", "microsoft-edge"}
	switch runtime.GOOS {
	case "darwin":
		profiles = []string{"Google/Chrome", "Google/Chrome Beta", "Google/Chrome Canary", "Chromium", "Microsoft Edge"}
	case "windows":
		base, profiles = os.Getenv("LocalAppData"), []string{"Google/Chrome/User Data", "Google/Chrome Beta/User Data", "Chromium/User Data", "Microsoft/Edge/User Data"}
	}
	for i, profile := range profiles {
		profiles[i] = filepath.Join(base, profile)
	}
	return append(profiles, filepath.Join(home, "snap/chromium/common/chromium"), filepath.Join(home, ".var/app/com.google.Chrome/config/google-chrome"))
}
