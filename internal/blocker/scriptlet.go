package blocker

import (
	"errors"
	"slices"
	"strings"
)

// argumentGap parts the words of a scriptlet as it is kept. No line holds one.
const argumentGap = "\n"

// scriptlets gives the names that lists have for each function of hook/scriptlets.js. The "trusted" ones, which
// would let a list put anything into a page, are left out on purpose.
var scriptlets = map[string][]string{
	"abortOnRead":     {"abort-on-property-read", "aopr"},
	"abortOnWrite":    {"abort-on-property-write", "aopw"},
	"abortScript":     {"abort-current-script", "acs", "abort-current-inline-script", "acis"},
	"abortOnStack":    {"abort-on-stack-trace", "aost"},
	"setConstant":     {"set-constant", "set", "override-property-read"},
	"noTimeout":       {"no-setTimeout-if", "nostif", "prevent-setTimeout", "setTimeout-defuser"},
	"noInterval":      {"no-setInterval-if", "nosiif", "prevent-setInterval", "setInterval-defuser"},
	"noListener":      {"addEventListener-defuser", "aeld", "prevent-addEventListener", "prevent-listener"},
	"noWindowOpen":    {"no-window-open-if", "nowoif", "prevent-window-open", "window.open-defuser"},
	"noFetch":         {"no-fetch-if", "prevent-fetch"},
	"noXHR":           {"no-xhr-if", "prevent-xhr"},
	"noEval":          {"noeval", "noeval-if", "prevent-eval-if"},
	"pruneJSON":       {"json-prune"},
	"removeAttribute": {"remove-attr", "ra"},
	"removeClass":     {"remove-class", "rc"},
	"removeText":      {"remove-node-text", "rmnt"},
	"setCookie":       {"set-cookie"},
	"setLocalItem":    {"set-local-storage-item"},
	"setSessionItem":  {"set-session-storage-item"},
}

// mostArguments names those whose further arguments narrow a rule. Without them it would do more than its author meant.
var mostArguments = map[string]int{"noListener": 2, "pruneJSON": 2, "removeText": 2, "setConstant": 2}

// canonicalScriptlet spells +js(name, argument…) in one way, so that an exception matches under any of its names.
func canonicalScriptlet(body string) (string, error) {
	inner, isClosed := strings.CutSuffix(body[len(scriptletStart):], ")")
	if !isClosed {
		return "", errors.New("the scriptlet's bracket isn't closed")
	}
	if inner == "" {
		// As an exception, it stands for all.
		return scriptletStart, nil
	}
	return scriptletOf(splitWords(inner, ','))
}

// snippetsAsScriptlets reads Adblock Plus's own form: name argument…; name argument…
func snippetsAsScriptlets(body string) (bodies []string, err error) {
	for snippet := range strings.SplitSeq(body, ";") {
		var scriptlet string
		if scriptlet, err = scriptletOf(splitWords(strings.TrimSpace(snippet), ' ')); err == nil {
			bodies = append(bodies, scriptlet)
		}
	}
	if bodies == nil {
		return nil, err
	}
	return bodies, nil
}

func scriptletOf(words []string) (string, error) {
	for function, names := range scriptlets {
		if slices.Contains(names, strings.TrimSuffix(words[0], ".js")) {
			if most, isBound := mostArguments[function]; isBound && len(words)-1 > most {
				return "", unused("%s with more than %d arguments", words[0], most)
			}
			return scriptletStart + strings.Join(append([]string{function}, words[1:]...), argumentGap), nil
		}
	}
	return "", unused("the scriptlet %.40q", words[0])
}

// splitWords parts text at a separator that is neither escaped nor inside a word in quotes.
func splitWords(text string, separator byte) (words []string) {
	for {
		text = strings.TrimLeft(text, " ")
		if len(text) > 2 && strings.IndexByte("'\"`", text[0]) >= 0 {
			word, rest, isClosed := strings.Cut(text[1:]+string(separator), text[:1]+string(separator))
			if isClosed && word != "" {
				if words, text = append(words, word), strings.TrimSuffix(rest, string(separator)); rest == "" {
					return words
				}
				continue
			}
		}
		end := 0
		for end < len(text) && (text[end] != separator || (end > 0 && text[end-1] == '\\')) {
			end++
		}
		words = append(words, strings.ReplaceAll(strings.TrimSpace(text[:end]), `\`+string(separator), string(separator)))
		if end == len(text) {
			return words
		}
		text = text[end+1:]
	}
}
