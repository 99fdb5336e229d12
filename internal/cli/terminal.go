package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/report"
)

// askOnTerminal puts each card to the person at the terminal, one at a time, until the context ends.
func askOnTerminal(ctx context.Context, consent *guards.Consent, progress *report.Progress) {
	typed := make(chan string)
	go func() {
		defer close(typed)
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			typed <- strings.ToLower(strings.TrimSpace(lines.Text()))
		}
	}()
	asked := ""
	for unheard := typed; ; {
		state, changed := consent.State()
		if !slices.ContainsFunc(state.Cards, func(card guards.Card) bool { return card.ID == asked }) {
			if asked = ""; len(state.Cards) > 0 {
				asked, unheard = state.Cards[0].ID, typed
			}
			progress.Ask(questionOf(state))
		}
		select {
		// What is typed while no card is open answers none.
		case line, isOpen := <-unheard:
			answer := map[string]string{"y": "approve", "yes": "approve", "o": "ordinary"}[line]
			if asked != "" && (answer == "" || consent.Decide(asked, answer, "") != nil) {
				_ = consent.Decide(asked, "deny", "")
			}
			if !isOpen {
				unheard = nil
			}
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

// questionOf words the first card, if there is one.
func questionOf(state guards.State) string {
	if len(state.Cards) == 0 {
		return ""
	}
	card := state.Cards[0]
	var out strings.Builder
	for _, caller := range state.Callers {
		if caller.ID == card.Caller {
			fmt.Fprintf(&out, "%s asks, on %s:\n", printable(caller.Name), card.Origin)
		}
	}
	for _, step := range card.Steps {
		fmt.Fprintf(&out, "  %s\n", printable(strings.Join(strings.Fields(step.Action+" "+step.Element+" "+step.To+" "+step.Link), " ")))
		for line := range strings.Lines(step.Text) {
			fmt.Fprintf(&out, "    %s\n", printable(strings.TrimSuffix(line, "\n")))
		}
	}
	if card.OffersOrdinary {
		return out.String() + "Approve? [y]es, also later [o]rdinary steps, or [N]o: "
	}
	return out.String() + "Approve? [y]es or [N]o: "
}

// printable keeps a page's words from steering the terminal.
func printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
