package report

import (
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"time"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/diagnostics"
)

//go:embed report.html
var pageTemplate string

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

// HTML writes one self-contained page. It has no script, and its policy would let none run.
func HTML(out io.Writer, pages []*actions.Diagnosis) error {
	parsed, err := template.New("report").Funcs(template.FuncMap{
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
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(out, map[string]any{"Pages": pages, "Made": time.Now().UTC().Format("2006-01-02 15:04 UTC")})
}
