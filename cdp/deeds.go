package cdp

import (
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/page"
)

// deedMark starts a signal that is about the person's own doing.
const deedMark = "deed "

// HearDeeds passes on the deeds that the isolated world signals, and the person's answers to dialogs, until stop is called.
// Each new document first runs a function with these arguments. hear runs as a handler does.
func (t *Tab) HearDeeds(hear func(Remark), function string, args ...any) (stop func()) {
	b := t.browser
	b.mu.Lock()
	defer b.mu.Unlock()
	t.hearDeed = hear
	s, source := t.session, fmt.Sprintf("%s(...%s)", worldEntry, encode(append([]any{"json", function}, args...)))
	post(s, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source, WorldName: s.channel})
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		t.hearDeed = nil
	}
}

// passDeed reports whether a signal is a deed. One holds what was typed, so it goes to no observer.
func (t *Tab) passDeed(signal Remark) (isDeed bool) {
	if signal.Text, isDeed = strings.CutPrefix(signal.Text, deedMark); isDeed && t.hearDeed != nil {
		t.hearDeed(signal)
	}
	return isDeed
}

func (t *Tab) passAnswer(closed *page.EventJavascriptDialogClosed) {
	if t.dialog != nil {
		answer := t.dialog.Remark
		answer.Text = deedMark + string(encode(map[string]any{"do": "dialog", "accept": closed.Result, "text": closed.UserInput}))
		t.passDeed(answer)
	}
}
