//go:build soak

package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	soakCalls, soakTabs = 10_000, 8
	// soakRound is the number of calls that workIn makes.
	soakRound = 25

	soakPage = `<title>Work</title><h1>Work</h1><input aria-label=Name><select aria-label=Size><option>Small<option>Large</select>
		<button onclick="fetch('/api?text=Saved').then((r) => r.text()).then((text) => console.log(o.textContent += text))">Save</button><p id=o></p>
		<button onclick="o.textContent = confirm('Sure?')">Ask</button><a href=/work?next>Next</a><iframe src=/frame></iframe>`
	// chatter mostly loads documents, as the rounds do.
	chatter = `<script type=module>
		for (let i = 0; i < 1100; i++) {
			console.log(i);
			if (i % 4 === 0) await (await fetch("/api?text=Saved")).text();
			const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), {src: "/frame"}));
			await new Promise((loaded) => frame.onload = loaded);
			frame.remove();
		}
		fetch("/done")</script>`
)

var (
	usageFields = regexp.MustCompile(`goroutines=(\d+) heap_kib=(\d+)`)
	residentKiB = regexp.MustCompile(`VmRSS:\s+(\d+)`)
	openedTab   = regexp.MustCompile(`Opened and selected (t\d+)`)
)

// usage is what a process holds between two rounds.
type usage struct{ goroutines, handles, heapKiB, residentKiB int }

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// usageOf takes the goroutines and the heap from the verbose log's line for a call that is made at rest.
func usageOf(a *agent, pid int, log *syncBuffer) usage {
	before := len(log.String())
	a.do("tabs", args{})
	var logged [][]string
	eventually(a.t, "the call is logged", func() bool {
		logged = usageFields.FindAllStringSubmatch(log.String()[before:], -1)
		return logged != nil
	})
	handles, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	must(a.t, err)
	last, status := logged[len(logged)-1], readFile(a.t, fmt.Sprintf("/proc/%d/status", pid))
	return usage{number(last[1]), len(handles), number(last[2]), number(residentKiB.FindStringSubmatch(status)[1])}
}

// workIn makes one round of calls in a tab, and closes it unless it is to be kept.
func workIn(a *agent, tab, page string, isKept bool) {
	in := func(tool string, arguments args) result {
		arguments["tab"] = tab
		return a.call(tool, arguments)
	}
	for _, way := range []args{{"url": page}, {"action": "reload"}} {
		in("navigate", way).succeeded().has("Work")
		in("type", args{"target": "textbox", "text": "Ada"}).succeeded().has("Ada")
		in("select", args{"target": "combobox", "values": []string{"Large"}}).succeeded()
		in("click", args{"target": `button "Save"`}).succeeded().has("Saved")
		in("accessibility_tree", args{"scope": "page"}).succeeded().has("Framed")
		in("find_elements", args{"query": "Save"}).succeeded().has("button")
		in("get_text", args{}).succeeded().has("Saved")
	}
	in("click", args{"target": `button "Ask"`}).succeeded().has("Sure?")
	in("dialog", args{"accept": true}).succeeded().has("true")
	in("click", args{"target": `button "Missing"`}).failed("not_found")
	in("query_console", args{}).succeeded()
	in("query_network", args{"url": "/api"}).succeeded().has("/api")
	in("screenshot", args{}).succeeded()
	in("click", args{"target": "link"}).succeeded().has("?next")
	in("read_page", args{}).succeeded()
	in("navigate", args{"action": "back"}).succeeded()
	in("dom_outline", args{}).succeeded()
	if isKept {
		in("press", args{"keys": "Tab"}).succeeded()
	} else {
		in("tabs", args{"action": "close"}).succeeded()
	}
}

// soak opens half of its tabs anew for each round, and keeps the others throughout. Those first record more than
// is kept of a tab, so that their records stand at their bounds and don't pass for a leak.
func soak(t *testing.T, a *agent, s *site, pid int, log *syncBuffer) {
	s.page("/frame", "<button>Framed</button>")
	done := make(chan struct{}, soakTabs)
	s.mux.HandleFunc("/done", func(http.ResponseWriter, *http.Request) { done <- struct{}{} })
	page, tabs, started := s.page("/work", soakPage), make([]string, soakTabs), time.Now()
	for i := range soakTabs / 2 {
		tabs[i] = openedTab.FindStringSubmatch(a.do("tabs", args{"action": "open", "url": s.page("/chatter", chatter)}).text)[1]
	}
	for range soakTabs / 2 {
		<-done
	}
	var samples []usage
	for calls := 0; calls < soakCalls && !t.Failed(); calls += soakTabs * soakRound {
		for i := range tabs {
			if tabs[i] == "" {
				tabs[i] = openedTab.FindStringSubmatch(a.do("tabs", args{"action": "open", "url": page}).text)[1]
			}
		}
		var working sync.WaitGroup
		for i, tab := range tabs {
			isKept := i < soakTabs/2
			if working.Go(func() { workIn(a, tab, page, isKept) }); !isKept {
				tabs[i] = ""
			}
		}
		working.Wait()
		samples = append(samples, usageOf(a, pid, log))
		t.Logf("%5d calls, %s: %+v", calls+soakTabs*soakRound, time.Since(started).Round(time.Second), samples[len(samples)-1])
	}
	if t.Failed() {
		return
	}
	for _, tab := range tabs[:soakTabs/2] {
		a.do("tabs", args{"action": "close", "tab": tab})
	}
	// The second fifth is held against the last, as the first warms up.
	fifth := len(samples) / 5
	for name, c := range map[string]struct {
		of    func(usage) int
		slack int
	}{
		"goroutines":   {func(u usage) int { return u.goroutines }, 2},
		"file handles": {func(u usage) int { return u.handles }, 0},
		"heap KiB":     {func(u usage) int { return u.heapKiB }, 512},
		"resident KiB": {func(u usage) int { return u.residentKiB }, 4096},
	} {
		median := func(part []usage) int {
			return c.of(slices.SortedFunc(slices.Values(part), func(a, b usage) int { return c.of(a) - c.of(b) })[len(part)/2])
		}
		early, end := median(samples[fifth:2*fifth]), median(samples[4*fifth:])
		if t.Logf("%s: %d in the second fifth, %d in the last", name, early, end); end > early+c.slack {
			t.Errorf("%s grew by %d", name, end-early)
		}
	}
}

func TestTenThousandCallsLeakNothing(t *testing.T) {
	t.Run("throwaway", func(t *testing.T) {
		a := start(t, setup{})
		soak(t, a, newSite(t), a.process.Process.Pid, a.stderr)
		if browsers := slices.DeleteFunc(slices.Collect(maps.Values(a.browserProcesses())), func(words string) bool { return strings.Contains(words, "--type=") }); len(browsers) != 1 {
			t.Errorf("the browsers that run are %q", browsers)
		}
		a.stop()
		eventually(t, "the browser and its profile are gone", func() bool { return a.leftovers() == 0 })
	})
	t.Run("served", func(t *testing.T) {
		chrome, s := startChrome(t, nil), newSite(t)
		before := len(chrome.tabs())
		server := serve(t, setup{config: grant(s.URL, actFreely)}, "--attach", chrome.endpoint)
		server.awaitBrowser()
		soak(t, server.agent("helper"), s, server.process.Process.Pid, server.log)
		if left := len(chrome.tabs()) - before; left != 0 {
			t.Errorf("%d tabs are left", left)
		}
	})
}
