package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

func playwrightIn(name string, ways map[job][]way, flags ...string) contender {
	return contender{
		name: name,
		command: func(at places) (words, env []string, err error) {
			program := filepath.Join(at.peers, "@playwright", "mcp", "cli.js")
			return append([]string{"node", program, "--cdp-endpoint", at.endpoint()}, flags...), nil, nil
		},
		ref:  regexp.MustCompile(`\[ref=(\w+)\]`),
		open: playwrightOpen,
		prepare: func(t *trial, url string) string {
			return playwrightLook(t, playwrightOpen(t, url), "")
		},
		ways: ways,
	}
}

var playwright = playwrightIn("playwright", map[job][]way{
	clickJob:     {{"click, its snapshot", playwrightClick}},
	todoJob:      {{"type, its snapshots", playwrightTodo}},
	formJob:      {{"fill_form, its snapshots", playwrightForm}},
	firstLookJob: {{"navigate, its snapshot", playwrightFirstLook}},
	wholeTreeJob: {{"snapshot", playwrightTree}},
})

var playwrightTuned = playwrightIn("playwright-tuned", map[job][]way{
	clickJob:     {{"click, scoped snapshot", playwrightClick}, {byCode, playwrightClickByCode}},
	todoJob:      {{"type, scoped snapshot", playwrightTodo}, {byCode, playwrightTodoByCode}},
	formJob:      {{"fill_form, scoped snapshot", playwrightForm}, {byCode, playwrightFormByCode}},
	firstLookJob: {{"navigate, snapshot", playwrightFirstLook}, {"navigate, shallow snapshot", playwrightShallowLook}},
	wholeTreeJob: {{"snapshot", playwrightTree}},
	fillJob: {{"type", func(t *trial) string {
		return t.call("browser_type", args{"target": t.ref(t.view, firstField), "text": "Ada"})
	}}},
	screenshotJob: oneCall("browser_take_screenshot", args{"type": "jpeg", "scale": "css"}),
	startJob:      {{"navigate, snapshot", firstPage}},
	consoleJob:    oneCall("browser_console_messages", args{"level": "info"}),
	networkJob:    oneCall("browser_network_requests", args{"static": true}),
}, "--timeout-settle", "0", "--snapshot-mode", "none", "--codegen", "none")

func playwrightOpen(t *trial, url string) string {
	return t.call("browser_navigate", args{"url": url})
}

var snapshotLink = regexp.MustCompile(`\[Snapshot\]\((.+?)\)`)

// playwrightLook sees the page after an action. By default the action has left a snapshot in a file,
// and reading it counts as a call. Otherwise it asks for one, of scope if that is set.
func playwrightLook(t *trial, afterAction, scope string) string {
	if link := snapshotLink.FindStringSubmatch(afterAction); link != nil {
		start := time.Now()
		snapshot, err := os.ReadFile(filepath.Join(t.server.at.home, link[1]))
		if err != nil {
			t.failf("read the snapshot: %w", err)
		}
		t.record("(read file)", link[1], string(snapshot), time.Since(start))
		return string(snapshot)
	}
	if scope == "" {
		return playwrightTree(t)
	}
	return t.call("browser_snapshot", args{"target": scope})
}

func playwrightTree(t *trial) string { return t.call("browser_snapshot", args{}) }

func playwrightFirstLook(t *trial) string { return playwrightLook(t, playwrightOpen(t, t.url), "") }

// playwrightShallowLook goes just deep enough for the pages' titles.
func playwrightShallowLook(t *trial) string {
	playwrightOpen(t, t.url)
	return t.call("browser_snapshot", args{"depth": 4})
}

func playwrightClick(t *trial) string {
	clicked := t.call("browser_click", args{"target": t.ref(t.view, revealButton)})
	return playwrightLook(t, clicked, t.ref(t.view, "- status"))
}

func playwrightTodo(t *trial) string {
	input := t.ref(playwrightFirstLook(t), todoInput)
	var last string
	for _, todo := range todos {
		last = t.call("browser_type", args{"target": input, "text": todo, "submit": true})
	}
	view := playwrightLook(t, last, "")
	var boxes []args
	for _, todo := range todosToTick {
		boxes = append(boxes, args{"target": t.checkboxOf(view, todo), "name": todo, "type": "checkbox", "value": "true"})
	}
	t.call("browser_fill_form", args{"fields": boxes})
	last = t.call("browser_click", args{"target": t.ref(view, todoFilter)})
	list := t.ref(view, "- list ")
	return t.lookUntil(isFiltered, playwrightLook(t, last, list), func() string { return playwrightLook(t, "", list) })
}

func playwrightForm(t *trial) string {
	view := playwrightFirstLook(t)
	var fields []args
	for _, f := range orderFields {
		fields = append(fields, args{"target": t.ref(view, f.element()), "name": f.label, "type": f.role, "value": f.value})
	}
	t.call("browser_fill_form", args{"fields": fields})
	clicked := t.call("browser_click", args{"target": t.ref(view, submitButton)})
	status := t.ref(view, "- status")
	return t.lookUntil(isConfirmed, playwrightLook(t, clicked, status), func() string { return playwrightLook(t, "", status) })
}

// playwrightRun is Playwright's nearest thing to a batch. The code runs in the server and gives
// trusted input; $ finds an element by its ref.
func playwrightRun(t *trial, format string, values ...any) string {
	code := "async p=>{const $=r=>p.locator('aria-ref='+r);" + fmt.Sprintf(format, values...) + "}"
	return t.call("browser_run_code_unsafe", args{"code": code})
}

func playwrightClickByCode(t *trial) string {
	return playwrightRun(t, "await $('%s').click();return $('%s').innerText()", t.ref(t.view, revealButton), t.ref(t.view, "- status"))
}

func playwrightTodoByCode(t *trial) string {
	input := t.ref(playwrightFirstLook(t), todoInput)
	playwrightRun(t, "for(const t of ['%s']){await $('%s').fill(t);await p.keyboard.press('Enter')}", strings.Join(todos, "','"), input)
	view := playwrightTree(t)
	var targets []string
	for _, todo := range todosToTick {
		targets = append(targets, t.checkboxOf(view, todo))
	}
	targets = append(targets, t.ref(view, todoFilter))
	list := t.ref(view, "- list ")
	seen := playwrightRun(t, "for(const r of ['%s'])await $(r).click();return $('%s').innerText()", strings.Join(targets, "','"), list)
	return t.lookUntil(isFiltered, seen, func() string { return playwrightLook(t, "", list) })
}

func playwrightFormByCode(t *trial) string {
	view := playwrightFirstLook(t)
	var texts, others []string
	for _, f := range orderFields {
		switch ref := t.ref(view, f.element()); f.role {
		case "combobox":
			others = append(others, fmt.Sprintf("await $('%s').selectOption('%s');", ref, f.value))
		case "checkbox":
			others = append(others, fmt.Sprintf("await $('%s').check();", ref))
		default:
			texts = append(texts, fmt.Sprintf("%s:'%s'", ref, f.value))
		}
	}
	return playwrightRun(t, "for(const[r,v]of Object.entries({%s}))await $(r).fill(v);%sawait $('%s').click();return p.getByText('%s').innerText()",
		strings.Join(texts, ","), strings.Join(others, ""), t.ref(view, submitButton), confirmation)
}

const byCode = "run_code"
