package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestCases runs testdata/cases/*.txt. Each file has one browser, and each case in it one page:
//
//	== name                  starts a case; the lines that follow are its page, which is opened
//	-- /path                 starts another page or script that it needs
//	> tool target | key=v    makes a call; @{button "Save"} is the ref last given for that line
//	! code                   the call fails with this code (otherwise it must succeed)
//	+ text                   the result shows this; @e stands for any ref, \n for a line break
//	- text                   the result doesn't show this
//
// Expectations before the first call apply to the view that opening the page returned.
func TestCases(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("testdata/cases/*.txt")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			t.Parallel()
			content, err := os.ReadFile(file)
			must(t, err)
			a, s := start(t, setup{}), newSite(t)
			for _, text := range strings.Split("\n"+string(content), "\n== ")[1:] {
				name, body, _ := strings.Cut(text, "\n")
				t.Run(name, func(t *testing.T) { runCase(a.in(t), s, body) })
			}
		})
	}
}

var (
	scriptStart = regexp.MustCompile(`(?m)^[>+!-] `)
	refOfLine   = regexp.MustCompile(`@\{(.*?)\}`)
	namedValue  = regexp.MustCompile(`^([a-z_]+)=(.*)$`)
)

func runCase(a *agent, s *site, body string) {
	split := scriptStart.FindStringIndex(body)[0]
	pages := strings.Split(body[:split], "\n-- ")
	for _, page := range pages[1:] {
		path, html, _ := strings.Cut(page, "\n")
		s.page(path, html)
	}
	last := a.do("tabs", args{"action": "open", "url": s.page("/case", pages[0])})
	defer a.call("tabs", args{"action": "close"})

	lines := strings.Split(strings.ReplaceAll(strings.TrimSpace(body[split:]), "PORT", s.port()), "\n")
	for i, line := range lines {
		text := strings.ReplaceAll(line[2:], `\n`, "\n")
		switch line[0] {
		case '+':
			last.has(text)
		case '-':
			last.lacks(text)
		case '>':
			tool, arguments := parseCall(a, line[2:])
			if i+1 < len(lines) && lines[i+1][0] == '!' {
				last = a.fails(lines[i+1][2:], tool, arguments)
			} else {
				last = a.do(tool, arguments)
			}
		}
	}
}

func parseCall(a *agent, line string) (string, args) {
	line = refOfLine.ReplaceAllStringFunc(line, func(found string) string { return a.ref(found[2 : len(found)-1]) })
	tool, rest, _ := strings.Cut(line, " ")
	arguments := args{}
	for part := range strings.SplitSeq(rest, " | ") {
		found := namedValue.FindStringSubmatch(part)
		switch {
		case part == "":
		case found == nil || found[1] == "css":
			arguments["target"] = part
		case found[1] != "text" && found[1] != "keys" && json.Valid([]byte(found[2])):
			arguments[found[1]] = json.RawMessage(found[2])
		default:
			arguments[found[1]] = strings.ReplaceAll(found[2], `\n`, "\n")
		}
	}
	return tool, arguments
}
