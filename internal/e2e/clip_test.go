package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

const (
	clipper    = ".clipper"
	hintOpener = ".project-hint:not([hidden])"
	hintSheet  = ".project-sheet"
)

func (p *person) openHelper(name string) {
	p.t.Helper()
	p.press("nav", "Helpers")
	p.press("nav", name)
}

// goTo takes a tab to an address, and waits until the panel has it in front.
func (p *person) goTo(tab, url string) {
	p.t.Helper()
	session := tab
	leave := p.chrome.enter(&session)
	p.chrome.send(session, "Page.navigate", args{"url": url}, &struct{}{})
	leave()
	eventually(p.t, "the panel knows of "+url, func() bool {
		return p.inPanel(`import("./panel/model.js").then(async ({model}) => (await chrome.tabs.get(model.front.id)).status === "complete" && model.front.url)`) == url
	})
}

// hintAt returns what the panel's own match makes of an address: "known", "maybe" or "".
func (p *person) hintAt(url string) any {
	return p.inPanel(`Promise.all([import("./panel/clips/match.js"), import("./panel/clips/shelf.js")]).then(async ([{matchOf}, {shelf, loadPatterns}]) => {
		await loadPatterns();
		const match = await matchOf(%s, shelf.patterns);
		return match ? (match.isKnown ? "known" : "maybe") : "";
	})`, url)
}

func (p *person) wantHints(wanted map[string]string) {
	p.t.Helper()
	for url, hint := range wanted {
		if got := p.hintAt(url); got != hint {
			p.t.Errorf("the hint at %s is %q, not %q", url, got, hint)
		}
	}
}

func filesIn(t *testing.T, pattern string) result {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	must(t, err)
	all := result{t: t, call: pattern}
	for _, path := range paths {
		content, err := os.ReadFile(path)
		must(t, err)
		all.text += filepath.Base(path) + "\n" + string(content)
	}
	return all
}

func TestClipsAreKeptComparedAndDeletedInThePanel(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "[guard]\nnever_read = [\"diary.test\"]\n[secrets.shop]\nenv = \"WORD\"\norigins = [\"https://shop.example\"]", "WORD=*swordfish*<&9")
	const title = "Steel kettle: ../a <b> test"
	p.site.page("/kettle", `<title>`+title+`</title><nav>Menu</nav><main><h1>Steel kettle</h1><p id=price>Price: 41.90 EUR</p>
		<pre>a &amp;amp; b</pre><p>&lt;script&gt;alert(1)&lt;/script&gt; *swordfish*&lt;&amp;9</p><p hidden>unseen</p>
		<ul><li id=from>Skip this. Holds <b>1.7 litres</b><li id=to>See <a href="manual?lang=en&token=abc123">the manual</a> and no more<li>Unselected</ul></main>`)
	url := p.shop() + "/kettle?session=abc123"
	tab := p.chrome.openTab(url, title)
	p.inWorker(`chrome.tabs.query({active: true}).then(([tab]) => chrome.contextMenus.onClicked.dispatch({menuItemId: "clip-page"}, tab))`)
	p.sees("[aria-label=Clips]:not([hidden])", "None yet", title)
	p.look("clips-empty")
	name := func(text string) { p.inPanel(`document.querySelector(".clipper input").value = %s`, text) }
	name("../Kitchen")
	p.press(clipper, "Clip page")
	p.sees(clipper, "can't hold")
	name("Kitchen")
	p.press(clipper, "Clip page")
	p.sees(clipper, "Clipped the page into “Kitchen”")
	folder := filepath.Join(p.setup.home, "clips", "Kitchen")
	filesIn(t, folder+"/*-steel-kettle-a-b-test.md").has("tabwarden_clip: 1", "/kettle?session=[hidden]", "date: ", "# Steel kettle", "&lt;script", "a &amp; b",
		"[the manual]("+p.shop()+"/manual?lang=en&token=[hidden])").lacks("abc123", "swordfish", "unseen", "Menu", "<script")
	p.awaitDetached(tab)
	p.sees(hintOpener)

	p.goTo(tab, url+"&utm_source=mail#price")
	p.press(clipper, "Clip page")
	p.sees(clipper, "Unchanged since version 1")
	p.press(clipper, "Clip selection")
	p.sees(clipper, "Select some text")
	p.chrome.evaluate(tab, `getSelection().setBaseAndExtent(from.firstChild, 11, to.lastChild, 4)`)
	p.press(clipper, "Clip selection")
	p.sees(clipper, "Clipped the selection")
	filesIn(t, folder+"/*-selection.md").has("kind: selection", "- Holds **1.7 litres**\n- See [the manual](http", ") and\n").lacks("Skip", "no more", "Unselected", "41.90")
	p.chrome.evaluate(tab, `price.textContent = "Price: 39.90 EUR"`)
	p.press(clipper, "Clip page")
	p.sees(clipper, "Saved as version 2")
	p.press("body", "Kitchen")
	p.sees("[data-project]", "2 clips", "2 versions", "Selection")
	p.look("clips-projects")
	p.press(clipper, "View")
	p.sees(".reader .removed", "41.90")
	p.sees(".reader .added", "39.90")
	p.look("clips-difference")
	p.choose("Version", "1 · ")
	p.sees(".reader .markdown", "41.90", "<script>alert(1)</script>")
	p.look("clips-version")
	p.press(".reader", "Delete version")
	p.press(".reader", "Delete it")
	p.sees(".reader .markdown", "39.90")
	p.press(".reader", "Back to the projects")
	p.run(0, "audit").has("shown once", "page, for a clip", "selection, for a clip").lacks("Steel")

	bearer := "Authorization: Bearer " + p.panelToken()
	clip := func(status int, seen args) result {
		seen["project"] = "Refused"
		return p.request(status, "POST /api/clips", asJSON(seen), bearer)
	}
	stale := p.source("page", url+"&utm_source=mail#price")
	p.site.page("/form", "<p>private words</p><input type=password>")
	for address, why := range map[string]string{p.shop() + "/form": "aren't clipped", p.site.named("mybank.test") + "/kettle": "aren't clipped", p.site.named("diary.test") + "/kettle": "never_read"} {
		p.goTo(tab, address)
		clip(403, p.source("page", address)).has(why).lacks("model")
	}
	clip(409, stale)
	p.run(0, "clips", "list").has("Kitchen", "selection").lacks("Refused")
	client := "Authorization: Bearer " + p.token("script")
	for _, route := range []string{"GET /api/clips", "POST /api/clips", "DELETE /api/clips", "GET /api/hints", "GET /api/handoff", "POST /api/handoff/send", "POST /api/handoff/cast", "POST /api/handoff/search"} {
		p.request(403, route, "{}", client).has("Only the person")
	}

	must(t, os.WriteFile(filepath.Join(folder, "notes.md"), []byte("My own notes"), 0o600))
	p.press("[data-project]", "Delete project")
	p.press("[data-project]", "Delete all")
	p.sees("[data-project]", "0 clips", "holds other files")
	filesIn(t, folder+"/*.md").has("My own notes").lacks("kettle")
}

func TestTheClipHintMatchesInThePanelAlone(t *testing.T) {
	t.Parallel()
	p := newPerson(t, "")
	shelf, kettles := filepath.Join(p.setup.home, "clips"), p.shop()+"/kitchen/kettles/"
	for project, sources := range map[string][]string{
		"Tea things": {kettles + "steel?b=2&a=1"},
		"Code":       {"https://github.com/a/b", "https://github.com/c/d/issues/1", "https://github.com/e/f", "https://video.example/watch?v=1"},
		"Recipes":    {"https://www.cook.example/soup", "https://cook.example/stew", "https://cook.example/pie"},
	} {
		must(t, os.MkdirAll(filepath.Join(shelf, project), 0o700))
		for i, source := range sources {
			must(t, os.WriteFile(filepath.Join(shelf, project, fmt.Sprint(i, ".md")), []byte("---\ntabwarden_clip: 1\nsource: "+source+"\ndate: 2026-01-02\n---\nText"), 0o600))
		}
	}
	p.request(200, "GET /api/hints", "", "Authorization: Bearer "+p.panelToken()).has("learned").lacks("Tea", "Code", "Recipes", "shop", "kettles", "github")
	p.wantHints(map[string]string{
		kettles + "steel/?a=1&utm_medium=x&b=2#top": "known", kettles + "glass": "maybe", p.shop() + "/garden": "",
		"https://github.com/a/b/pulls": "maybe", "https://github.com/c/d": "maybe", "https://github.com/a/other": "", "https://github.com/": "",
		"https://video.example/watch?v=2": "", "https://cook.example/soup": "known", "https://www.cook.example/cake": "maybe",
	})

	// All that the extension sends goes through these two.
	p.inPanel(`window.sent = []; const plain = fetch; window.fetch = (url, options) => (sent.push(url), plain(url, options))`)
	p.inWorker(`self.sent = []; const plain = WebSocket.prototype.send;
		WebSocket.prototype.send = function (text) { if (!text.includes('"ping"')) sent.push(text); plain.call(this, text) }`)
	for _, path := range []string{"/kitchen/kettles/toy", "/kitchen/kettles/iron", "/garden"} {
		p.site.page(path, "<title>Shop</title>")
	}
	layout := `JSON.stringify(document.querySelector("main").getBoundingClientRect())`
	place := p.chrome.evaluateIn(p.panel, layout)
	tab := p.visit("/kitchen/kettles/glass", "Glass kettle", "")
	p.sees(hintOpener, "Fits a project?")
	p.goTo(tab, p.shop()+"/garden")
	p.seesNo(hintOpener)
	p.goTo(tab, kettles+"glass")
	p.sees(hintOpener, "Fits a project?")
	if sent := fmt.Sprint(p.inPanel("sent"), p.inWorker("sent")); sent != "[] []" || p.chrome.tabs()[tab].Attached {
		t.Errorf("browsing sent %s, or the tab was attached to", sent)
	}
	if p.chrome.evaluateIn(p.panel, layout) != place || p.inPanel(`document.body.textContent.includes("Tea things")`) != false {
		t.Error("the closed hint moved the view, or the panel has the project's name")
	}
	p.look("hint-closed")
	p.press("header", "Fits a project?")
	p.sees(hintSheet, "may belong to Tea things")
	if p.inPanel("sent.length") == 0.0 {
		t.Error("the test doesn't hear what the panel sends")
	}
	p.look("hint-open")
	p.press(hintSheet, "It belongs")
	p.sees(hintOpener, "In a project")

	for _, rejection := range [][2]string{{"toy", "Not this page"}, {"iron", "Not this part"}} {
		p.goTo(tab, kettles+rejection[0])
		p.press("header", "Fits a project?")
		p.press(hintSheet, rejection[1])
		p.seesNo(hintOpener)
	}
	p.wantHints(map[string]string{kettles + "toy": "", kettles + "copper": "", kettles + "glass": "known"})
	filesIn(t, shelf+"/Tea things/.hints.json").has("glass").lacks("toy", "iron")

	p.goTo(tab, kettles+"glass")
	p.press("header", "In a project")
	p.press(hintSheet, "Erase what was learned")
	p.press(hintSheet, "Erase")
	p.seesNo(hintOpener)
	must(t, os.Rename(filepath.Join(shelf, "Tea things"), filepath.Join(shelf, "Tea")))
	p.wantHints(map[string]string{kettles + "steel?a=1&b=2": "", kettles + "glass": "", "https://cook.example/soup": "known"})
	p.run(0, "clips", "forget", "recipes")
	p.wantHints(map[string]string{"https://cook.example/soup": "", "https://github.com/a/b": "known"})
	p.openHelper("Clips")
	p.press("body", "Erase all hints")
	p.press("[aria-label=Clips]", "Erase")
	eventually(t, "all is erased", func() bool { return p.hintAt("https://github.com/a/b") == "" })
	p.run(0, "clips", "list").has("Tea", "Code", "Recipes")

	must(t, os.CopyFS(shelf, os.DirFS("testdata/stored/clips")))
	const stored = "https://shop.example/kitchen/"
	p.wantHints(map[string]string{stored + "kettles/steel": "known", stored + "pans/iron": "known", stored + "kettles/glass": "maybe", stored + "kettles/toy": ""})
}

func TestClipsAreFilesThatAPersonMayChange(t *testing.T) {
	t.Parallel()
	s := setup{}
	s.home = s.newHome(t)
	shelf := filepath.Join(s.home, "clips")
	must(t, os.CopyFS(shelf, os.DirFS("testdata/stored/clips")))
	clips := func(status int, words ...string) result {
		return s.run(t, status, append([]string{"clips"}, words...)...)
	}
	clips(0, "diff", "Kitchen", "2027-01-03-steel-kettle.md").has("-41.90 EUR\n+39.90 EUR")

	outside := t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(shelf, "Linked")))
	for name, content := range map[string]string{
		"resaved.MD": "\uFEFF---\r\ntitle: \"Kettle \\e[2J\"\r\ntags:\r\n  - tea\r\nsource: 'https://shop.example/kitchen/kettles/steel#top'\r\ndate: 2027-01-04T08:00\r\ntabwarden_clip: 1\r\n---\r\n# Steel kettle\r\n\r\n35.00 EUR\r\n",
		"damaged.md": "---\ntabwarden_clip: 1\ntitle: [\n---\n", "future.md": "---\ntabwarden_clip: 2\n---\n", "notes.md": "---\ntitle: Mine\n---\n",
	} {
		must(t, os.WriteFile(filepath.Join(shelf, "Kitchen", name), []byte(content), 0o600))
	}
	clips(0, "list").has("v3", `Kettle \x1b[2J`, "damaged.md is left out", "a newer tabwarden").lacks("Mine", "notes.md", "\x1b")
	clips(0, "diff", "kitchen", "resaved.MD", "--from", "1").has(" # Steel kettle\n", "-41.90 EUR\n+35.00 EUR")
	clips(0, "show", "Kitchen", "resaved.MD", "--version", "2").has("Version 2 of 3", "39.90")
	clips(2, "show", "Kitchen", "resaved.MD", "--version", "4").has("no version 4")
	clips(2, "show", "..", "config.toml").has("no project")
	clips(2, "delete", "Kitchen").has("--all")
	clips(0, "delete", "Kitchen", "resaved.MD")
	clips(0, "list", "Kitchen").has("v1", "v2").lacks("v3")

	site := newSite(t)
	url := site.page("/draw", "<title>CON</title><script>document.write('Ticket ' + Math.random())</script>")
	var adding sync.WaitGroup
	for range 2 {
		adding.Go(func() { clips(0, "add", url, "--project", "Draws").has("Saved as") })
	}
	adding.Wait()
	clips(0, "list", "Draws").has("v1", "v2", "-con.md", "-con-2.md")
	clips(2, "add", url, "--project", "Linked").has("in the way")
	if left, _ := os.ReadDir(outside); len(left) > 0 {
		t.Error("a clip was written through a link")
	}
	clips(0, "delete", "Draws", "--all")
	clips(2, "list", "Draws").has("no project")
}
