package watch

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const longestValue = 200

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[\s\p{P}\p{Sc}]*$|^(NaN|undefined|null)$|\{\{.*\}\}|^(\pL+ ?){1,3}(…|\.\.\.)$|` +
		`^(loading|please wait|fetching|updating|calculating|wird geladen|lädt|chargement|cargando|caricamento|carregando|laden|laddar)( \pL+)?[.!]?$`)
})

// Value is one reading. One with a number is compared by that, and not by its spelling.
type Value struct {
	// Time is when it was first read, in milliseconds since 1970, as all times here are.
	Time   int64    `json:"time"`
	Text   string   `json:"text"`
	Number *float64 `json:"number,omitempty"`
}

func (v Value) equals(other Value) bool {
	if v.Number != nil && other.Number != nil {
		return *v.Number == *other.Number
	}
	return v.Text == other.Text
}

// Format says how an element's text becomes a number.
type Format struct {
	// Index says which of the Count numbers in the text it is.
	Index   int    `json:"index"`
	Count   int    `json:"count"`
	Decimal string `json:"decimal,omitempty"`
	Unit    string `json:"unit,omitempty"`
	// Offer is the key of the price in the page's product data that agreed with the element when the watch was made.
	Offer string `json:"offer,omitempty"`
}

// textOf returns the text of a value that is there to be read.
func textOf(found a11y.Value) (string, error) {
	switch {
	case found.Matches == 0:
		return "", fault.New(fault.NotFound, "the element isn't on the page.")
	case found.Matches > 1:
		return "", fault.New(fault.Ambiguous, "%d elements on the page fit, and there is no telling which is meant.", found.Matches)
	case found.Text == "":
		return "", fault.New(fault.NotFound, "the element shows no text, or only text that is struck out.")
	case found.IsBusy || placeholder().MatchString(found.Text):
		return "", fault.New(fault.NotFound, "the element shows a placeholder, and no value.")
	case utf8.RuneCountInString(found.Text) > longestValue:
		return "", fault.New(fault.TooLarge, "the element holds more than %d characters, which is too much for one value.", longestValue)
	}
	return found.Text, nil
}

// read makes a value of what a check found. With no format, it is the text.
func (f *Format) read(found a11y.Value) (Value, error) {
	if f != nil && f.Offer != "" {
		if listed, ok := soleOffer(offersIn(found.Data), func(each offer) bool { return each.key == f.Offer }); ok {
			// The page's own spelling is the nicer to show.
			if shown, err := f.readElement(found); err == nil && *shown.Number == listed.price {
				return shown, nil
			}
			return Value{Text: strings.TrimSpace(spell(listed.price) + " " + listed.currency), Number: &listed.price}, nil
		}
	}
	return f.readElement(found)
}

func (f *Format) readElement(found a11y.Value) (Value, error) {
	text, err := textOf(found)
	if err != nil || f == nil {
		return Value{Text: text}, err
	}
	switch numerals := numeralsIn(text); {
	case len(numerals) == 0:
		return Value{}, fault.New(fault.NotFound, "the element shows no number.")
	case len(numerals) != f.Count || f.Index >= f.Count:
		return Value{}, fault.New(fault.Ambiguous, "the count of numbers in the element has gone from %d to %d, so there is no telling which is meant.", f.Count, len(numerals))
	case numerals[f.Index].unit != f.Unit:
		return Value{}, fault.New(fault.Ambiguous, "the number's currency or unit isn't what it was, so the two can't be compared.")
	case f.Offer != "" && numerals[f.Index].under(f.Decimal) == 0:
		return Value{}, fault.New(fault.NotFound, "the product has a price of 0, which shops show for what they can't sell.")
	default:
		return Value{Text: text, Number: new(numerals[f.Index].under(f.Decimal))}, nil
	}
}
