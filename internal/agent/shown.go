package agent

import (
	"strings"

	"github.com/tabwarden/tabwarden/internal/markdown"
	"github.com/tabwarden/tabwarden/internal/transcript"
	"github.com/tabwarden/tabwarden/internal/words"
)

const briefText = 200

// Shown is an entry as the API gives it.
type Shown struct {
	transcript.Entry
	Attachments []shownAttachment `json:"attachments,omitempty"`
	Blocks      []any             `json:"blocks,omitempty"`
	More        bool              `json:"more,omitempty"`
}

type shownAttachment struct {
	transcript.Attachment
	More bool `json:"more,omitempty"`
}

// Whole returns all of an entry but what only its model and an export read.
func Whole(entry transcript.Entry) Shown {
	entry.Native, entry.Steps = nil, nil
	shown := Shown{Entry: entry}
	for _, attachment := range entry.Attachments {
		shown.Attachments = append(shown.Attachments, shownAttachment{Attachment: attachment})
	}
	if shown.Entry.Attachments = nil; entry.Kind == transcript.Answer {
		shown.Blocks = markdown.Blocks(entry.Text)
	}
	return shown
}

// Brief is Whole with only the start of what came from a page.
func Brief(entry transcript.Entry) Shown {
	shown := Whole(entry)
	if entry.Kind == transcript.Result {
		shown.More = abridge(&shown.Text, &shown.Images)
	}
	for i := range shown.Attachments {
		each := &shown.Attachments[i]
		each.More = abridge(&each.Text, &each.Images)
	}
	return shown
}

func abridge(text *string, images *[][]byte) (hasMore bool) {
	hasMore = len(*text) > briefText || len(*images) > 0
	*text, *images = strings.Clone(words.Start(*text, briefText)), nil
	return hasMore
}
