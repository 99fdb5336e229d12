package routine

import (
	"encoding/json"
	"slices"
	"time"
)

const (
	mostDeeds = 200
	// navigationLag is how long after a deed a new page still counts as its effect.
	navigationLag = 2 * time.Second
)

// deed is one thing that the person did, as a11y/page/teach.js reports it. It holds what they typed, and is never stored.
type deed struct {
	Do, Target, To, Keys, URL, Action, Value string
	// Field is the name of what was typed into, and Sensitive its kind if its text was withheld.
	Text, Field, Sensitive string
	Values                 []string
	// Among is how many elements were alike, for a target that goes by its place.
	Count, Among int
	// Appends says that Text is what was added to a field's own, and IsNew that it starts a stretch of typing.
	Appends, IsNew bool
	// IsSure marks a navigation that no earlier deed can have caused.
	Accept, Submit, IsSure bool
	// Warning says what couldn't be recorded.
	Warning string

	at time.Time
}

// Recording gathers what the person does in teach mode.
type Recording struct {
	start    string
	deeds    []deed
	warnings []string
	latest   time.Time
}

// NewRecording returns a recording that starts at an address.
func NewRecording(url string) *Recording {
	return &Recording{start: url}
}

// Hear takes in a report, and folds it into the deeds before it where they are one step.
func (r *Recording) Hear(report string) {
	var next deed
	if json.Unmarshal([]byte(report), &next) != nil {
		return
	}
	lastIs := func(do string) bool {
		last := len(r.deeds) - 1
		return last >= 0 && r.deeds[last].Do == do && r.deeds[last].Target == next.Target && !r.deeds[last].Submit
	}
	drop := func(do string) {
		if lastIs(do) {
			r.deeds = r.deeds[:len(r.deeds)-1]
		}
	}
	isEffect := time.Since(r.latest) < navigationLag
	r.latest = time.Now()
	next.at = r.latest
	switch {
	case next.Warning != "":
		r.warn(next.Warning)
		return
	case next.Do == "navigate" && next.Action == "" && !next.IsSure && isEffect:
		return
	case next.Do == "press" && next.Keys == "Enter" && lastIs("type"):
		r.deeds[len(r.deeds)-1].Submit = true
		return
	case next.Do == "type" || next.Do == "select" || next.Do == "upload":
		if drop("click"); !next.Appends || !next.IsNew {
			drop(next.Do)
		}
	case next.IsSure:
		drop("navigate")
	case next.Count == 2:
		// Its two clicks have been reported too, the second perhaps under a name that the first has changed.
		for clicks := 0; clicks < 2 && len(r.deeds) > 0; r.deeds = r.deeds[:len(r.deeds)-1] {
			last := r.deeds[len(r.deeds)-1]
			if last.Do == "click" && last.Count < 2 && r.latest.Sub(last.at) < time.Second {
				clicks, next.Target = clicks+1, last.Target
			} else if last.Do != "hover" || clicks == 0 {
				break
			}
		}
	}
	if len(r.deeds) == mostDeeds {
		r.warn("Only the first 200 steps are kept.")
		return
	}
	r.deeds = append(r.deeds, next)
}

func (r *Recording) warn(words string) {
	if !slices.Contains(r.warnings, words) {
		r.warnings = append(r.warnings, words)
	}
}
