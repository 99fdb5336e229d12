// Package transcript keeps chats: each a JSONL file that only grows, listed through an index that can be made again.
package transcript

import (
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

const version = 1

// Header is a session's first line.
type Header struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	// Owner is the credential that made it.
	Owner   string `json:"owner"`
	Created int64  `json:"created"`
}

// Kind says what an entry is.
type Kind string

// The kinds of entry. The last two are for the person alone.
const (
	Question Kind = "user"
	Answer   Kind = "assistant"
	Result   Kind = "tool"
	Notice   Kind = "notice"
	Failure  Kind = "error"
)

// Entry is each later line; docs/chat-api.md explains the fields.
type Entry struct {
	// N is its line, counted from 0. It isn't stored.
	N    int    `json:"n,omitempty"`
	Kind Kind   `json:"kind"`
	Time int64  `json:"time"`
	Text string `json:"text,omitempty"`

	Attachments []Attachment `json:"attachments,omitempty"`

	Model  string        `json:"model,omitempty"`
	Calls  []model.Call  `json:"calls,omitempty"`
	Native *model.Native `json:"native,omitempty"`
	Usage  model.Usage   `json:"usage,omitzero"`

	Call   string          `json:"call,omitempty"`
	Code   fault.Code      `json:"code,omitempty"`
	Images [][]byte        `json:"images,omitempty"`
	Steps  []runfile.Taken `json:"steps,omitempty"`
}

// Attachment is something from a page or a file that was sent with a question.
type Attachment struct {
	Kind   string   `json:"kind"`
	Title  string   `json:"title,omitempty"`
	URL    string   `json:"url,omitempty"`
	Text   string   `json:"text,omitempty"`
	Images [][]byte `json:"images,omitempty"`
}

// LivePage is the kind of attachment that is a tool's view of a lent tab.
const LivePage = "live"

func now() int64 {
	return time.Now().UnixMilli()
}
