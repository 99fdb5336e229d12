package actions

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

const longestTrail = 500

// repeatable are the tools whose successful calls make up a trail.
var repeatable = strings.Fields("navigate tabs click type set select press hover scroll drag upload dialog wait emulate evaluate")

// footprint is what is noted of a step before it changes the page.
type footprint struct {
	// targets are those of its elements, in the order in which it named them.
	targets []string
	page    string
	// secret is the kind of sensitive field that it went to, if any.
	secret string
}

// keepsTrail is false by default, as wording a target costs each step a look at the page.
func (c *call) keepsTrail() bool {
	return !c.isInRun && (c.session.alwaysKeepsTrail || c.session.guard.IsOn(guards.Routines))
}

func (c *call) noteElement(ctx context.Context, tab *guards.Handle, element cdp.Element) {
	if c.footprint != nil {
		target, _ := tab.LastingTarget(ctx, element)
		c.footprint.targets = append(c.footprint.targets, target)
	}
}

// tracing runs a step's work and, if it succeeds, adds it to the trail with lasting targets in place of its own.
func (c *call) tracing(do string, arguments Arguments, work func() error) error {
	if !c.keepsTrail() || c.visit.IsRehearsing() || !slices.Contains(repeatable, do) {
		return work()
	}
	c.footprint = &footprint{}
	noted := c.footprint
	defer func() { c.footprint = nil }()
	if err := work(); err != nil {
		return err
	}
	if taken, isRepeatable := noted.step(do, arguments, c.visit.Redactor().Text); isRepeatable {
		c.taken = append(c.taken, taken)
		c.session.addToTrail(taken)
	}
	return nil
}

func (f *footprint) step(do string, given Arguments, redact func(string) string) (runfile.Taken, bool) {
	arguments := map[string]any{}
	for name, raw := range given {
		var value any
		_ = json.Unmarshal(raw, &value)
		if text, isText := value.(string); isText {
			value = redact(text)
		}
		// Some models fill in every argument.
		if isEmpty := slices.Contains([]string{"null", "[]", `""`, "0", "false"}, string(raw)); name != "tab" && (!isEmpty || name == "accept" || name == "value" || (name == "text" && do != "wait")) {
			arguments[name] = value
		}
	}
	for i, name := range []string{"target", "to"}[:min(2, len(f.targets))] {
		if f.targets[i] != "" {
			arguments[name] = redact(f.targets[i])
			delete(arguments, "x")
			delete(arguments, "y")
		}
	}
	taken := runfile.Taken{Step: runfile.Step{Do: do, Arguments: arguments}, Page: redact(f.page)}
	switch {
	case taken.Text("secret") != "":
		delete(arguments, "text")
	case f.secret != "" && (do == "select" || (do == "press" && taken.Text("keys") != "Enter")):
		return taken, false
	case (do == "type" || do == "set") && (f.secret != "" || taken.Text("text")+taken.Text("value") == diagnostics.Hidden):
		taken.Do, arguments["secret"] = "type", strings.NewReplacer(" ", "_", "-", "_").Replace(cmp.Or(f.secret, "password"))
		delete(arguments, "text")
		delete(arguments, "value")
	}
	if do == "tabs" {
		taken.Step = runfile.Step{Do: "navigate", Arguments: map[string]any{"url": taken.Text("url")}}
		return taken, arguments["action"] == "open" && taken.Text("url") != ""
	}
	return taken, arguments["approval"] == nil
}

func (s *Session) addToTrail(taken runfile.Taken) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trail = append(s.trail[max(0, len(s.trail)-longestTrail+1):], taken)
	if s.learning != nil {
		s.learning.taken = append(s.learning.taken, taken)
	}
}

func (s *Session) takenSteps() []runfile.Taken {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.trail)
}
