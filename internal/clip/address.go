package clip

import (
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// trackers are parameters that say how a reader came, and not what they read. One that ends in _ is a prefix.
var trackers = []string{
	"utm_", "mtm_", "pk_", "fbclid", "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "msclkid", "yclid", "twclid", "ttclid",
	"igshid", "mc_cid", "mc_eid", "mkt_tok", "_ga", "_gl", "_hsenc", "_hsmi", "ref_src", "srsltid",
}

// address is the part of a URL that says which page it is. extension/panel/clips/match.js reads URLs in the same way.
type address struct {
	host     string
	segments []string
	// rest is the query, and a fragment that is an app's route.
	rest string
}

func addressOf(url string) (a address, isWeb bool) {
	parsed, err := whatwg.Parse(url)
	if err != nil || (parsed.Scheme() != "http" && parsed.Scheme() != "https") {
		return a, false
	}
	a.host = strings.TrimPrefix(parsed.Host(), "www.")
	a.segments = strings.FieldsFunc(parsed.Pathname(), func(r rune) bool { return r == '/' })
	pairs := slices.DeleteFunc(strings.Split(parsed.Query(), "&"), func(pair string) bool { return pair == "" || isTracker(pair) })
	if slices.Sort(pairs); len(pairs) > 0 {
		a.rest = "?" + strings.Join(pairs, "&")
	}
	a.rest += origin.RouteOf(parsed.Hash())
	return a, true
}

func isTracker(pair string) bool {
	name, _, _ := strings.Cut(strings.ToLower(pair), "=")
	return slices.ContainsFunc(trackers, func(tracker string) bool {
		return name == tracker || (strings.HasSuffix(tracker, "_") && strings.HasPrefix(name, tracker))
	})
}

// page is the same for all spellings of one page's URL.
func (a address) page() string {
	return "page " + a.host + "/" + strings.Join(a.segments, "/") + a.rest
}

// isPlain reports whether the path alone names the page. A redacted parameter, such as a session's, names none.
func (a address) isPlain() bool {
	return !slices.ContainsFunc(strings.Split(a.rest, "&"), func(pair string) bool { return pair != "" && !strings.HasSuffix(pair, "=[hidden]") })
}

// place stands for all that lies under the first segments of the path.
func (a address) place(depth int) string {
	return "place " + a.host + "/" + strings.Join(a.segments[:depth], "/")
}
