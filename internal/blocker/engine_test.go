package blocker

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/internal/fixtures"
)

func TestItAgreesWithGhosteryOnEasyListAndEasyPrivacy(t *testing.T) {
	paths, err := fixtures.EasyLists()
	var lists []string
	for _, path := range paths {
		content, readErr := os.ReadFile(path)
		if err != nil || readErr != nil {
			t.Fatal(err, readErr)
		}
		lists = append(lists, string(content))
	}
	requests := fixtures.AdRequests(lists, 10_000, 1)
	theirs, err := fixtures.AskGhostery(lists, requests, 1)
	if err != nil {
		t.Fatal(err)
	}
	engine, tally := Compile(lists...)
	blocked, differences := 0, 0
	for i, request := range requests {
		isBlocked, rule := engine.Judge(Request{URL: request.URL, Document: request.Page, Kind: Kinds[request.Type]})
		if isBlocked {
			blocked++
		}
		if isBlocked != theirs.Blocked[i] {
			differences++
			t.Logf("%v: blocked is %v here, by %.100q", request, isBlocked, rule)
		}
	}
	t.Logf("%d blocked, %d differences; %d rules, %d lines unused", blocked, differences, tally.Rules(), len(tally.Flaws))
	if differences > 50 || blocked < 3000 || blocked > 7000 || len(tally.Mistakes()) > 0 {
		t.Errorf("%d blocked, %d differences, mistakes %v", blocked, differences, tally.Mistakes())
	}
}

func TestRules(t *testing.T) {
	for _, each := range []struct {
		list, url string
		want      bool
	}{
		{"||a.example^", "https://x.a.example:8443/", true},
		{"||a.example^", "https://xa.example/", false},
		{"||a.example^", "https://a.example.org/?a.example/", false},
		{"||a.example^", "https://a.example@b.example/", false},
		{"||a.example^", "https://a.example./", true},
		{"|https://a.*/ad.js|", "https://a.example/x/AD.js", true},
		{"/ad.js|", "https://a.example/ad.js?1", false},
		{"/Ad.js$match-case", "https://a.example/ad.js", false},
		{`/\/ad\d+\./`, "https://a.example/ad12.js", true},
		{"||news.example^$third-party", "https://cdn.news.example/", false},
		{"/ad.js$domain=news.*", "https://a.example/ad.js", true},
		{"/ad.js$domain=news.example|~www.news.example", "https://a.example/ad.js", false},
		{"*$script,domain=news.example,denyallow=a.example", "https://a.example/", false},
		{"/ad.js$~script", "https://a.example/ad.js", false},
		{"/ad.js$method=post", "https://a.example/ad.js", false},
		{"/ad.js\n@@||a.example^", "https://a.example/ad.js", false},
		{"/ad.js$important\n@@||a.example^", "https://a.example/ad.js", true},
		{"||a.example^\n||a.example^$badfilter", "https://a.example/", false},
		{"!#if env_firefox\n/ad.js\n!#else\n/other.js\n!#endif", "https://a.example/ad.js", false},
		{"||a.example^$removeparam=x", "https://a.example/", false},
	} {
		engine, _ := Compile(each.list)
		if got, _ := engine.Judge(Request{URL: each.url, Document: "https://www.news.example/", Kind: Script}); got != each.want {
			t.Errorf("%q blocks %s: %v", each.list, each.url, got)
		}
	}
}

func TestCovers(t *testing.T) {
	engine, _ := Compile(`##.all
~news.example##.elsewhere
news.example,~www.news.example##.not-www
news.*##.entity
news.example##+js(aopr, a\, b, 'c, d')
news.example##+js(set.js, x, 1)
www.news.example#@#+js(set-constant, x, 1)
@@||quiet.example^$generichide
@@||free.example^$document
free.example,quiet.example##.own`)
	for document, want := range map[string]string{
		"https://www.news.example/": `true ["+js(setConstant\nx\n1" ".elsewhere"] [".entity"] [["abortOnRead" "a, b" "c, d"]]`,
		"https://quiet.example/":    `false [] [".own"] []`,
		"https://free.example/":     `false [] [] []`,
	} {
		var cover Cover
		engine.cover(document, &cover)
		if got := fmt.Sprintf("%v %q %q %q", cover.Generic != nil, cover.Except, cover.Selectors, cover.Scriptlets); got != want {
			t.Errorf("%s:\n got %s\nwant %s", document, got, want)
		}
	}
}

func FuzzLists(f *testing.F) {
	for _, list := range []string{"||a.example^$script,domain=b.*|~c", "@@/a*b^|$ghide", "a,~b#@#+js(set, 'a', b\\,)", "a#$#x y; z", "/a(b|c)+/$badfilter", "!#if (a\n##a{"} {
		f.Add(list, "https://a.example/ab?c")
	}
	f.Fuzz(func(t *testing.T, list, url string) {
		engine, _ := Compile(list)
		engine.Judge(Request{URL: url, Document: url, Kind: Script})
		var cover Cover
		engine.cover(url, &cover)
		for _, selector := range append(cover.Selectors, engine.generic.Others...) {
			if strings.ContainsAny(selector, "{}") {
				t.Errorf("%q could write styles", selector)
			}
		}
	})
}

// FuzzPatterns holds the matcher and its index against the regular expression that a pattern stands for.
func FuzzPatterns(f *testing.F) {
	f.Add("/ad*.js^", "/x/ad/1.js?")
	f.Add("-ad-", "/a-ad-b")
	isPlain := regexp.MustCompile(`^[a-c0-1/.?=*^_-]+$`).MatchString
	f.Fuzz(func(t *testing.T, pattern, path string) {
		engine, tally := Compile(pattern)
		if !isPlain(pattern+path) || tally.Requests == 0 || isExpression(pattern) {
			return
		}
		url := "https://x.example/" + path
		want := regexp.MustCompile(strings.NewReplacer(`\*`, ".*", `\^`, `([^\w.%-]|$)`).Replace(regexp.QuoteMeta(pattern))).MatchString(url)
		if got, _ := engine.Judge(Request{URL: url, Kind: Script}); got != want {
			t.Errorf("%q on %s: %v", pattern, url, got)
		}
	})
}
