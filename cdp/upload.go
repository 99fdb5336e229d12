package cdp

import (
	"context"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"github.com/tabwarden/tabwarden/internal/fault"
)

var errOneFileOnly = fault.New(fault.BadInput, "the field takes one file only.")

// handleIntercepted takes the file choosers and HTML5 drags that Chrome hands to us instead of the desktop.
func handleIntercepted(table handlers) {
	on(table, page.FileChooserOpened, func(s *session, event *page.EventFileChooserOpened) {
		if a := s.tab.action; a != nil {
			a.chooser, a.outcome.OpenedChooser = event, true
			s.tab.notify()
		}
	})
	on(table, input.DragIntercepted, func(s *session, event *input.EventDragIntercepted) {
		if a := s.tab.action; a != nil {
			a.dragData = event.Data
		}
	})
}

// Upload gives files to a file input, or to the chooser that a click on the element opens.
func (a *Action) Upload(ctx context.Context, element Element, paths []string) error {
	d := element.Document
	inputs, err := d.Nodes(ctx, "fileInputFor", element.ID, len(paths))
	if err != nil {
		return err
	}
	var field protocol.BackendNodeID
	if len(inputs) > 0 {
		field = protocol.BackendNodeID(inputs[0].ID)
	} else if field, err = a.openChooser(ctx, element, len(paths)); err != nil {
		return err
	}
	a.actIn(d)
	a.noteInput()
	if _, err = ask(ctx, d, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: field}); err != nil {
		return unlessInterrupted(err)
	}
	// It fails only if the page has already moved on with the files.
	_ = d.CallWithNode(ctx, nil, "readAlong", NodeID(field))
	return nil
}

func (a *Action) openChooser(ctx context.Context, opener Element, files int) (protocol.BackendNodeID, error) {
	if err := a.Click(ctx, opener, PlainPress); err != nil {
		return 0, err
	}
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.outcome.OpenedChooser = false
	switch chooser := a.chooser; {
	case chooser == nil || chooser.BackendNodeID == 0:
		return 0, fault.New(fault.BadInput, "the element was clicked, but it opened no file chooser. Target the file input (css=input[type=file]) or its button.")
	case chooser.FrameID != opener.Document.frame:
		return 0, fault.New(fault.Denied, "the file chooser belongs to another frame than the element does.")
	case files > 1 && chooser.Mode == page.FileChooserOpenedModeSelectSingle:
		return 0, errOneFileOnly
	default:
		return chooser.BackendNodeID, nil
	}
}
