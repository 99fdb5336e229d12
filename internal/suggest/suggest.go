// Package suggest words the hint that follows a misspelt name.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Closest returns the known name that was most likely meant, or "".
func Closest(given string, known []string) string {
	given = strings.ToLower(given)
	best, bestDistance := "", len(given)/3+2
	for _, name := range known {
		lower := strings.ToLower(name)
		distance := levenshtein.ComputeDistance(given, lower)
		if len(given) > 2 && len(lower) > 2 && (strings.Contains(lower, given) || strings.Contains(given, lower)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance && distance < len(lower) {
			best, bestDistance = name, distance
		}
	}
	return best
}

// Hint proposes the closest name or, if none is close, lists them all.
func Hint(given string, known []string) string {
	if closest := Closest(given, known); closest != "" {
		return fmt.Sprintf("Did you mean %q?", closest)
	}
	return "Use one of: " + strings.Join(known, ", ") + "."
}
