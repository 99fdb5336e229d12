package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

func agentBrowserIn(name string, ways map[job][]way, flags ...string) contender {
	return contender{
		name: name,
		command: func(at places) (words, env []string, err error) {
			// The native binary, as its install script would link it: the Node wrapper only adds memory.
			platform := runtime.GOOS + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
			program := filepath.Join(at.peers, "agent-browser", "bin", "agent-browser-"+platform)
			return append([]string{program, "mcp"}, flags...),
				[]string{"AGENT_BROWSER_CDP=" + at.port, "AGENT_BROWSER_NO_VERSION_CHECK=1", "AGENT_BROWSER_SOCKET_DIR=" + at.home},
				os.Chmod(program, 0o755)
		},
		pidFiles: "*.pid",
		ref:      regexp.MustCompile(`ref=(e\d+)`),
		open:     agentOpen,
		prepare: func(t *trial, url string) string {
			agentOpen(t, url)
			return agentTree(t)
		},
		ways: ways,
	}
}

var agentBrowser = agentBrowserIn("agent-browser", map[job][]way{
	clickJob:     {{"click, get_text", agentClick}},
	todoJob:      {{"type, get_text", agentTodo}},
	formJob:      {{"fill, get_text", agentForm}},
	firstLookJob: {{"open, interactive snapshot", agentFirstLook}},
	fillJob: {{"fill", func(t *trial) string {
		return t.call("agent_browser_fill", args{"selector": agentRef(t, t.view, firstField), "text": "Ada"})
	}}},
	screenshotJob: oneCall("agent_browser_screenshot", args{"format": "jpeg"}),
	startJob:      {{"open, snapshot", firstPage}},
	wholeTreeJob:  {{"compact snapshot", agentTree}},
})

// agentBrowserBatch is quicker and wordier. Its batch tool isn't in the default set.
var agentBrowserBatch = agentBrowserIn("agent-browser-batch", map[job][]way{
	clickJob:   {{"click, get text", agentClickByBatch}},
	todoJob:    {{"fill, get text", agentTodoByBatch}},
	formJob:    {{"fill, wait", agentFormByBatch(command{"wait", "--text", confirmation})}, {"fill, look again", agentFormByBatch()}},
	consoleJob: oneCall("agent_browser_console", args{"clear": false}),
	networkJob: oneCall("agent_browser_network_requests", args{}),
}, "--tools", "core,debug,network")

// These selectors say no more than the roles in a snapshot do.
const statusSelector, listSelector = "[role=status]", "ul"

func agentRef(t *trial, view, element string) string { return "@" + t.ref(view, element) }

func agentOpen(t *trial, url string) string { return t.call("agent_browser_open", args{"url": url}) }

func agentFirstLook(t *trial) string {
	agentOpen(t, t.url)
	return t.call("agent_browser_snapshot", args{})
}

func agentTree(t *trial) string {
	return t.call("agent_browser_snapshot", args{"interactive": false, "compact": true})
}

func agentReader(t *trial, selector string) func() string {
	return func() string { return t.call("agent_browser_get_text", args{"selector": selector}) }
}

func agentClickOn(t *trial, ref string) { t.call("agent_browser_click", args{"selector": ref}) }

func agentClick(t *trial) string {
	agentClickOn(t, agentRef(t, t.view, revealButton))
	return agentReader(t, statusSelector)()
}

func agentTodo(t *trial) string {
	input := agentRef(t, agentFirstLook(t), todoInput)
	t.call("agent_browser_type", args{"selector": input, "text": strings.Join(todos, "\n") + "\n"})
	view := agentTree(t) // the interactive one leaves out which box is which
	for _, todo := range todosToTick {
		agentClickOn(t, "@"+t.checkboxOf(view, todo))
	}
	agentClickOn(t, agentRef(t, view, todoFilter))
	read := agentReader(t, listSelector)
	return t.lookUntil(isFiltered, read(), read)
}

func agentForm(t *trial) string {
	view := agentFirstLook(t)
	for _, f := range orderFields {
		switch ref := agentRef(t, view, f.element()); f.role {
		case "combobox":
			t.call("agent_browser_select", args{"selector": ref, "values": []string{f.value}})
		case "checkbox":
			agentClickOn(t, ref)
		default:
			t.call("agent_browser_fill", args{"selector": ref, "text": f.value})
		}
	}
	agentClickOn(t, agentRef(t, view, submitButton))
	// The interactive snapshot showed no status region to narrow this to.
	return t.lookUntil(isConfirmed, "", agentReader(t, "body"))
}

type command = []string

// agentBatch returns what the last command saw.
func agentBatch(t *trial, commands ...command) string {
	var replies []struct {
		Result struct{ Snapshot, Text string }
	}
	reply := t.call("agent_browser_batch", args{"commands": commands})
	if json.Unmarshal([]byte(reply), &replies) != nil || len(replies) != len(commands) {
		t.failf("the batch answered: %s", abridge(reply, 300))
		return ""
	}
	last := replies[len(replies)-1].Result
	return last.Snapshot + last.Text
}

func agentClickByBatch(t *trial) string {
	return agentBatch(t, command{"click", agentRef(t, t.view, revealButton)}, command{"get", "text", statusSelector})
}

func agentFirstLookByBatch(t *trial) string {
	return agentBatch(t, command{"open", t.url}, command{"snapshot", "-i"})
}

func agentTodoByBatch(t *trial) string {
	input := agentRef(t, agentFirstLookByBatch(t), todoInput)
	var add, finish []command
	for _, todo := range todos {
		add = append(add, command{"fill", input, todo}, command{"press", "Enter"})
	}
	view := agentBatch(t, append(add, command{"snapshot", "-c"})...)
	for _, todo := range todosToTick {
		finish = append(finish, command{"click", "@" + t.checkboxOf(view, todo)})
	}
	finish = append(finish, command{"click", agentRef(t, view, todoFilter)}, command{"get", "text", listSelector})
	return t.lookUntil(isFiltered, agentBatch(t, finish...), agentReader(t, listSelector))
}

func agentFormByBatch(afterSubmit ...command) func(*trial) string {
	return func(t *trial) string {
		view := agentFirstLookByBatch(t)
		var commands []command
		for _, f := range orderFields {
			switch ref := agentRef(t, view, f.element()); f.role {
			case "combobox":
				commands = append(commands, command{"select", ref, f.value})
			case "checkbox":
				commands = append(commands, command{"click", ref})
			default:
				commands = append(commands, command{"fill", ref, f.value})
			}
		}
		commands = append(append(commands, command{"click", agentRef(t, view, submitButton)}), afterSubmit...)
		return t.lookUntil(isConfirmed, agentBatch(t, append(commands, command{"get", "text", "body"})...), agentReader(t, "body"))
	}
}
