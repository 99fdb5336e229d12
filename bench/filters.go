package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// filtersRow has no server: it runs the blocker's engine and Ghostery's on EasyList and EasyPrivacy.
var filtersRow = row{id: "filters", alone: (*bench).compareFilters}

func (b *bench) compareFilters(context.Context, places, string) (string, error) {
	paths, err := fixtures.EasyLists()
	if err != nil {
		return "", err
	}
	var lists []string
	var engine *blocker.Engine
	var ready []float64
	for range b.rounds {
		started := time.Now()
		lists = nil
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			lists = append(lists, string(content))
		}
		engine, _ = blocker.Compile(lists...)
		ready = append(ready, milliseconds(time.Since(started)))
	}
	// The tests use another seed.
	requests := fixtures.AdRequests(lists, 10_000, 2)
	theirs, err := fixtures.AskGhostery(lists, requests, b.rounds*briefRounds)
	if err != nil {
		return "", err
	}
	matching, agreed := math.Inf(1), 0.0
	for range b.rounds * briefRounds {
		started := time.Now()
		agreed = 0
		for i, request := range requests {
			if isBlocked, _ := engine.Judge(blocker.Request{URL: request.URL, Document: request.Page, Kind: blocker.Kinds[request.Type]}); isBlocked == theirs.Blocked[i] {
				agreed += 100 / float64(len(requests))
			}
		}
		matching = min(matching, milliseconds(time.Since(started)))
	}
	return table([]string{"Goal", "tabwarden", "@ghostery/adblocker", "Wanted", "Outcome"}, [][]string{
		{"Agreement on 10,000 requests", fmt.Sprintf("%.2f%%", agreed), "", "99.5%", outcome(agreed >= 99.5)},
		{"Matching them, best pass: ms", figure(matching), figure(theirs.MatchMS), "no slower", outcome(matching <= theirs.MatchMS)},
		{"Lists ready: ms", figure(median(ready)), figure(theirs.ReadyMS), "200", outcome(median(ready) < 200)},
	}), nil
}

// withEasyLists is tabwarden with both lists added. It opens the row's page under a name, as loopback is left alone.
func withEasyLists(name string, isOn bool) contender {
	c := tabwardenWith(name, "[[grant]]\norigin = \"http://site.test:*\"\nallow = \"act\"\napprove = \"never\"\n", map[job][]way{
		namedLoadJob: {{"navigate", func(t *trial) string { return tabwardenOpen(t, strings.Replace(t.url, "127.0.0.1", "site.test", 1)) }}},
	})
	plain := c.command
	c.command = func(at places) (words, env []string, err error) {
		ads := blocker.In(filepath.Join(at.home, "data"), func(error) {})
		paths, err := fixtures.EasyLists()
		for _, path := range paths {
			_, _, addErr := ads.Add(context.Background(), blocker.List{Source: path})
			err = cmp.Or(err, addErr)
		}
		if err = cmp.Or(err, ads.Change(func(s *blocker.Settings) error { return s.Apply(blocker.Choice{Of: "blocker", On: isOn}) })); err != nil {
			return nil, nil, err
		}
		return plain(at)
	}
	return c
}

var blocking, notBlocking = withEasyLists("tabwarden-blocking", true), withEasyLists("tabwarden-not-blocking", false)
