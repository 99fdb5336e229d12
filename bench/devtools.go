package main

import (
	"path/filepath"
	"regexp"
	"strings"
)

var devtools = contender{
	name: "chrome-devtools",
	command: func(at places) (words, env []string, err error) {
		program := filepath.Join(at.peers, ".bin", "chrome-devtools-mcp")
		// Without page ids its schemas and calls are shorter.
		return []string{"node", program, "--browserUrl=" + at.endpoint(), "--no-usage-statistics", "--no-performance-crux", "--no-page-id-routing"},
			[]string{"CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS=1", "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS=1"}, nil
	},
	ref:     regexp.MustCompile(`uid=(\w+)`),
	open:    devtoolsOpen,
	prepare: devtoolsFirstLook,
	ways: map[job][]way{
		clickJob:      {{"click with snapshot", func(t *trial) string { return devtoolsClickAndSee(t, t.ref(t.view, revealButton)) }}},
		todoJob:       {{"type_text, fill_form", devtoolsTodo}},
		formJob:       {{"fill_form", devtoolsForm}},
		firstLookJob:  {{"navigate, snapshot", func(t *trial) string { return devtoolsFirstLook(t, t.url) }}},
		fillJob:       {{"fill", func(t *trial) string { return t.call("fill", args{"uid": t.ref(t.view, firstField), "value": "Ada"}) }}},
		screenshotJob: oneCall("take_screenshot", args{"format": "jpeg"}),
		startJob:      {{"navigate, snapshot", firstPage}},
		consoleJob:    oneCall("list_console_messages", args{}),
		networkJob:    oneCall("list_network_requests", args{}),
		wholeTreeJob:  {{"snapshot", devtoolsTree}},
	},
}

func devtoolsOpen(t *trial, url string) string { return t.call("navigate_page", args{"url": url}) }

func devtoolsTree(t *trial) string { return t.call("take_snapshot", args{}) }

func devtoolsFirstLook(t *trial, url string) string {
	devtoolsOpen(t, url)
	return devtoolsTree(t)
}

func devtoolsClickAndSee(t *trial, uid string) string {
	return t.call("click", args{"uid": uid, "includeSnapshot": true})
}

func devtoolsTodo(t *trial) string {
	// The first look shows that the input has the focus.
	t.ref(devtoolsFirstLook(t, t.url), todoInput+" focusable focused")
	t.call("type_text", args{"text": strings.Join(todos, "\n"), "submitKey": "Enter"})
	view := devtoolsTree(t)
	var boxes []args
	for _, todo := range todosToTick {
		boxes = append(boxes, args{"uid": t.checkboxOf(view, todo), "value": "true"})
	}
	t.call("fill_form", args{"elements": boxes})
	return devtoolsClickAndSee(t, t.ref(view, todoFilter))
}

func devtoolsForm(t *trial) string {
	view := devtoolsFirstLook(t, t.url)
	var elements []args
	for _, f := range orderFields {
		elements = append(elements, args{"uid": t.ref(view, f.element()), "value": f.value})
	}
	t.call("fill_form", args{"elements": elements})
	return t.lookUntil(isConfirmed, devtoolsClickAndSee(t, t.ref(view, submitButton)), func() string { return devtoolsTree(t) })
}
