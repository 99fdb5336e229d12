package guards

import "testing"

func TestNoGuardedAddressMayBeWatched(t *testing.T) {
	policy := &Policy{HasPanel: true}
	for address, isAllowed := range map[string]bool{
		"https://shop.example/kettle?size=2": true, "http://127.0.0.1:3000/": true,
		"http://192.168.1.1/": false, "http://169.254.169.254/": false, "http://printer.local/": false, "file:///etc/hosts": false,
		"https://mybank.example/": false, "https://shop.example/login": false, "https://ada@shop.example/": false,
	} {
		if err := policy.MayWatch(address); (err == nil) != isAllowed {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAWatchToleratesOnlyHarmlessDifferences(t *testing.T) {
	for other, isSame := range map[string]bool{
		"http://shop.example/a?b=1#reviews": true, "https://shop.example/a?b=1": true, "http://SHOP.example:80/%61?b=%31": true,
		"http://shop.example/a/?b=1": false, "http://shop.example/a?b=2": false, "http://shop.example/a": false,
		"http://www.shop.example/a?b=1": false, "https://shop.example:8443/a?b=1": false, "about:blank": false,
	} {
		if isSamePage("http://shop.example/a?b=1", other) != isSame {
			t.Errorf("%s is misjudged", other)
		}
	}
	if isSamePage("https://shop.example/", "http://shop.example/") {
		t.Error("a step down to http is tolerated")
	}
}
