package transcript

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

// FuzzTranscript takes any bytes as a chat's file, and any words as the next question.
func FuzzTranscript(f *testing.F) {
	const header = `{"version":1,"id":"a","owner":"script","created":1}` + "\n"
	for _, seed := range []string{
		"", "\n", header, header[:20], `{"version":2}` + "\n", header + `{"kind":"user","text":"torn`, header + "null\n[]\n\x00\n" + `{"n":-4,"kind":"tool","text":"a\rb"}`,
		header + `{"kind":"user","text":"Hi","attachments":[{"kind":"page","url":"https://a.example","text":"x"}]}` + "\n" +
			`{"kind":"assistant","model":"m","calls":[{"id":"1","name":"browser_click","arguments":"{}"}]}` + "\n" + `{"kind":"tool","call":"1","steps":[{}]}` + "\n",
	} {
		f.Add([]byte(seed), "Two\nlines")
	}
	f.Fuzz(func(t *testing.T, file []byte, words string) {
		store := &Store{shelf: &memory{sessions: map[string][]byte{"a": append([]byte{}, file...)}}}
		summaries, err := store.List()
		if err != nil || len(summaries) != 1 || summaries[0].ID != "a" || strings.ContainsAny(summaries[0].Title, "\n\r") {
			t.Fatalf("it is listed as %+v (%v)", summaries, err)
		}
		session, err := store.Open("a")
		if err != nil {
			if session.Version <= version {
				t.Fatalf("only a newer format may fail to open: %v", err)
			}
			return
		}
		before, _ := session.Entries(0, session.End())
		for _, entry := range before {
			if alone, _ := session.Entries(entry.N, entry.N+1); len(alone) != 1 || !reflect.DeepEqual(alone[0], entry) {
				t.Fatalf("entry %d is %+v alone, and %+v among all", entry.N, alone, entry)
			}
		}
		if text, err := RunFile(before); (err == nil) == (text == "") || !strings.HasPrefix(Markdown(summaries[0], before, true), "# ") {
			t.Fatalf("it doesn't export: %q, %v", text, err)
		}

		added, err := session.Append(Entry{Kind: Question, Text: strings.ToValidUTF8(words, "")})
		if err != nil {
			t.Fatal(err)
		}
		reopened, err := store.Open("a")
		if err != nil {
			t.Fatal(err)
		}
		after, _ := reopened.Entries(0, reopened.End())
		got, _ := json.Marshal(after)
		if want, _ := json.Marshal(append(before, added)); !bytes.Equal(got, want) {
			t.Fatalf("after one more question it holds %s, not %s", got, want)
		}
	})
}
