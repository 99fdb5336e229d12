package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/report"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

type diagnoseFlags struct {
	json                      bool
	html, har, failOn         string
	device, viewport, network string
	cpu                       float64
	jobs                      int
}

var failLevels = []string{"error", "warning", "never"}

func diagnoseCommand(flags *settingFlags) *cobra.Command {
	var own diagnoseFlags
	command := flags.addTo(&cobra.Command{
		Use:     "diagnose URL...",
		Short:   "Load pages and report what is broken or slow",
		Example: "  tabwarden diagnose localhost:3000 example.com --html report.html",
		Args:    asInUsage,
		RunE: func(command *cobra.Command, urls []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			return own.run(command.Context(), settings, urls)
		},
	})
	set := command.Flags()
	set.BoolVar(&own.json, "json", false, "print JSON in place of the report")
	set.StringVar(&own.html, "html", "", "also write a self-contained report to this `FILE`")
	set.StringVar(&own.har, "har", "", "also write the requests to this HAR `FILE`")
	set.StringVar(&own.failOn, "fail-on", "error", "exit with 1 at a finding of this `LEVEL`: error, warning or never")
	set.StringVar(&own.device, "device", "", "pretend to be the device of this `NAME`, such as \"Pixel 5\"")
	set.StringVar(&own.viewport, "viewport", "", "the viewport's `SIZE`, such as 800x600")
	set.StringVar(&own.network, "network", "", "throttle to a `PRESET`: slow-3g, slow-4g or fast-4g")
	set.Float64Var(&own.cpu, "cpu", 0, "slow the CPU down by a `FACTOR`")
	// Pages that share a core spoil each other's vitals.
	set.IntVar(&own.jobs, "jobs", min(max(runtime.NumCPU()/2, 2), 4), "load `N` pages at a time. 1 gives the steadiest vitals")
	set.Lookup("jobs").DefValue = "2 to 4, by the number of CPUs"
	return command
}

// check finds the mistakes that would otherwise show only after the pages were loaded.
func (f *diagnoseFlags) check() (cdp.Emulation, error) {
	if !slices.Contains(failLevels, f.failOn) {
		return cdp.Emulation{}, fmt.Errorf("--fail-on can't be %q. %s", f.failOn, suggest.Hint(f.failOn, failLevels))
	}
	if err := checkJobsAndOutputs(f.jobs, f.html, f.har); err != nil {
		return cdp.Emulation{}, err
	}
	return actions.ParseEmulation(f.device, f.viewport, f.network, f.cpu)
}

func (f *diagnoseFlags) run(ctx context.Context, settings *config.Config, urls []string) error {
	emulation, err := f.check()
	if err != nil {
		return err
	}
	for i, given := range urls {
		if urls[i], err = actions.ParseURL(given); err != nil {
			return fmt.Errorf("%q is not a URL. Give one such as https://example.com or localhost:3000", given)
		}
		site, _ := origin.Of(urls[i])
		if !site.IsWeb() {
			return fmt.Errorf("%q is not an http or https URL. Serve local files from a loopback server", given)
		}
		// To name a URL is to grant reading it.
		settings.Grants = append(settings.Grants, config.Grant{Origin: origin.Pattern{Origin: site}, Allow: config.AllowRead})
	}
	pages, err := f.load(ctx, settings, urls, emulation)
	if err != nil {
		fmt.Fprintln(os.Stderr, "tabwarden:", err)
		if fault.Is(err, fault.BrowserGone) {
			return exitError(exitNoBrowser)
		}
		return exitError(exitUsage)
	}
	if err := f.write(pages); err != nil {
		return err
	}
	for _, page := range pages {
		if f.failOn != "never" && slices.ContainsFunc(page.Findings, func(each diagnostics.Finding) bool { return each.Severity == "error" || f.failOn == "warning" }) {
			return exitError(exitFailed)
		}
	}
	return nil
}

func (f *diagnoseFlags) load(ctx context.Context, settings *config.Config, urls []string, emulation cdp.Emulation) ([]*actions.Diagnosis, error) {
	log := newLog(settings, zerolog.WarnLevel)
	guard := guards.NewIsolated(settings, log)
	defer guard.Close()
	pages, failures := make([]*actions.Diagnosis, len(urls)), make([]error, len(urls))
	places := make(chan struct{}, f.jobs)
	var loads sync.WaitGroup
	var progress sync.Mutex
	done := 0
	for i, url := range urls {
		places <- struct{}{}
		loads.Go(func() {
			defer func() { <-places }()
			pages[i], failures[i] = actions.NewSession(guard, "", log).Diagnose(ctx, url, emulation, f.html != "")
			progress.Lock()
			defer progress.Unlock()
			if done++; failures[i] == nil && len(urls) > 1 && settings.Log.Level != "quiet" {
				fmt.Fprintf(os.Stderr, "[%d/%d] %s: %s\n", done, len(urls), report.Printable(pages[i].URL), report.Tally(pages[i]))
			}
		})
	}
	loads.Wait()
	return pages, cmp.Or(failures...)
}

func (f *diagnoseFlags) write(pages []*actions.Diagnosis) (err error) {
	if f.json {
		err = report.JSON(os.Stdout, pages)
	} else {
		err = report.Text(os.Stdout, pages, isatty.IsTerminal(os.Stdout.Fd()) && os.Getenv("NO_COLOR") == "")
	}
	return errors.Join(err,
		writeReport(f.html, func(out io.Writer) error { return report.HTML(out, pages) }),
		writeReport(f.har, func(out io.Writer) error { return report.HAR(out, pages, version()) }))
}
