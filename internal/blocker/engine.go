// Package blocker decides which requests and elements are ads, by lists in Adblock Plus syntax and the person's own choices.
package blocker

import (
	"errors"
	"slices"
	"strings"
)

// Engine holds the rules of some lists. It is safe for concurrent use.
type Engine struct {
	blocks, strongBlocks, exceptions *index
	cosmetics
}

// Flaw is a line that the engine does nothing with.
type Flaw struct {
	Line   int
	Reason string
	// IsMistake is false for a well-formed rule of a kind that isn't used.
	IsMistake bool
}

// Tally says what came of the lines of lists.
type Tally struct {
	Requests, Elements, Scriptlets int
	Flaws                          []Flaw
}

// Rules counts those that are used.
func (t Tally) Rules() int {
	return t.Requests + t.Elements + t.Scriptlets
}

// Compile reads lists.
func Compile(lists ...string) (*Engine, Tally) {
	hosts, withdrawn := 0, map[string]bool{}
	for _, list := range lists {
		hosts += strings.Count(list, "^\n")
		noteWithdrawn(list, withdrawn)
	}
	e, tally := &Engine{newIndex(hosts), newIndex(0), newIndex(0), cosmetics{byDomain: map[string][]*cosmetic{}}}, Tally{}
	for _, list := range lists {
		number, branches := 0, conditions{}
		for line := range strings.Lines(list) {
			number++
			if line = strings.TrimSpace(line); !branches.admit(line) || withdrawn[line] {
				continue
			}
			if err := e.add(line, &tally); err != nil {
				tally.Flaws = append(tally.Flaws, Flaw{number, err.Error(), !errors.Is(err, errUnused)})
			}
		}
	}
	e.finish()
	return e, tally
}

// noteWithdrawn notes each line with the option badfilter, and the rule that it takes back.
func noteWithdrawn(list string, into map[string]bool) {
	for rest := list; ; {
		before, after, found := strings.Cut(rest, "badfilter")
		if !found {
			return
		}
		start := before[strings.LastIndexByte(before, '\n')+1:]
		end, _, _ := strings.Cut(after, "\n")
		if rest, end = after[len(end):], strings.TrimSpace(end); strings.HasSuffix(start, "$") || strings.HasSuffix(start, ",") {
			into[start+"badfilter"+end], into[strings.TrimRight(start+strings.TrimPrefix(end, ","), "$,")] = true, true
		}
	}
}

func (e *Engine) add(line string, tally *Tally) error {
	if strings.HasPrefix(line, "||") && strings.HasSuffix(line, "^") && len(line) > 3 && isHostName(line[2:len(line)-1]) {
		e.blocks.hosts[line[2:len(line)-1]] = struct{}{}
		tally.Requests++
		return nil
	}
	if domains, marker, body := splitCosmetic(line); marker != "" {
		return e.addCosmetic(domains, marker, body, tally)
	}
	r, err := parseRule(line)
	switch {
	case err != nil:
		return err
	case r.isException:
		e.exceptions.add(r)
	case r.isStrong:
		e.strongBlocks.add(r)
	default:
		e.blocks.add(r)
	}
	tally.Requests++
	return nil
}

// Judge says whether the lists block a request, and by which rule or exception.
func (e *Engine) Judge(request Request) (isBlocked bool, rule string) {
	return e.judge(newQuery(request))
}

func (e *Engine) judge(q *query) (bool, string) {
	if rule := e.strongBlocks.find(q); rule != "" {
		return true, rule
	}
	rule := e.blocks.find(q)
	if rule == "" {
		return false, ""
	}
	if exception := e.exceptions.find(q); exception != "" {
		return false, exception
	}
	return true, rule
}

func (e *Engine) exceptionFor(document string, kind Kind) string {
	return e.exceptions.find(newQuery(Request{URL: document, Document: document, Kind: kind}))
}

// conditions holds, for each !#if that is open, whether its lines are for us.
type conditions []bool

// admit reports whether a line is a rule that is meant for us.
func (c *conditions) admit(line string) bool {
	switch last := len(*c) - 1; {
	case line == "" || strings.HasPrefix(line, "[Adblock") || strings.HasPrefix(line, "# ") || line == "#":
	case line[0] != '!':
		return !slices.Contains(*c, false)
	case strings.HasPrefix(line, "!#if"):
		*c = append(*c, holds(line[len("!#if"):]))
	case line == "!#else" && last >= 0:
		(*c)[last] = !(*c)[last]
	case line == "!#endif" && last >= 0:
		*c = (*c)[:last]
	}
	return false
}

func holds(condition string) bool {
	return slices.ContainsFunc(strings.Split(condition, "||"), func(all string) bool {
		return !slices.ContainsFunc(strings.Split(all, "&&"), func(term string) bool {
			name, isNegated := strings.CutPrefix(strings.Trim(term, " ()"), "!")
			return (name == "env_chromium" || name == "ext_ublock") == isNegated
		})
	})
}
