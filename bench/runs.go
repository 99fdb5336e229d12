package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

// runRow has no server: each trial is a whole program, which launches its own browser and checks its own results.
var runRow = row{id: "run", alone: (*bench).compareRuns}

func (b *bench) compareRuns(ctx context.Context, at places, chromePath string) (string, error) {
	flags, _ := json.Marshal(fixtures.OfflineFlags)
	config := filepath.Join(at.home, "config.toml")
	if err := os.WriteFile(config, fmt.Appendf(nil, "[browser]\npath = %q\nargs = %s\n", chromePath, flags), 0o600); err != nil {
		return "", err
	}
	url := b.site.URL + "/todo/"
	programs := [][]string{
		{at.tabwarden, "run", "run.toml", "--config", config, "--var", "url=" + url},
		append([]string{"node", "run.mjs", chromePath, url}, fixtures.OfflineFlags...),
	}
	times := make([][]float64, len(programs))
	for round := range b.rounds*briefRounds + 1 {
		for turn := range programs {
			i := (turn + round) % len(programs)
			command := exec.CommandContext(ctx, programs[i][0], programs[i][1:]...)
			command.Dir, command.Env = filepath.Join(fixtures.Root(), "bench", "testdata"), append(os.Environ(), "TABWARDEN_HOME="+at.home)
			started := time.Now()
			output, err := command.CombinedOutput()
			if round > 0 {
				times[i] = append(times[i], milliseconds(time.Since(started)))
			}
			if _, _ = b.log.Write(output); err != nil {
				return "", fmt.Errorf("%v: %w\n%s", programs[i][:2], err, output)
			}
		}
	}
	ours, theirs := median(times[0]), median(times[1])
	return table([]string{"Goal", "tabwarden", "playwright-core script", "Ratio", "Wanted", "Outcome"},
		[][]string{{"A 20-step run, start to exit: ms", figure(ours), figure(theirs), fmt.Sprintf("%.2fx as fast", theirs/ours), "2.00x as fast", outcome(theirs >= 2*ours)}}), nil
}
