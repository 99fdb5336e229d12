package blocker

import (
	"errors"
	"slices"
	"strings"
)

// Generic holds the selectors that are for every site.
type Generic struct {
	// Bare holds those that are one id or one class, as nearly all are: sorted, and between commas.
	Bare   string   `json:"bare"`
	Others []string `json:"others"`
}

// Cover is what is done inside the documents of one host.
type Cover struct {
	Host string `json:"host"`
	// Generic is nil where none of it applies, and Except lists its selectors that don't.
	Generic   *Generic `json:"-"`
	Except    []string `json:"except"`
	Selectors []string `json:"selectors"`
	// Scriptlets each hold a name in hook/scriptlets.js, and then its arguments.
	Scriptlets [][]string `json:"-"`
}

// cosmetic is a line about the elements or scripts of some sites.
type cosmetic struct {
	// notOn is the line's whole list of domains, if some are negated.
	notOn, body string
	isException bool
}

type cosmetics struct {
	generic  Generic
	bare     []string
	byDomain map[string][]*cosmetic
}

const scriptletStart = "+js("

// splitCosmetic returns no marker for a line about requests.
func splitCosmetic(line string) (domains, marker, body string) {
	start := strings.IndexByte(line, '#')
	if start < 0 || strings.ContainsAny(line[:start], "|$^") && line[0] != '/' {
		return "", "", ""
	}
	rest := strings.TrimLeft(line[start+1:], "@?$%")
	if !strings.HasPrefix(rest, "#") {
		return "", "", ""
	}
	return line[:start], line[start : len(line)-len(rest)+1], strings.TrimSpace(rest[1:])
}

func (c *cosmetics) addCosmetic(domains, marker, body string, tally *Tally) (err error) {
	if strings.ContainsAny(domains, "/>") {
		return unused("a pattern in place of a domain")
	}
	bodies, count := []string{body}, &tally.Elements
	switch {
	case strings.Contains(marker, "%"):
		return unused("a list's own script")
	case strings.Contains(marker, "$"):
		bodies, err = snippetsAsScriptlets(body)
		count = &tally.Scriptlets
	case strings.HasPrefix(body, scriptletStart):
		bodies[0], err = canonicalScriptlet(body)
		count = &tally.Scriptlets
	default:
		bodies[0], err = checkSelector(body)
	}
	isException := strings.Contains(marker, "@")
	if err == nil && count == &tally.Scriptlets && !isException && !namesASite(domains) {
		err = unused("a scriptlet for every site")
	}
	if err != nil {
		return err
	}
	*count++
	for _, body := range bodies {
		c.file(strings.ToLower(domains), body, isException)
	}
	return nil
}

func namesASite(domains string) bool {
	return slices.ContainsFunc(strings.Split(domains, ","), func(domain string) bool { return domain != "" && domain != "*" && domain[0] != '~' })
}

// file puts a rule under each of its domains. An exception for every site goes under "".
func (c *cosmetics) file(domains, body string, isException bool) {
	isGeneric := domains == "" || !namesASite(domains)
	switch {
	case !isGeneric:
	case isException:
		c.byDomain[""] = append(c.byDomain[""], &cosmetic{body: body, isException: true})
		return
	case isBareSelector(body):
		c.bare = append(c.bare, body)
	default:
		c.generic.Others = append(c.generic.Others, body)
	}
	if domains == "" {
		return
	}
	own := &cosmetic{body: body, isException: isException || isGeneric}
	if !isGeneric && strings.Contains(domains, "~") {
		own.notOn = strings.ReplaceAll(domains, ",", "|")
	}
	for domain := range strings.SplitSeq(domains, ",") {
		if domain, isNegated := strings.CutPrefix(strings.TrimSpace(domain), "~"); isNegated == isGeneric {
			c.byDomain[domain] = append(c.byDomain[domain], own)
		}
	}
}

func (c *cosmetics) finish() {
	slices.Sort(c.bare)
	c.generic.Bare, c.bare = ","+strings.Join(c.bare, ",")+",", nil
}

func isBareSelector(selector string) bool {
	isLetter := func(r rune) bool { return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r == '_' }
	return len(selector) > 1 && (selector[0] == '#' || selector[0] == '.') && isLetter(rune(selector[1])) &&
		!strings.ContainsFunc(selector[1:], func(r rune) bool { return !isLetter(r) && r != '-' && (r < '0' || r > '9') })
}

// procedural are the operators that other blockers add to CSS, and work out with script.
var procedural = []string{
	":-abp-", ":has-text(", ":contains(", ":matches-", ":min-text-length(", ":others(", ":remove(", ":remove-", ":style(", ":upward(", ":watch-attr(", ":xpath(",
}

// checkSelector refuses what could do more than hide: a list mustn't get to write styles, which can load addresses.
func checkSelector(selector string) (string, error) {
	if strings.Contains(selector, ":") {
		selector = strings.ReplaceAll(selector, ":-abp-has(", ":has(")
		if i := slices.IndexFunc(procedural, func(operator string) bool { return strings.Contains(selector, operator) }); i >= 0 {
			return "", unused("the operator %s", strings.TrimSuffix(procedural[i], "("))
		}
	}
	switch {
	case selector == "":
		return "", errors.New("it has no selector")
	case selector[0] == '^':
		return "", unused("a rule that rewrites HTML")
	case strings.ContainsAny(selector, "{}") || strings.Contains(selector, "/*") || selector[0] == '@':
		return "", unused("a selector with styles or a comment")
	}
	return selector, nil
}

// cover adds what the lists do in a document.
func (e *Engine) cover(document string, into *Cover) {
	if e.exceptionFor(document, wholePage|hiding) != "" {
		return
	}
	at := hostOf(document)
	var bodies, excepted []string
	for _, name := range append(slices.Collect(at.names), "") {
		for _, each := range e.byDomain[name] {
			switch {
			case each.notOn != "" && !listAdmits(each.notOn, at.isUnder):
			case each.isException:
				excepted = append(excepted, each.body)
			case !slices.Contains(bodies, each.body):
				bodies = append(bodies, each.body)
			}
		}
	}
	if e.exceptionFor(document, genericHiding) == "" {
		into.Generic, into.Except = &e.generic, excepted
	}
	hidesOwn := e.exceptionFor(document, specificHiding) == ""
	for _, body := range bodies {
		call, isScriptlet := strings.CutPrefix(body, scriptletStart)
		switch {
		case slices.Contains(excepted, body):
		case isScriptlet && !slices.Contains(excepted, scriptletStart):
			into.Scriptlets = append(into.Scriptlets, strings.Split(call, argumentGap))
		case !isScriptlet && hidesOwn:
			into.Selectors = append(into.Selectors, body)
		}
	}
}
