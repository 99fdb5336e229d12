package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestAFramedPageGetsOnlyTheActiveTab(t *testing.T) {
	t.Parallel()
	team := newSite(t)
	team.mux.Handle("/chat/", http.StripPrefix("/chat/", http.FileServer(http.Dir("../../examples/framed-chat"))))
	p := newPerson(t, fmt.Sprintf("%s[panel]\nframe_url = %q\n[capabilities]\nfiles = true", grant("http://mail.test:*", actFreely), team.URL+"/chat/"))
	p.site.page("/mail", "<title>Mail</title>private words")
	mail := p.chrome.openTab(p.site.named("mail.test")+"/mail", "Mail")
	shop := p.visit("/", "Kettle", orderForm)
	frame := p.findTarget("iframe", team.URL)
	p.chrome.enter(&frame)
	shows := func(id string, parts ...string) result {
		t.Helper()
		shown := result{t: t, call: "the frame's " + id}
		eventually(t, fmt.Sprintf("the frame shows %q", parts), func() bool {
			shown.text = fmt.Sprint(p.chrome.evaluateIn(frame, `document.getElementById("`+id+`").textContent`))
			return strings.Contains(shown.text, parts[0])
		}, func() string { return shown.text }, p.everything)
		return shown.has(parts...)
	}
	call := func(tool string, arguments args) {
		t.Helper()
		shows("status", "Connected")
		p.chrome.evaluateIn(frame, fmt.Sprintf(`tool.value = "browser_%s"; document.getElementById("arguments").value = %q; document.forms[0].requestSubmit()`, tool, asJSON(arguments)))
	}
	p.press("body", "Let it work in this tab")
	p.sees(leaseThatIs("active"))
	shows("tool", "browser_click").lacks("file_")
	call("click", args{"target": "button"})
	p.sees(anyCard, "The framed chat page")
	p.look("frame-card")
	p.answer("Approve", `button "Order"`)
	shows("result", "Order 77")

	call("upload", args{"target": "button", "paths": []string{"anything"}})
	shows("result", "none of the person's files")

	// Not even a standing grant opens another tab to it.
	call("tabs", args{})
	shows("result", "Kettle").lacks("Mail")
	call("navigate", args{"url": p.site.named("mail.test") + "/mail"})
	shows("result", "denied: ").lacks("private words")

	call("click", args{"target": "button"})
	p.sees(anyCard)
	p.chrome.send("", "Target.activateTarget", args{"targetId": mail}, &struct{}{})
	p.seesNo(anyCard)
	p.seesNo(anyLease)
	p.awaitDetached(shop)
	shows("status", "Last reset: tab")
	call("get_text", args{})
	shows("result", "denied: ").lacks("private words")

	// Neither a frame inside the page nor another origin in its place is welcomed.
	const hello = `<script>onmessage = ({data}) => data.type === "tabwarden:welcome" && fetch("/welcomed"); top.postMessage({type: "tabwarden:hello", version: 1}, "*"); fetch("/tried")</script>`
	team.page("/stranger", hello)
	p.chrome.evaluateIn(frame, `document.body.append(Object.assign(document.createElement("iframe"), {src: "/stranger"}))`)
	eventually(t, "the inner frame has tried", func() bool { return len(team.received("/tried")) == 1 })
	call("tabs", args{})
	shows("result", "no tabs")
	p.chrome.evaluateIn(frame, `location = "`+team.named("localhost")+`/stranger"`)
	eventually(t, "the other origin has tried", func() bool { return len(team.received("/tried")) == 2 })
	eventually(t, "the frame's caller has ended", func() bool {
		return p.inPanel(`import("./panel/model.js").then(({model}) => model.snapshot.state.callers.some((each) => each.credential === "framed page"))`) == false
	})
	if len(team.received("/welcomed")) > 0 || len(p.site.received("/api")) != 1 || p.inPanel(`chrome.permissions.getAll().then((all) => all.origins.length)`) != 0.0 {
		t.Error("a stranger was welcomed, the second click was made, or the extension has a host permission")
	}
}
