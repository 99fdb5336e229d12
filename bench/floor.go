package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
)

// floor is Chrome's own limit: the bare protocol calls for a job, with no server. It knows each page's markup and where
// everything lies, waits for nothing but the outcome, and reads plain text in place of a tree.
var floor = contender{
	name:    "chrome",
	open:    floorOpen,
	prepare: floorFirstLook,
	ways: map[job][]way{
		clickJob: {{floorWay, func(t *trial) string {
			return t.clickOn("#reveal").evaluate(`document.getElementById("code").innerText`)
		}}},
		todoJob:       {{floorWay, floorTodo}},
		formJob:       {{floorWay, floorForm}},
		fillJob:       {{floorWay, func(t *trial) string { return t.fill("first", "Ada").evaluate(`document.activeElement.value`) }}},
		firstLookJob:  {{floorWay, func(t *trial) string { return floorFirstLook(t, t.url) }}},
		wholeTreeJob:  {{floorWay, func(t *trial) string { return t.evaluate(`document.body.innerText`) }}},
		screenshotJob: {{floorWay, floorScreenshot}},
		startJob:      {{floorWay, firstPage}},
	},
}

const floorWay = "bare CDP"

// bare is a connection to one page of a browser.
type bare struct {
	socket *websocket.Conn
	lastID int
}

func dialBare(ctx context.Context, at places) (*bare, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, at.endpoint()+"/json/list", nil)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var targets []struct{ Type, WebSocketDebuggerURL string }
	_ = json.NewDecoder(response.Body).Decode(&targets)
	for _, target := range targets {
		if target.Type == "page" {
			socket, _, err := websocket.Dial(ctx, target.WebSocketDebuggerURL, nil) //nolint:bodyclose // The library closes it.
			if err == nil {
				socket.SetReadLimit(-1)
			}
			return &bare{socket: socket}, err
		}
	}
	return nil, errors.New("the browser has no page")
}

func (b *bare) close() {
	_ = b.socket.CloseNow()
}

// post sends a command, and waits for no answer.
func (t *trial) post(method string, params args) *trial {
	b, started := t.server.bare, time.Now()
	b.lastID++
	if err := wsjson.Write(t.ctx, b.socket, args{"id": b.lastID, "method": method, "params": params}); err != nil {
		t.failf("%s: %w", method, err)
	}
	t.took += time.Since(started)
	return t
}

// answer waits for that of the last command.
func (t *trial) answer() (result struct {
	Data   string
	Result struct{ Value string }
},
) {
	started := time.Now()
	for reply := (struct {
		ID     int
		Result any
	}{Result: &result}); reply.ID != t.server.bare.lastID && t.err == nil; {
		if err := wsjson.Read(t.ctx, t.server.bare.socket, &reply); err != nil {
			t.failf("reading from Chrome: %w", err)
		}
	}
	t.took, t.calls = t.took+time.Since(started), t.calls+1
	return result
}

func (t *trial) evaluate(expression string) string {
	return t.post("Runtime.evaluate", args{"expression": expression, "awaitPromise": true, "userGesture": true}).answer().Result.Value
}

func floorOpen(t *trial, url string) string {
	t.post("Page.navigate", args{"url": url}).answer()
	return t.evaluate(`new Promise((done) => document.readyState === "loading" ? addEventListener("DOMContentLoaded", () => done("")) : done(""))`)
}

func floorFirstLook(t *trial, url string) string {
	floorOpen(t, url)
	return t.evaluate(`"heading " + JSON.stringify(document.querySelector("h1").innerText)`)
}

func (t *trial) clickOn(selector string) *trial {
	var x, y float64
	took := t.took
	_, _ = fmt.Sscan(t.evaluate(fmt.Sprintf(`(({x, y, width, height}) => x + width / 2 + " " + (y + height / 2))(document.querySelector(%q).getBoundingClientRect())`, selector)), &x, &y)
	t.took = took
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		t.post("Input.dispatchMouseEvent", args{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
	}
	t.answer()
	return t
}

func (t *trial) fill(name, text string) *trial {
	t.evaluate(fmt.Sprintf(`document.forms[0].elements[%q].focus()`, name))
	t.post("Input.insertText", args{"text": text}).answer()
	return t
}

// untilShown waits for a condition on the page's text, and returns that text.
func (t *trial) untilShown(condition string) string {
	return t.evaluate(fmt.Sprintf(`new Promise((done) => {
		const look = (_, __, text = document.body.innerText) => %s && done(text);
		new MutationObserver(look).observe(document, {subtree: true, childList: true});
		look();
	})`, condition))
}

func floorTodo(t *trial) string {
	floorOpen(t, t.url)
	t.evaluate(`document.querySelector("header input").focus()`)
	for _, todo := range todos {
		t.post("Input.insertText", args{"text": todo})
		t.post("Input.dispatchKeyEvent", args{"type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13}).answer()
	}
	t.clickOn("li:nth-child(2) .toggle").clickOn("li:nth-child(4) .toggle").clickOn(`[href="#/active"]`)
	return t.untilShown(fmt.Sprintf("!text.includes(%q)", todosToTick[0]))
}

func floorForm(t *trial) string {
	floorOpen(t, t.url)
	for _, f := range orderFields {
		switch f.role {
		case "combobox":
			t.evaluate(fmt.Sprintf(`document.forms[0].elements[%q].value = %q`, f.key, f.value))
		case "checkbox":
			t.clickOn("[name=" + f.key + "]")
		default:
			t.fill(f.key, f.value)
		}
	}
	return t.clickOn("button").untilShown(fmt.Sprintf("text.includes(%q)", confirmation))
}

func floorScreenshot(t *trial) string {
	return strings.Repeat(pictureMark, min(1, len(t.post("Page.captureScreenshot", args{"format": "jpeg", "optimizeForSpeed": true}).answer().Data)))
}
