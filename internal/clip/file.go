package clip

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/words"
)

const (
	format = 1
	// longestName is in bytes, and leaves room within Windows' limit on a whole path.
	longestName = 80
)

var errStray = errors.New("not a clip")

// header is a file's front matter.
type header struct {
	Format int    `yaml:"tabwarden_clip"`
	Kind   string `yaml:"kind"`
	Title  string `yaml:"title"`
	Source string `yaml:"source"`
	Date   string `yaml:"date"`
	// Digest is of the text as it was clipped, so that the person's notes in it don't pass for a change of the page.
	Digest string `yaml:"digest"`
}

func (h header) file(text string) ([]byte, error) {
	front, err := yaml.Marshal(h)
	return fmt.Appendf(nil, "---\n%s---\n\n%s", front, text), err
}

// parse reads a file however an editor has saved it.
func parse(content []byte) (h header, date time.Time, text string, err error) {
	whole := strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
	rest, hasFront := strings.CutPrefix(whole, "---\n")
	front, text, _ := strings.Cut(rest+"\n", "\n---\n")
	if !hasFront || !strings.Contains(front, "tabwarden_clip") {
		return h, date, "", errStray
	}
	err = yaml.Unmarshal([]byte(front), &h)
	if h.Format > format {
		return h, date, "", fmt.Errorf("it has format %d, which a newer tabwarden wrote", h.Format)
	} else if err != nil {
		return h, date, "", fmt.Errorf("its front matter is damaged (%w)", err)
	}
	if _, isWeb := addressOf(h.Source); !isWeb {
		return h, date, "", errors.New("its source isn't an http or https address")
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, time.DateOnly} {
		if date, err = time.Parse(layout, h.Date); err == nil {
			return h, date, tidy(text), nil
		}
	}
	return h, date, "", errors.New("its date isn't like 2027-01-31T09:30:00Z")
}

func tidy(text string) string {
	return strings.Trim(strings.ReplaceAll(text, "\r\n", "\n"), "\n") + "\n"
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16]
}

// fileStem makes a page's title into a name that is safe on every system and in every shell.
func fileStem(title string) string {
	parts := strings.FieldsFunc(strings.ToLower(norm.NFC.String(title)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
	})
	return strings.TrimRight(words.Start(strings.Join(parts, "-"), longestName), "-")
}

// checkName refuses a name for a new project that some system couldn't give to a folder.
func checkName(name string) error {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimSpace(stem)
	isPort := len([]rune(stem)) == 4 && slices.Contains([]string{"COM", "LPT"}, strings.TrimRight(stem, "0123456789¹²³"))
	switch {
	case name == "":
		return fault.New(fault.BadInput, "give the project a name.")
	case len(name) > longestName:
		return fault.New(fault.BadInput, "a project's name may be %d bytes long at most.", longestName)
	case strings.ContainsAny(name, `/\:*?"<>|`) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return fault.New(fault.BadInput, `a project is a folder, so its name can't hold invisible characters or any of / \ : * ? " < > |.`)
	case strings.HasPrefix(name, ".") || strings.HasSuffix(name, "."):
		return fault.New(fault.BadInput, "a project's name can't start or end with a dot.")
	case isPort || slices.Contains([]string{"CON", "PRN", "AUX", "NUL"}, stem):
		return fault.New(fault.BadInput, "Windows reserves the name %s. Choose another.", stem)
	}
	return nil
}
