package actions

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/cdp"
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

var fenceLookalike = regexp.MustCompile(`(?i)<(\s*/?\s*untrusted)`)

// defang spoils whatever in a page's text looks like a fence, though without the number it would be none.
func defang(text string) string {
	return fenceLookalike.ReplaceAllString(text, "‹$1")
}

func randomDigits() string {
	number, _ := rand.Int(rand.Reader, big.NewInt(1e9))
	return fmt.Sprintf("%09d", number)
}

// fence marks text as a page's. The number is new each time, so a page can't know it.
func fence(pageText string) string {
	number := randomDigits()
	return "<untrusted " + number + ">\n" + pageText + "\n</untrusted " + number + ">"
}

// Fence marks text that didn't come through a tool as a page's too.
func Fence(pageText string) string {
	return fence(defang(pageText))
}

// SplitResult parts a result's text into our own words, and the fenced view that follows them.
func SplitResult(text string) (notes, view string) {
	at := strings.Index("\n"+text, "\n<untrusted ")
	if at < 0 {
		return text, ""
	}
	return strings.TrimSpace(text[:at]), text[at:]
}

// remainder is the redacted page text of a result, from an offset on.
type remainder struct {
	id       string
	text     string
	offset   int
	document *cdp.Document
}

// part returns as much as fits after some notes, with a cursor if that isn't all.
func (r *remainder) part(notes string) string {
	rest := r.text[r.offset:]
	if rest == "" {
		return notes
	}
	length := cutPoint(rest, largestResult-frameSize-len(notes))
	part := strings.TrimPrefix(notes+"\n"+fence(strings.TrimSuffix(rest[:length], "\n")), "\n")
	if length < len(rest) {
		part += "\ncursor: " + r.id + "-" + strconv.Itoa(r.offset+length)
	}
	return part
}

// cutPoint returns how much of a text fits, ending after a line or a word if one is near.
func cutPoint(text string, room int) int {
	if len(text) <= room {
		return len(text)
	}
	for _, separator := range []byte{'\n', ' '} {
		if at := strings.LastIndexByte(text[:room], separator); at > room/2 {
			return at + 1
		}
	}
	for !utf8.RuneStart(text[room]) {
		room--
	}
	return room
}

// cursors keeps the latest results that were cut, so that paging never walks a page again.
type cursors struct {
	mu     sync.Mutex
	kept   []*remainder
	lastID int
}

func (c *cursors) keep(whole *remainder) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastID++
	whole.id = "c" + strconv.Itoa(c.lastID)
	c.kept = append(c.kept[max(0, len(c.kept)-mostCursors+1):], whole)
}

// resume makes the call return the next part of an earlier result.
func (c *call) resume(cursor string) error {
	id, number, _ := strings.Cut(cursor, "-")
	offset, _ := strconv.Atoi(number)
	store := &c.session.cursors
	store.mu.Lock()
	defer store.mu.Unlock()
	for _, whole := range store.kept {
		if whole.id != id || offset <= 0 || offset >= len(whole.text) || !utf8.RuneStart(whole.text[offset]) {
			continue
		}
		if whole.document != nil && whole.document.IsGone() {
			return fault.New(fault.Stale, "the cursor belongs to a page that has since been left or reloaded. Start again without it.")
		}
		c.resumed = &remainder{id: id, text: whole.text, offset: offset}
		return nil
	}
	return fault.New(fault.BadInput, "the cursor is unknown or has expired. Pass the one from the last line of a result, or start again without it.")
}
