package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/runfile"
)

// runTally counts results by their status: "2 passed, 1 failed".
func runTally(results []runfile.Result) string {
	counts := countStatuses(results)
	var words []string
	for i, status := range []runfile.Status{runfile.Passed, runfile.Failed, runfile.Interrupted, runfile.Skipped} {
		if i < 2 || counts[status] > 0 {
			words = append(words, fmt.Sprintf("%d %s", counts[status], status))
		}
	}
	return strings.Join(words, ", ")
}

func countStatuses(results []runfile.Result) map[runfile.Status]int {
	counts := map[runfile.Status]int{}
	for _, result := range results {
		counts[result.Status]++
	}
	return counts
}

// account tells all that is known of a failure but its picture.
func account(result runfile.Result) string {
	failure := result.Failure
	var out strings.Builder
	fmt.Fprintf(&out, "%s: step %d: %s\n", Printable(failure.Where), failure.Step+1, Printable(result.Steps[failure.Step].Line))
	for _, part := range [][2]string{{failure.Reason(), failure.Page}, {"Console errors:", failure.Console}, {"Failed requests:", failure.Requests}} {
		if part[1] != "" || part[0] == failure.Reason() {
			fmt.Fprintf(&out, "  %s\n", Printable(part[0]))
		}
		for line := range strings.Lines(part[1]) {
			fmt.Fprintf(&out, "    %s\n", Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	return out.String()
}

// RunText prints each file's outcome and captured values, and the count of all.
func RunText(out io.Writer, results []runfile.Result) error {
	var text strings.Builder
	for _, result := range results {
		fmt.Fprintf(&text, "%-4s %s (%d ms)\n", marks[result.Status], Printable(result.Name), result.Took.Milliseconds())
		for _, name := range slices.Sorted(maps.Keys(result.Captured)) {
			fmt.Fprintf(&text, "  %s = %q\n", name, result.Captured[name])
		}
		if result.Status == runfile.Failed {
			text.WriteString(account(result))
		}
	}
	_, err := fmt.Fprintln(out, text.String()+runTally(results))
	return err
}

// RunJSON prints the results for programs; see docs/runs.md.
func RunJSON(out io.Writer, results []runfile.Result) error {
	files := []map[string]any{}
	for _, result := range results {
		var steps []map[string]any
		for _, step := range result.Steps {
			steps = append(steps, map[string]any{"step": step.Line, "status": step.Status, "ms": step.Took.Milliseconds()})
		}
		file := map[string]any{"file": result.Path, "name": result.Name, "status": result.Status, "ms": result.Took.Milliseconds(), "steps": steps, "captured": result.Captured}
		if failure := result.Failure; result.Status == runfile.Failed {
			file["failure"] = map[string]any{
				"step": failure.Step + 1, "where": failure.Where, "code": failure.Code, "message": failure.Reason(), "nearest": failure.Page,
				"console": failure.Console, "requests": failure.Requests, "screenshot": failure.Screenshot,
			}
		}
		files = append(files, file)
	}
	return writeJSON(out, map[string]any{"files": files})
}

type junitSuite struct {
	Name      string      `xml:"name,attr"`
	Tests     int         `xml:"tests,attr"`
	Failures  int         `xml:"failures,attr"`
	Errors    int         `xml:"errors,attr"`
	Skipped   int         `xml:"skipped,attr"`
	Time      float64     `xml:"time,attr"`
	Timestamp string      `xml:"timestamp,attr,omitempty"`
	Cases     []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr"`
	Time    float64       `xml:"time,attr"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
	Out     string        `xml:"system-out"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// JUnit writes one suite, with a test case for each file.
func JUnit(out io.Writer, results []runfile.Result) error {
	counts := countStatuses(results)
	suite := junitSuite{Name: "tabwarden", Tests: len(results), Failures: counts[runfile.Failed], Errors: counts[runfile.Interrupted], Skipped: counts[runfile.Skipped]}
	var total time.Duration
	for _, result := range slices.Backward(results) {
		each := junitCase{Name: result.Name, Class: result.Path, File: result.Path, Time: result.Took.Round(time.Millisecond).Seconds()}
		for _, step := range result.Steps {
			each.Out += fmt.Sprintf("%s %s\n", marks[step.Status], step.Line)
		}
		switch result.Status {
		case runfile.Failed:
			each.Failure = &junitProblem{result.Failure.Reason(), string(result.Failure.Code), account(result)}
		case runfile.Interrupted:
			each.Error = &junitProblem{Message: "The run was interrupted."}
		case runfile.Skipped:
			each.Skipped = &junitProblem{Message: "The run was interrupted before this file."}
		default:
		}
		total += result.Took
		suite.Cases, suite.Timestamp = slices.Insert(suite.Cases, 0, each), result.Started.UTC().Format("2006-01-02T15:04:05")
	}
	suite.Time = total.Round(time.Millisecond).Seconds()
	content, err := xml.MarshalIndent(struct {
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, content)
	}
	return err
}
