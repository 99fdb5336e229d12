package agent

import (
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

// history is a chat as its model is sent it. What is trimmed stays so, which keeps the providers' caches of it good.
type history struct {
	parts []*part
	// unanswered holds the calls of the last answer that have no result yet.
	unanswered []model.Call
	// model is the one that it has been fitted to. ceiling, if set, is less than what that one has refused as too long.
	model   *model.Model
	ceiling int
}

// part is a message, with its page views apart from its own words.
type part struct {
	model.Message
	views []string
	// isAttached says that the person chose to send the views.
	isAttached bool
	// lacksViews says that they were trimmed away.
	lacksViews bool
}

func (h *history) add(entry transcript.Entry) {
	if entry.Kind == transcript.Question || entry.Kind == transcript.Answer {
		// The server died between a call and its result.
		for _, call := range h.unanswered {
			h.parts = append(h.parts, &part{Message: model.Message{Role: model.ToolResult, Answers: call, Failed: true, Text: "The call was interrupted. It may or may not have run."}})
		}
		h.unanswered = nil
	}
	switch entry.Kind {
	case transcript.Question:
		h.parts = append(h.parts, questionOf(entry))
	case transcript.Answer:
		if len(h.parts) > 0 {
			h.parts = append(h.parts, &part{Message: model.Message{Role: model.Assistant, Text: entry.Text, Calls: entry.Calls, Native: entry.Native}})
			h.unanswered = slices.Clone(entry.Calls)
		}
	case transcript.Result:
		if i := slices.IndexFunc(h.unanswered, func(call model.Call) bool { return call.ID == entry.Call }); i >= 0 {
			h.parts = append(h.parts, resultOf(entry, h.unanswered[i]))
			h.unanswered = slices.Delete(h.unanswered, i, i+1)
		}
	default:
	}
}

func questionOf(entry transcript.Entry) *part {
	p := &part{Message: model.Message{Role: model.User, Text: entry.Text}}
	for _, each := range entry.Attachments {
		if each.Kind == transcript.LivePage {
			p.views = append(p.views, "The tab that is lent to you, as it is now:\n"+each.Text)
			continue
		}
		var lines []string
		for _, line := range []string{"url: " + each.URL, "title: " + each.Title} {
			if !strings.HasSuffix(line, ": ") && !strings.Contains(each.Text, line+"\n") {
				lines = append(lines, line)
			}
		}
		p.views = append(p.views, "The person attached this "+each.Kind+":\n"+actions.Fence(strings.TrimSpace(strings.Join(append(lines, each.Text), "\n"))))
		p.Images, p.isAttached = append(p.Images, each.Images...), true
	}
	return p
}

func resultOf(entry transcript.Entry, call model.Call) *part {
	p := &part{Message: model.Message{Role: model.ToolResult, Answers: call, Failed: entry.Code != "", Images: entry.Images}}
	notes, view := actions.SplitResult(entry.Text)
	if p.Text = notes; view != "" {
		p.views = []string{view}
	}
	return p
}

func (h *history) hasImages() bool {
	return slices.ContainsFunc(h.parts, func(p *part) bool { return len(p.Images) > 0 })
}

func (h *history) messages(withImages bool) []model.Message {
	messages := make([]model.Message, len(h.parts))
	for i, p := range h.parts {
		// A question follows its pages, and a result's own words go before them.
		texts := append(slices.Clone(p.views), p.Text)
		if p.Role == model.ToolResult {
			texts = append([]string{p.Text}, p.views...)
		}
		if p.lacksViews {
			texts = append(texts, leftOut)
		}
		if messages[i] = p.Message; !withImages && len(p.Images) > 0 {
			messages[i].Images, texts = nil, append(texts, "(A picture is left out, as you can't see pictures.)")
		}
		messages[i].Text = strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
	}
	return messages
}
