// Package memory hands back what a process that is at rest doesn't need.
package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

const (
	// rest is long enough not to come between the calls of a program, and far shorter than a model takes to think.
	rest = 150 * time.Millisecond
	// worthFreeing is the growth below which a collection would cost more than it gives.
	worthFreeing = 4 << 20
)

var (
	mu      sync.Mutex
	timer   *time.Timer
	working int
	lastLow uint64

	shedStartUp = sync.OnceFunc(ShedProgram)
)

// Busy marks the start of some work. Memory is freed a moment after the last has ended.
func Busy() (done func()) {
	mu.Lock()
	defer mu.Unlock()
	if working++; timer != nil {
		timer.Stop()
	}
	return func() {
		mu.Lock()
		defer mu.Unlock()
		if working--; working == 0 {
			timer = time.AfterFunc(rest, free)
		}
	}
}

func free() {
	shedStartUp()
	mu.Lock()
	low := lastLow
	mu.Unlock()
	if held() > low+worthFreeing {
		// The second collection takes what the first has let go of in pools.
		runtime.GC()
		debug.FreeOSMemory()
		mu.Lock()
		defer mu.Unlock()
		lastLow = held()
	}
}

func held() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
