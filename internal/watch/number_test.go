package watch

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// described gives each number with its unit, and its meanings between bars.
func described(text string) string {
	var all []string
	for _, n := range numeralsIn(text) {
		var meanings []string
		for _, m := range n.meanings {
			meanings = append(meanings, spell(m.worth))
		}
		all = append(all, strings.Join(meanings, "|")+n.unit)
	}
	return strings.Join(all, " ")
}

func TestNumbersInTheirSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"1,299.00": "1299", "1.299,00 €": "1299€", "1 299 kr": "1299kr", "1\u00a0299,50\u00a0zł": "1299.5zł", "1\u202f299\u2009000": "1299000",
		"CHF 1'299.50": "1299.5CHF", "1’299.–": "1299", "₹1,29,999": "129999₹", "Rs. 1,29,999.50": "129999.5Rs", "1299,-": "1299", "kr. 1.299,-": "1299kr",
		"US$12": "12$", "$.99": "0.99$", "£.99": "0.99£", "–5 °C": "-5", "10–20": "10 20", "1,234,567": "1234567", "1.234.567": "1234567", "0,299": "0.299", "1299,000": "1299", "12,5 %": "12.5%",
		"-5.5": "-5.5", "−$3": "-3$", "$-3": "-3$", "Change: -0,4": "-0.4", "10-20": "10 20", "€10-€20": "10€ 20€", "10€-20€": "10€ 20€", "A-4": "4",
		"$19⁹⁹": "19.99$", "1.299⁰⁰ €": "1299€", "19€99": "19.99€", "40 m²": "40", "1.2K stars": "1200", "5 km": "5", "199 Kč": "199Kč",
		"Was $1,499.00, now $1,299.00.": "1499$ 1299$", "2 1299": "2 1299", "5 krill": "5",
		"1,299": "1299|1.299", "€1.299": "1299|1.299€",
		"1.2.2024": "", "12,34,56": "", "Sold out": "", "1234567890123456": "",
	} {
		if got := described(text); got != want {
			t.Errorf("%q is read as %q, not %q", text, got, want)
		}
	}
}

func TestALimitIsReadAsTypedOrRefused(t *testing.T) {
	for typed, want := range map[string]float64{"1200": 1200, "49,90": 49.9, "€ 1.200,50": 1200.5, "1 200": 1200, "1,2000": 1.2, "-3": -3} {
		if got, err := parseThreshold(typed); got != want || err != nil {
			t.Errorf("%q is read as %v (%v)", typed, got, err)
		}
	}
	for typed, code := range map[string]fault.Code{"": fault.BadInput, "cheap": fault.BadInput, "5 or 6": fault.BadInput, "1,200": fault.Ambiguous} {
		if _, err := parseThreshold(typed); !fault.Is(err, code) {
			t.Errorf("%q gives %v", typed, err)
		}
	}
}

func FuzzNumerals(f *testing.F) {
	f.Add("Was 1.299,00 €, now -$19⁹⁹ or 1 299,- (1.2k)", uint32(129900))
	f.Add("$.5 1,2,3 \xff9", uint32(5))
	f.Fuzz(func(t *testing.T, text string, cents uint32) {
		for _, n := range numeralsIn(text) {
			for _, m := range n.meanings {
				if math.IsNaN(m.worth) || math.IsInf(m.worth, 0) || len(n.meanings) > 2 {
					t.Fatalf("%q gives %v", text, n)
				}
			}
		}
		for _, marks := range [][2]string{{",", "."}, {".", ","}, {" ", ","}, {"\u202f", ","}, {"'", "."}, {"", ","}} {
			whole := fmt.Sprint(cents / 100)
			for at := len(whole) - 3; at > 0; at -= 3 {
				whole = whole[:at] + marks[0] + whole[at:]
			}
			price := fmt.Sprintf("%s%s%02d €", whole, marks[1], cents%100)
			if got, want := described(price), spell(float64(cents)/100)+"€"; got != want {
				t.Fatalf("%q is read as %s, not %s", price, got, want)
			}
		}
	})
}
