package guards

import (
	"cmp"
	"context"
	"encoding/base64"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

// Capability is a group of tools that the config switches on or off.
type Capability string

// The capabilities that tools have.
const (
	Page        Capability = "page"
	Snapshot    Capability = "snapshot"
	Actions     Capability = "actions"
	Navigation  Capability = "navigation"
	Tabs        Capability = "tabs"
	Diagnostics Capability = "diagnostics"
	Emulation   Capability = "emulate"
	Tracing     Capability = "trace"
	Evaluation  Capability = "evaluate"
)

// Guard holds the browser, and lets callers at it only as the policy allows.
type Guard struct {
	redactor  *diagnostics.Redactor
	config    *config.Config
	policy    Policy
	isolates  bool
	workspace workspace.Workspace
	log       zerolog.Logger

	connecting sync.Mutex
	browser    *cdp.Browser
	isClosed   bool
}

// New returns a guard. The browser is launched or attached to on first use.
func New(settings *config.Config, log zerolog.Logger) *Guard {
	g := &Guard{
		config: settings, log: log,
		workspace: workspace.Workspace{Root: settings.Workspace.Root, Home: settings.Home},
		policy: Policy{
			Throwaway: settings.Browser.Attach == "", Grants: settings.Grants, NeverRead: settings.Guard.NeverRead,
			ControlPorts: []origin.Origin{{Host: settings.Server.Host, Port: settings.Server.Port}},
		},
	}
	endpoint := settings.Browser.Attach
	if rest, isSocket := strings.CutPrefix(endpoint, "ws"); isSocket {
		endpoint = "http" + rest
	}
	if debugging, err := origin.Of(endpoint); err == nil {
		g.policy.ControlPorts = append(g.policy.ControlPorts, debugging)
	}
	var values []string
	for _, secret := range settings.Secrets {
		values = append(values, os.Getenv(secret.Env))
	}
	for _, site := range settings.Sites {
		if auth := site.BasicAuth; auth != nil {
			values = append(values, auth.User+":"+os.Getenv(settings.Secrets[auth.Secret].Env))
		}
	}
	g.redactor = diagnostics.NewRedactor(values)
	return g
}

// NewIsolated returns a guard that gives each tab an empty context of its own. That holds nothing of a
// person's, so it counts as a throwaway browser even when the browser is theirs.
func NewIsolated(settings *config.Config, log zerolog.Logger) *Guard {
	g := New(settings, log)
	g.isolates, g.policy.Throwaway = true, true
	return g
}

// Allows says why the tools of a capability may not be used, if they may not.
func (g *Guard) Allows(capability Capability) error {
	on := g.config.Capabilities
	isOn := map[Capability]bool{
		Page: on.Page, Snapshot: on.Snapshot, Actions: on.Actions, Navigation: on.Navigation, Tabs: on.Tabs,
		Diagnostics: on.Diagnostics, Emulation: *cmp.Or(on.Emulate, &g.policy.Throwaway), Tracing: on.Trace, Evaluation: on.Evaluate,
	}
	if isOn[capability] {
		return nil
	}
	return fault.New(fault.Denied, "the %s capability is off. The person can set %[1]s = true under [capabilities] in the config.", capability)
}

// secret returns the value of a named secret for use on an origin.
func (g *Guard) secret(name string, site origin.Origin) (string, error) {
	secret, known := g.config.Secrets[name]
	if !known {
		hint := "The person defines one with [secrets.NAME] in the config."
		if len(g.config.Secrets) > 0 {
			hint = suggest.Hint(name, slices.Sorted(maps.Keys(g.config.Secrets)))
		}
		return "", fault.New(fault.BadInput, "there is no secret of that name. %s", hint)
	}
	if !secret.Covers(site) {
		return "", fault.New(fault.Denied, "the secret %q may not go to %s. The person can add that to secrets.%[1]s.origins in the config.", name, site)
	}
	value := os.Getenv(secret.Env)
	if value == "" {
		return "", fault.New(fault.BadInput, "the secret %q has no value. Set %s in tabwarden's environment.", name, secret.Env)
	}
	return value, nil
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

// connect returns the browser, starting it or finding it again if need be.
func (g *Guard) connect(ctx context.Context) (*cdp.Browser, error) {
	g.connecting.Lock()
	defer g.connecting.Unlock()
	if g.isClosed {
		return nil, fault.New(fault.BrowserGone, "tabwarden is shutting down.")
	}
	if g.browser != nil && !g.browser.IsGone() {
		return g.browser, nil
	}
	sites, err := g.sites()
	if err != nil {
		return nil, err
	}
	wanted := g.config.Browser
	g.browser, err = cdp.Connect(ctx, cdp.Options{
		Attach: wanted.Attach, Path: wanted.Path, Args: wanted.Args, Headed: wanted.Headed, Sites: sites,
		Scripts: []fs.FS{a11y.Scripts, diagnostics.Scripts}, Isolates: g.isolates, Observes: g.config.Capabilities.Diagnostics,
		SecretsFor: g.secretsFor, KeepDownload: g.workspace.KeepDownload, Log: g.log,
	})
	if err == nil {
		g.log.Info().Str("browser", g.browser.Product).Bool("throwaway", g.policy.Throwaway).Msg("connected")
	}
	return g.browser, err
}

// CheckBrowser reaches the browser and returns its name. In a throwaway one it also reads a blank page.
func (g *Guard) CheckBrowser(ctx context.Context) (string, error) {
	browser, err := g.connect(ctx)
	if err != nil {
		return "", err
	}
	if g.policy.Throwaway {
		visit := g.NewCaller().Visit()
		defer visit.End()
		handle, err := visit.OpenTab(ctx)
		if err == nil {
			_, err = handle.Viewport(ctx)
		}
		return browser.Product, err
	}
	return browser.Product, nil
}

// Close ends a throwaway browser, or lets go of a person's.
func (g *Guard) Close() {
	g.connecting.Lock()
	defer g.connecting.Unlock()
	g.isClosed = true
	if g.browser != nil {
		g.browser.Close()
	}
}
