package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

const uploadPage = `<input type=file aria-label=One><label>Many<input type=file multiple hidden></label>
	<button onclick="const i=document.createElement('input');i.type='file';i.onchange=show;setTimeout(()=>i.click(),50)">Choose</button><button>Idle</button><p id=o></p>
	<script>async function show(e){o.textContent='Got '+await Promise.all([...e.target.files].map(async f=>f.name+':'+await f.text()))};onchange=show</script>`

func writeFiles(t *testing.T, folder string, names ...string) {
	t.Helper()
	for _, name := range names {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(folder, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(folder, name), []byte("in "+name), 0o600))
	}
}

func TestUploads(t *testing.T) {
	t.Parallel()
	workspace, outside := t.TempDir(), t.TempDir()
	writeFiles(t, workspace, "a.txt", "sub/b.txt", ".git/config")
	writeFiles(t, outside, "secret.txt")
	must(t, os.Symlink(filepath.Join(outside, "secret.txt"), filepath.Join(workspace, "link.txt")))
	a := start(t, setup{flags: []string{"--workspace", workspace}})
	a.open(newSite(t).page("/", uploadPage))
	upload := func(target string, paths ...string) args { return args{"target": target, "paths": paths} }

	a.do("upload", upload(`button "One"`, "a.txt")).has("Got a.txt:in a.txt", `value="a.txt"`)
	a.do("upload", upload(`button "Many"`, filepath.Join(workspace, "sub/b.txt"), "a.txt")).has("Got b.txt:in sub/b.txt,a.txt:in a.txt")
	a.click(`button "Choose"`).has("browser_upload")
	a.do("upload", upload(`button "Choose"`, "sub/b.txt")).has("Got b.txt:in sub/b.txt\n")
	a.do("upload", upload(`css=input[multiple]`, "a.txt")).has("Got a.txt:in a.txt\n")

	a.fails("bad_input", "upload", upload(`button "One"`, "a.txt", "sub/b.txt"))
	a.fails("bad_input", "upload", upload(`button "Idle"`, "a.txt"))
	a.fails("bad_input", "upload", upload(`button "One"`, "sub"))
	a.fails("not_found", "upload", upload(`button "One"`, "c.txt"))
	for _, path := range []string{"link.txt", "../" + filepath.Base(outside) + "/secret.txt", filepath.Join(outside, "secret.txt"), "/no/such/file", ".git/config"} {
		a.fails("denied", "upload", upload(`button "One"`, path))
	}
}

func TestFilesWithoutAWorkspace(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFiles(t, folder, "a.txt", ".env", ".ssh/key")
	a := start(t, setup{dir: folder})
	a.open(newSite(t).page("/", uploadPage+`<a href="/file?name=r.txt">Get</a>`))
	a.do("upload", args{"target": `button "One"`, "paths": []string{"a.txt"}}).has("Got a.txt")
	a.fails("denied", "upload", args{"target": `button "One"`, "paths": []string{".env"}})
	a.fails("denied", "upload", args{"target": `button "One"`, "paths": []string{".ssh/key"}})
	a.click(`link "Get"`).has("download: " + filepath.Join(a.home, "downloads", "r.txt"))
}

func TestDownloads(t *testing.T) {
	t.Parallel()
	workspace, s := t.TempDir(), newSite(t)
	writeFiles(t, workspace, "report.txt")
	a := start(t, setup{flags: []string{"--workspace", workspace}})
	a.open(s.page("/", `<a href="/file?name=report.txt">Link</a> <a href="/file?name=tab.txt" target=_blank>Tab</a> <a href="data:,file content" download="../.bashrc">Data</a>
		<button onclick="const a=document.createElement('a');a.href=window.URL.createObjectURL(new Blob(['file content']));a.download='blob.txt';a.click()">Blob</button>`))
	wantFile := func(r result, name string) {
		t.Helper()
		r.has("download: " + filepath.Join(workspace, name)).lacks("popup")
		if content, _ := os.ReadFile(filepath.Join(workspace, name)); string(content) != "file content" {
			t.Errorf("%s holds %q", name, content)
		}
	}
	wantFile(a.click(`link "Link"`), "report (1).txt")
	wantFile(a.click(`link "Tab"`), "tab.txt")
	wantFile(a.click(`button "Blob"`), "blob.txt")
	wantFile(a.open(s.URL+"/file?name=direct.txt"), "direct.txt")
	a.click(`link "Data"`).has("download: " + workspace).lacks("/.")
	// A popup that has had no step of its own may begin one, however late.
	late := newSale(t, s, "late")
	a.open(s.page("/opener", `<a href=/soon target=_blank>Get</a>`))
	s.page("/soon", `<p>Soon</p><script>new EventSource("/late/go").onerror = ({target}) => { target.close(); location = "/file?name=late.txt" }</script>`)
	a.click("link").has("popup")
	late.release()
	eventually(t, "the late download is kept", func() bool { return filesIn(t, filepath.Join(workspace, "late.txt")).text != "" })
	if content, _ := os.ReadFile(filepath.Join(workspace, "report.txt")); string(content) != "in report.txt" {
		t.Error("a download replaced a file")
	}
}

func TestAPageCannotFillTheWorkspaceOrPlantOrders(t *testing.T) {
	t.Parallel()
	workspace, s := t.TempDir(), newSite(t)
	a := start(t, setup{flags: []string{"--workspace", workspace}})
	const save = `<script>function save(name) { Object.assign(document.createElement("a"), {href: "data:,orders", download: name}).click() }</script>`
	a.open(s.page("/", save+`<button onclick="save('conftest.py'); save('data.csv')">Export</button>
		<script>for (const name of ["AGENTS.md", "b.txt", "c.txt"]) save(name)</script>`))
	a.click("button").has("conftest.py.download", "data.csv")
	result{t: t, call: "the page", text: a.heard.String()}.has("AGENTS.md.download", "any more are cancelled")
	if saved, _ := filepath.Glob(filepath.Join(workspace, "*")); len(saved) != 3 {
		t.Errorf("the workspace holds %q", saved)
	}
}
