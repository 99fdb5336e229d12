package e2e

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

var update = flag.Bool("update", false, "rewrite testdata/tools.json")

type listedTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	InputSchema map[string]any `json:"inputSchema"`
	Annotations map[string]any `json:"annotations"`
}

// listTools reads the listing as it is on the wire, which the client's own types would tidy.
func listTools(t *testing.T, a *agent) []listedTool {
	t.Helper()
	answer, err := a.client.GetTransport().SendRequest(t.Context(), transport.JSONRPCRequest{JSONRPC: "2.0", ID: mcp.NewRequestId("list"), Method: "tools/list"})
	must(t, err)
	var listed struct{ Tools []listedTool }
	must(t, json.Unmarshal(answer.Result, &listed))
	if len(listed.Tools) == 0 {
		t.Fatalf("no tools are listed: %v", answer.Error)
	}
	return listed.Tools
}

func TestToolSchemas(t *testing.T) {
	t.Parallel()
	tools := listTools(t, start(t, setup{config: everyCapability}))
	got, _ := json.MarshalIndent(tools, "", "  ")
	if *update {
		must(t, os.WriteFile("testdata/tools.json", append(got, '\n'), 0o600))
	}
	if want, _ := os.ReadFile("testdata/tools.json"); !bytes.Equal(got, bytes.TrimSpace(want)) {
		t.Error("the tools differ from testdata/tools.json. If that is meant: go test ./internal/e2e -run TestToolSchemas -update")
	}
	reference, err := os.ReadFile("../../docs/tools.md")
	must(t, err)
	for _, tool := range tools {
		if !regexp.MustCompile(`^[a-z_]{1,40}$`).MatchString(tool.Name) || tool.Description == "" || len(tool.Description) > 1024 || tool.InputSchema["type"] != "object" {
			t.Errorf("%s: clients would reject its name, description or top level", tool.Name)
		}
		lintSchema(t, tool.Name, tool.InputSchema)
		row := regexp.MustCompile("(?m)^\\| `" + tool.Name + "`.*").Find(reference)
		for argument := range tool.InputSchema["properties"].(map[string]any) {
			if argument != "tab" && !bytes.Contains(row, []byte("`"+argument+"`")) {
				t.Errorf("docs/tools.md lacks %s of %s", argument, tool.Name)
			}
		}
	}
}

// lintSchema allows only what Anthropic's, OpenAI's and Gemini's APIs all take.
func lintSchema(t *testing.T, path string, schema map[string]any) {
	t.Helper()
	for keyword := range schema {
		if !slices.Contains([]string{"type", "description", "enum", "items", "properties", "required"}, keyword) {
			t.Errorf("%s uses %s", path, keyword)
		}
	}
	kind, isOneType := schema["type"].(string)
	properties, _ := schema["properties"].(map[string]any)
	items, hasItems := schema["items"].(map[string]any)
	if !isOneType || (kind == "object" && len(properties) == 0) || (kind == "array" && !hasItems) || (schema["enum"] != nil && kind != "string") {
		t.Errorf("%s needs one type, with its properties or items", path)
	}
	for name, property := range properties {
		lintSchema(t, path+"."+name, property.(map[string]any))
	}
	if hasItems {
		lintSchema(t, path+"[]", items)
	}
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	a := start(t, setup{})
	for _, c := range []struct {
		tool      string
		arguments args
		says      string
	}{
		{"click", args{}, "exactly one of"},
		{"click", args{"traget": "button"}, `Did you mean "target"?`},
		{"click", args{"target": "Save"}, `button "Save"`},
		{"click", args{"target": "button Save"}, "double quotes"},
		{"click", args{"target": "button", "count": 9}, "from 0 to 3"},
		{"click", args{"target": "button", "button": "rigth"}, `"right"`},
		{"click", args{"x": 1}, "go together"},
		{"type", args{"target": "textbox"}, "text and secret"},
		{"type", args{"target": "textbox", "text": 5}, "type string"},
		{"select", args{"target": "combobox", "values": "Red"}, "array of strings"},
		{"dialog", args{}, "accept is missing"},
		{"navigate", args{"url": "/cart"}, "whole URL"},
		{"navigate", args{"url": "two words"}, "not a valid URL"},
		{"wait", args{"timeout_ms": 100}, "exactly one of"},
		{"steps", args{"steps": []args{{"target": "button"}}}, `needs "do"`},
	} {
		a.fails("bad_input", c.tool, c.arguments).has(c.says)
	}
	a.fails("too_large", "type", args{"target": "textbox", "text": strings.Repeat("x", 2<<20)})
	if a.leftovers() > 0 {
		t.Error("bad input started a browser")
	}
}
