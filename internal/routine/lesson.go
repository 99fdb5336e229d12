package routine

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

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
	// These are an email address, and a word or a spaced-out number with digits in it.
	candidate = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`[^\s@/<(]+@[\pL\d.-]+\pL|[\pL\d_-]*\d(?: \d\d|\.\d{3}|[\pL\d_-])*|[A-Za-z_-]{20,}`)
	})
	place    = regexp.MustCompile(` #\d+$`)
	digit    = regexp.MustCompile(`\d`)
	ordinary = regexp.MustCompile(`^(?:(?:19|20)\d\d|[A-Z]?(?:[a-z]{1,21}[_-]+)*[a-z]{0,21}|[A-Z_-]+)$`)
	// gaps are what pages put between typed words when they repeat them.
	gaps = regexp.MustCompile(`[\s+_-]+`)
)

func isIdentifier(word string) bool {
	digits := len(digit.FindAllString(word, -1))
	return strings.Contains(word, "@") || !ordinary.MatchString(word) && (digits >= 4 || (digits >= 2 && len(word) >= 8) || len(word) >= 16)
}

// teacher makes a lesson of a recording.
type teacher struct {
	Lesson
	// names holds the parameter that each text was last given, and typed finds the texts that were typed.
	names map[string]string
	typed *regexp.Regexp
}

func keyOf(text string) string {
	return strings.TrimSpace(gaps.ReplaceAllString(strings.ToLower(text), " "))
}

// Lesson returns what has been recorded so far. redact hides the named secrets.
func (r *Recording) Lesson(redact func(string) string) Lesson {
	site, _ := origin.Of(r.start)
	t := teacher{Lesson: Lesson{Origin: site.String(), Parameters: []runfile.Parameter{}, Warnings: append([]string{}, r.warnings...)}, names: map[string]string{}}
	var texts []string
	for _, each := range r.deeds {
		if key := keyOf(each.Text); key != "" {
			texts = append(texts, strings.ReplaceAll(regexp.QuoteMeta(key), " ", gaps.String()))
		}
	}
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	t.typed = regexp.MustCompile(`(?i)` + cmp.Or(strings.Join(texts, "|"), `[^\s\S]`))
	// Each typing has a parameter of its own, which also stands for its text in the steps before it.
	deeds := append([]deed{{Do: "navigate", URL: r.start}}, r.deeds...)
	parameters := make([]string, len(deeds))
	for i, each := range deeds {
		if strings.TrimSpace(each.Text) != "" {
			about := strings.Join(strings.Fields(t.generalize(redact(each.Field), func(kept string) string { return kept }, func(_, _ string) string { return "" })), " ")
			parameters[i] = t.newParameter(slugOf(about, "_", "text"), cmp.Or(about, "The text to type"))
			t.names[keyOf(each.Text)] = cmp.Or(t.names[keyOf(each.Text)], parameters[i])
		}
	}
	for i, each := range deeds {
		each.Target, each.To = redact(each.Target), redact(each.To)
		step := t.stepOf(each, parameters[i])
		if each.Among > 1 {
			// With one more or fewer, the same place would be another element.
			alike := runfile.Step{Do: "expect", Arguments: map[string]any{"target": place.ReplaceAllString(step.Text("target"), ""), "count": each.Among}}
			t.Steps = append(t.Steps, LessonStep{alike, alike.String()})
		}
		t.Steps = append(t.Steps, LessonStep{step, lineOf(step, map[string]string{"site": t.Origin})})
		if parameters[i] != "" {
			t.names[keyOf(each.Text)] = parameters[i]
		}
	}
	return t.Lesson
}

// newParameter adds one, and returns the reference to it.
func (t *teacher) newParameter(base, about string) string {
	name, label := base, about
	isTaken := func(each runfile.Parameter) bool { return each.Name == name }
	for count := 2; name == "site" || name == "page" || slices.ContainsFunc(t.Parameters, isTaken); count++ {
		name, label = fmt.Sprintf("%s_%d", base, count), fmt.Sprintf("%s (%d)", about, count)
	}
	t.Parameters = append(t.Parameters, runfile.Parameter{Name: name, About: label})
	return "${" + name + "}"
}

// parameterIn returns the function that gives a typed text or an identifier its parameter.
func (t *teacher) parameterIn(where string) func(text, key string) string {
	return func(text, key string) string {
		if t.names[key] == "" && strings.Contains(text, "@") {
			t.names[key] = t.newParameter("email", "The email address in "+where)
		} else if t.names[key] == "" {
			t.names[key] = t.newParameter("id", "The number or code in "+where)
		}
		return t.names[key]
	}
}

// generalize has replace spell the typed texts and the identifiers in some of a page's words, and keep the rest.
func (t *teacher) generalize(text string, keep func(string) string, replace func(text, key string) string) string {
	spans := slices.DeleteFunc(t.typed.FindAllStringIndex(text, -1), func(at []int) bool {
		// A typed "a" is not in "Save", nor a typed "2" in "Step 2".
		isShort := at[1]-at[0] < 3 && at[1]-at[0] < len(text)
		return isShort || wordEnd.MatchString(text[:at[0]]) || wordStart.MatchString(text[at[1]:])
	})
	spans = append(spans, slices.DeleteFunc(candidate().FindAllStringIndex(text, -1), func(at []int) bool { return !isIdentifier(text[at[0]:at[1]]) })...)
	slices.SortFunc(spans, func(a, b []int) int { return a[0] - b[0] })
	var out strings.Builder
	copied := 0
	for i := 0; i < len(spans); i++ {
		// Spans that overlap go as one.
		start, end := spans[i][0], spans[i][1]
		for ; i+1 < len(spans) && spans[i+1][0] < end; i++ {
			end = max(end, spans[i+1][1])
		}
		out.WriteString(keep(text[copied:start]) + replace(text[start:end], keyOf(text[start:end])))
		copied = end
	}
	return out.String() + keep(text[copied:])
}

var wordEnd, wordStart = regexp.MustCompile(`[\pL\d]$`), regexp.MustCompile(`^[\pL\d]`)

func (t *teacher) target(target string) string {
	return runfile.QuotedName.ReplaceAllStringFunc(target, func(quoted string) string {
		var name string
		_ = json.Unmarshal([]byte(quoted), &name)
		return `"` + t.generalize(name, func(kept string) string {
			return runfile.Literal(strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(kept))
		}, t.parameterIn("a name on the page")) + `"`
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
			parts[i] = t.generalize(part, url.PathEscape, t.parameterIn("the page's address"))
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

func (t *teacher) stepOf(d deed, typed string) runfile.Step {
	arguments := map[string]any{}
	for name, text := range map[string]string{"target": t.target(d.Target), "to": t.target(d.To), "keys": d.Keys, "action": d.Action, "value": d.Value} {
		if text != "" {
			arguments[name] = text
		}
	}
	switch {
	case d.URL != "":
		arguments["url"] = t.address(d.URL)
	case d.Sensitive != "":
		arguments["secret"] = slugOf(d.Sensitive, "_", "secret")
	case d.Do == "type" || typed != "":
		arguments["text"] = typed
	case d.Do == "upload":
		arguments["paths"] = []any{t.newParameter("file", "The file to upload, in the workspace")}
	case d.Do == "select":
		var values []any
		for _, value := range d.Values {
			values = append(values, t.generalize(value, runfile.Literal, t.parameterIn("an option")))
		}
		arguments["values"] = values
	case d.Count > 1:
		arguments["count"] = d.Count
	}
	if d.Appends {
		arguments["append"] = true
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
	if !site.IsWeb() || len(l.Steps) < 2 || len(l.Steps) > 2*mostDeeds+1 || !strings.HasPrefix(l.Steps[0].Text("url"), "${site}") {
		return nil, fault.New(fault.BadInput, "a routine opens its page, and has at least one step after that.")
	}
	vars := map[string]string{"site": site.String(), "page": strings.TrimPrefix(l.Steps[0].Text("url"), "${site}")}
	file := &runfile.File{Name: name, Origin: "${site}", Vars: vars, Steps: []runfile.Step{{Do: "navigate", Arguments: map[string]any{"url": "${site}${page}"}}}}
	for _, step := range l.Steps[1:] {
		file.Steps = append(file.Steps, step.Step)
	}
	written := file.TOML()
	file.Parameters = slices.DeleteFunc(l.Parameters, func(each runfile.Parameter) bool {
		return slugOf(each.Name, "", "") == "" || !strings.Contains(written, "${"+each.Name+"}")
	})
	return file, nil
}
