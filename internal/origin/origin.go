// Package origin parses URLs as Chrome does, and matches their origins against patterns.
package origin

import (
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"sync"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// Origin is the scheme, host and port of a URL. Only http and https have a host.
type Origin struct {
	Scheme string
	// Host is lower case, in punycode, and without brackets or a final dot.
	Host string
	Port int
}

var defaultPorts = map[string]int{"http": 80, "https": 443}

// Of returns the origin of a URL. A blob has the origin of the page that made it.
func Of(rawURL string) (Origin, error) {
	recent.Lock()
	found, isKnown := recent.origins[rawURL]
	recent.Unlock()
	if isKnown {
		return found, nil
	}
	found, err := parse(rawURL)
	if err == nil && len(rawURL) < 2048 {
		recent.Lock()
		defer recent.Unlock()
		if len(recent.origins) >= 64 {
			clear(recent.origins)
		}
		recent.origins[rawURL] = found
	}
	return found, err
}

// recent spares parsing a page's URL anew for each of the many times that one call judges it.
var recent = struct {
	sync.Mutex
	origins map[string]Origin
}{origins: map[string]Origin{}}

func parse(rawURL string) (Origin, error) {
	parsed, err := whatwg.Parse(rawURL)
	if err != nil {
		return Origin{}, errors.New("not a valid URL")
	}
	if parsed.Scheme() == "blob" {
		if inner, err := Of(parsed.Pathname()); err == nil && inner.IsWeb() {
			return inner, nil
		}
	}
	found := Origin{Scheme: parsed.Scheme(), Port: defaultPorts[parsed.Scheme()]}
	if !found.IsWeb() {
		return found, nil
	}
	found.Host = strings.TrimSuffix(strings.Trim(parsed.Hostname(), "[]"), ".")
	// With a second final dot, a host would pass for none of those that it is compared with.
	if found.Host == "" || strings.HasSuffix(found.Host, ".") {
		return Origin{}, errors.New("not a valid URL")
	}
	if parsed.Port() != "" {
		found.Port = parsed.DecodedPort()
	}
	return found, nil
}

// Canonical returns a URL as Chrome would spell it.
func Canonical(rawURL string) (string, error) {
	parsed, err := whatwg.Parse(rawURL)
	if err != nil {
		return "", errors.New("not a valid URL")
	}
	return parsed.Href(false), nil
}

// IsWeb reports whether the scheme is http or https.
func (o Origin) IsWeb() bool {
	return defaultPorts[o.Scheme] != 0
}

// Address returns the host if it is an IP address.
func (o Origin) Address() (netip.Addr, bool) {
	address, err := netip.ParseAddr(o.Host)
	return address.Unmap(), err == nil
}

// Under reports whether the host is a domain or one of its subdomains.
func (o Origin) Under(domain string) bool {
	return o.Host == domain || strings.HasSuffix(o.Host, "."+domain)
}

func (o Origin) String() string {
	if !o.IsWeb() {
		return o.Scheme + ":"
	}
	text := o.Scheme + "://" + o.Host
	if strings.Contains(o.Host, ":") {
		text = fmt.Sprintf("%s://[%s]", o.Scheme, o.Host)
	}
	if o.Port != defaultPorts[o.Scheme] {
		text += ":" + strconv.Itoa(o.Port)
	}
	return text
}

// RouteOf returns a fragment, with its #, that names a page of an app and not a place in one.
func RouteOf(url string) string {
	if _, fragment, _ := strings.Cut(url, "#"); strings.ContainsAny(fragment, "/!=") && !strings.HasPrefix(fragment, ":~:") {
		return "#" + fragment
	}
	return ""
}
