package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
)

type results []*result

func (all results) where(keep func(*result) bool) results {
	return slices.DeleteFunc(slices.Clone(all), func(r *result) bool { return !keep(r) })
}

func (r *result) label() string { return r.server.name + " (" + r.way.name + ")" }

func report(all results, rounds int, browser string) string {
	return fmt.Sprintf("Medians of %d rounds (five times as many in the brief rows) on %s/%s with %d cores, %s.\n"+
		"Tokens are o200k_base, of arguments and results. Memory is the server's own processes when the row was over.\n",
		rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), browser) +
		probeTable(all) + figureTable(all) + goalTable(all) + failureTable(all)
}

func probeTable(all results) string {
	probes := all.where(func(r *result) bool { return r.row.probe })
	header := []string{"The next look shows a"}
	var lines [][]string
	for i, r := range probes {
		if i == 0 || r.row.id != probes[i-1].row.id {
			lines = append(lines, []string{r.row.title})
		}
		if len(lines) == 1 {
			header = append(header, r.server.name)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], probeAnswer(r))
	}
	return table(header, lines)
}

func probeAnswer(r *result) string {
	switch {
	case r.err != nil:
		return "failed"
	case r.sawCode == len(r.ms):
		return fmt.Sprintf("yes, in %.0f ms", median(r.ms))
	case r.sawCode == 0:
		return "no"
	}
	return fmt.Sprintf("%d times of %d", r.sawCode, len(r.ms))
}

func figureTable(all results) string {
	var lines [][]string
	last := ""
	for _, r := range all.where(func(r *result) bool { return !r.row.probe }) {
		line := []string{"", r.label(), "failed", "", "", "", ""}
		if r.row.id != last {
			line[0], last = r.row.title, r.row.id
		}
		if r.err == nil {
			line = append(line[:2], figure(median(r.ms)), figure(slices.Min(r.ms))+"-"+figure(slices.Max(r.ms)),
				figure(median(r.calls)), figure(median(r.tokens)), figure(r.memory))
		}
		lines = append(lines, line)
	}
	return table([]string{"Row", "Server (way)", "ms", "Range", "Calls", "Tokens", "RSS MiB"}, lines)
}

func failureTable(all results) string {
	var lines [][]string
	for _, r := range all.where(func(r *result) bool { return r.err != nil }) {
		why := strings.ReplaceAll(strings.Join(strings.Fields(r.err.Error()), " "), "|", `\|`)
		lines = append(lines, []string{r.row.title, r.label(), why})
	}
	return table([]string{"Failed", "Server (way)", "Why"}, lines)
}

func table(header []string, lines [][]string) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	for _, cells := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, lines) {
		text.WriteString("\n| " + strings.Join(cells, " | ") + " |")
	}
	return text.String() + "\n"
}

func figure(value float64) string {
	if value < 10 && value != math.Round(value) {
		return fmt.Sprintf("%.1f", value)
	}
	digits := fmt.Sprintf("%.0f", value)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
