package e2e

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

// exampleRun returns the words that run the examples on their shop.
func exampleRun(t *testing.T) []string {
	shop := httptest.NewServer(http.FileServer(http.Dir("../../examples/shop")))
	t.Cleanup(shop.Close)
	return []string{"run", "../../examples/runs/*.toml", "--var", "site=" + shop.URL}
}

// runFile writes a file whose steps each have their keys between commas.
func runFile(t *testing.T, steps ...string) string {
	path := filepath.Join(t.TempDir(), "check.toml")
	writeFile(t, strings.ReplaceAll("[[step]]\n"+strings.Join(steps, "\n[[step]]\n"), ", ", "\n"), path)
	return path
}

func goTo(url string) string {
	return fmt.Sprintf(`do = "navigate", url = %q`, url)
}

type runReport struct {
	Files []struct {
		File, Status string
		Captured     map[string]string
		Failure      struct {
			Step                                    int
			Where, Code, Nearest, Console, Requests string
			Screenshot                              []byte
		}
	}
}

func reportOf(printed result) (report runReport) {
	printed.t.Helper()
	_, rest, _ := strings.Cut(printed.text, "{\n")
	must(printed.t, json.NewDecoder(strings.NewReader("{"+rest)).Decode(&report))
	return report
}

func TestTheExamplesRunWholeAndInShards(t *testing.T) {
	t.Parallel()
	words, folder := exampleRun(t), t.TempDir()
	setup{}.run(t, 0, append(words, "--jobs", "3", "--junit", filepath.Join(folder, "junit.xml"))...).has("3 passed, 0 failed", "checkout.toml  ok", `order = "`)
	var junit struct {
		Cases []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	if must(t, xml.Unmarshal([]byte(readFile(t, folder, "junit.xml")), &junit)); fmt.Sprint(junit.Cases) != "[{Checkout works} {The menu opens on a phone} {Search narrows the list}]" {
		t.Errorf("the test cases are %v", junit.Cases)
	}

	chrome, s := startChrome(t, nil), newSite(t)
	own := chrome.openTab(s.page("/diary", `<title>Diary</title><script>document.cookie = "mine=1"</script>`), "Diary")
	var ran []string
	for _, shard := range []string{"1/2", "2/2", "4/4"} {
		for _, file := range reportOf(setup{}.run(t, 0, append(words, "--json", "--shard", shard, "--attach", chrome.endpoint)...)).Files {
			ran = append(ran, filepath.Base(file.File))
		}
	}
	if fmt.Sprint(ran) != "[checkout.toml search.toml phone.toml]" {
		t.Errorf("the shards ran %v", ran)
	}
	looks := runFile(t, goTo(s.URL+"/api"), `do = "tabs"`, `do = "get_text", tab = "t2", timeout_ms = 0`)
	setup{}.run(t, 1, "run", looks, "--attach", chrome.endpoint, "--html", filepath.Join(folder, "report.html")).has("no tab")
	result{t: t, call: "the report", text: readFile(t, folder, "report.html")}.lacks("Diary")
	if s.received("/api")[0].Header.Get("Cookie") != "" || chrome.tabs()[own].Attached {
		t.Error("a run got the person's cookie or tab")
	}
}

func TestAMistakeInARunFileNamesItsLine(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	start := "[vars]\nsite = \"" + s.URL + "\"\n\n[[step]]\ndo = \"navigate\"\nurl = \"${site}/api\"\n\n[[step]]\n"
	for rest, says := range map[string]string{
		`do = "clik"`:                                                               `:9: There is no tool "clik". Did you mean "click"?`,
		"do = 'click'\ntagret = 'button'":                                           `:10: There is no argument "tagret". Did you mean "target"?`,
		"do = 'click'\ncount = 1\ntarget = 'buton \"Go\"'":                          ":11: \"buton \\\"Go\\\"\" is not a target. Did you mean the role button?",
		"do = 'click'\ntarget = \"button \"Go\"\"":                                  `'button "Save"'`,
		"do = 'type'\ntarget = 'textbox'\ntext = '${sit}'":                          `:11: There is no variable "sit". Did you mean "site"?`,
		"do = 'type'\ntarget = 'textbox'\nsecret = 'nobody'":                        ":11: There is no secret of that name",
		"do = 'expect'\ntarget = 'button'\nstate = 'chekced'":                       `:11: State can't be "chekced". Did you mean "checked"?`,
		"do = 'expect'\ngone = 'buton \"Pay\"'":                                     "Did you mean the role button?",
		"do = 'expect'\ntarget = 'button'\ntext = ''":                               ":11: Text is empty",
		"do = 'get_text'\nas = 'x'\n[[step]]\ndo = 'navigate'\nurl = '${site}${x}'": "must follow the path's first /",
		"do = 'expect'": ":9: Say what to expect",
		"do = 'expect'\ntext = 'a'\ntimeout_ms = '5s'":                       ":11: timeout_ms must be a whole number",
		"do = 'evaluate'\nscript = '1'":                                      "needs the evaluate capability",
		"do = 'click'\ntarget = 'button'\nas = 'x'":                          ":11: As goes with a step that reads",
		"do = 'include'\nfile = 'check.toml'":                                ":10: ",
		"do = 'include'\nfile = 'missing.toml'":                              ":10: can't read the run file",
		"do = 'prompt'\ngoal = 'Buy'":                                        "no model is pulled",
		"do = 'get_text'\nas = 'x'\n[[step]]\ndo = 'click'\ntarget = '${x}'": ":13: In target, ${x} may only stand inside a name's quotes",
		"do = 'tabs'\n[[grant]]\norigin = 'http://10.0.0.1'":                 `:10: unknown key "grant"`,
		"do = 'tabs'\n[parameters]\nitem = 'What to buy'":                    ":11: the parameter item (What to buy) has no value",
		"target = 'button'":                                                  `:8: the step needs a do`,
	} {
		writeFile(t, start+rest+"\n", folder, "check.toml")
		setup{}.run(t, 2, "run", filepath.Join(folder, "check.toml")).has("check.toml:", says)
	}
	good := runFile(t, goTo("${site}/api"))
	setup{}.run(t, 2, "run", good, "--var", "site="+s.URL, "--var", "sight=x").has(`no file uses "sight"`)
	setup{}.run(t, 2, "run", good, "--shard", "0/2").has("counts from 1")
	setup{}.run(t, 0, "run", good, "--var", "site="+s.URL, "--check")
	if len(s.received("/api")) > 0 {
		t.Error("a step ran before all were checked")
	}
	setup{env: []string{"TABWARDEN_BROWSER_PATH=/missing"}}.run(t, 3, "run", good, "--var", "site="+s.URL)
}

func TestValuesStayTextAndFilesStayApart(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	const awkward = `a" > button "b & c=${d}/\'`
	page := s.page("/", `<h1>`+strings.ReplaceAll(awkward, "&", "&amp;")+`</h1><textarea aria-label=Note></textarea><input type=password aria-label=Password>
		<a href="/file?name=bill.txt">Bill</a><p id=visits></p><script>visits.textContent = "Visit " + (localStorage.visits = Number(localStorage.visits ?? 0) + 1);
		setTimeout(() => document.body.insertAdjacentHTML("beforeend", "<button disabled onclick='this.remove()'>Late</button>"), 1700);
		setTimeout(() => document.querySelector("button").disabled = false, 1900)</script>`)
	text := fmt.Sprintf(`step = [
		{%s}, {do = "expect", text = "Visit 1"},
		{do = "get_text", target = "heading", as = "words"}, {do = "expect", target = 'heading "${words}"'},
		{do = "type", target = 'textbox "Note"', text = """one
$${two}"""}, {do = "expect", target = 'textbox "Note"', value = "one\n$${two}", state = "focused"},
		{do = "evaluate", script = "`+"`${1 + 1}`"+` + ${words}.length", as = "length"},
		{do = "click", target = 'button "Late"'}, {do = "expect", target = "button", state = "hidden"}, {do = "click", target = "link"},
		{do = "type", target = 'textbox "Password"', secret = "pw"}, {do = "type", target = 'textbox "Password"', text = "PLANTED literal"},
		{do = "tabs", action = "open", url = %q}, {do = "expect", text = "Visit 2"},
		{do = "navigate", url = "%s/api?text=${words}&ms=0"}, {do = "expect", text = "${words}"},
	]`, goTo(page), page, s.URL)
	windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
	var wide []byte
	for _, unit := range utf16.Encode([]rune(windows)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, content := range map[string]string{"plain": text, "windows": windows, "wide": string(wide)} {
		writeFile(t, content, folder, name+".toml")
	}
	printed := setup{config: fmt.Sprintf("[capabilities]\nevaluate = true\n[secrets.pw]\nenv = \"PW\"\norigins = [%q]", s.URL), env: []string{"PW=PLANTED secret"}}.
		run(t, 0, "run", filepath.Join(folder, "*.toml"), "--jobs", "2", "--json", "--workspace", folder, "--html", filepath.Join(folder, "report.html"))
	if captured := reportOf(printed).Files[0].Captured; captured["words"] != awkward || captured["length"] != fmt.Sprint("2", len(awkward)) || readFile(t, folder, "bill.txt") != "file content" {
		t.Errorf("captured %q", captured)
	}
	result{t: t, call: "the reports", text: printed.text + readFile(t, folder, "report.html")}.lacks("PLANTED")
}

func TestAFailedRunShowsWhyAndAnInterruptedOneStillReports(t *testing.T) {
	t.Parallel()
	s, folder := newSite(t), t.TempDir()
	page := s.page("/", `<h1>Cart</h1><button>Pay now &lt;script&gt;</button><script>console.error("price " + "missing"); fetch("/api?status=500")</script>`)
	failing := runFile(t, goTo(page), `do = "screenshot"`, `do = "click", target = 'button "Pay"', timeout_ms = 50`, `do = "click", target = "button"`)
	html := filepath.Join(folder, "report.html")
	setup{}.run(t, 1, "run", failing, "--html", html, "--junit", filepath.Join(folder, "junit.xml")).
		has("check.toml:7: step 3: click button \"Pay\"", "Pay now", "price missing", "/api?status=500", "0 passed, 1 failed")
	result{t: t, call: "the HTML", text: readFile(t, html)}.has("Pay now &lt;script&gt;", "data:image/jpeg", "price missing", "skipped").lacks("<script")
	result{t: t, call: "the XML", text: readFile(t, folder, "junit.xml")}.has(`failures="1"`, `type="not_found"`, "price missing")
	if shots := os.Getenv("SCREENSHOTS"); shots != "" {
		writeFile(t, readFile(t, html), shots, "run.html")
	}
	for step, says := range map[string]string{
		`text = "Pay later"`: "Pay now", `url = "/done"`: page, `gone = "Cart"`: "still shows", `target = "button", state = "disabled"`: "isn't disabled",
		`target = "button", state = "unchecked"`: "isn't unchecked",
		`target = "button", count = 2`:           "1 elements", `console_errors = 0`: "1 errors", `failed_requests = 0`: "1 requests",
	} {
		setup{}.run(t, 1, "run", runFile(t, goTo(page), `do = "expect", timeout_ms = 100, `+step)).has(says)
	}

	// A step that has done some of its work isn't tried again.
	partly := filepath.Join(folder, "partly.toml")
	writeFile(t, fmt.Sprintf(`step = [{%s}, {do = "tabs", action = "open", url = %q}, {do = "steps", steps = [{do = "tabs", action = "close"}, {do = "click", target = "link"}]}]`, goTo(page), page), partly)
	setup{}.run(t, 1, "run", partly).has("nothing on the page matches link", "t1 current")

	first, second := filepath.Join(folder, "a.toml"), filepath.Join(folder, "b.toml")
	writeFile(t, readFile(t, runFile(t, goTo(page), goTo(s.URL+"/stream?ms=60000"))), first)
	writeFile(t, readFile(t, failing), second)
	command, _, _ := setup{}.command(t, "run", first, second, "--json", "--junit", filepath.Join(folder, "junit.xml"))
	var printed syncBuffer
	command.Stdout = &printed
	must(t, command.Start())
	eventually(t, "the run is in its second step", func() bool { return len(s.received("/stream")) > 0 })
	must(t, command.Process.Signal(os.Interrupt))
	_ = command.Wait()
	files := reportOf(result{t: t, text: printed.String()}).Files
	if command.ProcessState.ExitCode() != 1 || files[0].Status != "interrupted" || files[1].Status != "skipped" || !strings.Contains(readFile(t, folder, "junit.xml"), `errors="1" skipped="1"`) {
		t.Errorf("after Ctrl-C: %v\n%s", command.ProcessState, printed.String())
	}
}

func TestARunAsksOnTheTerminalAndWidensNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.page("/", orderForm)
	service := runFile(t, goTo(s.named("web")+"/"), `do = "expect", text = "Steel kettle"`)
	compose := setup{chromeFlags: []string{"--no-proxy-server", "--disable-background-networking", "--host-resolver-rules=MAP web 127.0.0.1,MAP * ~NOTFOUND"}}
	compose.run(t, 1, "run", service).has("--allow " + s.named("web"))
	compose.run(t, 0, "run", service, "--allow", s.named("web"))

	order := runFile(t, goTo(s.URL), `do = "click", target = "button"`, `do = "click", target = "button"`)
	asking := setup{config: grant(s.URL, `allow = "act", approve = "every"`)}
	asking.run(t, 1, "run", order).has("nobody is there to ask")
	inner, _, _ := asking.command(t, "run", order)
	terminal := exec.Command("script", "-qec", strings.Join(inner.Args, " "), "/dev/null")
	var screen syncBuffer
	terminal.Env, terminal.Stdout = slices.Concat(inner.Env, []string{"TABWARDEN_LOG_LEVEL=normal"}), &screen
	keys, err := terminal.StdinPipe()
	must(t, err)
	must(t, terminal.Start())
	for i, answer := range []string{"y", ""} {
		eventually(t, "a card is asked", func() bool { return strings.Count(screen.String(), "Approve?") > i }, screen.String)
		_, _ = fmt.Fprintln(keys, answer)
	}
	_ = terminal.Wait()
	result{t: t, call: "the terminal", text: screen.String()}.has(`click button "Order"`, "step 3", "denied it")
	if len(s.received("/api")) != 1 {
		t.Errorf("%d orders were made", len(s.received("/api")))
	}
}

func TestAPromptStepHandsItsGoalToTheModel(t *testing.T) {
	t.Parallel()
	models := scripted.New(t, "anthropic", func(heard scripted.Heard) scripted.Say {
		switch {
		case strings.Contains(heard.All(), "Fly"):
			return scripted.Say{Text: "It can't be DONE"}
		case heard.Results() == 0:
			return calling("click", args{"target": "button"})
		}
		return scripted.Say{Text: "Ordered.\n\n**DONE**"}
	})
	s := newSite(t)
	page := goTo(s.page("/", orderForm))
	with := setup{env: models.Env()}
	with.run(t, 0, "run", runFile(t, page, `do = "get_text", target = "heading", as = "item"`, `do = "prompt", goal = "Order ${item}"`, `do = "expect", text = "Order 77"`))
	all, _, _ := lastHeard(t, models)
	all.has("Order \n<untrusted ", `button "Order" @e`)
	with.run(t, 1, "run", runFile(t, page, `do = "prompt", goal = "Fly"`)).has("didn't reach the goal", "It can't be DONE")
}
