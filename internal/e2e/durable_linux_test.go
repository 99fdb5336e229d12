package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

// hazard is done to a process just before it writes. It returns what undoes it.
type hazard func(pid int) (undo func())

func noHazard(int) func() { return func() {} }

// diskFullAt makes every file end at a size. That needs no privilege, and cuts a write short as a full disk does.
func diskFullAt(t *testing.T, size int) hazard {
	return func(pid int) func() {
		limit := func(to string) error {
			return exec.Command("prlimit", "--pid", strconv.Itoa(pid), "--fsize="+to+":").Run()
		}
		must(t, limit(strconv.Itoa(size)))
		return func() { _ = limit("unlimited") }
	}
}

// killedOnWriting sends SIGKILL as soon as the first bytes go into a file of a folder.
func killedOnWriting(t *testing.T, folder string) hazard {
	return func(pid int) func() {
		events, err := syscall.InotifyInit1(syscall.IN_CLOEXEC)
		must(t, err)
		_, err = syscall.InotifyAddWatch(events, folder, syscall.IN_MODIFY)
		must(t, err)
		process, err := os.FindProcess(pid)
		must(t, err)
		killed := make(chan struct{})
		go func() {
			_, _ = syscall.Read(events, make([]byte, 4096))
			_ = process.Kill()
			_ = syscall.Close(events)
			close(killed)
		}()
		return func() {
			select {
			case <-killed:
			case <-time.After(patience):
				t.Fatal("nothing was written in " + folder)
			}
		}
	}
}

// writeKind is one way in which something comes to be on the disk.
type writeKind struct {
	folder string
	// room is a size of file at which a write is cut short.
	room int
	// write stores a mark, and reports whether that was acknowledged.
	write func(mark string, meets hazard) bool
	// restart follows a kill, and stored reads the marks back.
	restart func()
	stored  func() result
}

func (k writeKind) test(t *testing.T) {
	t.Helper()
	if k.write("refused", diskFullAt(t, max(k.room, 20))) {
		t.Error("a write to a full disk was acknowledged")
	}
	if !k.write("earlier", noHazard) {
		t.Fatal("a write failed after the disk had room again")
	}
	wasAcknowledged := k.write("killed", killedOnWriting(t, k.folder))
	if k.restart != nil {
		k.restart()
	}
	if !k.write("later", noHazard) {
		t.Fatal("a write failed after a kill")
	}
	if stored := k.stored().has("earlier", "later").lacks("refused"); wasAcknowledged {
		stored.has("killed")
	}
	if left := filesIn(t, filepath.Join(k.folder, "*.unfinished")); left.text != "" {
		t.Errorf("a draft was left: %.100s", left.text)
	}
}

// runMeeting runs a command that is held until the hazard is in place, and reports whether it succeeded.
func (s setup) runMeeting(t *testing.T, meets hazard, words ...string) bool {
	command, _, _ := s.command(t, words...)
	command.Path, command.Args = "/bin/sh", append([]string{"sh", "-c", `read -r _; exec "$@"`, "sh"}, command.Args...)
	gate, err := command.StdinPipe()
	must(t, err)
	must(t, command.Start())
	defer meets(command.Process.Pid)()
	must(t, gate.Close())
	return command.Wait() == nil
}

// bulk makes a write last long enough for a kill to land in it.
func bulk(mark string) string {
	return mark + strings.Repeat("\nfilling", 4_000) + "\nend\n"
}

// wholeFiles reads the files that a person would see in a folder, none of which may be cut short.
func wholeFiles(t *testing.T, folder string) result {
	all := result{t: t, call: folder}
	paths, _ := filepath.Glob(filepath.Join(folder, "[^.]*"))
	for _, path := range paths {
		mark, _, _ := strings.Cut(readFile(t, path), "\n")
		if all.text += mark + "\n"; readFile(t, path) != bulk(mark) {
			t.Errorf("%s is cut short", path)
		}
	}
	return all
}

func TestACommandsWritesOutlastAKillAndAFullDisk(t *testing.T) {
	t.Parallel()
	shell := setup{home: setup{}.newHome(t)}
	t.Run("settings", func(t *testing.T) {
		writeKind{
			folder: shell.home, stored: func() result { return shell.run(t, 0, "clients", "list") },
			write: func(mark string, meets hazard) bool { return shell.runMeeting(t, meets, "clients", "add", mark) },
		}.test(t)
	})
	t.Run("filter list", func(t *testing.T) {
		folder := filepath.Join(shell.home, "filters")
		writeKind{
			folder: folder, stored: func() result { return shell.run(t, 0, "filters", "list") },
			write: func(mark string, meets hazard) bool {
				return shell.runMeeting(t, meets, "filters", "add", "--name", mark, tempFile(t, "list.txt", "[Adblock Plus 2.0]\n||"+mark+".example^\n"))
			},
		}.test(t)
		shell.run(t, 0, "blocker", "on")
		shell.run(t, 0, "blocker", "why", "earlier.example", "news.example").has("blocked: ||earlier.example^")
		if files, _ := os.ReadDir(folder); len(files) != strings.Count(readFile(t, shell.home, "blocker.json"), `"file"`) {
			t.Errorf("some of these belong to no list: %v", files)
		}
	})
	t.Run("download", func(t *testing.T) {
		folder, s := t.TempDir(), newSite(t)
		s.mux.HandleFunc("/bulk", func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Disposition", "attachment; filename=bulk.txt")
			_, _ = io.WriteString(w, bulk(r.FormValue("mark")))
		})
		abandoned := filepath.Join(folder, ".tabwarden-"+strings.Repeat("A", 26))
		writeFile(t, "half", abandoned)
		must(t, os.Chtimes(abandoned, time.Time{}, time.Now().Add(-2*time.Hour)))
		var a *agent
		begin := func() {
			a = start(t, setup{flags: []string{"--workspace", folder}})
			a.open(s.page("/", "<p>Files</p>"))
		}
		begin()
		writeKind{
			folder: folder, restart: begin, stored: func() result { return wholeFiles(t, folder) },
			write: func(mark string, meets hazard) bool {
				defer meets(a.process.Process.Pid)()
				return strings.Contains(a.try("navigate", args{"url": s.URL + "/bulk?mark=" + mark}), "download: "+folder)
			},
		}.test(t)
		if _, err := os.Stat(abandoned); err == nil {
			t.Error("an old draft was left")
		}
	})
}

// post returns the answer to a request, or "" if that is refused or the server dies.
func (s *server) post(path, bearer string, body any) string {
	request, err := http.NewRequest(http.MethodPost, "http://"+s.address+path, strings.NewReader(asJSON(body)))
	must(s.t, err)
	request.Header.Set("Authorization", "Bearer "+bearer)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	if text, _ := io.ReadAll(response.Body); response.StatusCode == http.StatusOK {
		return string(text)
	}
	return ""
}

func (s *server) restarted(t *testing.T, chrome *personsChrome) *server {
	_ = s.process.Wait()
	return serve(t, s.setup, "--attach", chrome.endpoint)
}

func TestThePanelsWritesOutlastAKillAndAFullDisk(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	p := newPerson(t, fmt.Sprintf("[capabilities]\nfiles = true\n[workspace]\nroot = %q", folder))
	restart := func() {
		p.server = p.restarted(t, p.chrome)
		p.awaitBrowser()
		eventually(t, "the old panel has gone", func() bool { return p.inPanel("1") == nil })
		p.openPanel()
		p.awaitConnection("ready")
	}
	routines := filepath.Join(p.setup.home, "routines")
	writeKind{
		folder: routines, restart: restart, stored: func() result { return p.run(0, "routines", "list") },
		write: func(mark string, meets hazard) bool {
			defer meets(p.process.Process.Pid)()
			steps := []args{{"do": "navigate", "arguments": args{"url": "${site}/"}}, {"do": "click", "arguments": pay}}
			return p.post("/api/routines", p.panelToken(), args{"name": mark, "lesson": args{"origin": "https://shop.example", "steps": steps}}) != ""
		},
	}.test(t)
	saved, _ := filepath.Glob(filepath.Join(routines, "*.toml"))
	p.run(0, append([]string{"run", "--check"}, saved...)...)

	writeKind{
		folder: filepath.Join(p.setup.home, "clips", "Notes"), restart: restart,
		stored: func() result { return p.run(0, "clips", "list", "Notes").lacks("left out") },
		write: func(mark string, meets hazard) bool {
			p.visit("/"+mark, mark, "<p>Some words to keep</p>")
			clip := p.source("page", p.shop()+"/"+mark)
			clip["project"] = "Notes"
			defer meets(p.process.Process.Pid)()
			return p.post("/api/clips", p.panelToken(), clip) != ""
		},
	}.test(t)

	writeKind{
		// The audit log must still have room.
		folder: folder, room: len(bulk("")) / 2, restart: restart, stored: func() result { return wholeFiles(t, folder) },
		write: func(mark string, meets hazard) bool {
			token, answer := p.token("script"), make(chan string)
			defer meets(p.process.Process.Pid)()
			go func() {
				answer <- p.post("/api/call", token, args{"tool": "file_write", "arguments": args{"path": mark, "text": bulk(mark)}})
			}()
			p.sees(anyCard, mark)
			p.press(anyCard, "Approve")
			return strings.Contains(<-answer, "Written.")
		},
	}.test(t)
}

func TestAppendedLinesOutlastAKillAndAFullDisk(t *testing.T) {
	t.Parallel()
	chrome, shop := startChrome(t, nil), newSite(t)
	s := serve(t, setup{config: grant(shop.URL, actFreely), env: scripted.New(t, "openai", plays(nil)).Env()}, "--attach", chrome.endpoint)
	token := s.token("script")
	restart := func() { s = s.restarted(t, chrome) }
	chat := "/api/sessions/" + s.newChat(token).id
	writeKind{
		folder: filepath.Join(s.setup.home, "sessions"), restart: restart,
		stored: func() result { return s.request(200, "GET "+chat, "", "Authorization: Bearer "+token) },
		write: func(mark string, meets hazard) bool {
			defer meets(s.process.Process.Pid)()
			return strings.Contains(s.post(chat+"/turn", token, args{"text": mark}), "Done.")
		},
	}.test(t)

	call := func(tool string, arguments args) result {
		return result{t: t, call: tool, text: s.post("/api/call", token, args{"tool": tool, "arguments": arguments})}
	}
	page := shop.page("/", `<script>onclick = (event) => fetch("/" + event.target.textContent)</script>
		<button>same</button><button>torn</button><button>refused</button><button>killed</button><button>later</button>`)
	click := func(name string) result { return call("click", args{"target": `button "` + name + `"`}) }
	s.awaitBrowser()
	call("navigate", args{"url": page}).has("torn")
	logged := func() string { return readFile(t, s.setup.home, "audit.jsonl") }
	before := len(logged())
	click("same").has("Clicked.")
	// There is room for the line ahead of the next click, and not for the one after it.
	undo := diskFullAt(t, len(logged())+strings.Index(logged()[before:], "\n")+20)(s.process.Process.Pid)
	click("torn").has("Clicked.", "audit log can't be written")
	click("refused").has("denied: the audit log can't be written")
	call("get_text", args{}).has("later")
	undo()
	click("later").has("Clicked.").lacks("audit")
	undo = killedOnWriting(t, s.setup.home)(s.process.Process.Pid)
	click("killed")
	undo()
	restart()
	sale := newSale(t, shop, "held")
	s.awaitBrowser()
	call("navigate", args{"url": shop.URL + sale.path}).has("Pay")
	var paying sync.WaitGroup
	paying.Go(func() { click("Pay") })
	sale.await(t, "order")
	must(t, s.process.Process.Kill())
	paying.Wait()
	restart()
	if log := s.run(0, "audit").text; regexp.MustCompile(`starting .*"(same|torn|later)"`).MatchString(log) || !regexp.MustCompile(`starting .*button "Pay"`).MatchString(log) {
		t.Errorf("just the clicks that a kill cut short should be starting:\n%s", log)
	}
	log := s.run(0, "audit").has(`button "later"`, `button "killed"`).lacks(`button "refused"`)
	if strings.Count(log.text, `button "torn"`) != 1 || len(shop.received("/torn")) != 1 || len(shop.received("/refused")) > 0 {
		t.Errorf("the log and the shop disagree:\n%s", log.text)
	}
}

func TestADiskThatIsReallyFull(t *testing.T) {
	t.Parallel()
	shell := setup{home: shortTemp(t)}
	if err := syscall.Mount("tmpfs", shell.home, "tmpfs", 0, "size=64k"); err != nil {
		t.Skipf("a tmpfs can't be mounted here (%v). The other tests limit the size of files instead.", err)
	}
	t.Cleanup(func() { must(t, syscall.Unmount(shell.home, syscall.MNT_DETACH)) })
	token, filler := shell.run(t, 0, "clients", "add", "earlier").text, filepath.Join(shell.home, "filler")
	if os.WriteFile(filler, make([]byte, 64<<10), 0o600) == nil {
		t.Fatal("the disk isn't full")
	}
	shell.run(t, 2, "clients", "add", "refused").has("no space left").lacks("tw_")
	shell.run(t, 2, "clients", "remove", "earlier").has("no space left")
	shell.run(t, 0, "clients", "add", "earlier").has(token)
	must(t, os.Remove(filler))
	shell.run(t, 0, "clients", "add", "later")
	shell.run(t, 0, "clients", "list").has("earlier\nlater\n").lacks("refused")
}

func TestProcessesShareOneDataDirectory(t *testing.T) {
	t.Parallel()
	s := serve(t, setup{}, "--attach", startChrome(t, nil).endpoint)
	var running sync.WaitGroup
	tokens := make([]string, 6)
	for i := range tokens {
		name := "name" + strconv.Itoa(i)
		list := tempFile(t, "list.txt", "[Adblock Plus 2.0]\n||"+name+".example^\n")
		running.Go(func() { tokens[i] = s.token(name) })
		running.Go(func() { s.run(0, "filters", "add", "--name", name, list) })
	}
	s.run(2, "serve").has("already running", strconv.Itoa(s.process.Process.Pid))
	running.Wait()
	lists := s.run(0, "filters", "list")
	for i, token := range tokens {
		s.request(200, "GET /api/tools", "", "Authorization: Bearer "+token)
		lists.has("name" + strconv.Itoa(i))
		filesIn(t, filepath.Join(s.setup.home, "filters", "*")).has("||name" + strconv.Itoa(i))
	}
}

func TestAClientThatStopsReadingCannotKeepUsAlive(t *testing.T) {
	t.Parallel()
	command, _, _ := setup{}.command(t, "mcp")
	in, err := command.StdinPipe()
	must(t, err)
	out, err := command.StdoutPipe()
	must(t, err)
	must(t, command.Start())
	_, err = io.WriteString(in, strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`+"\n", 100)+`{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"none"}}`+"\n")
	must(t, err)
	eventually(t, "the pipe is full", func() bool {
		unread, _ := unix.IoctlGetInt(int(out.(*os.File).Fd()), unix.TIOCINQ)
		return unread > 32<<10
	})
	must(t, command.Process.Signal(syscall.SIGTERM))
	must(t, command.Wait())
}
