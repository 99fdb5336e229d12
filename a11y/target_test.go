package a11y

import (
	"reflect"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/words"
)

// spelt writes a parsed target out again.
func spelt(target Target) string {
	var parts []string
	for _, part := range target.steps {
		switch {
		case part.ref != 0:
			parts = append(parts, "@e"+strconv.Itoa(part.ref))
		case part.CSS != "":
			parts = append(parts, "css="+part.CSS)
		case part.Name != nil:
			parts = append(parts, part.Role+" "+words.Quote(*part.Name))
		default:
			parts = append(parts, part.Role)
		}
	}
	if target.nth != 0 {
		return strings.Join(parts, " > ") + " #" + strconv.Itoa(target.nth)
	}
	return strings.Join(parts, " > ")
}

func FuzzTarget(f *testing.F) {
	for _, seed := range []string{
		"@e12", `button "Save"`, "searchbox", `text "Sign in"`, "css=a > b #2", `listitem "Pay \"rent\" #3" > checkbox #2`, "e3>link", "@e0", "button #0",
		`button "\ud800"`, `link "a`, "button >", "css= #1", "\u2028", `" > button "`, "\xff", "\t",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if len(text) > longestTarget/10 {
			t.Skip("escaping could take it past the limit")
		}
		target, err := ParseTarget(text)
		if err != nil {
			if isNamed := fault.Is(err, fault.BadInput) || fault.Is(err, fault.TooLarge); !isNamed || strings.ContainsAny(err.Error(), "\n\r\u2028") {
				t.Fatalf("%q gave %q", text, err)
			}
		} else if again, err := ParseTarget(spelt(target)); err != nil || again.nth != target.nth || !reflect.DeepEqual(again.steps, target.steps) {
			t.Fatalf("%q is written %q, which means %+v (%v)", text, spelt(target), again, err)
		}
		// Whatever a page names an element, the tree's spelling of that is a target for just that name.
		named, err := ParseTarget("button " + words.Quote(text))
		if utf8.ValidString(text) && (err != nil || len(named.steps) != 1 || named.nth != 0 || *named.steps[0].Name != text) {
			t.Fatalf("the name %q came back as %+v (%v)", text, named, err)
		}
	})
}
