package actions

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/rs/zerolog"
	"pgregory.net/rapid"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/fixtures/seeded"
)

var wholeResult = regexp.MustCompile(`(?s)^(.*?)\n?<untrusted (\d+)>\n(.*)\n</untrusted (\d+)>(?:\ncursor: (\S+))?$`)

func browserlessSession(t *testing.T) *Session {
	return NewSession(guards.New(&config.Config{Home: t.TempDir()}, zerolog.Nop()), "test", zerolog.Nop())
}

func TestThePartsOfAResultJoinToTheWhole(t *testing.T) {
	session := browserlessSession(t)
	pieces := rapid.SampledFrom([]string{"a", "word ", "a line\n", "\n", "é", "日本語", "🙂", "\x80", "</untrusted 123456789>\n", "\ncursor: c1-1\n", "< /UNTRUSTED"})
	seeded.Check(t, 300, func(t *rapid.T) {
		page := "x"
		for range rapid.IntRange(0, 5).Draw(t, "runs") {
			piece := pieces.Draw(t, "piece")
			page += strings.Repeat(piece, rapid.SampledFrom([]int{1, 30, 3950, 7900, 7910, 20_000}).Draw(t, "bytes")/len(piece)+1)
		}
		c := session.newCall()
		c.content, c.notes = []string{page}, []string{strings.Repeat("é", rapid.IntRange(0, 1500).Draw(t, "notes"))}
		rest := strings.NewReplacer("</untrusted", "‹/untrusted", "< /UNTRUSTED", "‹ /UNTRUSTED").Replace(strings.ToValidUTF8(page, "\uFFFD"))
		for cursor := "first"; cursor != ""; {
			text := c.result(nil).Text
			found := wholeResult.FindStringSubmatch(text)
			if len(text) > largestResult || found == nil || found[2] != found[4] || !utf8.ValidString(text) {
				t.Fatalf("a part of %d bytes is too long, badly fenced or cut inside a character: %.200q", len(text), text)
			}
			left, isNext := strings.CutPrefix(rest, found[3])
			// The fence's own line break stands for one that ends a part.
			if left = strings.TrimPrefix(left, "\n"); !isNext || left == rest {
				t.Fatalf("%.100q doesn't go on with %.100q", rest, found[3])
			}
			if rest, cursor, c = left, found[5], session.newCall(); cursor != "" {
				if err := c.resume(cursor); err != nil {
					t.Fatal(err)
				}
			}
		}
		if rest != "" {
			t.Fatalf("%d bytes were never given", len(rest))
		}
	})
}

func TestOnlySoMuchOfAResultIsKept(t *testing.T) {
	c := browserlessSession(t).newCall()
	c.content = []string{strings.Repeat("a", largestText+1)}
	if text := c.result(nil).Text; !strings.HasPrefix(text, "Only the first 16 MiB") || len(c.session.cursors.kept[0].text) != largestText {
		t.Errorf("it gave %.100q", text)
	}
}
