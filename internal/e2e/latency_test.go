//go:build latency

package e2e

import (
	"slices"
	"testing"
	"time"
)

// TestCardLatency times a card from the client's call to its place in the real panel's document.
func TestCardLatency(t *testing.T) {
	p := newPerson(t, "")
	a := p.agent("helper")
	p.inPanel(`new MutationObserver(() => { if (document.querySelector(%s)) window.shownAt ??= Date.now() }).observe(document.body, {childList: true, subtree: true})`, anyCard)
	for _, page := range [][2]string{
		{"getpass", "getpass — Portable password input — Python 3.11.2 documentation"},
		{"stdtypes", "Built-in Types — Python 3.11.2 documentation"},
	} {
		p.chrome.openTab(p.shop()+"/python/library/"+page[0]+".html", page[1])
		p.lend(page[1], "helper")
		ref := anyRef.FindString(a.do("find_elements", args{"query": `link "Report a Bug"`}).text)
		for name, target := range map[string]string{"ref": ref, "role and name": `link "Report a Bug" #1`} {
			var times []int64
			for range 11 {
				p.inPanel("window.shownAt = undefined")
				started := time.Now().UnixMilli()
				p.answers("Deny", a, "click", args{"target": target}).failed("denied")
				times = append(times, int64(p.inPanel("shownAt").(float64))-started)
			}
			slices.Sort(times)
			t.Logf("%s, by %s: median %d ms, slowest %d ms", page[0], name, times[5], times[10])
			if times[5] > 100 {
				t.Error("that is over 100 ms")
			}
		}
	}
}
