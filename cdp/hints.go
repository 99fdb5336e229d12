package cdp

import (
	"regexp"
	"strings"

	"github.com/chromedp/cdproto/emulation"
)

var androidChrome = regexp.MustCompile(`\(Linux; Android ([\d.]+); (.+?)(?: Build/[^)]*)?\) AppleWebKit.* Chrome/`)

// clientHints are those that go with a device's user agent. Only Chrome sends any, and it fills in its own brands.
func clientHints(userAgent string) *emulation.UserAgentMetadata {
	parts := androidChrome.FindStringSubmatch(userAgent)
	if parts == nil {
		return nil
	}
	return &emulation.UserAgentMetadata{Platform: "Android", PlatformVersion: parts[1], Model: parts[2], Mobile: strings.Contains(userAgent, " Mobile ")}
}
