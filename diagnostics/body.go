package diagnostics

import (
	"regexp"
	"strings"
)

var (
	formEncoded    = regexp.MustCompile(`^[\w.%\[\]-]+=\S*$`)
	multipartField = regexp.MustCompile(`name="([^"]*)"\r\n\r\n([^\r]*)`)
	valuedTag      = regexp.MustCompile(`(?i)<(input|meta)\b[^>]*>`)
	valueAttribute = regexp.MustCompile(`(?i)\b(value|content)\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)`)
	namedValue     = regexp.MustCompile(`"(?:name|key)"\s*:\s*"([^"]*)"\s*,\s*"value"\s*:\s*"((?:[^"\\]|\\.)*)`)
	xmlElement     = regexp.MustCompile(`<([\w:]+)>[^<]+</`)
	sensitiveTag   = regexp.MustCompile(`(?i)hidden|cc-|one-time`)
)

// Body is Log for what a request or a response carries, which may also be a form, HTML or XML.
func (r *Redactor) Body(text string) string {
	if text == "" {
		return ""
	}
	if formEncoded.MatchString(text) {
		return r.Tokens(r.Message("?" + text)[1:])
	}
	for _, pair := range []*regexp.Regexp{multipartField, namedValue} {
		text = pair.ReplaceAllStringFunc(text, func(field string) string {
			if parts := pair.FindStringSubmatch(field); isCredentialName(parts[1]) {
				return strings.TrimSuffix(field, parts[2]) + Hidden
			}
			return field
		})
	}
	if strings.Contains(text, "<") {
		text = valuedTag.ReplaceAllStringFunc(text, func(tag string) string {
			if rest := valueAttribute.ReplaceAllString(tag, ""); isCredentialName(rest) || sensitiveTag.MatchString(rest) {
				return valueAttribute.ReplaceAllString(tag, `$1="`+Hidden+`"`)
			}
			return tag
		})
		text = xmlElement.ReplaceAllStringFunc(text, func(element string) string {
			if name := element[1:strings.IndexByte(element, '>')]; isCredentialName(name) {
				return "<" + name + ">" + Hidden + "</"
			}
			return element
		})
	}
	return r.Log(text)
}

// isCredentialHeader reports whether a header, named in lower case, holds a credential.
func isCredentialHeader(name string) bool {
	// These only speak of credentials.
	if strings.HasPrefix(name, "access-control-") || name == "www-authenticate" {
		return false
	}
	return isCredentialName(name) || strings.HasSuffix(name, "-key") || name == "sec-websocket-protocol"
}
