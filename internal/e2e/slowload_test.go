//go:build soak

package e2e

import (
	"testing"
)

// It waits out the 30 s that a load may take, which is why it is among the soaks.
func TestAReadLeavesThePersonsSlowFormAlone(t *testing.T) {
	chrome, s := startChrome(t, nil), newSite(t)
	sale := newSale(t, s, "upload")
	tab := chrome.openTab(s.page("/", "<title>Form</title><form method=post action=/upload/order></form>"), "Form")
	a := chrome.agent(t, grant(s.URL, `allow = "read"`))
	a.do("get_text", args{})
	chrome.evaluate(tab, "setTimeout(() => document.forms[0].submit()), 1")
	sale.await(t, "order")
	a.fails("timeout", "get_text", args{}).has("it goes on")
	if s.received("/upload/order")[0].Context().Err() != nil {
		t.Error("the person's request was cut off")
	}
}
