package origin

import (
	"errors"
	"fmt"
	"strings"
)

// Pattern is an origin whose port may be * and whose host may start with "*.".
type Pattern struct {
	Origin
	Subdomains bool
	AnyPort    bool
}

// UnmarshalText parses a pattern, and says how to mend one that is wrong.
func (p *Pattern) UnmarshalText(text []byte) error {
	given := strings.TrimSpace(string(text))
	scheme, rest, hasScheme := strings.Cut(given, "://")
	if !hasScheme {
		return fmt.Errorf("%q has no scheme. Write it as %q or %q", given, "https://"+given, "http://"+given)
	}
	authority := strings.TrimSuffix(rest, "/")
	if end := strings.IndexAny(authority, `/?#\`); end >= 0 {
		return fmt.Errorf("%q has a path, and an origin has none. Write %q", given, scheme+"://"+authority[:end])
	}
	authority, subdomains := strings.CutPrefix(authority, "*.")
	authority, anyPort := strings.CutSuffix(authority, ":*")
	parsed, err := Of(scheme + "://" + authority)
	if err != nil || !parsed.IsWeb() || strings.ContainsAny(authority, "*@") {
		return fmt.Errorf(`%q is not an origin. Write one such as "https://shop.example", "https://*.shop.example" or "http://127.0.0.1:*"`, given)
	}
	if _, isAddress := parsed.Address(); isAddress && subdomains {
		return errors.New(`an IP address can't start with "*."`)
	}
	*p = Pattern{Origin: parsed, Subdomains: subdomains, AnyPort: anyPort}
	return nil
}

// Text returns the pattern as it is written.
func (p Pattern) Text() string {
	site := p.Origin
	if p.Subdomains {
		site.Host = "*." + site.Host
	}
	if !p.AnyPort {
		return site.String()
	}
	site.Port = defaultPorts[site.Scheme]
	return site.String() + ":*"
}

// MarshalText returns Text.
func (p Pattern) MarshalText() ([]byte, error) {
	return []byte(p.Text()), nil
}

// Matches reports whether the pattern covers an origin. "*.shop.example" leaves out shop.example itself.
func (p Pattern) Matches(o Origin) bool {
	hostMatches := o.Host == p.Host
	if p.Subdomains {
		hostMatches = !hostMatches && o.Under(p.Host)
	}
	return hostMatches && o.Scheme == p.Scheme && (p.AnyPort || o.Port == p.Port)
}

// Specificity is higher for the pattern that covers less.
func (p Pattern) Specificity() int {
	score := 4 * len(p.Host)
	if !p.Subdomains {
		score += 2
	}
	if !p.AnyPort {
		score++
	}
	return score
}

// Domain is a host that stands for itself and its subdomains, on any scheme and port.
type Domain string

// UnmarshalText takes a host, also in the ways people paste one: as a URL, or after "*.".
func (d *Domain) UnmarshalText(text []byte) error {
	given := strings.TrimSpace(string(text))
	host := given
	if _, rest, hasScheme := strings.Cut(given, "://"); hasScheme {
		host = rest
	}
	parsed, err := Of("https://" + strings.TrimLeft(host, "*."))
	if err != nil || strings.ContainsAny(parsed.Host, "*,;") {
		return fmt.Errorf(`%q is not a host. Write one such as "bank.example"`, given)
	}
	*d = Domain(parsed.Host)
	return nil
}
