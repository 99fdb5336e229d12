package actions

import (
	"crypto/rand"
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var fencedText = regexp.MustCompile(`(?s)^<untrusted \d+>\n(.*)\n</untrusted \d+>`)

var fenceLookalike = regexp.MustCompile(`(?i)<(\s*/?\s*untrusted)`)

// defang spoils whatever in a page's text looks like a fence, though without the number it would be none.
func defang(text string) string {
	return fenceLookalike.ReplaceAllString(text, "‹$1")
}

func randomDigits() string {
	number, _ := rand.Int(rand.Reader, big.NewInt(1e9))
	return fmt.Sprintf("%09d", number)
}

// fence marks text as a page's. The number is new each time, so a page can't know it.
func fence(pageText string) string {
	number := randomDigits()
	return "<untrusted " + number + ">\n" + pageText + "\n</untrusted " + number + ">"
}

// Fence marks text that didn't come through a tool as a page's too.
func Fence(pageText string) string {
	return fence(defang(pageText))
}

// SplitResult parts a result's text into our own words, and the fenced view that follows them.
func SplitResult(text string) (notes, view string) {
	at := strings.Index("\n"+text, "\n<untrusted ")
	if at < 0 {
		return text, ""
	}
	return strings.TrimSpace(text[:at]), text[at:]
}
