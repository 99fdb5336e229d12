package report

import (
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"time"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

//go:embed *.html
var templates embed.FS

// bar is a request in the waterfall. Start, Wait and Receive are percentages of the whole load.
type bar struct {
	*diagnostics.Exchange
	Start, Wait, Receive float64
}

type waterfall struct {
	Bars []bar
	// Span is the length of the axis, in ms.
	Span float64
}

func waterfallOf(page *actions.Diagnosis) (chart waterfall) {
	requests := page.PageRequests()
	offset := func(e *diagnostics.Exchange) float64 {
		return max(0, e.Request.Started.Sub(requests[0].Request.Started).Seconds()*1000)
	}
	for _, exchange := range requests {
		chart.Span = max(chart.Span, offset(exchange)+exchange.Duration, 1)
	}
	for _, exchange := range requests {
		_, receive := exchange.Rest()
		scale := 100 / chart.Span
		chart.Bars = append(chart.Bars, bar{exchange, offset(exchange) * scale, (exchange.Duration - receive) * scale, receive * scale})
	}
	return chart
}

// HTML writes the report of diagnoses.
func HTML(out io.Writer, pages []*actions.Diagnosis) error {
	return writePage(out, "diagnosis.html", map[string]any{"Pages": pages})
}

// RunHTML writes the report of runs, the failed ones first.
func RunHTML(out io.Writer, results []runfile.Result) error {
	hasFailed := func(result runfile.Result) bool { return result.Status == runfile.Failed }
	failed := slices.DeleteFunc(slices.Clone(results), func(result runfile.Result) bool { return !hasFailed(result) })
	return writePage(out, "runs.html", map[string]any{"Results": append(failed, slices.DeleteFunc(slices.Clone(results), hasFailed)...), "Tally": runTally(results)})
}

// writePage writes one self-contained page. It has no script, and its policy would let none run.
func writePage(out io.Writer, name string, content map[string]any) error {
	parsed, err := template.New(name).Funcs(template.FuncMap{
		"next":  func(index int) int { return index + 1 },
		"share": func(part, whole time.Duration) string { return fmt.Sprintf("%.2f", 100*part.Seconds()/whole.Seconds()) },
		"tally": Tally, "waterfall": waterfallOf, "size": diagnostics.Size,
		"jpeg": func(picture []byte) template.URL {
			return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(picture))
		},
		"rating": func(vital diagnostics.Vital) string {
			switch {
			case vital.Value > vital.Poor:
				return "poor"
			case vital.Value > vital.Good:
				return "needs work"
			}
			return "good"
		},
	}).ParseFS(templates, name, "head.html")
	if err != nil {
		return err
	}
	content["Made"] = time.Now().UTC().Format("2006-01-02 15:04 UTC")
	return parsed.Execute(out, content)
}
