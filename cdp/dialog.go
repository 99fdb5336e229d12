package cdp

import (
	"context"

	"github.com/chromedp/cdproto/page"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var errDialogOpen = fault.New(fault.DialogOpen, "a dialog is holding the page. Answer it with browser_dialog.")

// Dialog is an alert, confirm, prompt or beforeunload dialog. Nothing answers one unasked.
type Dialog struct {
	Remark
	Kind, Default string
}

func handleDialogs(table handlers) {
	on(table, page.JavascriptDialogOpening, func(s *session, event *page.EventJavascriptDialogOpening) {
		message := s.tab.remark(event.FrameID, event.Message)
		// The dialog may be announced ahead of its document.
		if document := message.Document; document == nil || (document.url == BlankURL && event.URL != BlankURL) {
			message = Remark{Source: Source{URL: event.URL}, Text: event.Message}
		}
		s.tab.dialog = &Dialog{Remark: message, Kind: string(event.Type), Default: event.DefaultPrompt}
		s.tab.notify()
	})
	on(table, page.JavascriptDialogClosed, func(s *session, event *page.EventJavascriptDialogClosed) {
		s.tab.passAnswer(event)
		s.tab.dialog = nil
		s.tab.notify()
	})
}

// Dialog returns the dialog that is open, or nil.
func (t *Tab) Dialog() *Dialog {
	return locked(t.browser, func() *Dialog { return t.dialog })
}

// Answer accepts or dismisses a dialog, provided that it is still the one that is open.
func (a *Action) Answer(ctx context.Context, dialog *Dialog, accept bool, text string) error {
	t := a.tab
	if t.Dialog() != dialog {
		return fault.New(fault.Stale, "that dialog has closed.")
	}
	a.actIn(t.Current())
	if accept && dialog.Kind == "beforeunload" {
		a.expectNavigation()
	}
	a.noteInput()
	params := page.HandleJavaScriptDialogParams{Accept: accept, PromptText: text}
	if _, err := send(a.session, page.HandleJavaScriptDialog, params).waitUnless(ctx, nil); err != nil {
		return err
	}
	return unlessInterrupted(t.until(ctx, answerTimeout, errNoAnswer, func() (bool, error) { return t.dialog != dialog, t.ended }))
}
