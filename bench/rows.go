package main

import (
	"context"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// job is a kind of script. Rows that differ only in their page share one.
type job int

const (
	toolsJob job = iota
	clickJob
	todoJob
	formJob
	firstLookJob
	wholeTreeJob
	consoleJob
	networkJob
	summaryJob
	loadJob
	namedLoadJob
	floodJob
	fillJob
	screenshotJob
	startJob
)

// row is one thing to measure. A new kind needs a job, and ways for it in each server's file.
type row struct {
	id, title string
	job       job
	path      string
	// prepared rows start with the page open and looked at, which isn't counted.
	prepared bool
	// probe rows ask only whether the code was seen, of each server's first way.
	probe bool
	// once rows are for their memory, and have a single round.
	once bool
	// brief rows get more rounds, as a moment's noise is a large part of their time.
	brief  bool
	verify func(evidence) error
	// alone is set for a row that has no server. It goes first, while no browser is running, and returns its own table.
	alone func(*bench, context.Context, places, string) (string, error)
}

// waitsRow decides which peers count as waiting for results. It is the easiest probe, because the
// goals are harder against those that pass it.
const waitsRow = "wait-50"

func probeRow(id, title, query string) row {
	return row{id: id, title: title, job: clickJob, path: "/reveal?" + query, prepared: true, probe: true, verify: clickedOnce}
}

// rows run in this order, small pages first, because memory is read after each.
var rows = []row{
	{id: "tools", title: "tools/list", job: toolsJob, verify: shows("inputSchema")},
	probeRow(waitsRow, "50 ms fetch", "fetch=50"),
	probeRow("wait-400", "400 ms fetch", "fetch=400"),
	probeRow("wait-1500", "1,500 ms fetch", "fetch=1500"),
	probeRow("wait-debounce", "300 ms debounce", "debounce=300"),
	{id: "click-form", title: "Click and see, form", brief: true, job: clickJob, path: "/reveal", prepared: true, verify: clickedAndSeen},
	{id: "task-todo", title: "TodoMVC task", brief: true, job: todoJob, path: "/todo/", verify: todosDone},
	{id: "task-form", title: "Form task", brief: true, job: formJob, path: "/form", verify: orderPlaced},
	{id: "tree-small", title: "Whole tree, small", brief: true, job: wholeTreeJob, path: smallPage, prepared: true,
		verify: shows("Portable password input", "Prompt the user for a password without echoing", "Found a bug")},
	{id: "fill", title: "Fill a field", brief: true, job: fillJob, path: "/form#fill", prepared: true, verify: filledIn},
	{id: "screenshot", title: "Screenshot", brief: true, job: screenshotJob, path: "/form", prepared: true, verify: shows(pictureMark)},
	{id: "query-console", title: "200 console messages", brief: true, job: consoleJob, path: "/busy", prepared: true, verify: shows("message 1 ", "message 200")},
	{id: "query-network", title: "100 requests", brief: true, job: networkJob, path: "/busy", prepared: true, verify: shows("/part/1.js", "/part/100.js")},
	{id: "summary", title: "Summary of a broken page", job: summaryJob, path: "/broken/", prepared: true, verify: shows(fixtures.PlantedFaults...)},
	{id: "load-busy", title: "Load, 100 requests and 200 messages", brief: true, job: loadJob, path: "/busy", verify: shows(`heading "Busy"`)},
	{id: "load-large", title: "Load, large", job: loadJob, path: largePage, verify: shows(`heading "Built-in Types`)},
	{id: "ads-small", title: "Load with no ads, small", brief: true, job: namedLoadJob, path: smallPage, verify: shows(`heading "getpass`)},
	{id: "ads-busy", title: "Load with no ads, 100 requests", brief: true, job: namedLoadJob, path: "/busy", verify: shows(`heading "Busy"`)},
	{id: "ads-large", title: "Load with no ads, large", brief: true, job: namedLoadJob, path: largePage, verify: shows(`heading "Built-in Types`)},
	{id: "click-large", title: "Click and see, large", brief: true, job: clickJob, path: "/docs/library/reveal", prepared: true, verify: clickedAndSeen},
	{id: "look-large", title: "Navigate and first look, large", job: firstLookJob, path: largePage, verify: shows(`heading "Built-in Types`)},
	{id: "tree-large", title: "Whole tree, large", job: wholeTreeJob, path: largePage, prepared: true,
		verify: shows("Truth Value Testing", "Return a copy of the string with its first character capitalized", "Found a bug")},
	{id: "look-huge", title: "Navigate and first look, huge", job: firstLookJob, path: hugePage, verify: shows(`heading "Index`)},
	{id: "tree-huge", title: "Whole tree, huge", job: wholeTreeJob, path: hugePage, prepared: true,
		verify: shows("abs()", "maketrans()", "zscore()", "Found a bug")},
	{id: "flood", title: "100,000 messages and 10,000 requests", job: floodJob, path: "/flood", once: true,
		verify: shows("message 100000", "older messages were dropped", "/part/10000.js")},
	{id: "start", title: "Start to first page seen", job: startJob, path: "/form", verify: shows(`heading "Order"`)},
	runRow,
	filtersRow,
	pagesRow,
	interfacesRow,
	tabsRow,
}
