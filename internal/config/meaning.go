package config

import (
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// checkMeaning finds the settings that have the right shape but can't work.
func (c *Config) checkMeaning() *problem {
	if err := CheckAttach(c.Browser.Attach); err != nil {
		return problemAt(keyPath{"browser", "attach"}, "browser.attach: %v.", err)
	}
	for _, flag := range c.Browser.Args {
		path := keyPath{"browser", "args"}
		if !strings.HasPrefix(flag, "--") {
			return problemAt(path, `browser.args: %q is not a flag. Write each as "--name" or "--name=value".`, flag)
		}
		if strings.HasPrefix(flag, "--user-data-dir") || strings.HasPrefix(flag, "--remote-debugging") {
			return problemAt(path, "browser.args: a launched browser can't take %q. Start that Chrome yourself and use --attach.", flag)
		}
	}
	const day = 24 * 60
	switch {
	case c.Browser.KeepMinutes > day:
		return problemAt(keyPath{"browser", "keep_minutes"}, "browser.keep_minutes may be %d at most.", day)
	case c.Panel.LeaseMinutes == 0 || c.Panel.LeaseMinutes > day:
		return problemAt(keyPath{"panel", "lease_minutes"}, "panel.lease_minutes must be over 0, and %d at most.", day)
	case c.Panel.PendingSeconds == 0 || c.Panel.PendingSeconds > 45:
		return problemAt(keyPath{"panel", "pending_seconds"}, "panel.pending_seconds must be over 0, and 45 at most.")
	case c.Watches.ShortestMinutes == 0 || c.Watches.ShortestMinutes > day:
		return problemAt(keyPath{"watches", "shortest_minutes"}, "watches.shortest_minutes must be over 0, and %d at most.", day)
	case c.Watches.ConfirmSeconds == 0 || c.Watches.ConfirmSeconds > 3600:
		return problemAt(keyPath{"watches", "confirm_seconds"}, "watches.confirm_seconds must be over 0, and 3600 at most.")
	case c.Watches.SpacingSeconds > 3600:
		return problemAt(keyPath{"watches", "spacing_seconds"}, "watches.spacing_seconds may be 3600 at most.")
	case c.Watches.PatienceSeconds == 0 || c.Watches.PatienceSeconds > 60:
		return problemAt(keyPath{"watches", "patience_seconds"}, "watches.patience_seconds must be over 0, and 60 at most.")
	}
	if found := c.checkChat(); found != nil {
		return found
	}
	if c.Server.Port > 65535 {
		return problemAt(keyPath{"server", "port"}, "server.port must be from 0 to 65535.")
	}
	if address, _ := netip.ParseAddr(c.Server.Host); !address.IsLoopback() && c.Server.Host != "localhost" && !c.Server.UnsafeBind {
		return problemAt(keyPath{"server", "host"}, `server.host %q is open to other machines. Use "127.0.0.1", or set unsafe_bind = true.`, c.Server.Host)
	}
	for i, grant := range c.Grants {
		if grant.Sensitive && grant.Origin.Subdomains {
			return problemAt(keyPath{"grant", i, "sensitive"}, `grant.sensitive needs an exact host. Name each host without "*.".`)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Secrets)) {
		if secret := c.Secrets[name]; secret.Env == "" || len(secret.Origins) == 0 {
			return problemAt(keyPath{"secrets", name}, "secrets.%s needs the name of a variable in env, and at least one origin in origins.", name)
		}
	}
	for i, site := range c.Sites {
		if found := c.checkSite(site, keyPath{"site", i}); found != nil {
			return found
		}
	}
	return c.checkWebhooks()
}

func (c *Config) checkWebhooks() *problem {
	for i, device := range c.Handoffs {
		if strings.TrimSpace(device.Name) == "" || slices.ContainsFunc(c.Handoffs[:i], func(other Handoff) bool { return other.Name == device.Name }) {
			return problemAt(keyPath{"handoff", i, "name"}, "each handoff needs a name of its own.")
		}
		if found := c.checkWebhook(&device.Webhook, keyPath{"handoff", i, "webhook"}); found != nil {
			return found
		}
	}
	return c.checkWebhook(c.Watches.Webhook, keyPath{"watches", "webhook"})
}

func (c *Config) checkWebhook(hook *Webhook, path keyPath) *problem {
	if hook == nil {
		return nil
	}
	site, _ := origin.Of(hook.URL)
	if !site.IsWeb() {
		return problemAt(path, "%s.url must be a whole http or https address.", path)
	}
	if hook.Secret == "" {
		return nil
	}
	return c.checkSecretUse(hook.Secret, site, path)
}

func (c *Config) checkChat() *problem {
	switch chat := c.Chat; {
	case chat.Provider != "" && !slices.Contains(Providers, chat.Provider):
		return problemAt(keyPath{"chat", "provider"}, "chat.provider can't be %q. %s", chat.Provider, suggest.Hint(chat.Provider, Providers))
	case chat.Model != "" && chat.Provider == "":
		return problemAt(keyPath{"chat", "model"}, "chat.model needs chat.provider, to say whose model it is.")
	case chat.MaxSteps == 0 || chat.MaxSteps > 1000:
		return problemAt(keyPath{"chat", "max_steps"}, "chat.max_steps must be from 1 to 1000.")
	case chat.ContextTokens != 0 && chat.ContextTokens < 2048:
		return problemAt(keyPath{"chat", "context_tokens"}, "chat.context_tokens must be 2048 or more, or 0 for the default.")
	}
	if site, _ := origin.Of(c.Chat.TranscriptionURL); c.Chat.TranscriptionURL != "" && !site.IsWeb() {
		return problemAt(keyPath{"chat", "transcription_url"}, `chat.transcription_url must be a whole address, such as "https://api.openai.com/v1".`)
	}
	// Whoever can alter the framed page gets the tools.
	site, _ := origin.Of(c.Panel.FrameURL)
	if c.Panel.FrameURL != "" && site.Scheme != "https" && (site.Scheme != "http" || (site.Host != "localhost" && site.Host != "127.0.0.1")) {
		return problemAt(keyPath{"panel", "frame_url"}, "panel.frame_url must start with https://, or with http://localhost or http://127.0.0.1.")
	}
	return nil
}

func (c *Config) checkSite(site Site, path keyPath) *problem {
	if site.Origin.Subdomains || site.Origin.AnyPort {
		return problemAt(path.With("origin"), "site.origin must be one origin. Write its host and port without *.")
	}
	if site.BasicAuth != nil {
		if found := c.checkSecretUse(site.BasicAuth.Secret, site.Origin.Origin, path.With("basic_auth")); found != nil {
			return found
		}
	}
	for _, header := range slices.Sorted(maps.Keys(site.Headers)) {
		at := path.With("headers").With(header)
		if !httpguts.ValidHeaderFieldName(header) {
			return problemAt(at, `site.headers: %q is not a header name. Write one such as "X-Api-Key".`, header)
		}
		if found := c.checkSecretUse(site.Headers[header], site.Origin.Origin, at); found != nil {
			return found
		}
	}
	return nil
}

func (c *Config) checkSecretUse(name string, site origin.Origin, path keyPath) *problem {
	secret, known := c.Secrets[name]
	if !known {
		// The mistake may be that the value stands here, so it isn't repeated.
		hint := "Give the name of a [secrets.NAME] table, not the value itself."
		if closest := suggest.Closest(name, slices.Sorted(maps.Keys(c.Secrets))); closest != "" {
			hint = fmt.Sprintf("Did you mean %q?", closest)
		}
		return problemAt(path, "%s names no secret. %s", path, hint)
	}
	if !secret.Covers(site) {
		return problemAt(path, "the secret %q may not go to %s. Add that to secrets.%s.origins.", name, site, name)
	}
	return nil
}

// Covers reports whether the secret may go to an origin.
func (s Secret) Covers(site origin.Origin) bool {
	return slices.ContainsFunc(s.Origins, func(pattern origin.Pattern) bool { return pattern.Matches(site) })
}

// CheckAttach says what is wrong with the address of a running browser, if anything.
func CheckAttach(endpoint string) error {
	if endpoint == "" || endpoint == AttachAuto {
		return nil
	}
	parsed, err := url.Parse(endpoint)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"http", "https", "ws", "wss"}, parsed.Scheme) {
		return fmt.Errorf(`%q is not a debugging endpoint. Write "auto", "http://127.0.0.1:9222" or "ws://…"`, endpoint)
	}
	return nil
}

// CheckApprove says what is wrong with a choice of which changes ask, if anything.
func CheckApprove(approve string) error {
	if approve != ApproveEvery && approve != ApproveConsequential && approve != ApproveNever {
		return errors.New("approve must be every, consequential or never")
	}
	return nil
}
