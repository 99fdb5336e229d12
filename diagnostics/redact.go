package diagnostics

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Hidden stands in for a value that may not be shown.
const Hidden = "[hidden]"

// shortestFieldValue is the length below which a value is too common to hide wherever it appears.
const shortestFieldValue = 6

// Redactor hides named secrets, the values of sensitive fields and credential-like values.
type Redactor struct {
	secrets     []string
	fieldValues []string
	everywhere  []string
	// inText and inLogs replace values wherever they stand.
	inText, inLogs func(string) string
}

// NewRedactor returns a redactor that hides these named secrets, in the spellings that pages give them.
func NewRedactor(secrets []string) *Redactor {
	return (&Redactor{secrets: secrets}).WithFieldValues(nil)
}

// WithFieldValues returns a redactor that also hides what password, card and code fields have held.
// A plain word is hidden only in logs and URLs, or a password such as "password" would garble every page.
func (r *Redactor) WithFieldValues(values []string) *Redactor {
	long := slices.DeleteFunc(slices.Clone(values), func(value string) bool { return len(value) < shortestFieldValue })
	unusual := slices.DeleteFunc(slices.Clone(long), func(value string) bool {
		return !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	})
	everywhere := slices.Concat(r.secrets, unusual)
	return &Redactor{r.secrets, values, everywhere, hiding(everywhere), hiding(slices.Concat(r.secrets, long))}
}

// Values lists what Text hides wherever it stands.
func (r *Redactor) Values() []string {
	return r.everywhere
}

func hiding(secrets []string) func(string) string {
	var spellings []string
	for _, secret := range secrets {
		quoted, _ := json.Marshal(secret)
		inQuery := url.QueryEscape(secret)
		inJSON := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(secret)
		spellings = append(spellings, secret, inQuery, url.PathEscape(secret), html.EscapeString(secret), inJSON, string(quoted[1:len(quoted)-1]),
			strings.ReplaceAll(inQuery, "+", "%20"), base64.RawStdEncoding.EncodeToString([]byte(secret)),
			// As forms and encodeURIComponent spell it.
			strings.NewReplacer("%2A", "*", "~", "%7E").Replace(inQuery),
			strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(inQuery))
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var pairs []string
	for _, spelling := range slices.Compact(spellings) {
		if spelling != "" {
			pairs = append(pairs, spelling, Hidden)
		}
	}
	if len(pairs) == 0 {
		return func(text string) string { return text }
	}
	return strings.NewReplacer(pairs...).Replace
}

// Known hides the values that the redactor has been told of.
func (r *Redactor) Known(text string) string {
	return r.inText(text)
}

// Text hides named secrets, and the credentials in any URL that the text holds.
func (r *Redactor) Text(text string) string {
	return hideUserInfo(r.hideParameters(r.inText(text), 0))
}

// Message is Text for a page's dialogs and titles, which are short and often quote a field.
func (r *Redactor) Message(text string) string {
	return r.Text(r.inLogs(text))
}

var (
	fieldName      = regexp.MustCompile(`([\w-]+)\\?["']?\s*[:=]\s*`)
	fieldValue     = regexp.MustCompile(`^("(?:[^"\\]|\\.)*"?|\\".*?\\"|'[^']*'|(?i:bearer |basic |token |digest |negotiate )?[^\s,;&})"']+)`)
	cookieHeader   = regexp.MustCompile(`(?i)(cookie["']?\s*:\s*["']?)[^\n"']+`)
	bareCredential = regexp.MustCompile(`\b((?i:bearer) )[\w.~+/=-]{8,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`)
)

// Log is Text for what programs write, where credentials also stand in headers, fields and tokens.
// Prose would lose too much to it.
func (r *Redactor) Log(text string) string {
	text = r.Tokens(cookieHeader.ReplaceAllString(r.inLogs(text), "${1}"+Hidden))
	var out strings.Builder
	copied := 0
	for _, at := range fieldName.FindAllStringSubmatchIndex(text, -1) {
		if start := at[1]; start >= copied && isCredentialName(text[at[2]:at[3]]) {
			if length := valueLength(text[start:]); length > 0 {
				out.WriteString(text[copied:start] + Hidden)
				copied = start + length
			}
		}
	}
	return out.String() + text[copied:]
}

// Tokens is Text that also hides what is a credential by its form alone.
func (r *Redactor) Tokens(text string) string {
	if text = r.Text(text); strings.Contains(text, "eyJ") || strings.Contains(strings.ToLower(text), "bearer") {
		return bareCredential.ReplaceAllString(text, "${1}"+Hidden)
	}
	return text
}

// valueLength measures the value that a text starts with. A list or an object counts whole.
func valueLength(text string) int {
	if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return len(fieldValue.FindString(text))
	}
	depth, isQuoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case isQuoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}

var (
	nameWords = regexp.MustCompile(`[A-Z]?[a-z]+|[A-Z]+`)
	// credentialParts mark a name as a credential's wherever they stand in it, and credentialWords only as a word.
	credentialParts = []string{"token", "secret", "password", "passwd", "passphrase", "passcode", "apikey", "accesskey", "privatekey", "credential", "signature", "authorization", "sessionid", "sessid", "cardnumber", "samlresponse", "assertion", "csrf", "xsrf", "verifier", "recoverycode", "backupcode", "securitycode", "verificationcode"}
	credentialWords = []string{"auth", "pass", "pwd", "pw", "jwt", "otp", "totp", "cvv", "cvc", "csc", "pin", "sid", "session", "cookie", "bearer", "ccnum", "ccnumber"}
	// In a URL these are credentials too. Elsewhere they are ordinary words.
	credentialParameters = []string{"code", "key", "sig", "ticket", "card", "cc"}
)

// isCredentialName reports whether a header, field or parameter of this name is likely to hold a credential.
func isCredentialName(name string) bool {
	words := nameWords.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	joined := strings.Join(words, "")
	return slices.ContainsFunc(credentialParts, func(part string) bool { return strings.Contains(joined, part) }) ||
		slices.ContainsFunc(append(words, joined), func(word string) bool { return slices.Contains(credentialWords, word) })
}

func isNameByte(b byte) bool {
	return b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z' || b >= '0' && b <= '9' || strings.IndexByte(`_-.%[]\`, b) >= 0
}

// hideParameters goes from one "=" to the next, as a regular expression is too slow for a whole page.
func (r *Redactor) hideParameters(text string, nesting int) string {
	var out strings.Builder
	copied := 0
	for from := 0; ; {
		equals := strings.IndexByte(text[from:], '=')
		if equals < 0 {
			break
		}
		equals += from
		start := equals
		for start > from && isNameByte(text[start-1]) {
			start--
		}
		from = equals + 1
		if start == 0 || strings.IndexByte("?&#;", text[start-1]) < 0 {
			continue
		}
		end := len(text)
		if length := strings.IndexAny(text[from:], "&# \t\n\"<>)"); length >= 0 {
			end = from + length
		}
		name, _ := url.QueryUnescape(strings.ReplaceAll(text[start:equals], `\`, ""))
		if end > from && (isCredentialName(name) || slices.Contains(credentialParameters, strings.ToLower(name)) || r.isHiddenValue(text[from:end], nesting)) {
			out.WriteString(text[copied:from] + Hidden)
			copied, from = end, end
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// isHiddenValue knows a sensitive field's value, and looks into a parameter that is an encoded URL, as a redirect's is.
func (r *Redactor) isHiddenValue(value string, nesting int) bool {
	decoded, err := url.QueryUnescape(value)
	if err != nil || nesting > 2 || len(value) > 4096 {
		return false
	}
	return (len(decoded) > 2 && slices.Contains(r.fieldValues, decoded)) || (decoded != value && hideUserInfo(r.hideParameters(decoded, nesting+1)) != decoded)
}

var userInfo = regexp.MustCompile(`://[^\s/?#"]+@`)

func hideUserInfo(text string) string {
	if !strings.Contains(text, "@") {
		return text
	}
	return userInfo.ReplaceAllString(text, "://"+Hidden+"@")
}
