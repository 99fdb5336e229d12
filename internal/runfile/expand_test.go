package runfile

import (
	"strings"
	"testing"
)

func TestAValueStaysTextInEachKindOfArgument(t *testing.T) {
	for _, row := range [][4]string{
		{"script", `'Hi ${v}'`, "'+x()+'", `'Hi "\u0027\u002bx\u0028\u0029\u002b\u0027"'`},
		{"script", "${both}.length + `${1}` + $${v}", "b", "\"ab\".length + `${1}` + ${v}"},
		{"gone", `list > listitem "${v}"`, `Say "hi"`, `list > listitem "Say \"hi\""`},
		{"gone", "${v}", "css=nothing", "error: read as a target"},
		{"target", `listitem "${v}" > button "Del"`, " ", "error: is empty"},
		{"target", `button "A" > text "${v}"`, `"`, `button "A" > text "\""`},
		{"url", "http://a.test/${v}/x?q=${v}", "b/c?d&e", "http://a.test/b%2Fc%3Fd&e/x?q=b%2Fc%3Fd%26e"},
		{"url", "http://a.test/${v}/delete", "..", "error: only dots"},
		{"url", "http://a.test${v}/", "@evil.test", "error: first /"},
		{"keys", "${v}", "Enter", "error: may only stand"},
		{"text", "${loop}", "", "error: defined by itself"},
	} {
		known := scope{"v": {value: row[2], isData: true}, "both": {value: "a${v}", isTemplate: true}, "loop": {value: "${loop}", isTemplate: true}}
		got, err := known.expand(row[0], row[1], nil)
		if reason, isRefused := strings.CutPrefix(row[3], "error: "); isRefused != (err != nil) || (err == nil && got != row[3]) || (err != nil && !strings.Contains(err.Error(), reason)) {
			t.Errorf("%s = %s with %q gave %s, %v", row[0], row[1], row[2], got, err)
		}
	}
}
