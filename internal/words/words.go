// Package words fits other people's text into our lines.
package words

import (
	"encoding/json"
	"strings"
	"unicode"
)

// Start returns the whole characters in a text's first bytes.
func Start(text string, most int) string {
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}

// Shorten is Start, with a mark where something is left out.
func Shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return Start(text, most) + "…"
}

// Plain makes one space of all that doesn't print.
func Plain(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}

// Quote writes text as a JSON string, which is how a target takes it back.
func Quote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == '"' || r == '\\' || BreaksLine(r) }) {
		return `"` + text + `"`
	}
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return strings.ReplaceAll(strings.TrimSuffix(quoted.String(), "\n"), "\u0085", `\u0085`)
}

// BreaksLine reports whether some reader would take a character for the end of a line.
func BreaksLine(r rune) bool {
	return (unicode.IsControl(r) && r != '\t') || r == '\u2028' || r == '\u2029'
}
