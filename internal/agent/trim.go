package agent

import (
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	imageTokens   = 1600
	messageTokens = 8
	leftOut       = "(An earlier page view is left out to save room.)"
	cutMark       = "\n… (cut to fit)"
	// shortestView leaves room for a view's fence.
	shortestView = 400
)

// tokensOf errs on the high side for most text. Where it doesn't, the provider refuses and the room is made smaller.
func tokensOf(text string) int {
	return len(text) / 3
}

// wordTokens counts what stays of a part when its views are left out.
func (p *part) wordTokens() int {
	tokens := messageTokens + tokensOf(p.Text)
	if p.lacksViews {
		tokens += tokensOf(leftOut)
	}
	for _, call := range p.Calls {
		tokens += messageTokens + tokensOf(call.Name+call.Arguments)
	}
	return tokens
}

// loss is what fitting has cost, beyond old page views, and the size that is left.
type loss struct {
	messages, attachment bool
	size                 int
}

// trimming is one fitting of a history.
type trimming struct {
	*history
	loss
	countsImages bool
	goal         int
}

// fit trims the history if it is over so many tokens: old page views first, then old messages, then the newest views.
// It makes a third of the room free, so that the next requests start as this one does.
func (h *history) fit(room int, countsImages bool) loss {
	t := trimming{history: h, countsImages: countsImages, goal: room * 2 / 3}
	for _, p := range h.parts {
		t.size += t.tokensOf(p)
	}
	if t.size > room {
		t.dropOldViews()
		t.dropOldMessages()
		t.cutViews()
	}
	return t.loss
}

func (t *trimming) tokensOf(p *part) int {
	tokens := p.wordTokens()
	for _, view := range p.views {
		tokens += tokensOf(view)
	}
	if t.countsImages {
		tokens += imageTokens * len(p.Images)
	}
	return tokens
}

func (t *trimming) change(p *part, change func()) {
	t.size -= t.tokensOf(p)
	change()
	t.size += t.tokensOf(p)
}

func (t *trimming) last(matches func(*part) bool) int {
	for i, p := range slices.Backward(t.parts) {
		if matches(p) {
			return i
		}
	}
	return -1
}

// dropOldViews spares what the model has yet to see, and what the person attached last, which later questions are about.
func (t *trimming) dropOldViews() {
	attached := t.last(func(p *part) bool { return p.isAttached })
	seen := max(t.last(func(p *part) bool { return p.Role == model.Assistant }), t.last(func(p *part) bool { return p.Role == model.User }))
	for i, p := range t.parts[:max(0, seen)] {
		if t.size > t.goal && i != attached && (p.views != nil || p.Images != nil) {
			t.change(p, func() { p.views, p.Images, p.isAttached, p.lacksViews = nil, nil, false, true })
		}
	}
}

// dropOldMessages drops the oldest turns, and then the oldest steps of this one, until they leave half the room to views.
// What was attached last passes to the next question.
func (t *trimming) dropOldMessages() {
	words := 0
	for _, p := range t.parts {
		words += p.wordTokens()
	}
	for t.size > t.goal && words > t.goal/2 {
		from, next := 0, model.User
		if t.last(func(p *part) bool { return p.Role == model.User }) == 0 {
			from, next = 1, model.Assistant
		}
		rest := t.parts[min(from+1, len(t.parts)):]
		length := 1 + slices.IndexFunc(rest, func(p *part) bool { return p.Role == next })
		if length == 0 {
			return
		}
		if first, heir := t.parts[from], t.parts[from+length]; from == 0 && t.last(func(p *part) bool { return p.isAttached }) == 0 {
			t.change(heir, func() {
				heir.views, heir.Images, heir.isAttached = slices.Concat(first.views, heir.views), first.Images, true
			})
		}
		for _, p := range t.parts[from : from+length] {
			words -= p.wordTokens()
			t.size -= t.tokensOf(p)
		}
		t.parts, t.loss.messages = slices.Delete(t.parts, from, from+length), true
	}
}

// cutViews shortens the longest view again and again, so that pages to be compared get equal room. Pictures go last.
func (t *trimming) cutViews() {
	for t.size > t.goal {
		var longest *string
		var holder, pictured *part
		for _, p := range t.parts {
			for i := range p.views {
				if longest == nil || len(p.views[i]) > len(*longest) {
					longest, holder = &p.views[i], p
				}
			}
			if pictured == nil && t.countsImages && len(p.Images) > 0 {
				pictured = p
			}
		}
		switch {
		case longest != nil && len(*longest) > 2*shortestView:
			t.change(holder, func() { *longest = shortened(*longest) })
		case pictured != nil:
			holder = pictured
			t.change(holder, func() { holder.Images = holder.Images[:len(holder.Images)-1] })
		default:
			return
		}
		t.attachment = t.attachment || holder.isAttached
	}
}

// shortened takes about an eighth off the end of a view, and keeps its fence closed.
func shortened(view string) string {
	closing := strings.LastIndex(view, "\n</untrusted ")
	if closing < 0 {
		return words.Start(view, len(view)*7/8) + cutMark
	}
	fence, _, _ := strings.Cut(view[closing+1:], "\n")
	return words.Start(view, closing*7/8) + cutMark + "\n" + fence
}
