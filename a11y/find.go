package a11y

import (
	"context"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	mostFound = 50
	// excerptRadius is how much of a long text is shown on each side of a match.
	excerptRadius = 80
)

// Find searches the whole page for a target, whose names may match in part, or for plain words.
// It returns tree lines, and whether there were more.
func (p *Page) Find(ctx context.Context, query string) (listing string, hasMore bool, err error) {
	var lines []Line
	target, parseErr := ParseTarget(query)
	switch {
	case parseErr == nil:
		if lines, err = p.findByTarget(ctx, target, mostFound+1); err != nil {
			return "", false, err
		}
	case strings.HasPrefix(query, "css=") || strings.HasPrefix(query, "@e"):
		return "", false, parseErr
	}
	if parseErr != nil || (target.IsBareWord() && len(lines) == 0) {
		if lines, err = p.findByWords(ctx, query); err != nil {
			return "", false, err
		}
	}
	return p.Render(lines[:min(len(lines), mostFound)]), len(lines) > mostFound, nil
}

func (p *Page) findByTarget(ctx context.Context, target Target, most int) ([]Line, error) {
	matches, err := p.matchesOf(ctx, target, target.nth == 0)
	if err != nil {
		return nil, err
	}
	matches = target.pick(slices.DeleteFunc(matches, func(each match) bool { return each.rank >= outOfReach }))
	slices.SortStableFunc(matches, func(a, b match) int { return a.rank - b.rank })
	lines, err := p.describe(ctx, elementsOf(matches[:min(len(matches), most)]))
	wanted := target.steps[len(target.steps)-1].Name
	return slices.DeleteFunc(lines, func(line Line) bool {
		shown := p.censor.Redact(line.Name)
		return wanted != nil && shown != line.Name && !strings.Contains(strings.ToLower(shown), strings.ToLower(*wanted))
	}), err
}

// findByWords returns the lines that hold all of the words or, if none does, the most of them.
func (p *Page) findByWords(ctx context.Context, query string) ([]Line, error) {
	view, err := p.subtree(ctx, nil, walkStyle{TextRefs: true})
	if err != nil {
		return nil, err
	}
	phrase := strings.ToLower(strings.Join(strings.Fields(query), " "))
	words := strings.FieldsFunc(phrase, func(r rune) bool { return unicode.IsSpace(r) || r == '"' })
	type hit struct {
		line         Line
		words, score int
	}
	var hits []hit
	mostWords := max(1, (len(words)+1)/2)
	for _, line := range view.Lines {
		line.Name = p.censor.Redact(line.Name)
		name := strings.ToLower(line.Name)
		text := name + " " + strings.ToLower(line.Role+" "+p.censor.Redact(line.Near+" "+line.States))
		found := hit{line: line}
		for _, word := range words {
			if strings.Contains(text, word) {
				found.words++
			}
		}
		if found.words < mostWords || (line.Name == "" && line.ID == 0) {
			continue
		}
		mostWords = found.words
		for _, isBetter := range []bool{name == phrase, name == phrase, strings.Contains(name, phrase), strings.Contains(name, phrase), line.Role != ""} {
			if isBetter {
				found.score++
			}
		}
		hits = append(hits, found)
	}
	hits = slices.DeleteFunc(hits, func(each hit) bool { return each.words < mostWords })
	slices.SortStableFunc(hits, func(a, b hit) int { return b.score - a.score })
	lines := make([]Line, min(len(hits), mostFound+1))
	for i := range lines {
		lines[i] = hits[i].line
		lines[i].Depth = 0
		if lines[i].Role == "" {
			lines[i].Role, lines[i].Name = "text", excerpt(lines[i].Name, append([]string{phrase}, words...))
		}
	}
	return p.withContext(ctx, lines)
}

// withContext says what is near each control that has the same name as another.
func (p *Page) withContext(ctx context.Context, lines []Line) ([]Line, error) {
	counts := map[[2]string]int{}
	for _, line := range lines {
		counts[[2]string{line.Role, line.Name}]++
	}
	var twins []match
	for _, line := range lines {
		if line.ID != 0 && (line.Role == "link" || counts[[2]string{line.Role, line.Name}] > 1) {
			twins = append(twins, match{Element: line.element()})
		}
	}
	described, err := p.describe(ctx, elementsOf(twins))
	for _, fuller := range described {
		if i := slices.IndexFunc(lines, func(line Line) bool { return line.element() == fuller.element() }); lines[i].Role == fuller.Role && fuller.Role != "text" {
			lines[i] = fuller
		}
	}
	return lines, err
}

// excerpt shortens text to the part around the first of the needles that it holds.
func excerpt(text string, needles []string) string {
	runes, lower := []rune(text), strings.ToLower(text)
	at := 0
	for _, needle := range needles {
		if before, _, ok := strings.Cut(lower, needle); ok {
			at = utf8.RuneCountInString(before)
			break
		}
	}
	start, end := max(0, at-excerptRadius), min(len(runes), at+2*excerptRadius)
	for start > 0 && runes[start-1] != ' ' && runes[start-1] < unicode.MaxASCII {
		start--
	}
	for end < len(runes) && runes[end] != ' ' && runes[end] < unicode.MaxASCII {
		end++
	}
	shown := string(runes[start:end])
	if start > 0 {
		shown = "…" + shown
	}
	if end < len(runes) {
		shown += "…"
	}
	return shown
}

// Nearest returns the few lines that come closest to some words: to all of them, or else to the longest.
func (p *Page) Nearest(ctx context.Context, text string) string {
	words := strings.Fields(text)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	for _, query := range append([]string{text}, words[:min(len(words), 3)]...) {
		if lines, _ := p.findByWords(ctx, query); len(lines) > 0 {
			return p.Render(lines[:min(len(lines), 5)])
		}
	}
	return ""
}
