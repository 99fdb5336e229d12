package main

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"sync"
	"time"
)

const (
	clicksPerTab = 10
	idleTabs     = 200
	longHistory  = 1000
)

var openedTab = regexp.MustCompile(`selected (t\d+)`)

// clickIn opens tabs, clicks in all of them at once, and closes them. It returns the median of one click, and the clicks a second.
func (b *bench) clickIn(ctx context.Context, s *server, tabs, clicks int) (line []string, err error) {
	trials, names := make([]*trial, tabs), make([]string, tabs)
	var opening []float64
	for i := range trials {
		trials[i] = &trial{ctx: ctx, server: s, log: b.log}
		opened := trials[i].call("browser_tabs", args{"action": "open", "url": b.widePage("form", 0)})
		if trials[i].err != nil {
			return nil, trials[i].err
		}
		names[i], opening = openedTab.FindStringSubmatch(opened)[1], append(opening, milliseconds(trials[i].took))
	}
	times, started := make([]float64, tabs*clicks), time.Now()
	var clicking sync.WaitGroup
	for i, t := range trials {
		clicking.Go(func() {
			for n := range clicks {
				times[i*clicks+n] = move{"click", "click", args{"target": `button "Count"`, "tab": names[i]}, fmt.Sprint("Counted ", n+1)}.make(t)
			}
		})
	}
	clicking.Wait()
	rate := float64(len(times)) / time.Since(started).Seconds()
	listing := move{"tabs", "tabs", args{}, "Wide"}.make(trials[0])
	for i, t := range trials {
		t.call("browser_tabs", args{"action": "close", "tab": names[i]})
		err = cmp.Or(err, t.err)
	}
	// Of a long history, the end counts.
	return []string{figure(median(opening)), figure(median(times[max(0, len(times)-tabs*clicksPerTab):])), figure(rate), figure(listing), figure(s.residentMiB())}, err
}

func (b *bench) acrossTabs(ctx context.Context, at places, chromePath string) (string, error) {
	s, err := b.startWide(ctx, at, chromePath, "tabs")
	if err != nil {
		return "", err
	}
	defer s.stop()
	var lines [][]string
	add := func(title string, tabs, clicks int) {
		if err == nil {
			var line []string
			line, err = b.clickIn(ctx, s, tabs, clicks)
			lines = append(lines, append([]string{title}, line...))
		}
	}
	add("To warm up", 1, clicksPerTab)
	add("1 tab", 1, clicksPerTab)
	add("8 tabs at once", 8, clicksPerTab)
	add("32 tabs at once", 32, clicksPerTab)
	add("1 tab, after 1,000 clicks", 1, longHistory)
	person, dialErr := dialBare(ctx, s.at)
	if err = cmp.Or(err, dialErr); err != nil {
		return "", err
	}
	defer person.close()
	// They are on an origin that isn't granted, and each opens the next, so that they share a process.
	t := &trial{ctx: ctx, log: b.log, server: &server{bare: person}}
	floorOpen(t, "http://other.test"+b.site.URL[len("http://127.0.0.1"):]+"/wide?kind=form")
	for range idleTabs - 1 {
		t.evaluate(`new Promise((loaded) => { open(location.href).onload = () => loaded("") })`)
	}
	err = t.err
	add("1 tab, beside 200 that aren't ours", 1, clicksPerTab)
	return table([]string{"Over stdio", "Open a tab, ms", "A click, ms", "Clicks a second", "List the tabs, ms", "RSS MiB"}, lines[1:]), err
}
