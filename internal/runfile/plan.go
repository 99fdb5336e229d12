package runfile

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/tomlfile"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	mostSteps      = 10_000
	defaultTimeout = 5000
	longestTimeout = 40_000
)

// Call is a step with its values filled in, as a tool is asked to run it.
type Call struct {
	Do   string         `json:"do"`
	With map[string]any `json:"with"`
	// Origin, if set, is the one that the page and the element must be on.
	Origin string `json:"origin"`
	// TimeoutMS is how long it is tried again while the page isn't ready for it.
	TimeoutMS int64 `json:"timeout_ms"`
	// Captures asks for just the page's text of the result or, given Match, the first group of that in it.
	Captures bool   `json:"captures"`
	Match    string `json:"match"`
	// IsSilent spares a step that succeeds the look at what it changed.
	IsSilent bool `json:"silent"`
	// InHurry says that it is silent input, and that more input to the same tab follows.
	InHurry bool `json:"hurry"`
}

// Plan is a file with its includes taken in, and every step checked.
type Plan struct {
	Path, Name string
	// Names holds every variable and parameter that it knows.
	Names map[string]bool
	steps []planned
}

type planned struct {
	Step
	file  *File
	index int
	scope scope
	// origin is a template.
	origin string
}

func (p planned) at(keys ...any) tomlfile.Path {
	return append(tomlfile.Path{"step", p.index}, keys...)
}

// Len is the number of steps.
func (p *Plan) Len() int {
	return len(p.steps)
}

type planner struct {
	*Plan
	values map[string]string
	check  func(Call) error
	// captured holds a stand-in for each value that the steps so far capture.
	captured scope
}

// Plan gives the file's variables and parameters their values, and has check judge each step before any is run.
func (f *File) Plan(values map[string]string, check func(Call) error) (*Plan, error) {
	p := planner{&Plan{Path: f.source.Name, Name: f.Name, Names: map[string]bool{}}, values, check, scope{}}
	return p.Plan, p.add(f, scope{}, "", nil)
}

// add plans a file's steps. What is given to it, by --var or by the file that includes it, beats its own [vars].
func (p planner) add(f *File, given scope, site string, includers []string) error {
	own := scope{}
	for name, value := range f.Vars {
		own[name] = variable{value: value, isTemplate: true}
	}
	for name, value := range p.values {
		if _, isVar := own[name]; isVar || includers == nil {
			own[name] = variable{value: value}
		}
	}
	maps.Copy(own, given)
	var missing error
	for _, each := range f.Parameters {
		value, isGiven := own[each.Name]
		if _, isCaptured := p.captured[each.Name]; !isGiven && !isCaptured {
			missing = errors.Join(missing, f.mistake(tomlfile.Path{"parameters", each.Name}, "the parameter %s (%s) has no value. Give it one, as with --var %[1]s=TEXT.", each.Name, each.About))
		}
		value.isData = true
		own[each.Name], p.Names[each.Name] = value, true
	}
	if missing != nil {
		return missing
	}
	for _, found := range reference.FindAllStringSubmatch(f.source.Text, -1) {
		p.Names[found[1]] = true
	}
	if f.Origin != "" {
		site = f.Origin
		expanded, err := own.expand("", site, nil)
		if parsed, _ := origin.Of(expanded); err != nil || !parsed.IsWeb() {
			return f.mistake(tomlfile.Path{"origin"}, `origin must come to one such as "https://shop.example".`)
		}
	}
	for i, step := range f.Steps {
		each := planned{step, f, i, own, site}
		if step.Do == Include {
			if err := p.include(each, includers); err != nil {
				return err
			}
		} else if err := p.addStep(each); err != nil {
			return f.mistake(each.at(blamed(step, err)), "%s", fault.Sentence(err))
		}
	}
	return nil
}

func (p planner) addStep(each planned) error {
	if len(p.steps) == mostSteps {
		return fmt.Errorf("a run has %d steps at most", mostSteps)
	}
	call, err := each.call(p.captured, func(text string) string { return text })
	if err == nil {
		err = p.check(call)
	}
	if name := each.Text("as"); name != "" {
		p.captured[name] = variable{value: "x", isData: true}
	}
	p.steps = append(p.steps, each)
	return err
}

// blamed returns the key of a step that an error is most likely about.
func blamed(step Step, err error) string {
	message, key, earliest := err.Error(), "do", len(err.Error())
	for name := range step.Arguments {
		mentions := []string{`\b` + regexp.QuoteMeta(name) + `\b`}
		if text := step.Text(name); text != "" {
			mentions = append(mentions, regexp.QuoteMeta(words.Quote(text)))
		}
		for _, found := range reference.FindAllStringSubmatch(fmt.Sprint(step.Arguments[name]), -1) {
			mentions = append(mentions, `variable "`+found[1]+`"`)
		}
		if at := regexp.MustCompile(strings.Join(mentions, "|")).FindStringIndex(message); at != nil && at[0] < earliest && !strings.Contains(message, "no tool") {
			key, earliest = name, at[0]
		}
	}
	return key
}

func (p planner) include(step planned, includers []string) error {
	from := step.file
	for name := range step.Arguments {
		if name != "file" && name != "vars" {
			return from.mistake(step.at(name), "include has no key %q. %s", name, suggest.Hint(name, []string{"file", "vars"}))
		}
	}
	if step.Text("file") == "" {
		return from.mistake(step.at("do"), `include needs a file, such as file = "login.toml".`)
	}
	path := filepath.FromSlash(strings.ReplaceAll(step.Text("file"), `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from.source.Name), path)
	}
	if includers = append(slices.Clip(includers), filepath.Clean(from.source.Name)); slices.Contains(includers, path) || len(includers) > 16 {
		return from.mistake(step.at("file"), "%s includes itself.", path)
	}
	included, err := Read(path)
	if err != nil {
		return from.mistake(step.at("file"), "%v", err)
	}
	given := maps.Clone(step.scope)
	if table, isGiven := step.Arguments["vars"]; isGiven {
		vars, err := from.namedTexts(step.at("vars"), table)
		if err != nil {
			return err
		}
		for name, value := range vars {
			// To pass a variable on under its own name changes nothing.
			if value != "${"+name+"}" {
				given[name] = variable{value: value, isTemplate: true}
			}
		}
	}
	return p.add(included, given, step.origin, includers)
}

// call fills a step's values in.
func (p planned) call(captured scope, fence func(string) string) (call Call, err error) {
	known := maps.Clone(p.scope)
	maps.Copy(known, captured)
	arguments := maps.Clone(p.Arguments)
	call = Call{Do: p.Do, TimeoutMS: defaultTimeout, Captures: arguments["as"] != nil, Match: p.Text("match")}
	if timeout, isGiven := arguments["timeout_ms"]; isGiven && p.Do != "wait" {
		var isNumber bool
		if call.TimeoutMS, isNumber = timeout.(int64); !isNumber || call.TimeoutMS < 0 || call.TimeoutMS > longestTimeout {
			return call, fmt.Errorf("timeout_ms must be a whole number from 0 to %d", longestTimeout)
		}
		delete(arguments, "timeout_ms")
	}
	if call.Captures && !validName.MatchString(p.Text("as")) {
		return call, errors.New("as must name a variable, in letters, digits and _")
	}
	if _, err := regexp.Compile(call.Match); err != nil || (arguments["match"] != nil && (call.Match == "" || !call.Captures)) {
		return call, errors.New(`match must be a regular expression in single quotes, in a step that has as: match = 'Order (\d+)'`)
	}
	delete(arguments, "as")
	delete(arguments, "match")
	expanded, err := known.expandValue("", arguments, fence)
	if err != nil {
		return call, err
	}
	call.With = expanded.(map[string]any)
	for _, name := range []string{"text", "gone", "url"} {
		if text, isGiven := call.With[name].(string); isGiven && (p.Do == "expect" || p.Do == "wait") && strings.TrimSpace(text) == "" {
			return call, fmt.Errorf("%s is empty, so it would prove nothing", name)
		}
	}
	if goal, _ := call.With["goal"].(string); p.Do == Prompt && (goal == "" || len(call.With) > 1 || call.Captures) {
		return call, errors.New(`a prompt has one key, as in goal = "Add the cheapest kettle to the cart"`)
	}
	call.Origin, err = known.expand("", p.origin, nil)
	return call, err
}
