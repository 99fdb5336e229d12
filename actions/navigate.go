package actions

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// address is a URL argument, spelt as Chrome would spell it.
type address string

var (
	hasScheme   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]*:`)
	hostAndPort = regexp.MustCompile(`^[^/:]+:\d+([/?#]|$)`)
)

// UnmarshalText understands a bare host: http for one with a port or on this machine, else https.
func (a *address) UnmarshalText(text []byte) error {
	url := strings.Map(func(r rune) rune {
		// Chrome drops these, so "java\nscript:" must not pass for something else here.
		if r == '\t' || r == '\n' || r == '\r' {
			return -1
		}
		return r
	}, strings.TrimSpace(string(text)))
	if strings.HasPrefix(url, "/") || strings.HasPrefix(url, ".") {
		return fault.New(fault.BadInput, "url is a path. Give a whole URL, such as http://localhost:3000/cart.")
	}
	if !hasScheme.MatchString(url) || hostAndPort.MatchString(url) {
		site, _ := origin.Of("http://" + url)
		if _, isAddress := site.Address(); isAddress || site.Under("localhost") || (site.Port != 80 && site.Port != 443) {
			url = "http://" + url
		} else {
			url = "https://" + url
		}
	}
	canonical, err := origin.Canonical(url)
	if err != nil {
		return fault.New(fault.BadInput, "url is not a valid URL. Give one such as https://example.com/.")
	}
	*a = address(canonical)
	return nil
}

type navigateInput struct {
	URL    address `arg:"url"`
	Action string  `arg:"action" enum:"back,forward,reload"`
	onTab
}

func (in *navigateInput) validate() error {
	return exactlyOne("url and action", in.URL != "", in.Action != "")
}

func navigateTool() *Tool {
	return define(Tool{
		Name: "navigate", Capability: guards.Navigation, Effect: Moves,
		Description: "Open a url, or go back, forward or reload. Returns the view of the loaded page.",
	}, func(ctx context.Context, c *call, in *navigateInput) error {
		if in.URL != "" {
			tab, err := c.visit.TabFor(ctx, c.tabName(in.onTab), string(in.URL), false)
			if err != nil {
				return err
			}
			return c.open(ctx, tab, in.URL)
		}
		tab, err := c.tab(ctx, in.onTab)
		if err != nil {
			return err
		}
		if in.Action == "reload" {
			return c.load(ctx, tab, guards.Change{}, func(a *cdp.Action) error { return a.Reload(ctx) })
		}
		entry, err := tab.History(ctx, map[string]int64{"back": -1, "forward": 1}[in.Action])
		if err != nil {
			return err
		}
		return c.load(ctx, tab, guards.Change{URL: entry.URL, IsRevisit: true}, func(a *cdp.Action) error { return a.Revisit(ctx, entry) })
	})
}

func (c *call) open(ctx context.Context, tab *guards.Handle, url address) error {
	c.used = tab
	return c.load(ctx, tab, guards.Change{URL: string(url)}, func(a *cdp.Action) error { return a.Navigate(ctx, string(url)) })
}

func (c *call) load(ctx context.Context, tab *guards.Handle, change guards.Change, act func(*cdp.Action) error) error {
	change.Verb = guards.Navigate
	err := c.apply(ctx, tab, "", change, act)
	if err == nil {
		tab.Forget()
	}
	return err
}

// loadRemedies pair parts of Chrome's error names with what to do about them.
var loadRemedies = [][2]string{
	{"CONNECTION_REFUSED", "Nothing listens at that address. Check that the server is running, and its port."},
	{"NAME_NOT_RESOLVED", "Check the host name."},
	{"CERT_AUTHORITY_INVALID", "For a self-signed certificate, the person adds a [[site]] with this origin and accept_self_signed = true to the config."},
	{"CERT_", "The server's certificate is not valid."},
	{"SSL_PROTOCOL_ERROR", "The server may speak plain http."},
	{"INVALID_AUTH_CREDENTIALS", "The server wants a user name and password. The person adds a [[site]] with this origin and basic_auth to the config."},
	{"HTTP_RESPONSE_CODE_FAILURE", "The server answered with an error status and no page."},
	{"INTERNET_DISCONNECTED", "The browser is offline, or browser_emulate makes it pretend to be."},
	{"UNSAFE_PORT", "Chrome never connects to that port. Serve the page on another."},
	{"CACHE_MISS", "It was the answer to a form, which isn't sent again. Open a url instead."},
	{"ABORTED", "The server sent no page, or the page itself went elsewhere first. The tab may be unchanged."},
	{"", "Check the address and the server."},
}

func loadFailure(outcome *cdp.Outcome) error {
	reason := outcome.LoadError
	advice := loadRemedies[slices.IndexFunc(loadRemedies, func(known [2]string) bool { return strings.Contains(reason, known[0]) })][1]
	if outcome.SentInput {
		advice += " The server may have had the request, so don't repeat it unseen."
	}
	return fault.New(fault.NavigationFailed, "the page didn't load (%s). %s", reason, advice)
}
