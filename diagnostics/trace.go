package diagnostics

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// activities sorts the events of the main thread. None of one kind lies inside another of the same.
var activities = map[string]string{
	"EvaluateScript": "script", "FunctionCall": "script", "RunMicrotasks": "script", "v8.evaluateModule": "script",
	"UpdateLayoutTree": "style", "Layout": "layout", "Paint": "paint", "PrePaint": "paint", "ParseHTML": "parsing", "MajorGC": "garbage collection", "MinorGC": "garbage collection",
}

type traceEvent struct {
	Name     string
	TS, Dur  float64
	PID, TID int64
	Args     struct {
		Name string
		Data struct{ URL, FunctionName string }
	}
}

// CleanTrace takes the credentials out of a trace, and sums it up.
func CleanTrace(raw []byte, redact func(string) string) (cleaned []byte, summary string, err error) {
	var trace struct {
		TraceEvents []json.RawMessage `json:"traceEvents"`
	}
	if err := json.Unmarshal(raw, &trace); err != nil {
		return nil, "", fmt.Errorf("reading the trace: %w", err)
	}
	events := make([]traceEvent, len(trace.TraceEvents))
	for i, event := range trace.TraceEvents {
		// An event whose arguments have another shape still gives its name and times.
		_ = json.Unmarshal(event, &events[i])
		if text := string(event); strings.Contains(text, `"headers"`) || redact(text) != text {
			var tree any
			decoder := json.NewDecoder(bytes.NewReader(event))
			decoder.UseNumber()
			_ = decoder.Decode(&tree)
			trace.TraceEvents[i], _ = json.Marshal(cleanTree(tree, redact))
		}
	}
	cleaned, err = json.Marshal(trace)
	return cleaned, sumUp(events), err
}

func cleanTree(node any, redact func(string) string) any {
	switch node := node.(type) {
	case string:
		return redact(node)
	case []any:
		for i := range node {
			node[i] = cleanTree(node[i], redact)
		}
	case map[string]any:
		for key := range node {
			node[key] = cleanTree(node[key], redact)
		}
		if name, ok := node["name"].(string); ok && node["value"] != nil && isCredentialHeader(strings.ToLower(name)) {
			node["value"] = Hidden
		}
	}
	return node
}

func sumUp(events []traceEvent) string {
	isMain := map[[2]int64]bool{}
	for _, event := range events {
		if event.Name == "thread_name" && event.Args.Name == "CrRendererMain" {
			isMain[[2]int64{event.PID, event.TID}] = true
		}
	}
	events = slices.DeleteFunc(events, func(event traceEvent) bool { return !isMain[[2]int64{event.PID, event.TID}] || event.Dur == 0 })
	slices.SortStableFunc(events, func(a, b traceEvent) int {
		return cmp.Or(cmp.Compare(a.PID, b.PID), cmp.Compare(a.TS, b.TS), cmp.Compare(b.Dur, a.Dur))
	})
	spent, byScript := map[string]float64{}, map[string]float64{}
	var open []traceEvent
	var longTasks int
	var longest float64
	for _, event := range events {
		if event.Name == "RunTask" && event.Dur > 50_000 {
			longTasks, longest = longTasks+1, max(longest, event.Dur)
		}
		if activities[event.Name] == "" {
			continue
		}
		open = slices.DeleteFunc(open, func(outer traceEvent) bool { return outer.PID != event.PID || outer.TS+outer.Dur <= event.TS })
		// Time counts for the innermost activity only.
		if spent[activities[event.Name]] += event.Dur; len(open) > 0 {
			spent[activities[open[len(open)-1].Name]] -= event.Dur
		}
		if script := event.Args.Data; script.URL != "" && activities[event.Name] == "script" {
			byScript[strings.TrimSpace(script.FunctionName+" "+script.URL)] += event.Dur
		}
		open = append(open, event)
	}
	lines := []string{"main thread: " + largest(spent, 6), fmt.Sprintf("long tasks: %d, the longest %.0fms", longTasks, longest/1000)}
	if len(byScript) > 0 {
		lines = append(lines, "scripts: "+largest(byScript, 3))
	}
	return strings.Join(lines, "\n")
}

func largest(microseconds map[string]float64, most int) string {
	names := slices.SortedFunc(maps.Keys(microseconds), func(a, b string) int { return cmp.Compare(microseconds[b], microseconds[a]) })
	names = names[:min(len(names), most)]
	for i, name := range names {
		names[i] = fmt.Sprintf("%s %.0fms", name, microseconds[name]/1000)
	}
	return strings.Join(names, ", ")
}
