package guards

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// These tests call the policy function alone. Nothing is sent to any of the addresses in them.

func policyWith(t *testing.T, throwaway bool, grants ...string) *Policy {
	t.Helper()
	policy := &Policy{Throwaway: throwaway, NeverRead: []origin.Domain{"never.example"}, ControlPorts: []origin.Origin{{Host: "chrome", Port: 9222}}}
	for _, text := range grants {
		words := strings.Fields(text)
		grant := config.Grant{Allow: words[1], Sensitive: len(words) > 2}
		if err := grant.Origin.UnmarshalText([]byte(words[0])); err != nil {
			t.Fatal(err)
		}
		policy.Grants = append(policy.Grants, grant)
	}
	return policy
}

// check takes rows of "URL [address]" and the verdict: act, read or an error code.
func check(t *testing.T, policy *Policy, standing Standing, rows map[string]string) {
	t.Helper()
	for row, want := range rows {
		url, address, _ := strings.Cut(row, " ")
		source := cdp.Source{URL: url}
		source.Address, _ = netip.ParseAddr(address)
		access, err := policy.Judge(source, standing)
		got := map[bool]string{true: "act", false: "read"}[access.MayAct]
		if failure, ok := errors.AsType[*fault.Error](err); ok {
			got = string(failure.Code)
		}
		if got != want {
			t.Errorf("%s: got %s (%v), want %s", row, got, err, want)
		}
	}
}

func TestRefusedEverywhere(t *testing.T) {
	rows := map[string]string{}
	for _, row := range []string{
		"http://169.254.169.254/", "http://2852039166/", "http://0xa9.0376.43518/", "http://[::ffff:169.254.169.254]/", "http://[64:ff9b::a9fe:a9fe]/",
		"http://[fe80::1]/", "http://[fd00:ec2::254]/", "http://100.100.100.200/", "http://METADATA.google.internal./", "http://224.0.0.1/",
		"http://a.example/ 169.254.169.254", "https://never.example/", "https://x.never.example:8443/", "blob:https://never.example/id",
		"http://localhost:9222/", "http://0.0.0.0:9222/", "http://[::1]:9222/", "http://chrome:9222/", "http://a.example:9222/ 127.0.0.1",
		"file:///etc/passwd", "ftp://a.example/", "blob:null/id", "filesystem:http://a.example/temporary/x", "not-a-url",
	} {
		rows[row] = "denied"
	}
	for _, throwaway := range []bool{true, false} {
		check(t, policyWith(t, throwaway, "http://169.254.169.254 act sensitive", "https://never.example act", "http://localhost:* act", "http://a.example:* act"), Standing{}, rows)
	}
}

func TestThrowawayBrowser(t *testing.T) {
	policy := policyWith(t, true, "http://192.168.1.5:* act", "http://nas.local read", "http://localhost:5000 read")
	check(t, policy, Standing{}, map[string]string{
		"https://mybank.example/login": "act", "https://notnever.example/": "act", "http://localhost:3000/": "act", "http://app.localhost/": "act",
		"http://10.0.0.1/": "denied", "http://172.31.0.1/": "denied", "http://172.32.0.1/": "act", "http://[fd12::1]/": "denied", "http://100.64.0.1/": "denied",
		"http://router/": "denied", "http://printer.local/": "denied", "http://a.example/ 192.168.1.1": "denied",
		"http://192.168.1.5:8080/": "act", "http://192.168.1.50/": "denied", "http://192.168.1.5@192.168.1.6/": "denied", "http://nas.local/": "read",
	})
	known, _ := origin.Of("http://localhost:3000")
	check(t, policy, Standing{HasReadPublic: true, Loopback: map[origin.Origin]bool{known: true}}, map[string]string{
		"http://localhost:3000/x": "act", "http://localhost:3001/": "denied", "http://127.1:3000/": "denied",
		"http://a.example/ 127.0.0.1": "denied", "http://localhost:5000/": "read",
	})
}

func TestAPersonsBrowser(t *testing.T) {
	policy := policyWith(t, false, "https://*.corp.example act", "https://docs.corp.example read", "https://bücher.example act", "http://127.0.0.1:* act",
		"https://login.corp.example act sensitive", "http://10.0.0.1 act", "http://10.0.0.2 act sensitive", "https://www.paypal.com act")
	check(t, policy, Standing{}, map[string]string{
		"https://app.corp.example/": "act", "https://docs.corp.example/": "read", "https://corp.example/": "denied", "http://app.corp.example/": "denied",
		"https://app.corp.example:8443/": "denied", "https://app.corp.example.evil.example/": "denied", "https://evilcorp.example/": "denied",
		"https://app.corp.example@evil.example/": "denied", `https://evil.example\@app.corp.example/`: "denied", "https://xn--bcher-kva.example/": "act",
		"http://localhost:3000/": "denied", "http://127.0.0.1:3000/login": "act",
		"https://app.corp.example/users/sign_in": "sensitive", "https://app.corp.example/blog/how-login-works": "act", "https://login.corp.example/": "act",
		"https://vault.corp.example/": "sensitive", "https://mychart.corp.example/": "sensitive", "https://www.paypal.com/": "sensitive",
		"http://10.0.0.1/": "sensitive", "http://10.0.0.2/": "act", "https://app.corp.example/ 10.1.1.1": "sensitive",
		"https://app.corp.example/login 127.0.0.1": "sensitive",
	})
}

func TestAFileIsFetchedOnlyFromWhereItsNameSays(t *testing.T) {
	policy := policyWith(t, false)
	for row, isFetched := range map[string]bool{
		"https://a.example https://a.example 203.0.113.5": true, "https://a.example https://cdn.example 2001:db8::5": true,
		"http://localhost:3000 http://localhost:3000 127.0.0.1": true,
		"https://a.example https://a.example 127.0.0.1":         false, "https://a.example http://localhost:3000 127.0.0.1": false,
		"https://a.example https://a.example ::ffff:10.0.0.1": false, "https://a.example https://a.example 169.254.169.254": false,
		"http://localhost:3000 http://192.168.1.1 192.168.1.1": false, "http://10.0.0.1 http://10.0.0.1 10.0.0.1": false,
		"https://a.example https://never.example 203.0.113.5": false, "https://a.example https://mybank.example 203.0.113.5": false,
		"http://localhost:3000 http://localhost:9222 127.0.0.1": false, "https://a.example file:///etc/passwd 203.0.113.5": false,
	} {
		words := strings.Fields(row)
		if err := policy.MayFetch(words[0], cdp.Source{URL: words[1], Address: netip.MustParseAddr(words[2])}); (err == nil) != isFetched {
			t.Errorf("%s: %v", row, err)
		}
	}
}
