package cdp

import (
	"context"

	"github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/tracing"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const largestTrace = 200 << 20

// traceCategories are those of DevTools' Performance panel, less screenshots, which couldn't be masked.
var traceCategories = []string{
	"devtools.timeline", "disabled-by-default-devtools.timeline", "disabled-by-default-devtools.timeline.frame", "disabled-by-default-devtools.timeline.stack",
	"disabled-by-default-v8.cpu_profiler", "v8.execute", "blink.console", "blink.user_timing", "loading", "latencyInfo",
}

// trace is a recording that is under way.
type trace struct {
	stream io.StreamHandle
	// seen are the documents that the tab has had since it began.
	seen []*Document
}

func handleTracing(table handlers) {
	on(table, tracing.TracingComplete, func(s *session, event *tracing.EventTracingComplete) {
		if s.tab != nil && s.tab.trace != nil {
			s.tab.trace.stream = event.Stream
			s.tab.notify()
		}
	})
}

// StartTrace starts recording a trace of the tab.
func (a *Action) StartTrace(ctx context.Context) error {
	_, err := call(ctx, a.session, tracing.Start, tracing.StartParams{
		TransferMode: tracing.StartTransferModeReturnAsStream,
		TraceConfig:  &tracing.TraceConfig{IncludedCategories: traceCategories, ExcludedCategories: []string{"*"}},
	})
	if isProtocolError(err) {
		return fault.New(fault.BadInput, "a trace is already being recorded in this browser. Stop that first.")
	}
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	if err == nil {
		a.tab.trace = &trace{}
		for _, document := range a.tab.documents {
			a.tab.trace.seen = append(a.tab.trace.seen, document)
		}
	}
	return err
}

// StopTrace returns the trace as JSON, and the documents that are in it.
func (t *Tab) StopTrace(ctx context.Context) ([]byte, []*Document, error) {
	recording, s := locked(t.browser, func() *trace { return t.trace }), locked(t.browser, func() *session { return t.session })
	if recording == nil {
		return nil, nil, fault.New(fault.NotFound, "no trace is being recorded in this tab. Start one first.")
	}
	post(s, tracing.End, none)
	err := t.until(ctx, loadTimeout, errNoAnswer, func() (bool, error) { return recording.stream != "", t.ended })
	t.browser.mu.Lock()
	t.trace = nil
	t.browser.mu.Unlock()
	if err != nil {
		return nil, nil, err
	}
	content, err := s.readStream(ctx, recording.stream, largestTrace)
	return content, recording.seen, err
}
