// Bench drives tabwarden and its peers over MCP, interleaved in one run, and prints their time, calls,
// tokens and memory as Markdown, then the ratios against the project's goals.
//
//	go run ./bench
//	go run ./bench -rounds 1 -rows task-form -servers tabwarden -v
//
// It needs Chrome and Node, and installs the peers and pages on first use. It exits with status 1 if
// a trial didn't verify; a missed goal is only printed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/tiktoken-go/tokenizer"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/fixtures"
)

var contenders = []contender{floor, tabwarden, unrecorded, blocking, notBlocking, playwright, playwrightTuned, devtools, agentBrowser, agentBrowserBatch}

type options struct {
	rounds         int
	rows           []row
	contenders     []contender
	binary, chrome string
	verbose        bool
}

func main() {
	o := options{rows: rows, contenders: contenders}
	flag.IntVar(&o.rounds, "rounds", 5, "counted rounds, after one to warm up")
	chooseFlag("rows", &o.rows, func(r row) string { return r.id })
	chooseFlag("servers", &o.contenders, func(c contender) string { return c.name })
	flag.StringVar(&o.binary, "binary", "", "a ready tabwarden `FILE`, in place of building one")
	flag.StringVar(&o.chrome, "chrome", "", "the browser's `FILE`, in place of searching for one")
	flag.BoolVar(&o.verbose, "v", false, "print every call with its time and result, to stderr")
	flag.Parse()
	if o.rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// chooseFlag narrows a list to the items whose names match any of some patterns.
func chooseFlag[T any](flagName string, items *[]T, nameOf func(T) string) {
	all := *items
	var names []string
	for _, item := range all {
		names = append(names, nameOf(item))
	}
	flag.Func(flagName, "comma-separated `NAMES`, in which * is a wildcard: "+strings.Join(names, ", "), func(list string) error {
		chosen := map[string]bool{}
		for pattern := range strings.SplitSeq(list, ",") {
			known := false
			for _, name := range names {
				if matches, _ := filepath.Match(pattern, name); matches {
					chosen[name], known = true, true
				}
			}
			if !known {
				return fmt.Errorf("nothing is called %q", pattern)
			}
		}
		*items = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !chosen[nameOf(item)] })
		return nil
	})
}

func run(ctx context.Context, o options) error {
	folder, err := os.MkdirTemp("", "bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	at, err := install(o, folder)
	if err != nil {
		return err
	}
	b := &bench{rounds: o.rounds, log: io.Discard}
	if o.verbose {
		b.log = os.Stderr
	}
	if b.tokenizer, err = tokenizer.Get(tokenizer.O200kBase); err != nil {
		return err
	}
	if b.site, err = startSite(); err != nil {
		return err
	}
	defer b.site.Close()
	chromePath, err := cdp.Find(o.chrome)
	if err != nil {
		return err
	}
	var runs strings.Builder
	for _, r := range o.rows {
		if at.home = folder; r.alone != nil {
			fmt.Fprintln(os.Stderr, "measuring", r.id)
			figures, err := r.alone(b, ctx, at, chromePath)
			if runs.WriteString(figures); err != nil {
				fmt.Print(runs.String())
				return err
			}
		}
	}
	if o.rows = slices.DeleteFunc(o.rows, func(r row) bool { return r.alone != nil }); len(o.rows) == 0 {
		fmt.Print(runs.String())
		return nil
	}
	browser, err := fitChrome(ctx, chromePath, filepath.Join(folder, "fit"), b.site)
	if err != nil {
		return err
	}
	for i, c := range o.contenders {
		at.home = filepath.Join(folder, strconv.Itoa(i)) // short, as it will hold sockets
		s, err := startServer(ctx, c, browser, at)
		if err != nil {
			return fmt.Errorf("start %s: %w", c.name, err)
		}
		defer s.stop()
		b.servers = append(b.servers, s)
	}

	var all results
	for _, r := range o.rows {
		fmt.Fprintln(os.Stderr, "measuring", r.id)
		all = append(all, b.measure(ctx, r)...)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	fmt.Print(report(all, o.rounds, browser.version(ctx)), runs.String())
	if slices.ContainsFunc(all, func(r *result) bool { return r.err != nil }) {
		return errors.New("some trials failed")
	}
	return nil
}

// install gets the programs that this run needs.
func install(o options, folder string) (at places, err error) {
	if o.binary != "" {
		at.tabwarden, err = filepath.Abs(o.binary)
	} else {
		at.tabwarden, err = fixtures.Build(folder)
	}
	if err == nil && slices.ContainsFunc(o.contenders, contender.isPeer) {
		at.peers, err = fixtures.InstallNPM(filepath.Join(fixtures.Root(), "bench", "testdata"))
	}
	return at, err
}
