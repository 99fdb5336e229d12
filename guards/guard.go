package guards

import (
	"context"
	"encoding/base64"
	"maps"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

const shortestKey = 16

// Guard holds the browser, and lets callers at it only as the policy allows.
type Guard struct {
	redactor *diagnostics.Redactor
	config   *config.Config
	// isolates gives each caller a space of its own, and isForRuns lets that download.
	isolates, isForRuns bool
	hasTerminal         bool
	log                 zerolog.Logger
	desk                *desk
	link                link
	blocker             *blocker.Blocker

	policy       atomic.Pointer[Policy]
	workspace    atomic.Pointer[workspace.Workspace]
	capabilities atomic.Pointer[map[Capability]bool]
	// turns holds a channel for each tab, which one call at a time fills.
	turns sync.Map
	// secretOrigins holds a secretPlace for each origin on which a named secret has been typed.
	secretOrigins sync.Map
}

// New returns a guard with nobody to ask. The browser is launched or attached to on first use.
func New(settings *config.Config, log zerolog.Logger) *Guard {
	return newGuard(settings, Policy{Throwaway: settings.Browser.Attach == ""}, log)
}

// NewIsolated returns a guard that gives each caller an empty context of its own. That holds nothing of a
// person's, so it counts as a throwaway browser even when the browser is theirs.
func NewIsolated(settings *config.Config, log zerolog.Logger) *Guard {
	g := newGuard(settings, Policy{Throwaway: true}, log)
	g.isolates = true
	return g
}

// NewForRuns is NewIsolated for run files. With a terminal, it also returns the way to the person at that.
func NewForRuns(settings *config.Config, log zerolog.Logger, hasTerminal bool) (*Guard, *Consent) {
	g := NewIsolated(settings, log)
	if g.isForRuns, g.hasTerminal = true, hasTerminal; !hasTerminal {
		return g, nil
	}
	return g, &Consent{guard: g}
}

func newGuard(settings *config.Config, policy Policy, log zerolog.Logger) *Guard {
	g := &Guard{config: settings, log: log, desk: newDesk()}
	g.blocker = blocker.In(settings.Home, func(err error) { log.Warn().Msg(err.Error()) })
	g.link.life, g.link.end = context.WithCancel(context.Background())
	policy.Grants, policy.NeverRead = settings.Grants, settings.Guard.NeverRead
	g.policy.Store(&policy)
	g.workspace.Store(&workspace.Workspace{Root: settings.Workspace.Root, Home: settings.Home})
	g.capabilities.Store(new(configured(settings.Capabilities, policy.Throwaway)))
	g.Shield("http://" + net.JoinHostPort(settings.Server.Host, strconv.Itoa(settings.Server.Port)))
	g.Shield(settings.Browser.Attach)
	var values []string
	for _, secret := range settings.Secrets {
		values = append(values, os.Getenv(secret.Env))
	}
	for _, variable := range append([]string{settings.Chat.TranscriptionKeyEnv}, config.KeyVariables...) {
		// Local servers take any word as a key, and hiding "none" would garble every page.
		if key := strings.TrimSpace(os.Getenv(variable)); len(key) >= shortestKey {
			values = append(values, key)
		}
	}
	for _, site := range settings.Sites {
		if auth := site.BasicAuth; auth != nil {
			values = append(values, auth.User+":"+os.Getenv(settings.Secrets[auth.Secret].Env))
		}
	}
	g.redactor = diagnostics.NewRedactor(values)
	return g
}

func (g *Guard) changePolicy(change func(*Policy)) {
	for {
		former := g.policy.Load()
		next := *former
		if change(&next); g.policy.CompareAndSwap(former, &next) {
			return
		}
	}
}

// Shield keeps every tool away from an endpoint that controls the browser or tabwarden.
func (g *Guard) Shield(endpoint string) {
	if rest, isSocket := strings.CutPrefix(endpoint, "ws"); isSocket {
		endpoint = "http" + rest
	}
	if port, err := origin.Of(endpoint); err == nil && !slices.Contains(g.policy.Load().ControlPorts, port) {
		g.changePolicy(func(p *Policy) { p.ControlPorts = append(slices.Clone(p.ControlPorts), port) })
	}
}

// Conceal hides named secrets and the providers' keys, and nothing else.
func (g *Guard) Conceal(text string) string {
	return g.redactor.Known(text)
}

// Redact hides what no caller may see of a text from outside the browser.
func (g *Guard) Redact(text string) string {
	return g.redactor.Text(text)
}

// HasPanel reports whether the browser is one whose person can be asked.
func (g *Guard) HasPanel() bool {
	return g.policy.Load().HasPanel
}

// CanAsk reports whether a change can be put before a person: in the panel, or at a terminal.
func (g *Guard) CanAsk() bool {
	return g.hasTerminal || g.HasPanel()
}

// IsForRuns reports whether its callers are run files, each in an empty context.
func (g *Guard) IsForRuns() bool {
	return g.isForRuns
}

// Home is the data directory.
func (g *Guard) Home() string {
	return g.config.Home
}

// Patience is how long a call waits for the person before it returns as pending.
func (g *Guard) Patience() time.Duration {
	return config.Span(g.config.Panel.PendingSeconds, time.Second)
}

// Adopt gives a throwaway browser the grants and the folder of the command that uses it next. That command could
// as well have launched one of its own. A person's browser keeps the server's.
func (g *Guard) Adopt(grants []config.Grant, folder workspace.Workspace) {
	if g.policy.Load().Throwaway {
		g.changePolicy(func(p *Policy) { p.Grants = grants })
		g.workspace.Store(&folder)
	}
}

func (g *Guard) turnOf(tabID string) chan struct{} {
	turn, _ := g.turns.LoadOrStore(tabID, make(chan struct{}, 1))
	return turn.(chan struct{})
}

// CheckSecret says why a named secret can go nowhere, if it can't.
func (g *Guard) CheckSecret(name string) error {
	secret, known := g.config.Secrets[name]
	if !known {
		hint := "The person defines one with [secrets.NAME] in the config."
		if len(g.config.Secrets) > 0 {
			hint = suggest.Hint(name, slices.Sorted(maps.Keys(g.config.Secrets)))
		}
		return fault.New(fault.BadInput, "there is no secret of that name. %s", hint)
	}
	if os.Getenv(secret.Env) == "" {
		return fault.New(fault.BadInput, "the secret %q has no value. Set %s in tabwarden's environment.", name, secret.Env)
	}
	return nil
}

// secret returns the value of a named secret for use on an origin.
func (g *Guard) secret(name string, site origin.Origin) (string, error) {
	if secret, known := g.config.Secrets[name]; known && !secret.Covers(site) {
		return "", fault.New(fault.Denied, "the secret %q may not go to %s. The person can add that to secrets.%[1]s.origins in the config.", name, site)
	}
	return os.Getenv(g.config.Secrets[name].Env), g.CheckSecret(name)
}

func (g *Guard) secretsFor(url string) (values []string) {
	site, _ := origin.Of(url)
	for name := range g.config.Secrets {
		if value, err := g.secret(name, site); err == nil {
			values = append(values, value)
		}
	}
	return values
}

func (g *Guard) sites() (sites []cdp.Site, err error) {
	for _, configured := range g.config.Sites {
		site := cdp.Site{Origin: configured.Origin.Origin, AcceptSelfSigned: configured.AcceptSelfSigned, Headers: map[string]string{}}
		for header, name := range configured.Headers {
			if site.Headers[header], err = g.secret(name, site.Origin); err != nil {
				return nil, err
			}
			// A value read from a file often ends in a newline, which no header may hold.
			site.Headers[header] = strings.TrimSpace(site.Headers[header])
		}
		if auth := configured.BasicAuth; auth != nil {
			password, err := g.secret(auth.Secret, site.Origin)
			if err != nil {
				return nil, err
			}
			site.Headers["Authorization"] = "Basic " + base64.StdEncoding.EncodeToString([]byte(auth.User+":"+password))
		}
		sites = append(sites, site)
	}
	return sites, nil
}

// CheckBrowser reaches the browser and returns its name. In a throwaway one it also reads a blank page.
func (g *Guard) CheckBrowser(ctx context.Context) (string, error) {
	browser, err := g.connect(ctx)
	if err != nil {
		return "", err
	}
	if g.policy.Load().Throwaway {
		visit := g.NewCaller("").Visit()
		defer visit.End()
		handle, err := visit.OpenTab(ctx)
		if err == nil {
			_, err = handle.Viewport(ctx)
		}
		return browser.Product, err
	}
	return browser.Product, nil
}

// Product is the name and version of the browser, if one is connected.
func (g *Guard) Product() string {
	if browser := g.connected(); browser != nil {
		return browser.Product
	}
	return ""
}
