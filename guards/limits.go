package guards

import (
	"context"
	"errors"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	mostOwnTabs  = 128
	deepestFrame = 16
)

// mayOpenAnother keeps a caller in a loop from filling the machine with tabs.
func (c *Caller) mayOpenAnother() error {
	open := 0
	for _, entry := range c.entries() {
		if tab := entry.tab.Load(); entry.isOwn && (tab == nil || tab.Ended() == nil) {
			open++
		}
	}
	if open >= mostOwnTabs {
		return fault.New(fault.TooLarge, "a caller may have %d tabs of its own open. Close some with browser_tabs.", mostOwnTabs)
	}
	return nil
}

func refuseIfTooDeep(document *cdp.Document) error {
	depth := 0
	for above := document.Parent(); above != nil; above = above.Parent() {
		if depth++; depth > deepestFrame {
			return fault.New(fault.TooLarge, "frames are read %d deep at most.", deepestFrame)
		}
	}
	return nil
}

// MayReadWhole refuses a page that is too large to walk. To keep reads quick, a document that has passed isn't measured again.
func (h *Handle) MayReadWhole(ctx context.Context) error {
	if h.entry.measured == h.tab.Current() {
		return nil
	}
	main, err := h.Main(ctx)
	if err == nil {
		err = main.Call(ctx, nil, "refuseIfHuge")
	}
	if err == nil {
		h.entry.measured = main
	} else if errors.Is(err, cdp.ErrDocumentGone) {
		// The read will try the next document itself.
		return nil
	}
	return err
}
