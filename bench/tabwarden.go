package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const tabwardenConfig = `[[grant]]
origin = "http://127.0.0.1:*"
allow = "act"
approve = "never"
`

var tabwardenRef = regexp.MustCompile(` (@e\d+)`)

func tabwardenWith(name, settings string, ways map[job][]way) contender {
	return contender{
		name: name,
		command: func(at places) (words, env []string, err error) {
			config := filepath.Join(at.home, "bench.toml")
			return []string{at.tabwarden, "mcp", "--attach", at.endpoint(), "--config", config},
				[]string{"TABWARDEN_HOME=" + filepath.Join(at.home, "data")},
				os.WriteFile(config, []byte(tabwardenConfig+settings), 0o600)
		},
		ref:     tabwardenRef,
		open:    tabwardenOpen,
		prepare: tabwardenOpen,
		ways:    ways,
	}
}

var tabwardenNavigate = []way{{"navigate", func(t *trial) string { return tabwardenOpen(t, t.url) }}}

var tabwarden = tabwardenWith("tabwarden", "", map[job][]way{
	clickJob: {{"click", func(t *trial) string {
		return t.call("browser_click", args{"target": t.ref(t.view, revealButton)})
	}}},
	todoJob:      {{"steps", tabwardenTodo}},
	formJob:      {{"steps", tabwardenForm}},
	firstLookJob: tabwardenNavigate,
	loadJob:      tabwardenNavigate,
	wholeTreeJob: {{"every cursor", tabwardenWhole("browser_accessibility_tree", args{"scope": "page"})}},
	consoleJob:   {{"query", tabwardenWhole("browser_query_console", args{})}},
	networkJob:   {{"query", tabwardenWhole("browser_query_network", args{})}},
	fillJob: {{"type", func(t *trial) string {
		return t.call("browser_type", args{"target": t.ref(t.view, firstField), "text": "Ada"})
	}}},
	screenshotJob: oneCall("browser_screenshot", args{}),
	startJob:      {{"navigate", firstPage}},
	summaryJob:    oneCall("browser_diagnose", args{}),
	floodJob:      {{"wait, query", tabwardenFlood}},
})

// unrecorded shows what recording costs.
var unrecorded = tabwardenWith("tabwarden-unrecorded", "[capabilities]\ndiagnostics = false\n", map[job][]way{loadJob: tabwardenNavigate})

func tabwardenOpen(t *trial, url string) string {
	return t.call("browser_navigate", args{"url": url})
}

func tabwardenTodo(t *trial) string {
	input := t.ref(tabwardenOpen(t, t.url), todoInput)
	var add, finish []args
	for _, todo := range todos {
		add = append(add, args{"do": "type", "target": input, "text": todo, "submit": true})
	}
	view := t.call("browser_steps", args{"steps": add})
	for _, todo := range todosToTick {
		finish = append(finish, args{"do": "click", "target": t.checkboxOf(view, todo)})
	}
	finish = append(finish, args{"do": "click", "target": t.ref(view, todoFilter)})
	return afterChange(view, t.call("browser_steps", args{"steps": finish}))
}

// afterChange returns the text that a reader of a view and then of a change takes to be on the page.
// A result that removes nothing must stand alone.
func afterChange(view, change string) string {
	if !strings.Contains(change, "\n- ") {
		return change
	}
	plain := func(line string) string {
		// The view may be a change itself.
		return strings.TrimLeft(tabwardenRef.ReplaceAllString(line, ""), "+~ ")
	}
	lines := strings.Split(view, "\n")
	for line := range strings.SplitSeq(change, "\n") {
		if gone, removed := strings.CutPrefix(line, "- "); removed {
			lines = slices.DeleteFunc(lines, func(old string) bool { return plain(old) == plain(gone) })
		} else {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "\n")
}

func tabwardenForm(t *trial) string {
	view := tabwardenOpen(t, t.url)
	var fill [][]string
	for _, f := range orderFields {
		fill = append(fill, []string{t.ref(view, f.element()), f.value})
	}
	return t.call("browser_steps", args{"fill": fill, "steps": []args{{"do": "click", "target": t.ref(view, submitButton)}}})
}

// tabwardenWhole follows a result's cursors to its end.
func tabwardenWhole(tool string, first args) func(*trial) string {
	return func(t *trial) string {
		var whole strings.Builder
		for next := first; ; {
			page := strings.TrimSpace(t.call(tool, next))
			whole.WriteString(page + "\n")
			cursor, more := strings.CutPrefix(page[strings.LastIndex(page, "\n")+1:], "cursor: ")
			if !more {
				return whole.String()
			}
			next = args{"cursor": cursor}
		}
	}
}

func tabwardenFlood(t *trial) string {
	tabwardenOpen(t, t.url)
	for part := 1; part <= 10; part++ {
		t.call("browser_wait", args{"text": fmt.Sprintf("part %d done", part), "timeout_ms": 30_000})
	}
	return tabwardenWhole("browser_query_console", args{})(t) + tabwardenWhole("browser_query_network", args{})(t)
}
