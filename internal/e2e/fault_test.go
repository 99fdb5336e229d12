package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket/wsjson"
	"github.com/mark3labs/mcp-go/mcp"
)

const (
	// atOnce is the deadline of a fault that Chrome tells us of, and pageLimit that of a page that says nothing.
	atOnce    = 5 * time.Second
	pageLimit = 10*time.Second + atOnce

	// till's script stands still until the shop answers, which keeps a click in mid-call for as long as a test needs.
	till = `<script>function ask(path) { const r = new XMLHttpRequest(); r.open("POST", path, false); r.send(); return r.status }</script>
		<button style="margin-top:80px" onclick="ask(location.pathname + '/order'); this.textContent = 'Paid'">Pay</button>`
	tally = `<button onclick="this.textContent += '+'">Count</button>`
)

var pay = args{"target": "button"}

// sale is one page of a shop, whose orders the server counts and holds.
type sale struct {
	site    *site
	path    string
	release func()
}

func newSale(t *testing.T, s *site, name string) *sale {
	released := make(chan struct{})
	made := &sale{site: s, path: "/" + strings.NewReplacer(" ", "-", ",", "").Replace(name), release: sync.OnceFunc(func() { close(released) })}
	t.Cleanup(made.release)
	s.page(made.path, "<title>"+made.path+"</title>"+till)
	s.mux.HandleFunc(made.path+"/{request}", func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-released:
		case <-r.Context().Done():
		}
	})
	return made
}

func (s *sale) await(t *testing.T, request string) {
	t.Helper()
	eventually(t, "the shop has had the "+request, func() bool { return len(s.site.received(s.path+"/"+request)) > 0 })
}

func (s *sale) wantOrders(t *testing.T, count int) {
	t.Helper()
	if got := len(s.site.received(s.path + "/order")); got != count {
		t.Errorf("%s has had %d orders, not %d", s.path, got, count)
	}
}

// mishap is a person's browser, in which one agent has a lent tab and a bystander works in another.
type mishap struct {
	*person
	// whole is the test that the browser lasts for.
	whole     *testing.T
	relay     *relay
	bystander *agent

	victim *agent
	sale   *sale
	// tab is the lent one, and session the test's own hand on it.
	tab, session string
}

func newMishap(t *testing.T, config string) *mishap {
	m := &mishap{person: &person{chrome: startChrome(t, nil), site: newSite(t)}, whole: t}
	m.relay = newRelay(t, m.chrome)
	m.server = serve(t, setup{config: config + "\n" + grant(m.site.URL, actFreely)}, "--attach", m.relay.endpoint)
	m.openPanel()
	m.awaitConnection("ready")
	m.bystander = m.agent("bystander")
	m.bystander.open(m.site.page("/tally", tally))
	return m
}

func (m *mishap) reportTo(t *testing.T) {
	m.t, m.chrome.t, m.bystander.t = t, t, t
}

// lendSale gives a new agent a new page of the shop.
func (m *mishap) lendSale(name string) {
	m.victim, m.sale = m.agent(name), newSale(m.t, m.site, name)
	m.tab = m.chrome.openTab(m.shop()+m.sale.path, m.sale.path)
	m.session = m.tab
	m.chrome.enter(&m.session)
	m.lend(m.sale.path, name)
}

// awaitCard also waits for the picture, which is the last thing that is asked of the page.
func (m *mishap) awaitCard() {
	eventually(m.t, "the card has its picture", func() bool {
		return m.inPanel(`document.querySelector("[data-card] img")?.naturalWidth > 0`) == true
	}, m.everything)
}

// post sends a command that will get no answer.
func (m *mishap) post(session, method string) {
	must(m.t, wsjson.Write(m.t.Context(), m.chrome.socket, args{"id": 1 << 30, "method": method, "sessionId": session}))
}

// sitDownAgain waits for the server to load the extension anew, which closes its panel.
func (m *mishap) sitDownAgain(connections int) {
	eventually(m.t, "the server is connected again", func() bool { return strings.Count(m.log.String(), " connected ") > connections }, m.log.String)
	m.awaitBrowser()
	m.openPanel()
	m.awaitConnection("ready")
}

// try makes a call to a process that may be killed, and returns its text if there is any.
func (a *agent) try(tool string, arguments args) string {
	answer, err := a.client.CallTool(a.t.Context(), mcp.CallToolRequest{Params: mcp.CallToolParams{Name: fullName(tool), Arguments: arguments}})
	if err != nil {
		return ""
	}
	return mcp.GetTextFromContent(answer.Content[0])
}

// outcome follows a call that has come back as pending.
func (a *agent) outcome(r result) result {
	if id := pendingID.FindStringSubmatch(r.text); id != nil {
		return a.call("wait", args{"approval": id[1], "timeout_ms": 20_000})
	}
	return r
}

func (r result) within(limit time.Duration, since time.Time) result {
	r.t.Helper()
	if took := time.Since(since); took > limit {
		r.t.Errorf("%s took %s after the fault, not %s at most", r.call, took, limit)
	}
	return r
}

func (m *mishap) wantBystanderUnharmed() {
	m.t.Helper()
	m.bystander.click("button").has("+")
}

// wantALoanToWork has the agent pay once in a tab that is lent afresh.
func (m *mishap) wantALoanToWork(a *agent, name string) {
	m.t.Helper()
	next := newSale(m.t, m.site, "after "+name)
	next.release()
	tab := m.chrome.openTab(m.shop()+next.path, next.path)
	m.lend(next.path, name)
	a.outcome(m.answers("Approve", a, "click", pay)).succeeded().has("Paid")
	next.wantOrders(m.t, 1)
	m.chrome.send("", "Target.closeTarget", args{"targetId": tab}, &struct{}{})
	m.seesNo(anyLease)
}

// eachMoment runs a test with a card open, and again in the midst of the click that a card allowed.
func (m *mishap) eachMoment(fault string, test func(t *testing.T, name string, orders int)) {
	for orders, moment := range []string{"card open", "in mid-call"} {
		name := fault + ", " + moment
		passed := m.whole.Run(name, func(t *testing.T) {
			m.reportTo(t)
			defer m.reportTo(m.whole)
			m.lendSale(name)
			sale := m.sale
			test(t, name, orders)
			sale.wantOrders(t, orders)
		})
		if !passed {
			m.whole.Fatal("the later cases would start from a broken browser")
		}
	}
}

// reach waits for the card and, if there is to be an order, approves it and waits for that.
func (m *mishap) reach(orders int) {
	if m.awaitCard(); orders > 0 {
		m.answer("Approve")
		m.sale.await(m.t, "order")
	}
}

func TestLosingATabOrTheBrowserIsNamedAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	m, connections := newMishap(t, ""), 0
	for _, c := range []struct {
		fault, code string
		strike      func()
		// mend does what has to happen before work can go on.
		mend func()
	}{
		{"renderer crashed", "browser_gone", func() { m.post(m.session, "Page.crash") }, func() {
			m.victim.fails("browser_gone", "get_text", args{}).has("crashed")
			m.approves(m.victim, "navigate", args{"action": "reload"}).has(`button "Pay"`)
		}},
		{"tab closed", "not_found", func() { m.chrome.send("", "Target.closeTarget", args{"targetId": m.tab}, &struct{}{}) }, func() { m.seesNo(anyLease) }},
		{"tab discarded", "not_found", func() {
			m.inWorker(fmt.Sprintf(`chrome.tabs.query({title: %q}).then(async ([tab]) => {
				await chrome.tabs.update((await chrome.tabs.query({index: 0}))[0].id, {active: true});
				await chrome.tabs.discard(tab.id);
			})`, m.sale.path))
		}, func() { m.seesNo(anyLease) }},
		{"socket dropped", "browser_gone", func() { m.relay.cut() }, func() { m.sitDownAgain(connections) }},
		{"Chrome killed", "browser_gone", func() {
			m.relay.leadTo(nil)
			m.chrome.kill()
		}, func() {
			m.bystander.fails("browser_gone", "get_text", args{})
			m.chrome = startChrome(m.whole, nil)
			m.reportTo(m.t)
			m.relay.leadTo(m.chrome)
			m.sitDownAgain(connections)
			m.bystander.open(m.site.URL + "/tally")
		}},
	} {
		m.eachMoment(c.fault, func(_ *testing.T, name string, orders int) {
			connections = strings.Count(m.log.String(), " connected ")
			call := m.victim.begin("click", pay)
			m.reach(orders)
			struck := time.Now()
			c.strike()
			switch r := m.victim.outcome(<-call).within(atOnce, struck); {
			case orders == 0:
				r.failed(c.code).lacks("repeat")
			case c.code == "not_found" && !r.isError:
				// The click did land, and may be what closed the tab. Then the error is the next call's.
				r.has("Clicked. The tab closed.")
				m.victim.fails(c.code, "click", pay).within(atOnce, struck)
			default:
				r.failed(c.code).has("don't repeat it")
			}
			m.sale.release()
			c.mend()
			m.seesNo(anyCard)
			m.wantBystanderUnharmed()
			m.wantALoanToWork(m.victim, name)
		})
	}
}

// kill ends the browser's own process, as a crash would.
func (c *personsChrome) kill() {
	var listed struct {
		ProcessInfo []struct {
			Type string
			ID   int
		}
	}
	c.send("", "SystemInfo.getProcessInfo", args{}, &listed)
	for _, process := range listed.ProcessInfo {
		if process.Type == "browser" {
			must(c.t, syscall.Kill(process.ID, syscall.SIGKILL))
		}
	}
}

func TestLosingThePanelOrTheClientRepeatsNothing(t *testing.T) {
	t.Parallel()
	m := newMishap(t, "[panel]\npending_seconds = 1.5")
	m.eachMoment("panel closed", func(_ *testing.T, name string, orders int) {
		call := m.victim.begin("click", pay)
		m.reach(orders)
		m.closePanel()
		struck := time.Now()
		m.wantBystanderUnharmed()
		// Neither is a loss: the click runs on, and the card waits for the panel to be opened again.
		pending := (<-call).failed("pending").within(atOnce, struck)
		if m.sale.release(); orders > 0 {
			m.victim.outcome(pending).succeeded().has("Paid")
		}
		m.openPanel()
		if m.sees(anyLease, name); orders == 0 {
			m.answer("Deny", `button "Pay"`)
			m.victim.outcome(pending).failed("denied")
		}
		m.wantALoanToWork(m.victim, name)
	})
	m.eachMoment("client gone", func(t *testing.T, name string, orders int) {
		go m.victim.try("click", pay)
		m.reach(orders)
		struck := time.Now()
		must(t, m.victim.process.Process.Kill())
		m.seesNo(anyCard)
		m.seesNo(anyLease)
		m.run(0, "audit").within(atOnce, struck).has(name + " (stdio) " + m.shop() + " the agent disconnected")
		m.sale.release()
		m.wantBystanderUnharmed()
		m.wantALoanToWork(m.agent(name), name)
	})
}

// Both moments are in one test, so that their ten seconds pass together.
func TestAStuckTabTimesOutAndRunsNothingLate(t *testing.T) {
	t.Parallel()
	m := newMishap(t, "")
	m.lendSale("in mid-call")
	first, firstSale := m.victim, m.sale
	m.lendSale("card open")

	firstCall := first.begin("click", pay)
	m.answer("Approve")
	firstSale.await(t, "order")
	firstStruck := time.Now()

	call := m.victim.begin("click", pay)
	m.awaitCard()
	m.chrome.evaluateIn(m.session, `setTimeout(() => { while (ask(location.pathname + "/question") !== 200); })`)
	m.sale.await(t, "question")
	m.answer("Approve")
	struck := time.Now()
	m.wantBystanderUnharmed()
	first.outcome(<-firstCall).failed("timeout").within(pageLimit, firstStruck).has("don't repeat it")
	m.victim.outcome(<-call).failed("timeout").within(pageLimit, struck).lacks("repeat")

	firstSale.release()
	m.sale.release()
	first.do("get_text", args{}).has("Paid")
	m.victim.do("get_text", args{}).has("Pay")
	firstSale.wantOrders(t, 1)
	m.sale.wantOrders(t, 0)
	m.approves(m.victim, "click", pay).has("Paid")
	m.sale.wantOrders(t, 1)
}

func (a *agent) killBrowserProcesses(isStruck func(words string) bool) {
	for pid, words := range a.browserProcesses() {
		if isStruck(words) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}

func TestAThrowawayBrowserIsLostInMidCall(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	for fault, isStruck := range map[string]func(words string) bool{
		"renderers killed": func(words string) bool { return strings.Contains(words, "--type=renderer") },
		"Chrome killed":    func(words string) bool { return !strings.Contains(words, "--type=") },
	} {
		sale := newSale(t, s, fault)
		a.open(s.URL + sale.path)
		call := a.begin("click", pay)
		sale.await(t, "order")
		struck := time.Now()
		a.killBrowserProcesses(isStruck)
		(<-call).failed("browser_gone").within(atOnce, struck).has("don't repeat it")
		sale.release()
		a.open(s.URL + sale.path).has(`button "Pay"`)
		sale.wantOrders(t, 1)
		a.click("button").has("Paid")
		sale.wantOrders(t, 2)
	}
	a.stop()
	eventually(t, "no browser or profile is left", func() bool { return a.leftovers() == 0 })
}

func TestAFormIsNeverSentTwice(t *testing.T) {
	t.Parallel()
	a, s := start(t, setup{}), newSite(t)
	s.page("/paid", `<a href=/other>Paid</a><button onclick="onbeforeunload = () => true">Hold</button><button onclick="onbeforeunload = null">Free</button>`)
	s.page("/other", "<p>Other</p>")
	s.mux.HandleFunc("/lost", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	form, reload := s.page("/", "<form method=post action=/paid><button>Pay</button><button formaction=/lost>Lose</button></form>"), args{"action": "reload"}
	a.open(form)
	a.click(`button "Pay"`).has("Paid")
	a.fails("denied", "navigate", reload).has("would send again")
	a.click(`button "Hold"`)
	a.do("navigate", reload).has("beforeunload")
	a.fails("denied", "dialog", args{"accept": true}).has("would send again")
	a.click(`button "Free"`)
	a.click("link").has("Other")
	a.call("navigate", args{"action": "back"})
	a.fails("denied", "navigate", reload)
	if count := len(s.received("/paid")); count != 1 {
		t.Errorf("the form was sent %d times", count)
	}
	a.open(form)
	a.fails("navigation_failed", "click", args{"target": `button "Lose"`}).has("don't repeat it")
	sent := len(s.received("/lost"))
	if a.fails("denied", "navigate", reload); len(s.received("/lost")) != sent {
		t.Error("the lost form was sent again")
	}
}

func TestAnAnswerOrAnUploadThatIsCutShortSaysSo(t *testing.T) {
	t.Parallel()
	workspace, s := t.TempDir(), newSite(t)
	writeFiles(t, workspace, "cv.txt")
	a := start(t, setup{flags: []string{"--workspace", workspace}})
	for tool, arguments := range map[string]args{"dialog": {"accept": true}, "upload": {"target": "css=input", "paths": []string{"cv.txt"}}} {
		sale := newSale(t, s, tool)
		a.open(s.page(sale.path, till+`<input type=file onchange="ask(location.pathname + '/order')"><a href=# onclick="confirm() && ask(location.pathname + '/order')">Ask</a>`))
		if tool == "dialog" {
			a.click(`link "Ask"`)
		}
		call := a.begin(tool, arguments)
		sale.await(t, "order")
		a.killBrowserProcesses(func(words string) bool { return strings.Contains(words, "--type=renderer") })
		(<-call).failed("browser_gone").has("don't repeat it")
	}
}

func TestACallToAStoppedServerEnds(t *testing.T) {
	t.Parallel()
	s := serve(t, setup{}, "--attach", startChrome(t, nil).endpoint)
	a := s.agent("helper")
	must(t, s.process.Process.Signal(syscall.SIGSTOP))
	defer func() { _ = s.process.Process.Signal(syscall.SIGCONT) }()
	stopped := time.Now()
	a.fails("browser_gone", "tabs", args{}).within(pageLimit+atOnce, stopped).has("may have been made")
	must(t, s.process.Process.Signal(syscall.SIGCONT))
	a.fails("denied", "tabs", args{})
}
