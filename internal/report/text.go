// Package report writes what `tabwarden diagnose` found, for a terminal, a program or a browser.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/diagnostics"
)

const lineWidth = 110

// Tally words how many errors and warnings a page has.
func Tally(page *actions.Diagnosis) string {
	counts := map[string]int{}
	for _, finding := range page.Findings {
		counts[finding.Severity]++
	}
	var words []string
	for _, severity := range []string{"error", "warning"} {
		if count := counts[severity]; count == 1 {
			words = append(words, "1 "+severity)
		} else if count > 1 {
			words = append(words, fmt.Sprintf("%d %ss", count, severity))
		}
	}
	if words == nil {
		return "no findings"
	}
	return strings.Join(words, ", ")
}

// Printable keeps a page's text from steering a terminal, or a CI system that reads commands from its log.
func Printable(text string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, strings.NewReplacer("##[", "## [", "##vso[", "## vso[").Replace(text)), " ::", " : :")
}

// Text writes the ranked report.
func Text(out io.Writer, pages []*actions.Diagnosis, inColour bool) error {
	paint := func(code, text string) string {
		if !inColour {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	var report strings.Builder
	for i, page := range pages {
		if i > 0 {
			report.WriteString("\n")
		}
		fmt.Fprintf(&report, "%s  %s\n", paint("1", Printable(page.URL)), Tally(page))
		if page.FinalURL != "" {
			fmt.Fprintf(&report, "  ended at %s\n", Printable(page.FinalURL))
		}
		if page.Vitals.TTFB != nil {
			fmt.Fprintf(&report, "  %s\n", paint("2", page.Totals()))
		}
		kindWidth := 0
		for _, finding := range page.Findings {
			kindWidth = max(kindWidth, len(finding.Kind))
		}
		indent := strings.Repeat(" ", kindWidth+13)
		for _, finding := range page.Findings {
			severity := paint(map[string]string{"error": "31", "warning": "33"}[finding.Severity], fmt.Sprintf("%-7s", finding.Severity))
			lines := wrap(Printable(" "+finding.Message), lineWidth-len(indent))
			fmt.Fprintf(&report, "  %s  %-*s  %s\n", severity, kindWidth, finding.Kind, strings.Join(lines, "\n"+indent))
		}
	}
	_, err := io.WriteString(out, report.String())
	return err
}

func wrap(text string, width int) (lines []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// JSON writes the pages for a program to read.
func JSON(out io.Writer, pages []*actions.Diagnosis) error {
	type entry struct {
		URL      string                `json:"url"`
		FinalURL string                `json:"final_url,omitempty"`
		Vitals   diagnostics.Vitals    `json:"vitals"`
		Findings []diagnostics.Finding `json:"findings"`
	}
	entries := make([]entry, len(pages))
	for i, page := range pages {
		entries[i] = entry{page.URL, page.FinalURL, page.Vitals, append([]diagnostics.Finding{}, page.Findings...)}
	}
	return writeJSON(out, map[string]any{"pages": entries})
}

func writeJSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
