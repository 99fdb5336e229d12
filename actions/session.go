package actions

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/memory"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

const (
	// callLimit leaves a second of the promised 45 to report what happened.
	callLimit   = 44 * time.Second
	reportLimit = 900 * time.Millisecond
)

var errCallTimeout = fault.New(fault.Timeout, "the call reached its limit of 45 s. Look at the page to see how far it got.")

// Runner runs one caller's tools, in this process or in a server that it has joined.
type Runner interface {
	// Offers reports whether a tool's capability is on.
	Offers(*Tool) bool
	// Introduce gives the name that the caller claims.
	Introduce(name string)
	// Queue takes a call's place in line and returns the function that runs it, which must be called.
	// Calls on one tab run in the order in which they were queued, and different tabs run in parallel.
	Queue(name string, arguments Arguments) func(context.Context) Result
}

// Session is one caller's way to run tools. It is safe for concurrent use.
type Session struct {
	guard   *guards.Guard
	caller  *guards.Caller
	log     zerolog.Logger
	cursors cursors
	// patience is how long a call waits for the person before it returns as pending.
	patience         time.Duration
	alwaysKeepsTrail bool
	// advisedOn is the last page that advice was looked up for, and advised holds what was said of each origin.
	advisedOn atomic.Pointer[cdp.Document]
	advised   sync.Map

	mu   sync.Mutex
	name string
	// lanes holds, for each tab, a channel that is closed when the last call queued for it has ended.
	lanes map[string]chan struct{}
	// pending holds the latest calls that outlasted their wait for the person.
	pending     []*flight
	lastPending int
	trail       []runfile.Taken
	learning    *learning
}

// NewSession returns a session for a new caller, which has proved this credential.
func NewSession(guard *guards.Guard, credential string, log zerolog.Logger) *Session {
	return &Session{guard: guard, caller: guard.NewCaller(credential), log: log, patience: min(guard.Patience(), callLimit), lanes: map[string]chan struct{}{}}
}

// NewPatientSession is NewSession for a caller whose calls wait for a card as long as it takes.
func NewPatientSession(guard *guards.Guard, credential string, log zerolog.Logger) *Session {
	s := NewSession(guard, credential, log)
	s.patience = math.MaxInt64
	return s
}

// KeepTrail makes each result carry its successful steps, whatever the capabilities. It must come before the first call.
func (s *Session) KeepTrail() {
	s.alwaysKeepsTrail = true
}

// Caller returns the session's standing with the guard.
func (s *Session) Caller() *guards.Caller {
	return s.caller
}

// End ends the caller's lease, cards and calls.
func (s *Session) End() {
	s.caller.End()
}

// Offers implements Runner.
func (s *Session) Offers(tool *Tool) bool {
	return s.caller.Allows(tool.Capability) == nil
}

// Introduce implements Runner.
func (s *Session) Introduce(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if name != s.name && name != "" {
		s.name = name
		s.caller.Rename(name)
	}
}

// Name returns the name that the caller has claimed, if any.
func (s *Session) Name() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.name
}

// Offered returns the tools whose capabilities are on.
func Offered(runner Runner) []*Tool {
	return slices.DeleteFunc(slices.Clone(Tools()), func(tool *Tool) bool { return !runner.Offers(tool) })
}

// Queue implements Runner.
func (s *Session) Queue(name string, arguments Arguments) func(context.Context) Result {
	var lane string
	if _ = json.Unmarshal(arguments["tab"], &lane); lane == s.caller.CurrentTab() {
		lane = ""
	}
	lanes := []string{lane}
	// The calls that follow one which picks the current tab must wait for it.
	if lane != "" && strings.HasSuffix(name, "tabs") {
		lanes = append(lanes, "")
	}
	var ahead []chan struct{}
	finished := make(chan struct{})
	s.mu.Lock()
	pendingBefore := s.lastPending
	for _, lane := range lanes {
		if last := s.lanes[lane]; last != nil {
			ahead = append(ahead, last)
		}
		s.lanes[lane] = finished
	}
	s.mu.Unlock()

	// Made now, so that Stop also ends the calls that are waiting in line.
	c := s.newCall()
	return func(ctx context.Context) Result {
		defer func() { go s.leave(lanes, ahead, finished) }()
		defer memory.Busy()()
		started := time.Now()
		result := c.launch(ctx, func(ctx context.Context) error {
			for _, earlier := range ahead {
				select {
				case <-earlier:
				case <-ctx.Done():
				}
			}
			if tool, err := ToolNamed(name); err == nil && ahead != nil && tool.Effect != Reads && s.pendingSince(pendingBefore) {
				return fault.New(fault.Stale, "this call wasn't run, as the one before it is still pending. Get that one's result first.")
			}
			return c.run(ctx, name, arguments)
		})
		s.log.Debug().Str("tool", name).Dur("ms", time.Since(started)).Str("failure", string(result.Code)).Func(addUsage).Msg("call")
		return result
	}
}

// addUsage lets a verbose log show a leak. The heap is what the last collection left.
func addUsage(line *zerolog.Event) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(heap)
	line.Int("goroutines", runtime.NumGoroutine()).Uint64("heap_kib", heap[0].Value.Uint64()>>10)
}

func (s *Session) newCall() *call {
	return &call{session: s, visit: s.caller.Visit(), filled: map[cdp.Element]string{}}
}

// leave lets the next call in a lane go, but not past one that is still ahead of a cancelled call.
func (s *Session) leave(lanes []string, ahead []chan struct{}, finished chan struct{}) {
	for _, earlier := range ahead {
		<-earlier
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(finished)
	for _, lane := range lanes {
		if s.lanes[lane] == finished {
			delete(s.lanes, lane)
		}
	}
}

func (c *call) run(ctx context.Context, name string, arguments Arguments) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	if err := arguments.CheckSize(); err != nil {
		return err
	}
	tool, err := ToolNamed(name)
	if err != nil {
		return err
	}
	do, err := tool.prepare(arguments)
	if err != nil {
		return err
	}
	if err = c.cutShort(do(ctx, c)); fault.Is(err, fault.Timeout) && ctx.Err() == nil && c.visit.IsStuck() {
		// The look at what changed would wait as long again.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, reportLimit, err)
		defer cancel()
	}
	err = c.report(ctx, err)
	if c.hasEverActed || c.visit.HasAsked {
		if unlogged := c.visit.CommitLog(); unlogged != nil && err == nil {
			c.note("The audit log can't be written (%v). Tell the person: changes are refused until it can.", unlogged)
		}
	}
	if err == nil {
		c.advise()
	}
	return err
}

// cutShort warns of input that had been sent when the page or the browser failed, as a retry would act twice.
func (c *call) cutShort(err error) error {
	failure, ok := errors.AsType[*fault.Error](err)
	if !ok || (failure.Code != fault.BrowserGone && failure.Code != fault.Timeout) || strings.Contains(failure.Message, "don't repeat") {
		return err
	}
	for _, tab := range c.touched {
		if c.hasActed && slices.ContainsFunc(tab.outcomes, func(outcome *cdp.Outcome) bool { return outcome.SentInput }) {
			return fault.New(failure.Code, "%s The action had begun by then, so don't repeat it unseen.", failure.Message).Quoting(failure.Quote)
		}
	}
	return err
}
