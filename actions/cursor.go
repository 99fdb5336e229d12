package actions

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fault"
)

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
