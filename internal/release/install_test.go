//go:build release && linux

package main

import (
	"context"
	"debug/elf"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// place is a folder and an environment to run commands in. A nil environment is the test's own.
type place struct {
	*testing.T
	folder      string
	environment []string
}

func (p place) run(words ...string) string {
	p.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = p.folder, p.environment
	text, err := command.CombinedOutput()
	if err != nil {
		p.Fatalf("%q: %v\n%s", words, err, text)
	}
	return string(text)
}

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.2000s", part, text)
		}
	}
}

// clone has what is committed, and nothing else of this checkout.
func clone(t *testing.T) place {
	t.Helper()
	source := place{T: t, folder: t.TempDir()}
	source.run("git", "clone", "file://"+fixtures.Root(), ".")
	return source
}

func TestGoInstallFromAClone(t *testing.T) {
	source, bin := clone(t), t.TempDir()
	source.environment = append(os.Environ(), "GOBIN="+bin)
	// Stamping is Go's default, which GOFLAGS may have switched off.
	source.run("go", "install", "-buildvcs=auto", ".")
	commit := strings.TrimSpace(source.run("git", "rev-parse", "--short=12", "HEAD"))
	tagged := strings.Fields(source.run("git", "tag", "--points-at", "HEAD"))
	must(t, os.RemoveAll(source.folder))
	program := filepath.Join(bin, "tabwarden")
	// A tagged commit goes by its tag.
	if version := strings.Fields(place{T: t}.run(program, "version"))[1]; !strings.HasSuffix(version, commit) && !slices.Contains(tagged, version) {
		t.Errorf("the version is %s, and the commit %s", version, commit)
	}
	doTheMainJob(t, program)
}

func TestTheLinuxArchive(t *testing.T) {
	source, out, here := clone(t), place{T: t, folder: t.TempDir()}, target("linux/"+runtime.GOARCH)
	source.run("go", "run", "./internal/release", "-version", "v9.8.7", "-out", out.folder, string(here))
	must(t, os.RemoveAll(source.folder))
	has(t, out.run("sha256sum", "--check", "SHA256SUMS"), here.archiveName("v9.8.7")+": OK")
	out.run("tar", "-xzf", here.archiveName("v9.8.7"), "--strip-components=1")
	has(t, out.run("cat", "LICENSE", "README.md", "docs/tools.md"), "The tabwarden authors", "# tabwarden", "browser_click")

	program := filepath.Join(out.folder, "tabwarden")
	has(t, out.run(program, "version"), "tabwarden v9.8.7\n")
	binary, err := elf.Open(program)
	must(t, err)
	defer func() { _ = binary.Close() }()
	if binary.Section(".symtab") != nil || binary.Section(".interp") != nil {
		t.Error("the program isn't both stripped and static")
	}
	built, notices := out.run("go", "version", "-m", program), out.run("cat", "THIRD_PARTY_NOTICES.txt")
	has(t, built, "CGO_ENABLED=0", "\tdep\t")
	has(t, notices, "== Go: LICENSE", "PDFium Authors")
	for line := range strings.Lines(built) {
		if words := strings.Fields(line); words[0] == "dep" {
			has(t, notices, "== "+words[1]+" "+words[2]+": ")
		}
	}
	doTheMainJob(t, program)
}

// pathWithoutToolchains links to all on the PATH but Node and Go, since a browser's launcher may be a shell script.
func pathWithoutToolchains(t *testing.T) string {
	t.Helper()
	path := t.TempDir()
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		programs, _ := os.ReadDir(folder)
		for _, each := range programs {
			if !slices.Contains([]string{"node", "nodejs", "npm", "npx", "go"}, each.Name()) {
				// The first of a name wins, as on the PATH.
				_ = os.Symlink(filepath.Join(folder, each.Name()), filepath.Join(path, each.Name()))
			}
		}
	}
	return path
}

func doTheMainJob(t *testing.T, program string) {
	t.Helper()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprint(w, `<!doctype html><button onclick="this.after('Total: ' + 6 * 7)">Add</button><script>console.error("No stock")</script>`)
	}))
	defer site.Close()
	home := t.TempDir()
	flags, _ := json.Marshal(fixtures.OfflineFlags)
	must(t, os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, "[browser]\nargs = %s", flags), 0o600))
	user := place{t, t.TempDir(), []string{"PATH=" + pathWithoutToolchains(t), "HOME=" + t.TempDir(), "TABWARDEN_HOME=" + home}}

	has(t, user.run(program, "diagnose", site.URL, "--fail-on", "never"), "No stock")

	user.run(program, "extension", "panel")
	has(t, user.run("cat", "panel/manifest.json"), `"side_panel"`)

	defer user.run(program, "stop")
	has(t, user.run(program, "call", "navigate", "url="+site.URL), `button "Add"`)
	has(t, user.run(program, "call", "click", `target=button "Add"`), "Total: 42")

	agent, err := client.NewStdioMCPClientWithOptions(program, nil, nil, transport.WithCommandFunc(user.mcpCommand))
	must(t, err)
	defer func() { _ = agent.Close() }()
	_, err = agent.Initialize(t.Context(), mcp.InitializeRequest{})
	must(t, err)
	call := func(tool, argument, value string) string {
		result, err := agent.CallTool(t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: map[string]any{argument: value}}})
		must(t, err)
		return mcp.GetTextFromContent(result.Content[0])
	}
	has(t, call("browser_navigate", "url", site.URL), `button "Add"`)
	has(t, call("browser_click", "target", `button "Add"`), "Total: 42")
}

func (p place) mcpCommand(ctx context.Context, program string, _, _ []string) (*exec.Cmd, error) {
	command := exec.CommandContext(ctx, program, "mcp")
	command.Dir, command.Env = p.folder, p.environment
	return command, nil
}
