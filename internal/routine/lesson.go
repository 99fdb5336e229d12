package routine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

// Lesson is a recording with parameters in place of all that was typed and of every identifier; see docs/api.md.
type Lesson struct {
	Origin     string              `json:"origin"`
	Steps      []LessonStep        `json:"steps"`
	Parameters []runfile.Parameter `json:"parameters"`
	Warnings   []string            `json:"warnings"`
}

// LessonStep is a step and its words.
type LessonStep struct {
	runfile.Step
	Line string `json:"line"`
}

var (
	quotedName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// These are an email address, and a word or a spaced-out number with digits in it.
	candidate = regexp.MustCompile(`[^\s@/<(]+@[\pL\d.-]+\pL|[\pL\d_-]*\d(?:[ .]\d{3}|[\pL\d_-])*|[A-Za-z_-]{20,}`)
	digit     = regexp.MustCompile(`\d`)
	ordinary  = regexp.MustCompile(`^(?:(?:19|20)\d\d|[A-Z]?[a-z_-]+|[A-Z_-]+)$`)
)

func isIdentifier(word string) bool {
	digits := len(digit.FindAllString(word, -1))
	return !ordinary.MatchString(word) && (digits >= 4 || (digits >= 2 && len(word) >= 8) || len(word) >= 16)
}

// teacher makes a lesson of a recording.
type teacher struct {
	Lesson
	// names holds the parameter of each text, by its lower case, and typed finds those that were typed.
	names map[string]string
	typed *regexp.Regexp
}

// Lesson returns what has been recorded so far. redact hides the named secrets.
func (r *Recording) Lesson(redact func(string) string) Lesson {
	site, _ := origin.Of(r.start)
	t := teacher{Lesson: Lesson{Origin: site.String(), Parameters: []runfile.Parameter{}, Warnings: append([]string{}, r.warnings...)}, names: map[string]string{}}
	var texts []string
	for _, each := range r.deeds {
		if text := strings.TrimSpace(each.Text); text != "" {
			texts = append(texts, regexp.QuoteMeta(text))
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	t.typed = regexp.MustCompile(`(?i)` + cmp.Or(strings.Join(texts, "|"), `[^\s\S]`))
	for _, each := range r.deeds {
		if strings.TrimSpace(each.Text) != "" {
			about := strings.Join(strings.Fields(candidate.ReplaceAllString(t.typed.ReplaceAllString(redact(each.Field), ""), "")), " ")
			t.parameterFor(each.Text, Slug(about, "_", "text"), cmp.Or(about, "The text to type"))
		}
	}
	for _, each := range append([]deed{{Do: "navigate", URL: r.start}}, r.deeds...) {
		each.Target, each.To = redact(each.Target), redact(each.To)
		step := t.stepOf(each)
		t.Steps = append(t.Steps, LessonStep{step, lineOf(step, map[string]string{"site": t.Origin})})
	}
	return t.Lesson
}

func (t *teacher) parameterFor(text, base, about string) string {
	key := strings.ToLower(strings.TrimSpace(text))
	if t.names[key] == "" {
		name, label := base, about
		isTaken := func(each runfile.Parameter) bool { return each.Name == name }
		for count := 2; name == "site" || name == "page" || slices.ContainsFunc(t.Parameters, isTaken); count++ {
			name, label = fmt.Sprintf("%s_%d", base, count), fmt.Sprintf("%s (%d)", about, count)
		}
		t.names[key], t.Parameters = name, append(t.Parameters, runfile.Parameter{Name: name, About: label})
	}
	return "${" + t.names[key] + "}"
}

// generalize puts parameters in place of the typed texts and identifiers in some of a page's words. keep spells the rest.
func (t *teacher) generalize(text, where string, keep func(string) string) string {
	var out strings.Builder
	copied := 0
	replace := func(start, end int, base, about string) {
		out.WriteString(keep(text[copied:start]) + t.parameterFor(text[start:end], base, about))
		copied = end
	}
	replaceIdentifiers := func(end int) {
		from := copied
		for _, at := range candidate.FindAllStringIndex(text[from:end], -1) {
			if word := text[from+at[0] : from+at[1]]; strings.Contains(word, "@") {
				replace(from+at[0], from+at[1], "email", "The email address in "+where)
			} else if isIdentifier(word) {
				replace(from+at[0], from+at[1], "id", "The number or code in "+where)
			}
		}
	}
	for _, at := range t.typed.FindAllStringIndex(text, -1) {
		// A typed "a" is not in "Save".
		if wordEnd.MatchString(text[:at[0]]) || wordStart.MatchString(text[at[1]:]) {
			continue
		}
		replaceIdentifiers(at[0])
		replace(at[0], at[1], "text", "The text to type")
	}
	replaceIdentifiers(len(text))
	return out.String() + keep(text[copied:])
}

var wordEnd, wordStart = regexp.MustCompile(`[\pL\d]$`), regexp.MustCompile(`^[\pL\d]`)

func (t *teacher) target(target string) string {
	return quotedName.ReplaceAllStringFunc(target, func(quoted string) string {
		var name string
		_ = json.Unmarshal([]byte(quoted), &name)
		return `"` + t.generalize(name, "a name on the page", func(kept string) string {
			return runfile.Literal(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(kept))
		}) + `"`
	})
}

// address keeps a URL's path and route, and of its query only what is plain.
func (t *teacher) address(raw string) string {
	parsed, err := url.Parse(raw)
	if err != nil {
		return "${site}/"
	}
	general := func(path string) string {
		parts := strings.Split(path, "/")
		for i, part := range parts {
			parts[i] = t.generalize(part, "the page's address", url.PathEscape)
		}
		return strings.Join(parts, "/")
	}
	address := "${site}" + general(parsed.Path)
	var pairs []string
	for pair := range strings.SplitSeq(parsed.RawQuery, "&") {
		if plainPair.MatchString(pair) && !t.typed.MatchString(pair) {
			pairs = append(pairs, pair)
		} else if pair != "" && !slices.Contains(t.Warnings, queryWarning) {
			t.Warnings = append(t.Warnings, queryWarning)
		}
	}
	if pairs != nil {
		address += "?" + strings.Join(pairs, "&")
	}
	if route, _, _ := strings.Cut(parsed.Fragment, "?"); strings.HasPrefix(strings.TrimPrefix(route, "!"), "/") {
		address += "#" + strings.Replace(general(route), "%21", "!", 1)
	}
	return address
}

const queryWarning = "A part of an address after the ? was left out, as it may identify you."

var plainPair = regexp.MustCompile(`^(?i:page|tab|view|sort|order|lang|action|mode|type|section|filter|status)=[a-zA-Z_-]{0,16}\d{0,2}$`)

func (t *teacher) stepOf(d deed) runfile.Step {
	arguments := map[string]any{}
	for name, text := range map[string]string{"target": t.target(d.Target), "to": t.target(d.To), "keys": d.Keys, "action": d.Action} {
		if text != "" {
			arguments[name] = text
		}
	}
	switch {
	case d.URL != "":
		arguments["url"] = t.address(d.URL)
	case d.Sensitive != "":
		arguments["secret"] = Slug(d.Sensitive, "_", "secret")
	case strings.TrimSpace(d.Text) != "":
		arguments["text"] = t.parameterFor(d.Text, "", "")
	case d.Do == "type":
		arguments["text"] = ""
	case d.Do == "upload":
		arguments["paths"] = []any{t.parameterFor("\x00"+d.Target, "file", "The file to upload, in the workspace")}
	case d.Do == "select":
		var values []any
		for _, value := range d.Values {
			values = append(values, t.generalize(value, "an option", runfile.Literal))
		}
		arguments["values"] = values
	case d.Count > 1:
		arguments["count"] = d.Count
	}
	if d.Submit {
		arguments["submit"] = true
	}
	if d.Do == "dialog" {
		arguments["accept"] = d.Accept
	}
	return runfile.Step{Do: d.Do, Arguments: arguments}
}

// File returns the routine of a lesson that the person has reviewed, with only the parameters that its steps still use.
func (l Lesson) File(name string) (*runfile.File, error) {
	site, _ := origin.Of(l.Origin)
	name = strings.Join(strings.Fields(name), " ")
	if name == "" || len(name) > 200 {
		return nil, fault.New(fault.BadInput, "give the routine a name, of 200 bytes at most.")
	}
	if !site.IsWeb() || len(l.Steps) < 2 || len(l.Steps) > mostDeeds+1 || !strings.HasPrefix(l.Steps[0].Text("url"), "${site}") {
		return nil, fault.New(fault.BadInput, "a routine opens its page, and has at least one step after that.")
	}
	vars := map[string]string{"site": site.String(), "page": strings.TrimPrefix(l.Steps[0].Text("url"), "${site}")}
	file := &runfile.File{Name: name, Origin: "${site}", Vars: vars, Steps: []runfile.Step{{Do: "navigate", Arguments: map[string]any{"url": "${site}${page}"}}}}
	for _, step := range l.Steps[1:] {
		file.Steps = append(file.Steps, step.Step)
	}
	written := file.TOML()
	file.Parameters = slices.DeleteFunc(l.Parameters, func(each runfile.Parameter) bool {
		return Slug(each.Name, "", "") == "" || !strings.Contains(written, "${"+each.Name+"}")
	})
	return file, nil
}
