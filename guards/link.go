package guards

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	// promptPatience is how long a call waits for the person to answer Chrome's own prompt. The prompt stays up.
	promptPatience = 10 * time.Second
	// promptPause is the least time between a cancelled prompt and the next.
	promptPause = time.Minute
)

var (
	errShuttingDown = fault.New(fault.BrowserGone, "tabwarden is shutting down.")
	errPrompting    = fault.New(fault.BrowserGone, "the browser has yet to accept the connection. If it asks whether to allow remote debugging, the person clicks Allow; then try again.")
)

// link is the one connection to the browser. There is one attempt at a time, since each may prompt the person.
type link struct {
	life context.Context
	end  context.CancelFunc
	// prepare, if set, runs on each new connection before anybody else gets it.
	prepare func(*cdp.Browser)

	mu     sync.Mutex
	latest *attempt
}

// attempt is one try at reaching the browser. Its other fields are set once done is closed.
type attempt struct {
	done     chan struct{}
	endpoint string
	browser  *cdp.Browser
	err      error
	ended    time.Time
}

func (a *attempt) isDone() bool {
	select {
	case <-a.done:
		return true
	default:
		return false
	}
}

// connect returns the browser, starting it or finding it again if need be.
func (g *Guard) connect(ctx context.Context) (*cdp.Browser, error) {
	try := g.reach()
	if try.isDone() {
		return try.browser, try.err
	}
	var impatience <-chan time.Time
	if g.mayPrompt() {
		impatience = time.After(promptPatience)
	}
	select {
	case <-try.done:
		return try.browser, try.err
	case <-impatience:
		return nil, errPrompting
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// connected returns the browser if there is a connection, and starts none.
func (g *Guard) connected() *cdp.Browser {
	g.link.mu.Lock()
	defer g.link.mu.Unlock()
	if last := g.link.latest; last != nil && last.isDone() && last.err == nil && !last.browser.IsGone() {
		return last.browser
	}
	return nil
}

func (g *Guard) mayPrompt() bool {
	endpoint := g.config.Browser.Attach
	return endpoint == config.AttachAuto || (endpoint != "" && g.HasPanel())
}

// reach returns the attempt that is under way or still stands, or else starts one.
func (g *Guard) reach() *attempt {
	l := &g.link
	l.mu.Lock()
	defer l.mu.Unlock()
	switch last := l.latest; {
	case last == nil:
	case !last.isDone(), last.err == nil && !last.browser.IsGone():
		return last
	case g.isStillDeclined(last) && time.Since(last.ended) < promptPause:
		return last
	}
	try := &attempt{done: make(chan struct{})}
	l.latest = try
	go func() {
		defer close(try.done)
		if try.endpoint, try.err = g.endpoint(); try.err == nil {
			try.browser, try.err = g.open(try.endpoint)
		}
		try.ended = time.Now()
	}()
	return try
}

// isStillDeclined reports whether the browser that turned an attempt down is the one that runs now.
func (g *Guard) isStillDeclined(try *attempt) bool {
	if !errors.Is(try.err, cdp.ErrDeclined) {
		return false
	}
	now, _ := g.endpoint()
	return now == try.endpoint
}

func (g *Guard) endpoint() (string, error) {
	if g.config.Browser.Attach == config.AttachAuto {
		return cdp.FindEveryday()
	}
	return g.config.Browser.Attach, nil
}

func (g *Guard) open(endpoint string) (*cdp.Browser, error) {
	if g.link.life.Err() != nil {
		return nil, errShuttingDown
	}
	sites, err := g.sites()
	if err != nil {
		return nil, err
	}
	wanted, policy := g.config.Browser, g.policy.Load()
	if wanted.Attach == config.AttachAuto {
		g.Shield(endpoint)
	}
	options := cdp.Options{
		Attach: endpoint, MayPrompt: g.mayPrompt(), Path: wanted.Path, Args: wanted.Args, Headed: wanted.Headed, Sites: sites,
		Scripts: []fs.FS{a11y.Scripts, diagnostics.Scripts}, ReadingModules: a11y.ReadingModules,
		UsesSpaces: g.isolates, Observes: g.IsOn(Diagnostics) || policy.HasPanel,
		SecretsFor: g.secretsFor, Blocker: g.blockerRules(), TabClosed: g.tabClosed, Log: g.log,
		KeepDownload: func(file, name string) (string, error) { return g.workspace.Load().KeepDownload(file, name) },
	}
	if policy.HasPanel && endpoint == "" {
		options.Profile = filepath.Join(g.config.Home, "profile")
	}
	if wanted.Attach == config.AttachAuto {
		const connecting = "connecting. If the browser asks whether to allow remote debugging, click Allow."
		g.desk.setChrome(Chrome{Problem: connecting}, false)
		g.log.Info().Msg(connecting)
	}
	browser, err := cdp.Connect(g.link.life, options)
	if err != nil {
		return nil, err
	}
	g.log.Info().Str("browser", browser.Product).Bool("throwaway", policy.Throwaway).Msg("connected")
	if g.link.prepare != nil {
		g.link.prepare(browser)
	}
	return browser, nil
}

func (g *Guard) tabClosed(id string) {
	g.turns.Delete(id)
	g.desk.tabClosed(id)
	g.desk.mu.Lock()
	callers := slices.Clone(g.desk.callers)
	g.desk.mu.Unlock()
	for _, c := range callers {
		c.tabClosed(id)
	}
}

// Close ends a browser that was launched, or lets go of a person's.
func (g *Guard) Close() {
	g.link.end()
	if err := g.desk.commitLog(); err != nil {
		g.desk.auditFailed(err)
	}
	g.link.mu.Lock()
	last := g.link.latest
	g.link.mu.Unlock()
	if last == nil {
		return
	}
	if <-last.done; last.browser != nil {
		last.browser.Close()
	}
}

// keepConnected finds an attached browser again each time that it goes, until the guard closes. One that we
// launched and the person quit stays closed until a call needs it.
func (g *Guard) keepConnected(try *attempt) {
	told := ""
	for pace := time.Tick(500 * time.Millisecond); ; {
		<-try.done
		if try.err == nil && !try.browser.IsGone() {
			<-try.browser.Gone()
			told = ""
		}
		if g.link.life.Err() != nil {
			return
		}
		problem := "the browser was closed. It opens again when an agent asks for a page."
		if failure, ok := errors.AsType[*fault.Error](try.err); ok {
			problem = failure.Message
		} else if g.config.Browser.Attach != "" {
			problem = "the connection to the browser was lost. Waiting for it to come back."
		}
		if g.desk.setChrome(Chrome{Problem: problem}, false); problem != told {
			told = problem
			g.log.Warn().Msg(problem)
		}
		for last := try; try == last; {
			select {
			case <-pace:
			case <-g.link.life.Done():
				return
			}
			if g.config.Browser.Attach != "" && !g.isStillDeclined(last) {
				g.reach()
			}
			g.link.mu.Lock()
			try = g.link.latest
			g.link.mu.Unlock()
		}
	}
}
