//go:build soak

package e2e

import (
	"runtime"
	"testing"
)

// TestTheExamplesHaveNoFlakeUnderLoad runs all the examples 200 times, with every core kept busy.
func TestTheExamplesHaveNoFlakeUnderLoad(t *testing.T) {
	for range runtime.NumCPU() {
		go func() {
			for t.Context().Err() == nil {
				runtime.KeepAlive(t)
			}
		}()
	}
	words := exampleRun(t)
	for range 200 {
		setup{}.run(t, 0, append(words, "--jobs", "3")...).has("3 passed, 0 failed")
	}
}
