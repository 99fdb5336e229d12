package routine

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestALessonHasParametersForTypedTextAndIdentifiers(t *testing.T) {
	typing := func(field, text string) deed {
		return deed{Do: "type", Target: `textbox "` + field + `"`, Field: field, Text: text}
	}
	click := func(name string) deed { return deed{Do: "click", Target: `link "` + name + `"`} }
	for want, deeds := range map[string][]deed{
		`click link "${find}"`:                    {typing("Find", "Blood  test\nresult"), click("blood test result")},
		"navigate https://a.test/${find}/${find}": {typing("Find", "red kettle"), {Do: "navigate", URL: "https://a.test/red+kettle/red-kettle?q=red", IsSure: true}},
		`click link "Mail ${email}"`:              {typing("Find", "ada"), click("Mail bob.ada@corp.example")},
		`click link "Call ${id} on ${id_2}"`:      {click("Call 06 12 34 56 78 on qwhzkdjeudhwiqoskdnfurty")},
		`click link "Report 2026, 41.90 EUR"`:     {click("Report 2026, 41.90 EUR")},
		`type ${nights} into textbox "Nights"`:    {typing("Adults", "2"), typing("Nights", "2")},
		`click link "Step 2 of Save"`:             {typing("Adults", "2"), typing("Initials", "Sav"), click("Step 2 of Save")},
		"/\nclick link \"Cart 0\" count=2":        {click("Cart 0"), {Do: "hover", Target: "list"}, click("Cart 1"), {Do: "click", Target: `link "Cart 1"`, Count: 2}},
	} {
		recording := NewRecording("https://a.test/")
		for _, each := range deeds {
			report, _ := json.Marshal(each)
			recording.Hear(string(report))
		}
		var lines []string
		for _, step := range recording.Lesson(func(text string) string { return text }).Steps {
			lines = append(lines, step.Line)
		}
		if got := strings.Join(lines, "\n"); !strings.HasSuffix(got, want) {
			t.Errorf("the lesson should end in %s, but is:\n%s", want, got)
		}
	}
}
