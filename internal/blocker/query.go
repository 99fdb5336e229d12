package blocker

import (
	"cmp"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Request is one that a document is about to make. Its URLs are spelt as Chrome spells them.
type Request struct {
	URL, Method, Document string
	Kind                  Kind
}

// query is a request taken apart for matching.
type query struct {
	Request
	lowered          string
	hostEnd          int
	target, document host
}

func newQuery(request Request) *query {
	q := &query{Request: request, lowered: lowerASCII(request.URL), document: hostOf(request.Document)}
	q.Method = cmp.Or(q.Method, "GET")
	var start int
	start, q.hostEnd = hostSpan(q.lowered)
	q.target = host(q.lowered[start:q.hostEnd])
	return q
}

// lowerASCII keeps each byte in its place.
func lowerASCII(text string) string {
	lowered := []byte(text)
	for i, c := range lowered {
		if c >= 'A' && c <= 'Z' {
			lowered[i] += 'a' - 'A'
		}
	}
	return string(lowered)
}

func (q *query) isThirdParty() bool {
	return q.target != q.document && q.target.site() != q.document.site()
}

// hostSpan finds the host without parsing the URL, which would take longer than all the matching.
func hostSpan(url string) (start, end int) {
	if start = strings.Index(url, "://"); start < 0 {
		return 0, 0
	}
	start, end = start+len("://"), len(url)
	if length := strings.IndexAny(url[start:], "/?#"); length >= 0 {
		end = start + length
	}
	start += strings.LastIndexByte(url[start:end], '@') + 1
	if port := strings.LastIndexByte(url[start:end], ':'); port >= 0 && !strings.HasSuffix(url[:end], "]") {
		end = start + port
	}
	return start, start + len(strings.TrimSuffix(url[start:end], "."))
}

type host string

func hostOf(url string) host {
	start, end := hostSpan(url)
	return host(lowerASCII(url[start:end]))
}

// domains yields the host, and then each domain that it is under.
func (h host) domains(yield func(string) bool) {
	for name, hasMore := string(h), h != ""; hasMore && yield(name); {
		_, name, hasMore = strings.Cut(name, ".")
	}
}

// names is domains, and then the forms such as example.* that stand for any public suffix.
func (h host) names(yield func(string) bool) {
	for _, form := range []host{h, h.entity()} {
		for name := range form.domains {
			if name != "*" && !yield(name) {
				return
			}
		}
	}
}

func (h host) entity() host {
	suffix, _ := publicsuffix.PublicSuffix(string(h))
	return h[:len(h)-len(suffix)] + "*"
}

func (h host) isUnder(domain string) bool {
	if strings.HasSuffix(domain, ".*") && strings.Contains(string(h), domain[:len(domain)-1]) {
		h = h.entity()
	}
	rest, isSuffix := strings.CutSuffix(string(h), domain)
	return isSuffix && (rest == "" || rest[len(rest)-1] == '.')
}

// site is the registrable domain.
func (h host) site() string {
	site, _ := publicsuffix.EffectiveTLDPlusOne(string(h))
	return cmp.Or(site, string(h))
}
