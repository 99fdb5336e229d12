package actions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	mostRemarksOfAKind = 5
	longestRemark      = 300
)

// report adds what the call's actions led to, and returns the call's failure, if any.
func (c *call) report(ctx context.Context, failure error) error {
	if errors.Is(context.Cause(ctx), errCallTimeout) {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), reportLimit)
		defer cancel()
	}
	for _, tab := range c.touched {
		if len(c.touched) > 1 {
			c.show("tab: "+tab.Name(), "")
		}
		if err := c.reportTab(ctx, tab, failure == nil); failure == nil && err != nil {
			failure = afterwards(c.done, err)
		}
	}
	c.notes = append(c.visit.Notes, c.notes...)
	if failure == nil && c.done != "" {
		c.notes = slices.Insert(c.notes, 0, c.done)
	}
	if len(c.touched) == 0 && c.used != nil && fault.Is(failure, fault.DialogOpen) {
		c.show(c.dialogLine(ctx, c.used, c.used.Dialog()), "")
	}
	return failure
}

// afterwards makes plain that an action ran, though the page then couldn't be read.
func afterwards(done string, err error) error {
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || done == "" {
		return err
	}
	return fault.New(failure.Code, "%s This was after the action had run, so don't repeat it.", failure.Message).Quoting(failure.Quote)
}

func (c *call) reportTab(ctx context.Context, tab *touchedTab, succeeded bool) error {
	if err := tab.Resume(ctx); err != nil || tab.HasLeft {
		return err
	}
	// The page is judged before anything that it said is passed on.
	changes, err := tab.Changes(ctx, c.filled)
	events := c.events(ctx, tab)
	c.show(strings.Join(events, "\n"), "")
	if fault.Is(tab.Ended(), fault.NotFound) {
		c.note("The tab closed.")
		return nil
	}
	if dialog := tab.Dialog(); dialog != nil {
		c.note("A dialog is now holding the page. Answer it with browser_dialog.")
		c.show(c.dialogLine(ctx, tab.Handle, dialog), "")
		return nil
	}
	if changes == "" && len(events) == 0 && succeeded && err == nil {
		c.note("Nothing in view changed.")
	}
	c.show(changes, "")
	return err
}

func (c *call) dialogLine(ctx context.Context, tab *guards.Handle, dialog *cdp.Dialog) string {
	if dialog == nil {
		return ""
	}
	line, redact := "dialog: "+dialog.Kind+" ", c.visit.Redactor().Message
	switch {
	case !tab.MayHear(ctx, dialog.Remark):
		return line + "(from a page or frame that isn't granted)"
	case dialog.Kind == "beforeunload":
		return line + "(accept to leave the page)"
	case dialog.Default != "":
		return line + words.Quote(redact(dialog.Text)) + " default=" + words.Quote(redact(dialog.Default))
	}
	return line + words.Quote(redact(dialog.Text))
}

// events returns a line for each thing that happened besides changes to the tree.
func (c *call) events(ctx context.Context, tab *touchedTab) (lines []string) {
	var all cdp.Outcome
	for _, outcome := range tab.outcomes {
		all.Popups = append(all.Popups, outcome.Popups...)
		all.Errors = append(all.Errors, outcome.Errors...)
		all.Failures = append(all.Failures, outcome.Failures...)
		all.Fleeting = append(all.Fleeting, outcome.Fleeting...)
		all.UnderWay = outcome.UnderWay
		if outcome.OpenedChooser {
			c.note("That opens a file chooser. Give it files with browser_upload on the same target.")
		}
	}
	for _, popup := range all.Popups {
		lines = append(lines, "popup: "+tabLine(c.visit.PopupInfo(popup)))
		if dialog := c.dialogLine(ctx, tab.Handle, popup.Dialog()); dialog != "" {
			lines = append(lines, "  "+dialog)
		}
	}
	for _, download := range tab.TakeDownloads() {
		switch {
		case !download.IsOver:
			lines = append(lines, "still under way: download of "+words.Quote(download.Name))
		case download.Err != nil:
			lines = append(lines, fmt.Sprintf("failed: download of %s: %v", words.Quote(download.Name), download.Err))
		default:
			lines = append(lines, "download: "+download.Path)
		}
	}
	if tab.Dialog() != nil && len(all.Errors) > 0 {
		// The page can't be asked which of its stored values they repeat.
		lines, all.Errors = append(lines, "error: (in the console, once the dialog is answered)"), nil
	}
	hider := sync.OnceValue(func() func(string) string { return tab.Hider(ctx) })
	hide := func(text string) string { return hider()(text) }
	return slices.Concat(lines, c.remarks(ctx, tab, "error:", all.Errors, hide), c.remarks(ctx, tab, "failed:", all.Failures, hide),
		c.remarks(ctx, tab, "shown briefly:", all.Fleeting, hide), c.remarks(ctx, tab, "still under way:", all.UnderWay, hide))
}

// remarks returns a line for each remark from a document that may be read, with repeats folded.
func (c *call) remarks(ctx context.Context, tab *touchedTab, label string, remarks []cdp.Remark, hide func(string) string) (lines []string) {
	counts := map[string]int{}
	for _, remark := range remarks {
		if !tab.MayHear(ctx, remark) {
			continue
		}
		text := strings.Join(strings.Fields(c.visit.Redactor().Log(hide(remark.Text))), " ")
		text = words.Shorten(text, longestRemark)
		if counts[text]++; counts[text] == 1 {
			lines = append(lines, text)
		}
	}
	more := len(lines) - mostRemarksOfAKind
	lines = lines[:min(len(lines), mostRemarksOfAKind)]
	for i, text := range lines {
		if lines[i] = label + " " + text; counts[text] > 1 {
			lines[i] += fmt.Sprintf(" (%d times)", counts[text])
		}
	}
	if more > 0 {
		lines = append(lines, fmt.Sprintf("%s %d more", label, more))
	}
	return lines
}

func tabLine(tab guards.TabInfo) string {
	parts := []string{tab.Name}
	if tab.IsCurrent {
		parts = append(parts, "current")
	}
	if tab.Withheld != "" {
		return strings.Join(append(parts, "("+tab.Withheld+")"), " ")
	}
	if tab.Title != "" && !strings.HasSuffix(strings.TrimSuffix(tab.URL, "/"), tab.Title) {
		parts = append(parts, words.Quote(tab.Title))
	}
	return strings.Join(append(parts, tab.URL), " ")
}
