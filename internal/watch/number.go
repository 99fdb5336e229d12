package watch

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	// mostDigits is what a float64 holds exactly. Anything longer is a code, and no amount.
	mostDigits = 15
	currency   = `(?:\p{Sc}|(?:kr|Kr|zł|Kč|Ft|lei|Rs|Fr|USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|HUF|JPY|CNY|INR|CAD|AUD|NZD|BRL|MXN|円|元)\.?)`
)

type numberSyntax struct {
	spaced, marked, grouped, cents, noCents, scale, minus, beforePoint, unitBefore, unitAfter *regexp.Regexp
	plain, lowered                                                                            *strings.Replacer
}

var syntax = sync.OnceValue(func() numberSyntax {
	return numberSyntax{
		spaced:      regexp.MustCompile(`^([1-9]\d{0,2}(?:[ ']\d{3})+(?:[.,]\d+)?)(?:\D|$)`),
		marked:      regexp.MustCompile(`^\d+(?:[.,]\d+)*`),
		grouped:     regexp.MustCompile(`^[1-9]\d{0,2}(?:_\d{3})+$|^[1-9]\d?(?:_\d\d)+_\d{3}$`),
		cents:       regexp.MustCompile(`^(?:[.,€]?([⁰¹²³⁴-⁹]{2})|€(\d\d)\b)`),
		noCents:     regexp.MustCompile(`^[.,:][-–—]+`),
		scale:       regexp.MustCompile(`^([kKM])(?:\PL|$)`),
		minus:       regexp.MustCompile(`(?:^|[ (:]|` + currency + `)[-–](?:` + currency + ` ?)?$`),
		beforePoint: regexp.MustCompile(`(?:^|[ \p{Sc}])$`),
		unitBefore:  regexp.MustCompile(`(?:(\p{Sc})|(?:^|\PL)(` + currency + `)) ?[-–]?$`),
		unitAfter:   regexp.MustCompile(`^ ?(` + currency + `|%)(?:\PL|$)`),
		plain:       strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "\u2007", " ", "’", "'", "−", "-", "\u200e", "", "\u200f", ""),
		lowered:     strings.NewReplacer("⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9"),
	}
})

// meaning is one way to read a number: its worth, if decimal is the decimal mark. That is "" where the spelling doesn't tell.
type meaning struct {
	worth   float64
	decimal string
}

// numeral is a number as a text spells it. With two meanings, the whole number comes first.
type numeral struct {
	spelling, unit string
	meanings       []meaning
}

// under returns the worth on a page with this decimal mark. A page that has never shown one counts in whole numbers.
func (n numeral) under(decimal string) float64 {
	if last := n.meanings[len(n.meanings)-1]; last.decimal == decimal {
		return last.worth
	}
	return n.meanings[0].worth
}

// numeralsIn finds the numbers in a text. Dates and versions, such as 1.2.2024, are none.
func numeralsIn(text string) (found []numeral) {
	s := syntax()
	text = s.plain.Replace(text)
	for done := 0; ; {
		skipped := strings.IndexAny(text[done:], "0123456789")
		if skipped < 0 {
			return found
		}
		start := done + skipped
		before, digits := text[done:start], s.marked.FindString(text[start:])
		if spaced := s.spaced.FindStringSubmatch(text[start:]); spaced != nil {
			digits = spaced[1]
		}
		if done > 0 {
			// The dash in 10-20 is no sign.
			before = "0" + before
		}
		done = start + len(digits)
		if rest, hasPoint := strings.CutSuffix(before, "."); hasPoint && s.beforePoint.MatchString(rest) {
			before, digits = rest, "0."+digits
		}
		n := numeral{meanings: meaningsOf(digits)}
		done += n.takeEnding(text[done:])
		n.spelling = text[start:done]
		if unit := s.unitBefore.FindStringSubmatch(before); unit != nil {
			n.unit = unit[1] + unit[2]
		} else if unit := s.unitAfter.FindStringSubmatch(text[done:]); unit != nil {
			n.unit = unit[1]
			done += strings.Index(text[done:], n.unit) + len(n.unit)
		}
		n.unit = strings.TrimSuffix(n.unit, ".")
		if s.minus.MatchString(before) {
			n.adjust(func(worth float64) float64 { return 0 - worth })
		}
		if len(n.meanings) > 0 {
			found = append(found, n)
		}
	}
}

// takeEnding applies what follows the digits, such as raised cents, ",-" or "k", and returns its length.
func (n *numeral) takeEnding(rest string) int {
	s := syntax()
	if len(n.meanings) == 0 {
		return 0
	}
	whole := n.meanings[0].worth
	if cents := s.cents.FindStringSubmatch(rest); cents != nil && whole == math.Trunc(whole) {
		n.meanings = n.meanings[:1]
		n.meanings[0].worth, _ = strconv.ParseFloat(spell(whole)+"."+s.lowered.Replace(cents[1]+cents[2]), 64)
		if strings.HasPrefix(rest, "€") {
			n.unit = "€"
		}
		return len(cents[0])
	}
	if dash := s.noCents.FindString(rest); dash != "" {
		n.meanings = n.meanings[:1]
		return len(dash)
	}
	if scale := s.scale.FindStringSubmatch(rest); scale != nil {
		power := map[string]string{"k": "e3", "K": "e3", "M": "e6"}[scale[1]]
		n.adjust(func(worth float64) float64 {
			scaled, _ := strconv.ParseFloat(spell(worth)+power, 64)
			return scaled
		})
		return 1
	}
	return 0
}

func (n *numeral) adjust(change func(float64) float64) {
	for i := range n.meanings {
		n.meanings[i].worth = change(n.meanings[i].worth)
	}
}

// meaningsOf tries each decimal mark on some digits and separators.
func meaningsOf(digits string) (meanings []meaning) {
	for _, marks := range [][2]string{{".", ","}, {",", "."}} {
		decimal := marks[0]
		whole, fraction, hasFraction := strings.Cut(digits, decimal)
		whole = strings.NewReplacer(marks[1], "_", " ", "_", "'", "_").Replace(whole)
		bare := strings.ReplaceAll(whole, "_", "")
		if (bare != whole && !syntax().grouped.MatchString(whole)) || len(bare+fraction) > mostDigits {
			continue
		}
		worth, err := strconv.ParseFloat(bare+"."+fraction, 64)
		switch {
		case err != nil:
		case !strings.ContainsAny(digits, ".,"):
			return []meaning{{worth, ""}}
		case hasFraction:
			meanings = append(meanings, meaning{worth, decimal})
		default:
			meanings = append([]meaning{{worth, decimal}}, meanings...)
		}
	}
	return meanings
}

// parseThreshold reads a number as the person typed it. Their habits needn't be the page's, so nothing is guessed.
func parseThreshold(typed string) (float64, error) {
	found := numeralsIn(typed)
	if len(found) != 1 {
		return 0, fault.New(fault.BadInput, "the limit must be one number, such as 49.90, and %.40q isn't.", typed)
	}
	n := found[0]
	if len(n.meanings) > 1 {
		whole := spell(n.meanings[0].worth)
		return 0, fault.New(fault.Ambiguous, "the limit %s can mean %s or %s. Write %[2]s for the first, or %[1]s0 for the second.", n.spelling, whole, spell(n.meanings[1].worth))
	}
	return n.meanings[0].worth, nil
}

func spell(number float64) string {
	return strconv.FormatFloat(number, 'f', -1, 64)
}
