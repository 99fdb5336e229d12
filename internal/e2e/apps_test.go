package e2e

import (
	"strings"
	"testing"
)

func TestTodoMVC(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	for _, framework := range []string{"vanillajs", "react", "backbone", "angularjs-perf", "vue", "emberjs", "knockoutjs"} {
		t.Run(framework, func(t *testing.T) {
			a := a.in(t)
			a.open(s.named(framework+".test") + "/npm/todomvc/examples/" + framework + "/").has(`textbox "What needs to be done?" @e`)
			for _, todo := range []string{"Buy milk", "Pay rent", "Pay rent again"} {
				a.do("type", args{"target": `textbox "What needs to be done?"`, "text": todo, "submit": true}).has(todo)
			}
			a.click(`listitem "Pay rent" > checkbox`).has(`checked near="Pay rent"`, "2 items left")
			a.click(`link "Active"`)
			a.do("get_text", args{"target": "css=#todo-list"}).has("Buy milk\nPay rent again\n")

			a.do("click", args{"target": `text "Buy milk"`, "count": 2}).has(`value="Buy milk"`)
			a.do("type", args{"target": "listitem > textbox", "text": "Buy tea", "submit": true}).has("Buy tea")
			a.do("hover", args{"target": `text "Pay rent again"`}).has("button")
			a.click(`listitem "Pay rent again" > button`).has("1 item")
		})
	}
}

func TestPythonDocs(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	first := a.open(s.URL+"/python/library/stdtypes.html").has(`heading "Built-in Types"`, "below: ").lacks("str.zfill(width)")
	if first.cursor() != "" {
		t.Errorf("the first view doesn't fit one result")
	}

	whole := a.all("accessibility_tree", args{"scope": "page"}).has("str.zfill(width)", `heading "Special Attributes"`, "x or y | if x is false, then y, else x")
	if count := strings.Count(whole.text, `heading "Truth Value Testing"`); count != 1 {
		t.Errorf("paging gave a heading %d times", count)
	}
	a.all("read_page", args{}).has("# Built-in Types", "## Truth Value Testing", "```\n>>> n = -37").lacks("Quick search")

	a.do("find_elements", args{"query": "zfill"}).has(`text "str.zfill(width)" @e`)
	a.click(`main > link "frozenset" #1`).has("#frozenset", "class frozenset([iterable])", "above: ")
	a.do("type", args{"target": `textbox "Quick search" #1`, "text": "getpass", "submit": true}).has("search.html?q=getpass")
	a.do("wait", args{"text": "Search finished", "timeout_ms": 30000})
	a.click(`link "getpass.getuser"`).has("getpass.html#getpass.getuser", "Return the “login name” of the user.")

	a.open(s.URL + "/python/genindex-all.html").has(`heading "Index"`)
	a.click(`link "ZipImportError"`).has("zipimport.html#zipimport.ZipImportError")
}
