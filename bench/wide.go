package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The wide rows time tabwarden alone, to show where its cost grows with the page, the interface or the number of tabs.
var (
	pagesRow      = row{id: "wide-pages", alone: (*bench).acrossPages}
	interfacesRow = row{id: "wide-interfaces", alone: (*bench).acrossInterfaces}
	tabsRow       = row{id: "wide-tabs", alone: (*bench).acrossTabs}
)

const wideSettings = "[server]\nport = 0\n[chat]\nprovider = \"openai\"\nmax_steps = 100\n[workspace]\nroot = \".\"\n"

// move is one call, and a text that its result must hold.
type move struct {
	title, tool string
	arguments   args
	shows       string
}

// everyTool works the controls at the top of wide.html, which are the same whatever lies under them.
func everyTool(url string) []move {
	return []move{
		{"navigate", "navigate", args{"url": url}, "Counted 0"},
		{"tree, viewport", "accessibility_tree", args{}, "Counted 0"},
		{"click", "click", args{"target": `button "Count"`}, "Counted 1"},
		{"type", "type", args{"target": `textbox "Name"`, "text": "Ada"}, "Ada"},
		{"press", "press", args{"keys": "Backspace"}, `"Ad"`},
		{"select", "select", args{"target": `combobox "Size"`, "values": []string{"Large"}}, "Large"},
		{"hover", "hover", args{"target": `button "Tray"`}, "Hovering"},
		{"drag", "drag", args{"target": `button "Card"`, "to": `button "Tray"`}, "Dragged"},
		{"upload", "upload", args{"target": `button "File"`, "paths": []string{"note.txt"}}, "note.txt"},
		{"steps, three", "steps", args{"fill": [][]string{{`textbox "Name"`, "Bo"}, {`combobox "Size"`, "Small"}}, "steps": []args{{"do": "click", "target": `button "Count"`}}}, "Counted 2"},
		{"click, to a dialog", "click", args{"target": `button "Ask"`}, "Sure?"},
		{"dialog", "dialog", args{"accept": true}, "Accepted"},
		{"wait", "wait", args{"text": "Counted 2"}, "so now"},
		{"find", "find_elements", args{"query": "Tray"}, "Tray"},
		{"get_text, one element", "get_text", args{"target": "status"}, "Counted 2"},
		{"dom_outline", "dom_outline", args{"depth": 1}, "main"},
		{"screenshot", "screenshot", args{}, "picture"},
		{"query_console", "query_console", args{}, "ready"},
		{"query_network", "query_network", args{}, "/wide"},
		{"tabs", "tabs", args{}, "Wide"},
		{"scroll", "scroll", args{"direction": "down"}, "croll"},
		{"diagnose", "diagnose", args{}, "TTFB"},
		{"tree, whole page", "accessibility_tree", args{"scope": "page"}, "Controls"},
		{"read_page", "read_page", args{}, "Wide"},
	}
}

func (m move) make(t *trial) float64 {
	before := t.took
	if seen := t.call("browser_"+m.tool, m.arguments); t.err == nil && !strings.Contains(seen, m.shows) {
		t.failf("%s doesn't show %q: %s", m.title, m.shows, abridge(seen, 300))
	}
	return milliseconds(t.took - before)
}

// startWide starts tabwarden on a browser of its own.
func (b *bench) startWide(ctx context.Context, at places, chromePath, name string) (*server, error) {
	at.home = filepath.Join(at.home, name)
	if err := os.MkdirAll(at.home, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(at.home, "note.txt"), []byte("A note"), 0o600); err != nil {
		return nil, err
	}
	return startServer(ctx, tabwardenWith(name, wideSettings, nil), chrome{chromePath, viewportWidth, viewportHeight}, at)
}

// column makes every move in some way, and returns the time that each took.
type column struct {
	title string
	time  func() ([]float64, error)
}

func (b *bench) overStdio(ctx context.Context, s *server, url string) func() ([]float64, error) {
	return func() (times []float64, err error) {
		t := &trial{ctx: ctx, server: s, log: b.log}
		for _, each := range everyTool(url) {
			times = append(times, each.make(t))
		}
		// Leaving a big page takes time too, which the next isn't to be charged with.
		t.log = io.Discard
		tabwardenOpen(t, b.site.URL+"/rest")
		return times, t.err
	}
}

func (b *bench) tabulate(corner string, columns []column) (string, error) {
	header, lines := []string{corner}, [][]string{}
	for _, each := range everyTool("") {
		lines = append(lines, []string{each.title})
	}
	for _, c := range columns {
		byMove := make([][]float64, len(lines))
		for range b.rounds {
			times, err := c.time()
			if err != nil {
				return "", fmt.Errorf("%s: %w", c.title, err)
			}
			for i, ms := range times {
				byMove[i] = append(byMove[i], ms)
			}
		}
		header = append(header, c.title)
		for i := range lines {
			lines[i] = append(lines[i], figure(median(byMove[i])))
		}
	}
	return table(header, lines), nil
}

func (b *bench) widePage(kind string, size int) string {
	return fmt.Sprintf("%s/wide?kind=%s&size=%d", b.site.URL, kind, size)
}

func (b *bench) acrossPages(ctx context.Context, at places, chromePath string) (string, error) {
	s, err := b.startWide(ctx, at, chromePath, "pages")
	if err != nil {
		return "", err
	}
	defer s.stop()
	var columns []column
	for _, page := range []struct {
		title, kind string
		size        int
	}{
		{"A form", "form", 0}, {"1,000 rows", "table", 1000}, {"10,000 rows", "table", 10_000}, {"Virtual grid", "grid", 100_000},
		{"50 frames", "frames", 50}, {"Shadow DOM, 50 deep", "shadow", 50}, {"Always changing", "restless", 2000},
	} {
		if only := os.Getenv("BENCH_PAGE"); only == "" || only == page.kind {
			columns = append(columns, column{page.title, b.overStdio(ctx, s, b.widePage(page.kind, page.size))})
		}
	}
	return b.tabulate("ms, over stdio", columns)
}
