package transcript

import (
	"fmt"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/runfile"
)

// Markdown writes a chat out. withPages adds the text of its attachments and results.
func Markdown(summary Summary, entries []Entry, withPages bool) string {
	blocks := []string{"# " + summary.Title}
	addPage := func(text string) {
		if withPages && text != "" {
			// Indented, a page's text can't end the block and pass for the chat's own.
			blocks = append(blocks, "    "+strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(text))
		}
	}
	speaker := ""
	for _, entry := range entries {
		switch when := time.UnixMilli(entry.Time).Format(time.DateTime); entry.Kind {
		case Question:
			blocks, speaker = append(blocks, "## You, "+when, entry.Text), ""
			for _, each := range entry.Attachments {
				blocks = append(blocks, "Attached: "+code(each.Kind, each.Title, each.URL))
				addPage(each.Text)
			}
		case Answer:
			if entry.Model != speaker {
				blocks, speaker = append(blocks, "## "+entry.Model), entry.Model
			}
			blocks = append(blocks, entry.Text)
			for _, call := range entry.Calls {
				blocks = append(blocks, "Step: "+code(call.Name, call.Arguments))
			}
		case Result:
			if first, _, _ := strings.Cut(entry.Text, "\n"); entry.Code != "" && !withPages {
				blocks = append(blocks, "Failed: "+code(first))
			}
			addPage(entry.Text)
		default:
			blocks = append(blocks, fmt.Sprintf("(%s: %s)", entry.Kind, entry.Text))
		}
	}
	var out strings.Builder
	for _, block := range blocks {
		if block != "" {
			out.WriteString(block + "\n\n")
		}
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func code(parts ...string) string {
	return "`" + strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(parts, " "), "`", "'")), " ") + "`"
}

// RunFile writes out the steps that succeeded in a chat.
func RunFile(entries []Entry) (string, error) {
	var trail []runfile.Taken
	for _, entry := range entries {
		trail = append(trail, entry.Steps...)
	}
	if trail == nil {
		return "", fault.New(fault.BadInput, "the chat has taken no step in a page.")
	}
	return runfile.OfTrail(titleOf(entries[0]), trail).TOML(), nil
}
