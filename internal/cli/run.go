package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mattn/go-isatty"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/agent"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/report"
	"github.com/tabwarden/tabwarden/internal/runfile"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

type runFlags struct {
	vars               []string
	junit, html, shard string
	json, check        bool
	jobs               int
}

func runCommand(flags *settingFlags) *cobra.Command {
	var own runFlags
	command := flags.addTo(&cobra.Command{
		Use:     "run FILE.toml...",
		Short:   "Run files of steps, each in an empty browser context",
		Example: "  tabwarden run checks/*.toml --var site=http://localhost:3000 --junit results.xml",
		Args:    asInUsage,
		RunE: func(command *cobra.Command, paths []string) error {
			settings, err := flags.load(command)
			if err != nil {
				return err
			}
			return own.run(command.Context(), settings, paths)
		},
	})
	set := command.Flags()
	set.StringArrayVar(&own.vars, "var", nil, "give a variable or a parameter a value, as `NAME=VALUE` (repeatable)")
	set.StringVar(&own.junit, "junit", "", "also write JUnit XML to this `FILE`")
	set.StringVar(&own.html, "html", "", "also write a self-contained report to this `FILE`")
	set.BoolVar(&own.json, "json", false, "print JSON, with the captured values, in place of the summary")
	set.IntVar(&own.jobs, "jobs", 1, "run `N` files at a time")
	set.StringVar(&own.shard, "shard", "1/1", "run only the `K/N`th part of the files, counting from 1")
	set.BoolVar(&own.check, "check", false, "check the files, and run nothing")
	return command
}

func parseValues(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			return nil, errors.New("--var takes NAME=VALUE, such as site=http://localhost:3000")
		}
		values[name] = value
	}
	return values, nil
}

// suite is one run of some files.
type suite struct {
	settings     *config.Config
	guard        *guards.Guard
	log          zerolog.Logger
	keepsChanges bool
	agent        func() (*agent.Agent, error)
}

func (f *runFlags) run(ctx context.Context, settings *config.Config, paths []string) error {
	var part, parts int
	if _, err := fmt.Sscanf(f.shard+"\n", "%d/%d\n", &part, &parts); err != nil || part < 1 || part > parts {
		return fmt.Errorf("--shard can't be %q. Write K/N, such as 1/3, where K counts from 1", f.shard)
	}
	values, err := parseValues(f.vars)
	if err = errors.Join(err, checkJobsAndOutputs(f.jobs, f.junit, f.html)); err != nil {
		return err
	}
	s := &suite{settings: settings, log: newLog(settings, zerolog.WarnLevel), keepsChanges: f.html != ""}
	var consent *guards.Consent
	s.guard, consent = guards.NewForRuns(settings, s.log, isatty.IsTerminal(os.Stdin.Fd()) && isatty.IsTerminal(os.Stderr.Fd()))
	defer s.guard.Close()
	s.agent = sync.OnceValues(func() (*agent.Agent, error) { return agent.New(ctx, s.guard, settings, s.log) })
	all, err := s.plan(ctx, paths, values)
	if err != nil {
		return err
	}
	if f.check {
		fmt.Printf("All %d files are in order.\n", len(all))
		return nil
	}
	var plans []*runfile.Plan
	for i := part - 1; i < len(all); i += parts {
		plans = append(plans, all[i])
	}
	var live io.Writer = os.Stderr
	if settings.Log.Level == "quiet" {
		live = io.Discard
	}
	progress := report.NewProgress(live, len(plans) > 1 && f.jobs > 1)
	if consent != nil {
		defer consent.Attend()()
		go askOnTerminal(ctx, consent, progress)
	}
	results := s.play(ctx, plans, f.jobs, progress)
	if err := f.write(results); err != nil {
		return err
	}
	return statusOf(results)
}

func statusOf(results []runfile.Result) (status error) {
	for _, result := range results {
		if result.Failure != nil && result.Failure.Code == fault.BrowserGone && result.Failure.Step == 0 {
			return exitError(exitNoBrowser)
		} else if result.Status != runfile.Passed {
			status = exitError(exitFailed)
		}
	}
	return status
}

// plan checks every file, in an order that all shards agree on, and reports the first mistake of each.
func (s *suite) plan(ctx context.Context, patterns []string, values map[string]string) (plans []*runfile.Plan, mistakes error) {
	var paths []string
	for _, pattern := range patterns {
		// Windows' shells leave a * to the program.
		matched, _ := filepath.Glob(pattern)
		if _, err := os.Stat(pattern); err == nil || matched == nil {
			matched = []string{filepath.Clean(pattern)}
		}
		paths = append(paths, matched...)
	}
	slices.Sort(paths)
	judge, known := actions.NewSession(s.guard, "run", s.log), map[string]bool{}
	defer judge.End()
	for _, path := range slices.Compact(paths) {
		file, err := runfile.Read(path)
		var plan *runfile.Plan
		if err == nil {
			plan, err = file.Plan(values, func(step runfile.Call) error { return s.check(ctx, judge, step) })
			plans = append(plans, plan)
			maps.Copy(known, plan.Names)
		}
		mistakes = errors.Join(mistakes, err)
	}
	for name := range values {
		if !known[name] && mistakes == nil {
			return nil, fmt.Errorf("--var: no file uses %q. %s", name, suggest.Hint(name, slices.Sorted(maps.Keys(known))))
		}
	}
	return plans, mistakes
}

func (s *suite) check(ctx context.Context, judge actions.Runner, step runfile.Call) error {
	if step.Do == runfile.Prompt {
		pursuer, err := s.agent()
		if err == nil {
			_, err = pursuer.Model(ctx)
		}
		return err
	}
	if name, _ := step.With["secret"].(string); name != "" {
		if err := s.guard.CheckSecret(name); err != nil {
			return err
		}
	}
	return actions.CheckStep(judge, step)
}

func (s *suite) play(ctx context.Context, plans []*runfile.Plan, jobs int, progress *report.Progress) []runfile.Result {
	results, places := make([]runfile.Result, len(plans)), make(chan struct{}, jobs)
	var running sync.WaitGroup
	for i, plan := range plans {
		if places <- struct{}{}; ctx.Err() != nil {
			results[i] = plan.NotRun()
			<-places
			continue
		}
		running.Go(func() {
			defer func() { <-places }()
			results[i] = s.playOne(ctx, plan, progress)
		})
	}
	running.Wait()
	return results
}

func (s *suite) playOne(ctx context.Context, plan *runfile.Plan, progress *report.Progress) runfile.Result {
	session := actions.NewPatientSession(s.guard, "run", s.log)
	defer session.End()
	session.Introduce(plan.Name)
	player := actions.PlayerOf(session)
	callTool := player.Do
	player.Do = func(ctx context.Context, step runfile.Call) runfile.Answer {
		if step.Do != runfile.Prompt {
			return callTool(ctx, step)
		}
		pursuer, _ := s.agent()
		return pursuer.Pursue(ctx, session, step.With["goal"].(string))
	}
	player.GathersEvidence, player.KeepsChanges, player.Progress = true, s.keepsChanges, progress.Of(plan)
	return player.Play(ctx, plan)
}

func (f *runFlags) write(results []runfile.Result) error {
	var err error
	if f.json {
		err = report.RunJSON(os.Stdout, results)
	} else {
		err = report.RunText(os.Stdout, results)
	}
	return errors.Join(err,
		writeReport(f.junit, func(out io.Writer) error { return report.JUnit(out, results) }),
		writeReport(f.html, func(out io.Writer) error { return report.RunHTML(out, results) }))
}

// checkJobsAndOutputs finds the mistakes that would otherwise show only when the work is done.
func checkJobsAndOutputs(jobs int, files ...string) error {
	if jobs < 1 {
		return errors.New("--jobs must be at least 1")
	}
	for _, file := range files {
		if folder, err := os.Stat(filepath.Dir(file)); err != nil || !folder.IsDir() {
			return fmt.Errorf("can't write %s: there is no folder %s", file, filepath.Dir(file))
		}
	}
	return nil
}

// writeReport writes a file, if one is named.
func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	return errors.Join(write(&content), os.WriteFile(path, content.Bytes(), 0o600))
}
