package watch

import (
	"cmp"
	"crypto/rand"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	longestName    = 80
	longestMinutes = 30 * 24 * 60
	// AsText is the choice to compare a value as text, whatever numbers it holds.
	AsText = "text"
)

// Draft is a value that the person has pointed at and has yet to review.
type Draft struct {
	ID      string       `json:"id"`
	URL     string       `json:"url"`
	Element a11y.Locator `json:"element"`
	Text    string       `json:"text"`
	// Choices are the numbers that the text can be read as. With several, the person must say which.
	Choices []Choice `json:"choices"`

	isFromFreshLoad bool
}

// Choice is one number that a text can be read as.
type Choice struct {
	// Number is spelled with a point and no grouping.
	Number   string `json:"number"`
	Spelling string `json:"spelling"`
	// InData says that the page's product data has the same price, and will be read in preference.
	InData bool `json:"inData"`

	worth  float64
	format Format
}

// Terms are what the person settles in the review.
type Terms struct {
	Name string `json:"name"`
	// ReadAs is a choice's number or AsText. It may be left out unless there are several choices.
	ReadAs    string `json:"readAs"`
	Condition string `json:"condition"`
	// Operand is the limit or the text of the condition, as typed.
	Operand string  `json:"operand"`
	Minutes float64 `json:"minutes"`
}

func newDraft(address string, found a11y.Value) (Draft, error) {
	text, err := textOf(found)
	draft := Draft{ID: rand.Text(), URL: address, Element: found.Locator, Text: text, Choices: []Choice{}}
	numerals, offers := numeralsIn(text), offersIn(found.Data)
	for i, n := range numerals {
		for _, m := range n.meanings {
			format := Format{Index: i, Count: len(numerals), Decimal: m.decimal, Unit: n.unit}
			// A count or a rating may equal the price by chance.
			if n.unit != "" && n.unit != "%" {
				format.Offer = offerKeyFor(offers, m.worth)
			}
			if !slices.ContainsFunc(draft.Choices, func(other Choice) bool { return other.worth == m.worth }) {
				draft.Choices = append(draft.Choices, Choice{spell(m.worth), n.spelling, format.Offer != "", m.worth, format})
			}
		}
	}
	return draft, err
}

// choose returns the number that the terms ask for, or nil for the text.
func (d Draft) choose(terms Terms) (*Choice, error) {
	if terms.Condition == Contains || terms.ReadAs == AsText || (terms.ReadAs == "" && len(d.Choices) == 0) {
		return nil, nil
	}
	var numbers []string
	for _, choice := range d.Choices {
		if choice.Number == terms.ReadAs || (terms.ReadAs == "" && len(d.Choices) == 1) {
			return &choice, nil
		}
		numbers = append(numbers, choice.Number)
	}
	return nil, fault.New(fault.Ambiguous, "say what to read the value as: %s.", strings.Join(append(numbers, AsText), " or "))
}

func (t Terms) condition() (condition Condition, err error) {
	switch condition.Kind = t.Condition; t.Condition {
	case Changed:
	case Above, Below:
		condition.Limit, err = parseThreshold(t.Operand)
	case Contains:
		condition.Text = strings.Join(strings.Fields(t.Operand), " ")
		if length := utf8.RuneCountInString(condition.Text); length == 0 || length > longestValue {
			err = fault.New(fault.BadInput, "the text to look for must have from 1 to %d characters.", longestValue)
		}
	default:
		err = fault.New(fault.BadInput, "the condition is changed, above, below or contains, and not %.20q.", t.Condition)
	}
	return condition, err
}

// watch makes the watch. One that was picked is due at once, so that it shows if a fresh load lacks the value.
func (d Draft) watch(terms Terms, shortestMinutes float64, now time.Time) (Watch, error) {
	first := Value{Time: now.UnixMilli(), Text: d.Text}
	w := Watch{WatchGrant: guards.WatchGrant{URL: d.URL, Element: d.Element}, Minutes: terms.Minutes, Read: first.Time, Next: first.Time}
	choice, err := d.choose(terms)
	if err == nil {
		w.Condition, err = terms.condition()
	}
	switch {
	case err != nil:
		return w, err
	case choice == nil && (terms.Condition == Above || terms.Condition == Below):
		return w, fault.New(fault.BadInput, "only a number can be above or below a limit, and this value is read as text.")
	case terms.Minutes < shortestMinutes || terms.Minutes > longestMinutes:
		return w, fault.New(fault.BadInput, "checks must be from %s minutes to 30 days apart.", spell(shortestMinutes))
	case utf8.RuneCountInString(terms.Name) > longestName:
		return w, fault.New(fault.BadInput, "a name may have %d characters at most.", longestName)
	case choice != nil:
		w.Format, first.Number = &choice.format, &choice.worth
	}
	address, err := url.Parse(d.URL)
	if err != nil {
		return w, err
	}
	if w.IsAsPicked = !d.isFromFreshLoad; d.isFromFreshLoad {
		w.Checked, w.Next = first.Time, now.Add(w.interval()).UnixMilli()
	}
	w.Name, w.History = cmp.Or(strings.TrimSpace(terms.Name), address.Host), []Value{first}
	return w, nil
}
