package blocker

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

//go:embed starter/*.txt
var starter embed.FS

const (
	largestList   = 32 << 20
	builtIn       = "built in"
	downloadLimit = 2 * time.Minute
)

// List is a list that is in use, and where it came from.
type List struct {
	Name    string `json:"name"`
	Tier    string `json:"tier"`
	Source  string `json:"source"`
	Licence string `json:"licence"`
	// File is named after its content, so that no update changes a file that the settings still point at.
	File    string    `json:"file"`
	Rules   int       `json:"rules"`
	Updated time.Time `json:"updated,omitzero"`
}

// starterLists returns those that come with tabwarden.
func starterLists() (lists []List) {
	for _, tier := range Tiers {
		lists = append(lists, List{Name: "starter-" + tier, Tier: tier, Source: builtIn, Licence: "MIT", File: "starter/" + tier + ".txt"})
	}
	return lists
}

// Lists returns all lists, the built-in ones first.
func (b *Blocker) Lists() []List {
	lists := starterLists()
	for i, list := range lists {
		text, _ := b.textOf(list)
		_, tally := Compile(text)
		lists[i].Rules = tally.Rules()
	}
	return append(lists, b.Settings().Lists...)
}

func (b *Blocker) pathOf(list List) string {
	return filepath.Join(b.home, "filters", filepath.Base(list.File))
}

func (b *Blocker) textOf(list List) (string, error) {
	content, err := starter.ReadFile(list.File)
	if list.Source != builtIn {
		content, err = os.ReadFile(b.pathOf(list))
	}
	if err != nil {
		return "", fmt.Errorf("the filter list %s isn't used (%w). Run `tabwarden filters update %[1]s`", list.Name, err)
	}
	return string(content), nil
}

func isAddress(source string) bool {
	return strings.HasPrefix(source, "http://") || strings.HasPrefix(source, "https://")
}

// ShownSource leaves out of an address what could be a credential.
func (l List) ShownSource() string {
	if address, err := url.Parse(l.Source); err == nil && isAddress(l.Source) {
		return address.Scheme + "://" + address.Host + address.EscapedPath()
	}
	return l.Source
}

func open(ctx context.Context, source string) (io.ReadCloser, error) {
	if !isAddress(source) {
		return os.Open(source)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, errors.New("it is no valid address")
	}
	response, err := (&http.Client{Timeout: downloadLimit}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	}
	if response.StatusCode != http.StatusOK {
		return nil, errors.Join(fmt.Errorf("the server answered %d", response.StatusCode), response.Body.Close())
	}
	return response.Body, nil
}

// Load reads a list from a file or an address, and checks that it is one.
func Load(ctx context.Context, source string) (text string, tally Tally, err error) {
	shown := List{Source: source}.ShownSource()
	var content []byte
	from, err := open(ctx, source)
	if err == nil {
		defer from.Close()
		content, err = io.ReadAll(io.LimitReader(transform.NewReader(from, unicode.BOMOverride(transform.Nop)), largestList+1))
	}
	if err != nil {
		return "", tally, fmt.Errorf("can't read %s: %w", shown, err)
	}
	if len(content) > largestList {
		return "", tally, fault.New(fault.TooLarge, "%s is over %d MiB, the most that a list may be.", shown, largestList>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(content))
	if strings.HasPrefix(strings.TrimSpace(text), "<") || strings.Contains(text, "\x00") {
		return "", tally, fault.New(fault.BadInput, "%s is a web page or a binary file, not a filter list. Give the list's plain text.", shown)
	}
	_, tally = Compile(text)
	if mistakes := tally.Mistakes(); tally.Rules() == 0 || len(mistakes) > tally.Rules() {
		reason := "it has no rule that is used"
		if len(mistakes) > 0 {
			reason = fmt.Sprintf("line %d: %s", mistakes[0].Line, mistakes[0].Reason)
		}
		return "", tally, fault.New(fault.BadInput, "%s is no list in Adblock Plus syntax (%s). A host is blocked by a line such as ||ads.example^.", shown, reason)
	}
	return text, tally, nil
}

// Mistakes returns the lines that are no rules.
func (t Tally) Mistakes() []Flaw {
	return slices.DeleteFunc(slices.Clone(t.Flaws), func(flaw Flaw) bool { return !flaw.IsMistake })
}

// header returns the value of a line such as "! Title: …" at the top of a list.
func header(text string, names ...string) string {
	for line := range strings.Lines(text[:min(len(text), 4096)]) {
		name, value, _ := strings.Cut(line, ":")
		if line[0] == '!' && slices.Contains(names, strings.ToLower(strings.Trim(name, "! "))) {
			return strings.TrimSpace(value[:min(len(value), 200)])
		}
	}
	return ""
}

// Add stores a new list. What wanted leaves empty is taken from the list itself.
func (b *Blocker) Add(ctx context.Context, wanted List) (List, Tally, error) {
	if err := checkTier(cmp.Or(wanted.Tier, Tiers[0])); err != nil {
		return wanted, Tally{}, err
	}
	if !isAddress(wanted.Source) {
		wanted.Source, _ = filepath.Abs(wanted.Source)
	}
	return b.take(ctx, wanted, func(lists []List, added List) ([]List, error) {
		if slices.ContainsFunc(append(starterLists(), lists...), func(other List) bool { return other.Name == added.Name }) {
			return nil, fault.New(fault.BadInput, "there is a list named %s already. Update that, or give this one a --name.", added.Name)
		}
		return append(lists, added), nil
	})
}

// Update reads a list from its source again. If that fails, the stored copy stays.
func (b *Blocker) Update(ctx context.Context, name string) (List, Tally, error) {
	stored := b.Settings().Lists
	i, err := placeOf(stored, name)
	if err != nil {
		return List{}, Tally{}, err
	}
	return b.take(ctx, stored[i], func(lists []List, updated List) ([]List, error) {
		i, err := placeOf(lists, name)
		if err == nil {
			lists[i] = updated
		}
		return lists, err
	})
}

// Remove deletes a list.
func (b *Blocker) Remove(name string) error {
	return b.changeLists(func(lists []List) ([]List, error) {
		i, err := placeOf(lists, name)
		if err != nil {
			return nil, err
		}
		return slices.Delete(lists, i, i+1), nil
	})
}

func placeOf(lists []List, name string) (int, error) {
	var names []string
	for _, list := range lists {
		names = append(names, list.Name)
	}
	if i := slices.Index(names, name); i >= 0 {
		return i, nil
	}
	if len(names) == 0 || strings.HasPrefix(name, "starter-") {
		return 0, fault.New(fault.NotFound, "no list that you added is named %.40q. A built-in one is switched off with its tier.", name)
	}
	return 0, fault.New(fault.NotFound, "no list that you added is named %.40q. %s", name, suggest.Hint(name, names))
}

func (b *Blocker) take(ctx context.Context, list List, place func([]List, List) ([]List, error)) (List, Tally, error) {
	text, tally, err := Load(ctx, list.Source)
	if err != nil {
		return list, tally, err
	}
	title := strings.ToLower(cmp.Or(header(text, "title"), strings.TrimSuffix(filepath.Base(list.ShownSource()), ".txt")))
	list.Name, list.Tier = cmp.Or(list.Name, strings.Join(strings.Fields(title), "-")), cmp.Or(list.Tier, tierOf(title))
	list.Licence = cmp.Or(list.Licence, header(text, "licence", "license"))
	list.File, list.Rules, list.Updated = fmt.Sprintf("%.12x.txt", sha256.Sum256([]byte(text))), tally.Rules(), time.Now().Truncate(time.Second)
	return list, tally, b.changeLists(func(lists []List) ([]List, error) {
		lists, err := place(lists, list)
		if err == nil {
			err = store.Put(b.pathOf(list), store.Unfinished, []byte(text))
		}
		return lists, err
	})
}

func tierOf(title string) string {
	switch {
	case strings.Contains(title, "cookie"):
		return "cookies"
	case strings.Contains(title, "privacy") || strings.Contains(title, "track"):
		return "trackers"
	}
	return "ads"
}

func (b *Blocker) changeLists(change func([]List) ([]List, error)) error {
	defer b.removeUnusedFiles()
	return b.Change(func(settings *Settings) (err error) {
		settings.Lists, err = change(settings.Lists)
		return err
	})
}

var listFile = regexp.MustCompile(`^[0-9a-f]{24}\.txt$`)

// removeUnusedFiles holds the settings, so that it can't take a file that another process is adding.
func (b *Blocker) removeUnusedFiles() {
	_ = b.file().Hold(func() error {
		settings, err := b.file().Read()
		if err != nil {
			return err
		}
		entries, err := os.ReadDir(filepath.Join(b.home, "filters"))
		for _, entry := range entries {
			name := entry.Name()
			if listFile.MatchString(name) && !slices.ContainsFunc(settings.Lists, func(list List) bool { return list.File == name }) {
				_ = os.Remove(b.pathOf(List{File: name}))
			}
		}
		return err
	})
}
