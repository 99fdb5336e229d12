package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tabwarden/tabwarden/"

// layers go from the browser up to the caller. A package imports only those before it.
var layers = []string{"cdp", "a11y", "diagnostics", "guards", "internal/watch", "actions", "mcp", "internal/attach", "internal/agent", "internal/api", "internal/report", "internal/cli"}

var bans = []struct{ imported, except, reason string }{
	{"github.com/chromedp/", "cdp", "only cdp speaks the protocol"},
	{"github.com/mark3labs/mcp-go", "mcp", "tools are defined once, apart from any transport"},
	{"github.com/anthropics/", "internal/model", "the agent knows one form of conversation"},
	{"github.com/openai/", "internal/model", "the agent knows one form of conversation"},
	{"github.com/ollama/", "internal/model", "the agent knows one form of conversation"},
	{"google.golang.org/genai", "internal/model", "the agent knows one form of conversation"},
}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	seen := 0
	for line := range strings.Lines(string(listing)) {
		words := strings.Fields(line)
		importer, isOurs := strings.CutPrefix(words[0], module)
		if !isOurs {
			continue
		}
		seen++
		for _, imported := range words[1:] {
			if layer := slices.Index(layers, strings.TrimPrefix(imported, module)); layer >= 0 && layer >= slices.Index(layers, importer) {
				t.Errorf("%s imports %s, which lies above it", importer, imported)
			}
			for _, ban := range bans {
				if strings.HasPrefix(imported, ban.imported) && importer != ban.except {
					t.Errorf("%s imports %s: %s", importer, imported, ban.reason)
				}
			}
		}
	}
	if seen < len(layers) {
		t.Errorf("only %d packages were checked", seen)
	}
}
