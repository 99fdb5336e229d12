package actions

import (
	"regexp"
	"regexp/syntax"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/outline"
)

const (
	largestArguments = 1 << 20
	deepestArguments = 32
	largestPattern   = 4000
	// largestText bounds what is kept of one result for its cursor.
	largestText = 16 << 20
)

// CheckSize refuses arguments that are past the limits.
func (a Arguments) CheckSize() error {
	size := 0
	for name, value := range a {
		if size += len(name) + len(value); size > largestArguments {
			return fault.New(fault.TooLarge, "the arguments may be %d MiB at most.", largestArguments>>20)
		}
		var seen outline.Outline
		if seen.Add(value); seen.Depth > deepestArguments {
			return fault.New(fault.TooLarge, "an argument may be nested %d deep at most.", deepestArguments)
		}
	}
	return nil
}

// refuseIfTooDeep words the overflow of a page script's stack as the limit that it is: trying again can't help.
func refuseIfTooDeep(failure *fault.Error) *fault.Error {
	if failure.Code == fault.Stale && stackOverflow.MatchString(failure.Quote) {
		return fault.New(fault.TooLarge, "the page's elements are nested too deep to be read. Give a css= target inside them.")
	}
	return failure
}

var stackOverflow = regexp.MustCompile(`^Uncaught (\(in promise\) )?RangeError: Maximum call stack`)

// checkPattern refuses a regular expression that would take minutes to match, which a short one with repeats can.
func checkPattern(text string) error {
	size := len(text)
	if parsed, err := syntax.Parse(text, syntax.Perl); err == nil && size <= largestPattern {
		if program, err := syntax.Compile(parsed.Simplify()); err == nil {
			size = len(program.Inst)
		}
	}
	if size > largestPattern {
		return fault.New(fault.TooLarge, "a pattern may be %d characters at most, with its repeats written out.", largestPattern)
	}
	return nil
}
