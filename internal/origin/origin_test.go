package origin

import (
	"strings"
	"testing"
)

func FuzzOrigin(f *testing.F) {
	for _, seed := range []string{
		"https://shop.example/a?b#c", "HTTP://Shop.Example.:080", "http://0x7f.1", "http://[::ffff:7f00:1]:3000", "https://bücher.example", "blob:https://a.example/id",
		`https://evil.example\@shop.example/`, "https://shop.example@evil.example", "java\nscript:1", "http://a.example:0", "http://%41.example", "https://*.shop.example:*",
		"https://never.example../", "http://./", "http://1../",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, url string) {
		var pattern, again Pattern
		if pattern.UnmarshalText([]byte(url)) == nil {
			if err := again.UnmarshalText([]byte(pattern.Text())); err != nil || again != pattern {
				t.Fatalf("the pattern %q is written %q, which means %+v (%v)", url, pattern.Text(), again, err)
			}
			for _, host := range []string{"evil" + pattern.Host, pattern.Host + ".evil"} {
				if pattern.Matches(Origin{pattern.Scheme, host, pattern.Port}) {
					t.Fatalf("%q covers %q", url, host)
				}
			}
		}
		site, err := Of(url)
		if err != nil || !site.IsWeb() {
			if site.IsWeb() || site.Host != "" {
				t.Fatalf("%q has the origin %+v (%v)", url, site, err)
			}
			return
		}
		// never_read and the zones compare hosts as text, so each must have one spelling.
		if site.Host == "" || strings.HasSuffix(site.Host, ".") || strings.ContainsFunc(site.Host, func(r rune) bool {
			return r > '~' || r <= ' ' || (r >= 'A' && r <= 'Z') || strings.ContainsRune(`/\@?#[]%`, r)
		}) {
			t.Fatalf("%q has the host %q", url, site.Host)
		}
		// Chrome is sent the canonical URL, and the person is shown the origin.
		canonical, _ := Canonical(url)
		for _, spelling := range []string{canonical, site.String()} {
			if other, err := Of(spelling); other != site {
				t.Fatalf("%q is of %+v, but %q of %+v (%v)", url, site, spelling, other, err)
			}
		}
	})
}
