package main

import (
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

var tabwarden = contender{
	name: "tabwarden",
	command: func(at places) (words, env []string, err error) {
		config := filepath.Join(at.home, "bench.toml")
		return []string{at.tabwarden, "mcp", "--attach", at.endpoint(), "--config", config},
			[]string{"TABWARDEN_HOME=" + filepath.Join(at.home, "data")},
			os.WriteFile(config, []byte(tabwardenConfig), 0o600)
	},
	ref:     tabwardenRef,
	open:    tabwardenOpen,
	prepare: tabwardenOpen,
	ways: map[job][]way{
		clickJob: {{"click", func(t *trial) string {
			return t.call("browser_click", args{"target": t.ref(t.view, revealButton)})
		}}},
		todoJob:      {{"steps", tabwardenTodo}},
		formJob:      {{"steps", tabwardenForm}},
		firstLookJob: {{"navigate", func(t *trial) string { return tabwardenOpen(t, t.url) }}},
		wholeTreeJob: {{"every cursor", tabwardenTree}},
	},
}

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

func tabwardenTree(t *trial) string {
	var tree strings.Builder
	for next := (args{"scope": "page"}); ; {
		page := strings.TrimSpace(t.call("browser_accessibility_tree", next))
		tree.WriteString(page + "\n")
		cursor, more := strings.CutPrefix(page[strings.LastIndex(page, "\n")+1:], "cursor: ")
		if !more {
			return tree.String()
		}
		next = args{"cursor": cursor}
	}
}
