package main

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"

	"github.com/tiktoken-go/tokenizer"
)

// result holds the rounds of one way of one server in one row.
type result struct {
	row    row
	server *server
	way    way

	ms, calls, tokens []float64
	sawCode           int     // in how many rounds
	memory            float64 // MiB, when the row was over
	err               error   // one round that didn't verify voids them all
}

type bench struct {
	site      *site
	servers   []*server
	rounds    int
	tokenizer tokenizer.Codec
	log       io.Writer
}

// briefRounds is how many times the usual rounds a brief row gets.
const briefRounds = 5

// measure runs a warm-up round and then the counted ones, each starting one place further on.
func (b *bench) measure(ctx context.Context, r row) []*result {
	var results []*result
	for _, s := range b.servers {
		for _, w := range waysFor(s, r) {
			results = append(results, &result{row: r, server: s, way: w})
		}
	}
	first, last := 0, b.rounds
	if r.once {
		first = last
	} else if r.brief {
		last *= briefRounds
	}
	for round := first; round <= last; round++ {
		for i := range results {
			if next := results[(i+round)%len(results)]; next.err == nil {
				_, _ = fmt.Fprintf(b.log, "\n=== %s, %s, %s, round %d\n", r.id, next.server.name, next.way.name, round)
				next.err = b.try(ctx, next, round > 0)
			}
		}
	}
	for _, each := range results {
		each.memory = each.server.residentMiB()
	}
	return results
}

func waysFor(s *server, r row) []way {
	switch {
	case s.bare != nil && (r.probe || r.job == toolsJob):
		return nil
	case r.job == toolsJob:
		return []way{{"as started", listTools}}
	case r.probe:
		return s.ways[r.job][:min(1, len(s.ways[r.job]))]
	}
	return s.ways[r.job]
}

func (b *bench) try(ctx context.Context, into *result, counted bool) error {
	code := b.site.begin()
	t := &trial{ctx: ctx, server: into.server, log: b.log, url: b.site.URL + into.row.path}
	if into.row.prepared {
		t.view = t.server.prepare(t, t.url)
		t.startCounting()
	}
	runtime.GC() // now, rather than on the server's time
	seen := into.way.run(t)
	stored, err := b.rest(ctx, into.server)
	if t.err != nil {
		return t.err
	}
	if err != nil {
		return err
	}
	_, orders := b.site.state()
	if err := into.row.verify(evidence{seen, code, stored, orders}); err != nil || !counted {
		return err
	}
	tokens := 0
	for _, text := range t.exchange {
		count, err := b.tokenizer.Count(text)
		if err != nil {
			return err
		}
		tokens += count
	}
	into.ms = append(into.ms, milliseconds(t.took))
	into.calls = append(into.calls, float64(t.calls))
	into.tokens = append(into.tokens, float64(tokens))
	if strings.Contains(seen, code) {
		into.sawCode++
	}
	return nil
}

// rest leaves a server on an empty page, so that every trial starts alike and no idle browser holds a
// big one. It returns what the trial's page stored.
func (b *bench) rest(ctx context.Context, s *server) (map[string]string, error) {
	t := &trial{ctx: ctx, server: s, log: io.Discard}
	if s.open(t, b.site.URL+"/rest"); t.err != nil {
		return nil, t.err
	}
	report, err := b.site.awaitReport(ctx)
	if err == nil && (report.Width != viewportWidth || report.Height != viewportHeight) {
		err = fmt.Errorf("the viewport is %dx%d", report.Width, report.Height)
	}
	return report.Stored, err
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
