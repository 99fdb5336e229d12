package diagnostics

import (
	"slices"
	"strings"

	"github.com/tabwarden/tabwarden/cdp"
)

// inheritedPrefixes cover the properties that an element takes from its ancestors.
var inheritedPrefixes = []string{"color", "font", "line-height", "letter-spacing", "text-align", "text-transform", "white-space", "visibility", "cursor", "direction", "pointer-events"}

// ExplainRules words the rules for an element, in order of precedence, marking each declaration that lost.
func (r *Records) ExplainRules(rules []cdp.Rule) string {
	applies := func(rule cdp.Rule, declaration cdp.Declaration) bool {
		return rule.Depth == 0 || slices.ContainsFunc(inheritedPrefixes, func(prefix string) bool { return strings.HasPrefix(declaration.Name, prefix) })
	}
	type position struct{ rule, declaration int }
	winners := map[string]position{}
	for i, rule := range rules {
		for j, declaration := range slices.Backward(rule.Declarations) {
			for _, longhand := range declaration.Longhands {
				held, isHeld := winners[longhand]
				outranks := isHeld && declaration.IsImportant && rules[held.rule].Depth == rule.Depth && !rules[held.rule].Declarations[held.declaration].IsImportant
				if declaration.IsValid && applies(rule, declaration) && (!isHeld || outranks) {
					winners[longhand] = position{i, j}
				}
			}
		}
	}
	var lines []string
	for i, rule := range rules {
		var parts []string
		for j, declaration := range rule.Declarations {
			text := declaration.Name + ": " + oneLine(declaration.Value, 100)
			hasWon := slices.ContainsFunc(declaration.Longhands, func(longhand string) bool {
				held, isHeld := winners[longhand]
				return isHeld && held == position{i, j}
			})
			switch {
			case rule.IsBrowser && declaration.Name != "display":
			case hasWon:
				parts = append(parts, text)
			case rule.Depth > 0 || rule.IsBrowser:
			case !declaration.IsValid:
				parts = append(parts, text+" (invalid)")
			default:
				parts = append(parts, text+" (overridden)")
			}
		}
		if len(parts) > 0 {
			lines = append(lines, r.ruleHead(rule)+" { "+strings.Join(parts, "; ")+" }")
		}
	}
	return strings.Join(lines, "\n")
}

func (r *Records) ruleHead(rule cdp.Rule) string {
	head := rule.Condition + oneLine(rule.Selector, 100)
	switch {
	case rule.Selector == "":
		head = "style attribute"
	case rule.IsBrowser:
		head += " (browser)"
	case rule.Place.URL != "":
		head += " (" + r.place(rule.Place) + ")"
	}
	if rule.Depth > 0 {
		return "inherited from " + head
	}
	return head
}
