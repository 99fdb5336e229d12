// Package fault defines the failures that callers can tell apart.
package fault

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
)

// Code names a kind of failure. It starts the text of every failed tool call.
type Code string

// The codes.
const (
	Denied           Code = "denied"
	Sensitive        Code = "sensitive"
	NeedsApproval    Code = "needs_approval"
	Pending          Code = "pending"
	Stale            Code = "stale"
	NotFound         Code = "not_found"
	Ambiguous        Code = "ambiguous"
	Covered          Code = "covered"
	Disabled         Code = "disabled"
	DialogOpen       Code = "dialog_open"
	Timeout          Code = "timeout"
	NavigationFailed Code = "navigation_failed"
	BadInput         Code = "bad_input"
	TooLarge         Code = "too_large"
	BrowserGone      Code = "browser_gone"
	// Unmet is for a run file's expectation.
	Unmet Code = "unmet"
)

// Error keeps our own words apart from a page's, so that the page's can be fenced.
type Error struct {
	Code Code `json:"code"`
	// Message says what happened and what to do.
	Message string `json:"message"`
	// Quote is text that came from a page.
	Quote string `json:"quote"`
}

// New makes an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Quoting returns a copy that carries text from a page.
func (e *Error) Quoting(pageText string) *Error {
	return &Error{Code: e.Code, Message: e.Message, Quote: pageText}
}

func (e *Error) Error() string {
	return string(e.Code) + ": " + e.Message
}

// Is reports whether err is a fault with this code.
func Is(err error, code Code) bool {
	found, ok := errors.AsType[*Error](err)
	return ok && found.Code == code
}

// Sentence words any error for a person: without its code, with a capital and a full stop.
func Sentence(err error) string {
	text := err.Error()
	if found, ok := errors.AsType[*Error](err); ok {
		text = found.Message
	}
	// A name or an address at the start keeps its spelling.
	if first, _, _ := strings.Cut(text, " "); strings.Trim(first, "abcdefghijklmnopqrstuvwxyz") == "" && first != "" && first != "tabwarden" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.TrimRight(text, ".?:") == text {
		text += "."
	}
	return text
}

// Contain makes a panic an error, and must be deferred. One request's fault mustn't end a server that others share.
func Contain(err *error) {
	if cause := recover(); cause != nil {
		fmt.Fprintf(os.Stderr, "panic: %v\n%s", cause, debug.Stack())
		*err = fmt.Errorf("a fault in tabwarden: %v", cause)
	}
}
