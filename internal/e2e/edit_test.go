package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestFileEditsTakeACardWithTheirDiff(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	writeFile(t, "\uFEFFone\r\ntwo\r\ntwo more\r\n", folder, "notes.txt")
	must(t, os.Chmod(filepath.Join(folder, "notes.txt"), 0o750))
	p := newPerson(t, fmt.Sprintf("[workspace]\nroot = %q", folder))
	a := p.agent("helper")
	a.fails("denied", "file_list", nil).has("files capability is off")
	p.press("body", "Settings")
	p.press("body", "files")
	eventually(t, "the switch is on", func() bool { return !a.call("file_list", nil).isError })
	a.do("file_read", args{"path": "notes.txt"}).has("<untrusted", "\none\ntwo\n")
	a.fails("ambiguous", "file_edit", args{"path": "notes.txt", "old": "two", "new": "2"})
	a.fails("not_found", "file_edit", args{"path": "notes.txt", "old": "three", "new": "3"})

	edit := args{"path": "notes.txt", "old": "one\ntwo\n", "new": "one\n<b>2</b>\n"}
	p.answers("Deny", a, "file_edit", edit, "notes.txt", "-two", "+<b>2</b>").failed("denied")
	call := a.begin("file_edit", edit)
	p.sees(anyCard, "+<b>2</b>")
	p.look("file-card")
	const meanwhile = "\uFEFFone\r\ntwo\r\nmine\r\n"
	writeFile(t, meanwhile, folder, "notes.txt")
	p.answer("Approve")
	(<-call).failed("stale")
	if got := readFile(t, folder, "notes.txt"); got != meanwhile {
		t.Errorf("the person's own change became %q", got)
	}
	p.approves(a, "file_edit", edit).has("Written.")
	p.approves(a, "file_write", args{"path": filepath.Join(folder, "new", "plan.md"), "text": "Plan\n"}, "Create file", "+Plan")
	info, _ := os.Stat(filepath.Join(folder, "notes.txt"))
	if got := readFile(t, folder, "notes.txt") + readFile(t, folder, "new", "plan.md"); got != "\uFEFFone\r\n<b>2</b>\r\nmine\r\nPlan\n" || info.Mode().Perm() != 0o750 {
		t.Errorf("the files hold %q, with mode %v", got, info.Mode())
	}
	a.do("file_list", nil).has("new/\nnotes.txt").lacks(".tabwarden-")
	p.run(0, "audit").has(`change file "notes.txt"`, "stale").lacks("<b>")
}

func TestFileToolsStayInTheWorkspace(t *testing.T) {
	t.Parallel()
	outside := t.TempDir()
	folder := filepath.Join(outside, "work")
	home := filepath.Join(folder, "data")
	writeFile(t, "private", outside, "diary")
	writeFile(t, "private", folder, ".git", "config")
	writeFile(t, "[capabilities]\nfiles = true\n[secrets.pw]\nenv = \"PW\"\norigins = [\"https://a.example\"]", home, "config.toml")
	writeFile(t, "PW=correct horse\n# horse\n", folder, "env")
	writeFile(t, "a\x00b", folder, "binary")
	must(t, os.Symlink(outside, filepath.Join(folder, "out")))
	must(t, os.Symlink(".git", filepath.Join(folder, "in")))
	within := func(root string) *agent {
		return start(t, setup{home: home, flags: []string{"--workspace", root}, env: []string{"PW=correct horse", "HOME=" + filepath.Join(outside, "user")}})
	}
	writeFile(t, "private", outside, "user", ".ssh", "key")
	a := within(folder)
	for _, path := range []string{"../diary", "a/../env", filepath.Join(outside, "diary"), "out/diary", "in/config", ".git/config", ".GIT/hooks/new", "sub/.git", "data/config.toml", "data/new", "/etc/passwd"} {
		a.fails("denied", "file_read", args{"path": path}).lacks("private")
		a.fails("denied", "file_list", args{"path": path})
		a.fails("denied", "file_write", args{"path": path, "text": "x"})
	}
	a.do("file_list", nil).has("binary\nenv\n</untrusted")
	a.fails("bad_input", "file_read", args{"path": "binary"})
	a.fails("not_found", "file_read", args{"path": "missing"})
	a.do("file_read", args{"path": "env"}).has("PW=[hidden]")
	a.fails("not_found", "file_edit", args{"path": "env", "old": "PW=corr", "new": "x"})
	a.fails("needs_approval", "file_edit", args{"path": "env", "old": "horse", "new": "x"})
	a.fails("bad_input", "file_write", args{"path": "env", "text": "PW=[hidden]\nMORE=1\n"}).has("would lose")
	a.fails("needs_approval", "file_write", args{"path": "new", "text": "x"})
	for _, root := range []string{"", "/", "/etc", outside, filepath.Join(outside, "user", ".ssh"), home, filepath.Join(folder, ".git")} {
		within(root).fails("denied", "file_list", nil).has("workspace")
	}
}
