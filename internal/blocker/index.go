package blocker

import (
	"iter"
	"slices"
	"strings"
)

// index files each rule under one thing that a request must have, so that a request meets few rules.
type index struct {
	// hosts holds the rules that are only a host, which most are.
	hosts                      map[string]struct{}
	byHost, byWord, byDocument map[string][]*rule
	rest                       []*rule
}

func newIndex(hosts int) *index {
	return &index{hosts: make(map[string]struct{}, hosts), byHost: map[string][]*rule{}, byWord: map[string][]*rule{}, byDocument: map[string][]*rule{}}
}

// commonWords are in so many addresses that they single out nothing.
var commonWords = []string{"http", "https", "www", "com", "net", "org", "js", "css", "html", "php", "png", "jpg", "gif", "api", "cdn", "static", "assets", "images"}

func (x *index) add(r *rule) {
	if host, isOnlyHost := r.host(); isOnlyHost {
		x.byHost[host] = append(x.byHost[host], r)
		return
	}
	best, bestCost := "", 0
	for word := range r.wholeWords {
		cost := 100*len(x.byWord[word]) - len(word)
		if slices.Contains(commonWords, word) {
			cost += 100_000
		}
		if best == "" || cost < bestCost {
			best, bestCost = word, cost
		}
	}
	switch {
	case (best == "" || slices.Contains(commonWords, best)) && r.domains != "" && !strings.ContainsAny(r.domains, "~*"):
		for domain := range strings.SplitSeq(r.domains, "|") {
			x.byDocument[domain] = append(x.byDocument[domain], r)
		}
	case best != "":
		x.byWord[best] = append(x.byWord[best], r)
	default:
		x.rest = append(x.rest, r)
	}
}

// wordsOf yields where each run of letters and digits starts and ends.
func wordsOf(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; end <= len(text); end++ {
			if end < len(text) && isWordByte(text[end]) {
				continue
			}
			if end > start && !yield(start, end) {
				return
			}
			start = end + 1
		}
	}
}

// wholeWords yields the pattern's words that can't be a part of a longer one in an address that fits.
func (r *rule) wholeWords(yield func(string) bool) {
	pattern := lowerASCII(r.pattern)
	for start, end := range wordsOf(pattern) {
		startsWord := (start == 0 && (r.atHost || r.atStart)) || (start > 0 && pattern[start-1] != '*')
		endsWord := (end == len(pattern) && r.atEnd) || (end < len(pattern) && pattern[end] != '*')
		if startsWord && endsWord && !yield(pattern[start:end]) {
			return
		}
	}
}

// find returns a rule that matches, as its list spells it, or "".
func (x *index) find(q *query) (line string) {
	has := func(rules []*rule) bool {
		i := slices.IndexFunc(rules, func(r *rule) bool { return r.matches(q) })
		if i >= 0 {
			line = rules[i].line
		}
		return i >= 0
	}
	for domain := range q.target.domains {
		if _, isListed := x.hosts[domain]; isListed {
			return "||" + domain + "^"
		} else if has(x.byHost[domain]) {
			return line
		}
	}
	for start, end := range wordsOf(q.lowered) {
		if has(x.byWord[q.lowered[start:end]]) {
			return line
		}
	}
	for domain := range q.document.domains {
		if has(x.byDocument[domain]) {
			return line
		}
	}
	has(x.rest)
	return line
}
