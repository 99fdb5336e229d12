package cdp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp/device"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// Emulation is all that a tab pretends. The zero value is nothing.
type Emulation struct {
	Device                        string
	Width, Height                 int64
	ColorScheme, Locale, TimeZone string
	Location                      *[2]float64
	Network                       string
	// CPUSlowdown is a factor.
	CPUSlowdown float64
	Offline     bool
}

// networks holds DevTools' presets: latency in ms, then download and upload in bytes a second.
var networks = map[string][3]float64{"slow-3g": {2000, 50_000, 50_000}, "slow-4g": {562.5, 180_000, 84_375}, "fast-4g": {165, 1_012_500, 168_750}}

// networkNames lists the names of the network presets.
func networkNames() []string {
	return slices.Sorted(maps.Keys(networks))
}

func deviceNamed(name string) (device.Info, error) {
	var names []string
	for known := device.Reset + 1; known <= device.MotoG4landscape; known++ {
		if strings.EqualFold(known.String(), name) {
			return known.Device(), nil
		}
		names = append(names, known.String())
	}
	if name == "" {
		return device.Info{}, nil
	}
	hint := `Give one such as "Pixel 5", "iPhone 13" or "iPad Pro landscape".`
	if suggest.Closest(name, names) != "" {
		hint = suggest.Hint(name, names)
	}
	return device.Info{}, fault.New(fault.BadInput, "there is no device %.40q. %s", name, hint)
}

// Check says what is wrong with an emulation, as far as that can be known without a browser.
func (e Emulation) Check() error {
	if _, known := networks[e.Network]; !known && e.Network != "" {
		return fault.New(fault.BadInput, "there is no network %.40q. %s", e.Network, suggest.Hint(e.Network, networkNames()))
	}
	if e.CPUSlowdown != 0 && !(e.CPUSlowdown >= 1 && e.CPUSlowdown <= 20) {
		return fault.New(fault.BadInput, "the CPU slowdown must be from 1 to 20.")
	}
	_, err := deviceNamed(e.Device)
	return err
}

// Emulation returns what the tab pretends now.
func (t *Tab) Emulation() Emulation {
	return locked(t.browser, func() Emulation { return t.emulation })
}

// Emulate replaces what the tab pretends.
func (a *Action) Emulate(ctx context.Context, wanted Emulation) error {
	t := a.tab
	if err := wanted.Check(); err != nil {
		return err
	}
	// Only Chrome knows which of these are valid, so they go first and alone. It checks no zone that replaces another.
	post(a.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{})
	_, err := call(ctx, a.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: wanted.TimeZone})
	if err == nil && wanted.Locale != t.Emulation().Locale {
		_, err = call(ctx, a.session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: wanted.Locale})
	}
	if isProtocolError(err) {
		post(a.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: t.Emulation().TimeZone})
		return fault.New(fault.BadInput, "Chrome turned that down (%v). Give a time zone such as Europe/Berlin, and a locale such as de-DE.", err)
	} else if err != nil {
		return err
	}
	a.actIn(t.Current())
	before := t.Emulation()
	if err = awaitAll(ctx, t.pretend(wanted)); isProtocolError(err) {
		// Settings add up, so one that was kept would fail each later call too.
		t.pretend(before)
		post(a.session, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: before.TimeZone})
		post(a.session, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: before.Locale})
		return fault.New(fault.BadInput, "Chrome turned that down (%v). `tabwarden doctor` says whether the browser is too old.", err)
	}
	return err
}

// receipt waits for Chrome's answer to a command that has been sent. It may be dropped.
type receipt func(context.Context) error

func order[P, R any](s *session, command protocol.Command[P, R], params P) receipt {
	sent := send(s, command, params)
	return func(ctx context.Context) error {
		_, err := sent.wait(ctx)
		return err
	}
}

func awaitAll(ctx context.Context, receipts []receipt) error {
	for _, wait := range receipts {
		if err := wait(ctx); err != nil {
			return err
		}
	}
	return nil
}

// pretend sends an emulation to all of the tab. The receipts leave out its frames and workers, which may go or be stuck.
func (t *Tab) pretend(e Emulation) (receipts []receipt) {
	sessions := t.sessions()
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	t.emulation = e
	for _, s := range sessions {
		if sent := s.emulate(); s == t.session {
			receipts = sent
		}
	}
	receipts = append(receipts, t.emulateScreen())
	if e.Location == nil {
		return append(receipts, order(t.session, emulation.ClearGeolocationOverride, none))
	}
	receipts = append(receipts, order(t.session, emulation.SetGeolocationOverride, emulation.SetGeolocationOverrideParams{
		Latitude: &e.Location[0], Longitude: &e.Location[1], Accuracy: new(10.0),
	}))
	// A person's permissions stay their own.
	if t.browser.IsThrowaway() || t.context != "" {
		receipts = append(receipts, order(t.browser.root, browser.SetPermission, browser.SetPermissionParams{
			Permission: &browser.PermissionDescriptor{Name: "geolocation"}, Setting: browser.PermissionSettingGranted, BrowserContextID: t.context,
		}))
	}
	return receipts
}

// emulate applies the part of the tab's emulation that each frame's and worker's session needs for itself.
func (s *session) emulate() []receipt {
	e := s.tab.emulation
	speed, isThrottled := networks[e.Network]
	if !isThrottled {
		speed = [3]float64{0, -1, -1}
	}
	conditions := &network.Conditions{Latency: speed[0], DownloadThroughput: speed[1], UploadThroughput: speed[2], Offline: e.Offline}
	receipts := []receipt{
		order(s, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{conditions}}),
		order(s, network.OverrideNetworkState, network.OverrideNetworkStateParams{Offline: e.Offline, Latency: speed[0], DownloadThroughput: speed[1], UploadThroughput: speed[2]}),
	}
	if s.isWorker {
		return receipts
	}
	if s != s.tab.session {
		post(s, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: e.TimeZone})
		post(s, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: e.Locale})
	}
	// With no device the user agent is empty, which leaves the browser's own and its client hints.
	info, _ := deviceNamed(e.Device)
	return append(receipts,
		order(s, emulation.SetUserAgentOverride, emulation.SetUserAgentOverrideParams{UserAgent: info.UserAgent, AcceptLanguage: e.Locale, UserAgentMetadata: clientHints(info.UserAgent)}),
		order(s, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: e.ColorScheme}}}),
		order(s, emulation.SetCPUThrottlingRate, emulation.SetCPUThrottlingRateParams{Rate: max(1, e.CPUSlowdown)}),
		order(s, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: info.Touch}),
	)
}

// emulateScreen sets the viewport: the emulation's, or in a window that nobody sees our standard one.
func (t *Tab) emulateScreen() receipt {
	e := t.emulation
	info, _ := deviceNamed(e.Device)
	if isUnseen := t.context != "" || (t.browser.IsThrowaway() && !t.browser.options.Headed); isUnseen && info.Width == 0 {
		info = device.Info{Width: viewportWidth, Height: viewportHeight, Scale: 1}
	}
	if width := cmp.Or(e.Width, info.Width); width != 0 {
		return order(t.session, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
			Width: width, Height: cmp.Or(e.Height, info.Height), DeviceScaleFactor: info.Scale, Mobile: info.Mobile,
		})
	}
	return order(t.session, emulation.ClearDeviceMetricsOverride, none)
}
