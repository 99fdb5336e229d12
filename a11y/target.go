package a11y

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/words"
)

// Target is a parsed description of an element.
type Target struct {
	text  string
	steps []step
	// nth picks one of several matches, counting from 1.
	nth int
}

// step is one part of a target, between two ">".
type step struct {
	Role string  `json:"role"`
	Name *string `json:"name,omitzero"`
	CSS  string  `json:"css"`
	Tags string  `json:"tags"`
	ref  int
}

const (
	longestTarget = 10_000
	mostParts     = 32
)

const targetForms = `Write @e12, button "Save", searchbox, text "Sign in" or css=…, and join them with >.`

var (
	nthSuffix = regexp.MustCompile(`\s+#(\d{1,9})$`)
	refStep   = regexp.MustCompile(`^@?e(\d{1,9})\b`)
	roleStep  = regexp.MustCompile(`^([a-zA-Z]+)(?:\s*("(?:[^"\\]|\\.)*"))?`)
)

// ParseTarget reads a target.
func ParseTarget(text string) (Target, error) {
	rest := strings.TrimSpace(text)
	target := Target{text: rest}
	if len(rest) > longestTarget {
		return target, fault.New(fault.TooLarge, "a target may be %d bytes at most.", longestTarget)
	}
	if found := nthSuffix.FindStringSubmatch(rest); found != nil {
		if target.nth, _ = strconv.Atoi(found[1]); target.nth == 0 {
			return target, badTarget(text, "Matches are counted from #1.")
		}
		rest = strings.TrimSuffix(rest, found[0])
	}
	for {
		next, length, err := parseStep(rest)
		if err != "" {
			return target, badTarget(text, err)
		}
		if next.ref != 0 && len(target.steps) > 0 {
			return target, badTarget(text, "A ref needs nothing before it.")
		}
		if target.steps = append(target.steps, next); len(target.steps) > mostParts {
			return target, fault.New(fault.TooLarge, "a target may have %d parts at most.", mostParts)
		}
		if rest = strings.TrimSpace(rest[length:]); rest == "" {
			return target, nil
		}
		var hasMore bool
		if rest, hasMore = strings.CutPrefix(rest, ">"); !hasMore {
			if strings.HasPrefix(rest, "@e") {
				return target, badTarget(text, "Give the ref alone, or the role and name alone.")
			}
			return target, badTarget(text, "A name goes in double quotes. "+targetForms)
		}
		rest = strings.TrimSpace(rest)
	}
}

func parseStep(text string) (parsed step, length int, problem string) {
	if selector, ok := strings.CutPrefix(text, "css="); ok && strings.TrimSpace(selector) != "" {
		return step{CSS: selector}, len(text), ""
	}
	if found := refStep.FindStringSubmatch(text); found != nil {
		if parsed.ref, _ = strconv.Atoi(found[1]); parsed.ref > 0 {
			return parsed, len(found[0]), ""
		}
	}
	found := roleStep.FindStringSubmatch(text)
	if found == nil {
		return parsed, 0, targetForms
	}
	role := strings.ToLower(found[1])
	if role = cmp.Or(roleAliases[role], role); !isRole(role) {
		if closest := suggest.Closest(role, roleNames()); closest != "" && found[2] != "" {
			return parsed, 0, "Did you mean the role " + closest + "?"
		}
		return parsed, 0, targetForms
	}
	parsed = step{Role: role, Tags: roleTags[role]}
	// The tree writes a tab as it is, which JSON doesn't allow.
	if name := strings.ReplaceAll(found[2], "\t", `\t`); name != "" && json.Unmarshal([]byte(name), &parsed.Name) != nil {
		return parsed, 0, "The name isn't a valid JSON string."
	}
	if role == "text" && (parsed.Name == nil || strings.TrimSpace(*parsed.Name) == "") {
		return parsed, 0, `Give the text in double quotes: text "Sign in".`
	}
	return parsed, len(found[0]), ""
}

func badTarget(text, remedy string) error {
	return fault.New(fault.BadInput, "%s is not a target. %s", words.Quote(words.Shorten(text, 200)), remedy)
}

// IsBareWord reports whether the target is one word, which may as well be plain text.
func (t Target) IsBareWord() bool {
	return len(t.steps) == 1 && t.steps[0].Role != "" && t.steps[0].Name == nil && t.nth == 0
}

func (t Target) String() string {
	return t.text
}

// UnmarshalText lets a target be a tool's argument.
func (t *Target) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTarget(string(text))
	return err
}
