package runfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/words"
)

var reference = regexp.MustCompile(`\$?\$\{(\w*)\}?`)

// variable is what a name stands for.
type variable struct {
	value string
	// isTemplate says that the value is from a file, and may name others.
	isTemplate bool
	// isData marks a parameter or a captured value, which never becomes part of a target's or an address's structure.
	isData bool
}

type scope map[string]variable

// piece is a stretch of an argument: the step's own words if it has no name, and otherwise a variable's.
type piece struct {
	name string
	variable
}

// pieces splits a text at its references.
func (s scope) pieces(text string, within []string) (all []piece, err error) {
	own := func(words string) {
		if words != "" {
			all = append(all, piece{strings.Join(within[:min(1, len(within))], ""), variable{value: words}})
		}
	}
	copied := 0
	for _, at := range reference.FindAllStringSubmatchIndex(text, -1) {
		own(text[copied:at[0]])
		written, name := text[at[0]:at[1]], text[at[2]:at[3]]
		copied = at[1]
		switch found, isKnown := s[name]; {
		case strings.HasPrefix(written, "$$"):
			own(written[1:])
		case !strings.HasSuffix(written, "}"):
			return nil, fmt.Errorf("%s isn't closed. Write ${name}, or $${ for those very characters", written)
		case !isKnown:
			return nil, fmt.Errorf("there is no variable %q. %s", name, s.hint(name))
		case slices.Contains(within, name):
			return nil, fmt.Errorf("the variable %q is defined by itself", name)
		case found.isTemplate:
			inner, err := s.pieces(found.value, append(slices.Clip(within), name))
			if all = append(all, inner...); err != nil {
				return nil, err
			}
		default:
			all = append(all, piece{name, found})
		}
		if len(all) > 10_000 {
			return nil, fmt.Errorf("the variable %q expands too far", name)
		}
	}
	own(text[copied:])
	return all, nil
}

func (s scope) hint(name string) string {
	if closest := suggest.Closest(name, slices.Sorted(maps.Keys(s))); closest != "" {
		return fmt.Sprintf("Did you mean %q?", closest)
	}
	return "Define it under [vars] or with --var, or capture it in an earlier step with as"
}

// expand fills in the variables of an argument, each so that it stays text in that kind of argument.
func (s scope) expand(argument, text string, fence func(string) string) (string, error) {
	if argument == "script" {
		return s.expandScript(text)
	}
	pieces, err := s.pieces(text, nil)
	isTarget := argument == "target" || argument == "to" || (argument == "gone" && targetStart.MatchString(text))
	var out strings.Builder
	isQuoted := false
	for i, each := range pieces {
		value := each.value
		switch {
		case isQuoted && each.name != "":
			value = words.Quote(value)
			value = value[1 : len(value)-1]
		case each.isData && (isTarget || argument == "keys" || argument == "secret" || argument == "do"):
			return "", fmt.Errorf(`in %s, ${%s} may only stand inside a name's quotes, as in button "${%[2]s}"`, argument, each.name)
		case isTarget:
			isQuoted = isQuoted != (strings.Count(escapes.Replace(value), `"`)%2 == 1)
		case argument == "url" && each.name != "" && strings.Contains(out.String(), "?") && (each.isData || pieces[i-1].name != each.name):
			value = url.QueryEscape(value)
		case argument == "url" && each.isData && i > 0:
			if hostOnly.MatchString(out.String()) || strings.Trim(value, ".") == "" {
				return "", fmt.Errorf("in url, ${%s} must follow the path's first /, and can't be empty or only dots", each.name)
			}
			value = url.PathEscape(value)
		case argument == "goal" && each.isData:
			value = "\n" + fence(value) + "\n"
		}
		out.WriteString(value)
	}
	switch expanded := out.String(); {
	case err != nil || expanded == text:
	case isTarget && blankNames(expanded) > blankNames(text):
		err = fmt.Errorf("a name in %s is empty once its variable is filled in, and would match anything", argument)
	case argument == "gone" && !isTarget && targetStart.MatchString(expanded) && slices.ContainsFunc(pieces, func(each piece) bool { return each.isData }):
		err = errors.New(`gone would be read as a target once its variable is filled in. Write gone = 'text "${name}"'`)
	}
	return out.String(), err
}

var (
	escapes     = strings.NewReplacer(`\\`, "_", `\"`, "_")
	targetStart = regexp.MustCompile(`^\s*(\w+\s*["#>]|css=|@?e\d+$)`)
	hostOnly    = regexp.MustCompile(`^(\w+://)[^/#]*$`)
)

func blankNames(target string) int {
	return len(slices.DeleteFunc(QuotedName.FindAllString(target, -1), func(name string) bool { return strings.Trim(name, `" `) != "" }))
}

// expandScript makes each variable a string literal, and leaves other references to JavaScript. No punctuation stays
// unescaped, so a value is harmless also where the script has put it in quotes of its own.
func (s scope) expandScript(script string) (expanded string, err error) {
	expanded = reference.ReplaceAllStringFunc(script, func(written string) string {
		if _, isKnown := s[strings.Trim(written, "${}")]; !isKnown || strings.HasPrefix(written, "$$") {
			return strings.Replace(written, "$$", "$", 1)
		}
		value, failure := s.expand("", written, nil)
		err = cmp.Or(err, failure)
		var literal strings.Builder
		for _, unit := range utf16.Encode([]rune(value)) {
			if r := rune(unit); unicode.IsLetter(r) || unicode.IsDigit(r) {
				literal.WriteRune(r)
			} else {
				fmt.Fprintf(&literal, `\u%04x`, unit)
			}
		}
		return `"` + literal.String() + `"`
	})
	return expanded, err
}

// expandValue is expand for an argument of any type.
func (s scope) expandValue(argument string, value any, fence func(string) string) (_ any, err error) {
	var members []any
	switch value := value.(type) {
	case string:
		return s.expand(argument, value, fence)
	case map[string]any:
		table := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if table[name], err = s.expandValue(name, value[name], fence); err != nil {
				return nil, err
			}
		}
		return table, nil
	case []map[string]any:
		for _, each := range value {
			members = append(members, each)
		}
	case []any:
		members = slices.Clone(value)
	default:
		return value, nil
	}
	for i := range members {
		// Each of fill's pairs starts with a target.
		inner := map[string]string{"fill": "pair"}[argument]
		if argument == "pair" && i == 0 {
			inner = "target"
		}
		if members[i], err = s.expandValue(inner, members[i], fence); err != nil {
			return nil, err
		}
	}
	return members, nil
}

// QuotedName finds the names in a target.
var QuotedName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
