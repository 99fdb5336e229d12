package guards

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tabwarden/tabwarden/a11y"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/fixtures/seeded"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// These tests call the policy function alone. Nothing is sent to any of the addresses in them.

// place is a host or an address, with what the docs say of it.
type place struct {
	text string
	zone zone
	// isSensitive and isNever go by its name.
	isSensitive, isNever bool
}

var (
	hosts = []place{
		{text: "shop.example"}, {text: "www.shop.example"}, {text: "shop.example.evil.example"}, {text: "myshop.example"}, {text: "xn--shp-ted.example"},
		{text: "login.shop.example", isSensitive: true}, {text: "never.example", isNever: true}, {text: "a.never.example", isNever: true},
		{text: "localhost", zone: loopback}, {text: "127.0.0.1", zone: loopback}, {text: "[::1]", zone: loopback},
		{text: "10.0.0.1", zone: private}, {text: "nas.local", zone: private}, {text: "169.254.169.254", zone: forbidden},
	}
	servers   = []place{{}, {}, {text: "203.0.113.5"}, {text: "127.0.0.1", zone: loopback}, {text: "::ffff:192.168.1.1", zone: private}, {text: "169.254.169.254", zone: forbidden}}
	approvals = []string{"", config.ApproveEvery, config.ApproveConsequential, config.ApproveNever}
)

const controlPort = 9222

// situation is a policy, a caller's standing and a document.
type situation struct {
	Policy       Policy
	Standing     Standing
	Source       cdp.Source
	site         origin.Origin
	host, server place
	// covering are the grants that match by their spelling, worked out apart from the code under test.
	covering []config.Grant
}

func drawSituation(t *rapid.T) (s situation) {
	ports := rapid.SampledFrom([]int{8080, 8080, 8080, 3000, controlPort})
	s.host, s.server = rapid.SampledFrom(hosts).Draw(t, "host"), rapid.SampledFrom(servers).Draw(t, "server")
	port, name := ports.Draw(t, "port"), s.host.text
	s.site = origin.Origin{Scheme: "http", Host: strings.Trim(name, "[]"), Port: port}
	spellings := []string{"http://%s:%d/", "HTTP://%s:0%d", "http://shop.example:8080@%s:%d/", `http:\\%s:%d\@shop.example:8080/`, "blob:http://%s:%d/id", " http://%s:%d#.shop.example"}
	s.Source.URL = fmt.Sprintf(rapid.SampledFrom(spellings).Draw(t, "spelling"), rapid.SampledFrom([]string{name, strings.ToUpper(name)}).Draw(t, "case"), port)
	s.Source.Address, _ = netip.ParseAddr(s.server.text)

	s.Policy = Policy{
		Throwaway: rapid.Bool().Draw(t, "throwaway"), HasPanel: rapid.Bool().Draw(t, "panel"),
		NeverRead: []origin.Domain{"never.example"}, ControlPorts: []origin.Origin{{Host: "127.0.0.1", Port: controlPort}},
	}
	s.Standing = Standing{HasReadPublic: rapid.Bool().Draw(t, "has read public"), MayLeave: rapid.Bool().Draw(t, "may leave")}
	for range rapid.IntRange(0, 3).Draw(t, "grants") {
		host := rapid.SampledFrom([]string{name, name, "shop.example", "*.shop.example", "*.example", "localhost"}).Draw(t, "granted host")
		ownPort := rapid.SampledFrom([]string{"*", "8080"}).Draw(t, "granted port")
		grant := config.Grant{Allow: rapid.SampledFrom([]string{config.AllowRead, config.AllowAct}).Draw(t, "allow"), Approve: rapid.SampledFrom(approvals).Draw(t, "approve")}
		grant.Sensitive = host[0] != '*' && rapid.Bool().Draw(t, "sensitive")
		if err := grant.Origin.UnmarshalText([]byte("http://" + host + ":" + ownPort)); err != nil {
			t.Fatal(err)
		}
		s.Policy.Grants = append(s.Policy.Grants, grant)
		if (host == name || (host[0] == '*' && strings.HasSuffix(name, host[1:]))) && (ownPort == "*" || port == 8080) {
			s.covering = append(s.covering, grant)
		}
	}
	if !s.Policy.Throwaway {
		s.Standing.Lent = rapid.SampledFrom([]origin.Origin{{}, s.site, {Scheme: "http", Host: "shop.example", Port: 8080}}).Draw(t, "lent")
	}
	return s
}

func (s situation) zone() zone { return max(s.host.zone, s.server.zone) }

func (s situation) isRefusedEverywhere() bool {
	return s.zone() == forbidden || s.host.isNever || (s.site.Port == controlPort && s.zone() != public)
}

func TestThePolicyOpensJustWhatItsTableSays(t *testing.T) {
	seeded.Check(t, 5000, func(t *rapid.T) {
		s := drawSituation(t)
		access, err := s.Policy.Judge(s.Source, s.Standing)
		isGranted, isLent := len(s.covering) > 0, s.Standing.Lent == s.site
		isFree := s.Policy.Throwaway && (s.zone() == public || (s.zone() == loopback && !s.Standing.HasReadPublic))
		if s.isRefusedEverywhere() || (!isGranted && !isLent && !isFree) {
			if !fault.Is(err, fault.Denied) {
				t.Fatalf("%+v should be denied, but gave %v", s, err)
			}
			return
		}
		isLocal := isGranted && s.host.zone == loopback && s.zone() == loopback
		isSensitive := !s.Policy.Throwaway && !isLocal && (s.host.isSensitive || s.zone() == private)
		switch {
		case err != nil && (!isSensitive || !fault.Is(err, fault.Sensitive)):
			t.Fatalf("%+v should be open, but gave %v", s, err)
		case err != nil:
		case isSensitive && !slices.ContainsFunc(s.covering, func(g config.Grant) bool { return g.Sensitive }):
			t.Fatalf("%+v is sensitive, and was opened", s)
		case access.Origin != s.site || access.TypesSensitive != (s.Policy.Throwaway || isLocal):
			t.Fatalf("%+v gave %+v", s, access)
		case access.MayAct && !isFree && !isLent && !slices.ContainsFunc(s.covering, func(g config.Grant) bool { return g.Allow == config.AllowAct }):
			t.Fatalf("%+v may be acted on", s)
		case !s.Policy.Throwaway && access.Approve != config.ApproveEvery &&
			!slices.ContainsFunc(s.covering, func(g config.Grant) bool { return g.Allow == config.AllowAct && g.Approve == access.Approve }):
			t.Fatalf("%+v asks for %q, which the person didn't choose", s, access.Approve)
		}
	})
}

func TestNoNavigationOrLeaseLiftsWhatIsRefusedEverywhere(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		s := drawSituation(t)
		s.server = place{}
		_, lendErr := s.Policy.MayLend(s.Source.URL)
		err := s.Policy.MayNavigate(cdp.Navigation{URL: s.Source.URL, ByAgent: true}, s.Standing)
		if s.isRefusedEverywhere() && (err == nil || lendErr == nil) {
			t.Fatalf("%+v: navigating gave %v, and lending %v", s, err, lendErr)
		}
		isStray := !s.Policy.Throwaway && len(s.covering) == 0 && s.Standing.Lent != s.site
		if mayLeave := s.Standing.Lent.IsWeb() && (s.Standing.MayLeave || s.host.isSensitive); isStray && !mayLeave && err == nil {
			t.Fatalf("%+v was let through unasked", s)
		}
	})
}

func TestAChangeRunsUnaskedOnlyWhereThePersonChoseThat(t *testing.T) {
	seeded.Check(t, 3000, func(t *rapid.T) {
		s := drawSituation(t)
		access, err := s.Policy.Judge(s.Source, s.Standing)
		if err != nil {
			return
		}
		change := Change{Verb: rapid.SampledFrom([]Verb{Click, Type, Select, Drag, Upload, Answer, Evaluate, CloseTab}).Draw(t, "verb"), Submits: rapid.Bool().Draw(t, "submits")}
		pin := Pin{Facts: a11y.Facts{
			Role: rapid.SampledFrom([]string{"button", "link", "checkbox", "textbox"}).Draw(t, "role"), Submits: rapid.Bool().Draw(t, "is a submit button"),
			Link:      rapid.SampledFrom([]string{"", s.site.String() + "/next", "https://elsewhere.example/", "file:///x"}).Draw(t, "link"),
			Sensitive: rapid.SampledFrom([]string{"", "password"}).Draw(t, "field"),
		}}
		if s.Policy.Authorize(change, pin, access) != nil {
			return
		}
		isConsequential := slices.Contains([]Verb{Drag, Upload, Answer, Evaluate, CloseTab}, change.Verb) || (change.Verb == Type && change.Submits) ||
			(change.Verb == Click && (pin.Submits || pin.Link == "https://elsewhere.example/" || (pin.Link == "" && pin.Role == "button")))
		if !access.MayAct || access.Approve == config.ApproveEvery || (access.Approve == config.ApproveConsequential && isConsequential) ||
			(change.Verb == Evaluate && !s.Policy.Throwaway) || (change.Verb == Type && pin.Sensitive != "" && !access.TypesSensitive) ||
			(change.Verb == Click && pin.Link == "file:///x") {
			t.Fatalf("a %s on %+v ran with %+v", change.Verb, pin.Facts, access)
		}
	})
}

func TestACallerOpensOnlySoManyTabs(t *testing.T) {
	c := &Caller{tabs: append(slices.Repeat([]*tabEntry{{isOwn: true}}, mostOwnTabs-1), &tabEntry{})}
	if err := c.mayOpenAnother(); err != nil {
		t.Fatalf("a person's tab counted: %v", err)
	}
	c.tabs = append(c.tabs, &tabEntry{isOwn: true})
	if _, err := (&Visit{Caller: c}).TabFor(t.Context(), "", cdp.BlankURL, true); !fault.Is(err, fault.TooLarge) {
		t.Fatalf("one tab too many gave %v", err)
	}
}
