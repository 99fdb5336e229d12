package guards

import (
	"net/url"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/origin"
)

const signIn = "sign-in"

// sensitiveKinds recognise a page by its address. Its fields are looked at separately, and its prose
// never: a page that mentions a bank is not a bank.
var sensitiveKinds = []struct {
	kind    string
	domains []string
	// words mark a host that has one between its dots or hyphens, and segments a path.
	words, segments []string
}{
	{
		kind:    "password manager",
		domains: []string{"1password.com", "1password.eu", "bitwarden.com", "bitwarden.eu", "lastpass.com", "dashlane.com", "keepersecurity.com", "nordpass.com", "pass.proton.me", "passwords.google.com"},
		words:   []string{"vault", "vaultwarden", "passwords"},
	},
	{
		kind:     signIn,
		domains:  []string{"okta.com", "auth0.com", "onelogin.com", "duosecurity.com", "appleid.apple.com", "myaccount.google.com"},
		words:    []string{"login", "signin", "sso", "auth", "oauth", "accounts", "idp"},
		segments: []string{"login", "log-in", "signin", "sign-in", "sign_in", "logon", "sso", "saml", "authorize", "2fa", "mfa", "wp-login.php"},
	},
	{
		kind: "banking",
		domains: []string{
			"chase.com", "wellsfargo.com", "bankofamerica.com", "citi.com", "capitalone.com", "americanexpress.com", "schwab.com", "fidelity.com",
			"vanguard.com", "hsbc.com", "hsbc.co.uk", "barclays.co.uk", "natwest.com", "santander.com", "ing.com", "ing.de", "sparkasse.de",
			"revolut.com", "wise.com", "n26.com", "monzo.com", "coinbase.com", "binance.com", "kraken.com",
		},
		words: []string{"bank", "banking", "onlinebanking", "ebanking", "netbanking", "banque", "banco"},
	},
	{
		kind:    "payment",
		domains: []string{"paypal.com", "venmo.com", "cash.app", "klarna.com", "adyen.com", "dashboard.stripe.com", "js.stripe.com", "braintreegateway.com"},
		words:   []string{"pay", "payment", "payments", "checkout", "billing", "wallet"},
	},
	{
		kind:    "health",
		domains: []string{"healthcare.gov", "kaiserpermanente.org", "nhsapp.service.nhs.uk", "doctolib.fr", "doctolib.de", "zocdoc.com"},
		words:   []string{"mychart", "patient", "patients", "patientportal", "myhealth", "health"},
	},
	{kind: "intranet", words: []string{"intranet"}},
}

// sensitiveByAddress returns the kind of sensitive page that an address marks, or "".
func sensitiveByAddress(site origin.Origin, rawURL string) string {
	words := strings.FieldsFunc(site.Host, func(r rune) bool { return r == '.' || r == '-' })
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasSuffix(word, "bank") }) {
		words = append(words, "bank")
	}
	var segments []string
	if parsed, err := url.Parse(rawURL); err == nil {
		segments = strings.Split(strings.ToLower(parsed.Path), "/")
	}
	for _, known := range sensitiveKinds {
		if slices.ContainsFunc(known.domains, site.Under) || shareAny(words, known.words) || shareAny(segments, known.segments) {
			return known.kind
		}
	}
	return ""
}

func shareAny(a, b []string) bool {
	return slices.ContainsFunc(a, func(each string) bool { return slices.Contains(b, each) })
}
