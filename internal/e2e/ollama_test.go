//go:build ollama

package e2e

import (
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures/scripted"
)

func TestThePanelChatsThroughARealOllama(t *testing.T) {
	p := newPerson(t, "", scripted.Ollama(t)...)
	p.visit("/", "Kettle", "<h1>Steel kettle</h1><p>The kettle costs 41 euros.</p>")
	p.sees(chipOf("page"), "Kettle")
	p.say("What does the kettle cost?")
	p.sees("[data-entry=draft], " + anyAnswer)
	// So small a model may never finish.
	eventually(t, "the answer is over, or long enough", func() bool { return p.textOf(idleChat) != "" || len(p.textOf("[data-entry=draft]")) > 200 })
	p.inPanel(`document.querySelector("[data-composer] .stop:not([hidden])")?.click()`)
	t.Log(p.sees(anyAnswer).text)
	p.sees("[data-entry=notice]", "takes no tools")
	p.seesNo("[data-entry=error]")
	p.look("chat-ollama")
	p.run(0, "sessions", "list").has("What does the kettle cost?")
}
