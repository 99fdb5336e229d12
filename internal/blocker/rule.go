package blocker

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
)

// Kind is a set of the kinds of request, and of what else an exception can be about.
type Kind uint16

// The kinds of request.
const (
	Other Kind = 1 << iota
	Script
	Image
	Stylesheet
	Font
	Media
	Frame
	Fetch
	Ping
	Socket
	Object
	// The rest are asked about a document, to see which exceptions hold in it.
	wholePage
	hiding
	genericHiding
	specificHiding

	anyRequest = wholePage - 1
)

// Kinds holds the names that options give them.
var Kinds = map[string]Kind{
	"other": Other, "script": Script, "image": Image, "stylesheet": Stylesheet, "css": Stylesheet, "font": Font, "media": Media,
	"subdocument": Frame, "frame": Frame, "xmlhttprequest": Fetch, "xhr": Fetch, "ping": Ping, "beacon": Ping, "websocket": Socket, "object": Object,
}

var exceptionKinds = map[string]Kind{
	"document": wholePage, "doc": wholePage, "elemhide": hiding, "ehide": hiding,
	"generichide": genericHiding, "ghide": genericHiding, "specifichide": specificHiding, "shide": specificHiding,
}

// errUnused marks a rule that is well formed, but does something that this blocker doesn't.
var errUnused = errors.New("not used")

func unused(format string, args ...any) error {
	return fmt.Errorf("%w: "+format, append([]any{errUnused}, args...)...)
}

// rule is a line about requests.
type rule struct {
	line, pattern string
	// expression stands in for the pattern of a /regular expression/, which then holds text that any match must have.
	expression func() *regexp.Regexp
	// These are lists as the line gives them, parted by |.
	domains, spared, methods string
	kinds                    Kind

	atHost, atStart, atEnd, matchesCase           bool
	firstParty, thirdParty, isException, isStrong bool
}

func parseRule(line string) (*rule, error) {
	r := &rule{line: line}
	r.pattern, r.isException = strings.CutPrefix(line, "@@")
	if at := strings.LastIndexByte(r.pattern, '$'); at >= 0 && !isExpression(r.pattern) {
		if err := r.readOptions(r.pattern[at+1:]); err != nil {
			return nil, err
		}
		r.pattern = r.pattern[:at]
	} else {
		r.kinds = anyRequest
	}
	if isExpression(r.pattern) {
		return r, r.readExpression(r.pattern[1 : len(r.pattern)-1])
	}
	if strings.ContainsAny(r.pattern, " \t<>") {
		return nil, errors.New("no address has a space or an angle bracket")
	}
	if r.pattern, r.atHost = strings.CutPrefix(r.pattern, "||"); !r.atHost {
		r.pattern, r.atStart = strings.CutPrefix(r.pattern, "|")
	}
	r.pattern, r.atEnd = strings.CutSuffix(r.pattern, "|")
	if !r.matchesCase {
		r.pattern = strings.ToLower(r.pattern)
	}
	if len(strings.Trim(r.pattern, "*^")) < 3 && r.domains == "" && !r.isException && !r.atHost && r.kinds&(Script|Image|Stylesheet) != 0 {
		return nil, errors.New("it would block nearly everything on every site")
	}
	return r, nil
}

func isExpression(pattern string) bool {
	return len(pattern) > 2 && pattern[0] == '/' && pattern[len(pattern)-1] == '/'
}

func (r *rule) readExpression(source string) error {
	if !r.matchesCase {
		source = "(?i)" + source
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return unused("a regular expression that needs backtracking, or is malformed")
	}
	r.pattern, r.expression = "", sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
	for _, part := range tree.Sub {
		if tree.Op == syntax.OpConcat && part.Op == syntax.OpLiteral && len(part.Rune) > len(r.pattern) {
			r.pattern = strings.ToLower(string(part.Rune))
		}
	}
	return nil
}

func (r *rule) readOptions(options string) error {
	var excluded Kind
	namesKinds := false
	for option := range strings.SplitSeq(options, ",") {
		name, value, _ := strings.Cut(option, "=")
		name, isNegated := strings.CutPrefix(strings.ToLower(name), "~")
		switch kind := Kinds[name] | exceptionKinds[name]; {
		case kind != 0 || name == "popup" || name == "popunder":
			if isNegated {
				excluded |= kind
			} else {
				r.kinds, namesKinds = r.kinds|kind, true
			}
		case name == "third-party" || name == "3p":
			r.thirdParty, r.firstParty = !isNegated, isNegated
		case name == "first-party" || name == "1p":
			r.thirdParty, r.firstParty = isNegated, !isNegated
		case (name == "domain" || name == "from") && !strings.Contains(value, "/") && value != "":
			r.domains = strings.ToLower(value)
		case name == "denyallow":
			r.spared = strings.ToLower(value)
		case name == "method":
			r.methods = strings.ToLower(value)
		case name == "match-case":
			r.matchesCase = true
		case name == "important":
			r.isStrong = true
		case name == "all" || name == "reason" || strings.Trim(name, "_") == "":
		case (name == "redirect" || name == "rewrite") && !r.isException:
			// The request is blocked, and gets no stand-in.
		default:
			return unused("the option %.30q", name)
		}
	}
	if !namesKinds {
		r.kinds = anyRequest
	}
	if r.kinds &^= excluded; !r.isException {
		r.kinds &= anyRequest
	}
	if r.kinds == 0 {
		return unused("it is about pages or popups, which always open")
	}
	return nil
}

// host returns the one host name that the pattern consists of, if it does.
func (r *rule) host() (string, bool) {
	host, isWhole := strings.CutSuffix(r.pattern, "^")
	return host, isWhole && r.atHost && !r.atEnd && r.expression == nil && isHostName(host)
}

func isHostName(text string) bool {
	for i := range len(text) {
		if c := text[i]; (!isWordByte(c) || c == '%') && c != '.' && c != '-' && c != '_' {
			return false
		}
	}
	return text != "" && text[0] != '.' && text[len(text)-1] != '.'
}

// isWordByte is for text in lower case.
func isWordByte(c byte) bool {
	return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '%'
}

func (r *rule) matches(q *query) bool {
	switch {
	case r.kinds&q.Kind == 0:
	case !r.fitsAddress(q):
	case r.domains != "" && !listAdmits(r.domains, q.document.isUnder):
	case r.spared != "" && listAdmits(r.spared, q.target.isUnder):
	case r.methods != "" && !listAdmits(r.methods, func(method string) bool { return strings.EqualFold(method, q.Method) }):
	case (r.thirdParty || r.firstParty) && r.thirdParty != q.isThirdParty():
	default:
		return true
	}
	return false
}

// listAdmits reads a|b|~c: one of the plain entries must hold, if there are any, and none of the others.
func listAdmits(list string, holds func(string) bool) bool {
	needsOne, hasOne := false, false
	for entry := range strings.SplitSeq(list, "|") {
		if entry, isNegated := strings.CutPrefix(entry, "~"); !isNegated {
			needsOne, hasOne = true, hasOne || holds(entry)
		} else if holds(entry) {
			return false
		}
	}
	return hasOne || !needsOne
}

func (r *rule) fitsAddress(q *query) bool {
	address := q.lowered
	if r.expression != nil {
		return strings.Contains(address, r.pattern) && r.expression().MatchString(q.URL)
	}
	if r.matchesCase {
		address = q.URL
	}
	if !r.atHost {
		return fits(r.pattern, address, r.atStart, r.atEnd)
	}
	for domain := range q.target.domains {
		if fits(r.pattern, address[q.hostEnd-len(domain):], true, r.atEnd) {
			return true
		}
	}
	return false
}

// fits matches a pattern in which * is anything, and ^ a separator or the end.
func fits(pattern, text string, atStart, atEnd bool) bool {
	// retry is the place in the pattern after the last *, and retryText where that has got to in the text.
	retry, retryText := 0, 0
	if atStart {
		retry = -1
	}
	for p, t := 0, 0; ; {
		switch {
		case p == len(pattern) && (!atEnd || t == len(text)):
			return true
		case p < len(pattern) && pattern[p] == '*':
			p++
			retry, retryText = p, t
		case p < len(pattern) && pattern[p] == '^' && t == len(text):
			p++
		case p < len(pattern) && t < len(text) && (pattern[p] == text[t] || (pattern[p] == '^' && isSeparator(text[t]))):
			p, t = p+1, t+1
		case retry < 0 || retryText >= len(text):
			return false
		default:
			retryText++
			p, t = retry, retryText
		}
	}
}

func isSeparator(c byte) bool {
	return !isWordByte(c) && (c < 'A' || c > 'Z') && c != '_' && c != '-' && c != '.'
}
