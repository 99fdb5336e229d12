package actions

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

const (
	// largestResult is in bytes, since that is what the clients that cut results count.
	largestResult = 8000
	longestNotes  = 2000
	// frameSize is room for the fence and the cursor line.
	frameSize   = 90
	mostCursors = 16
)

// Result is what a caller gets.
type Result struct {
	Text  string   `json:"text"`
	JPEGs [][]byte `json:"images,omitempty"`
	// Code is set if the call failed.
	Code fault.Code `json:"code,omitempty"`
	// Taken holds the steps that succeeded, for a caller that keeps a trail.
	Taken []runfile.Taken `json:"-"`
}

// Failure returns the result for an error that holds nothing of a page's.
func Failure(err error) Result {
	known := asFault(err)
	return Result{Text: known.Error(), Code: known.Code}
}

// result redacts, caps and labels what the call has gathered.
func (c *call) result(failure error) Result {
	if c.relayed != nil {
		return *c.relayed
	}
	if failure == nil && c.resumed != nil {
		return Result{Text: c.resumed.part("")}
	}
	notes, content := strings.Join(c.notes, " "), c.content
	var code fault.Code
	if failure != nil {
		known := asFault(failure)
		code = known.Code
		notes = strings.TrimSpace(known.Error() + " " + notes)
		if known.Quote != "" {
			content = append([]string{known.Quote}, content...)
		}
	}
	redact := c.visit.Redactor().Text
	// Text is cut only between characters, so it must have some.
	whole := &remainder{text: defang(strings.ToValidUTF8(redact(strings.Join(content, "\n")), "\uFFFD"))}
	if len(whole.text) > largestText {
		whole.text = strings.Clone(whole.text[:cutPoint(whole.text, largestText)])
		notes = strings.TrimSpace(fmt.Sprintf("%s Only the first %d MiB can be paged through. Give a target for the rest.", notes, largestText>>20))
	}
	// Notes repeat the caller's words and none of a page's. Were a field's value hidden there, that would mark a right guess.
	notes = c.session.guard.Redact(notes)
	notes = notes[:cutPoint(notes, longestNotes)]
	if len(notes)+len(whole.text) > largestResult-frameSize {
		if c.used != nil {
			whole.document = c.used.Document()
		}
		c.session.cursors.keep(whole)
	}
	text := whole.part(notes)
	if c.cursor != "" && whole.id == "" {
		text += "\ncursor: " + c.cursor
	}
	return Result{Text: text, JPEGs: c.images, Code: code, Taken: c.taken}
}

func asFault(err error) *fault.Error {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return refuseIfTooDeep(known)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Timeout, "the call was cancelled.")
	}
	return fault.New(fault.BrowserGone, "the browser failed unexpectedly (%v). Try again.", err)
}
