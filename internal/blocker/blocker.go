package blocker

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/store"
)

// Blocker is the lists and settings of a data directory, as they are now.
type Blocker struct {
	home string
	// warn hears of a file that can't be read. What can is still used.
	warn func(error)

	mu       sync.Mutex
	read     os.FileInfo
	settings *Settings
	// engine is compiled on first use, so that a process which only sees loopback pages never pays for it.
	engine func() *Engine
	files  []string
}

// In returns the blocker of a data directory.
func In(home string, warn func(error)) *Blocker {
	return &Blocker{home: home, warn: warn}
}

func (b *Blocker) file() store.File[Settings] {
	return store.File[Settings](filepath.Join(b.home, "blocker.json"))
}

// Change changes the stored settings, for every process.
func (b *Blocker) Change(change func(*Settings) error) error {
	_, err := b.file().Update(change)
	return err
}

// Settings returns those that are stored now. They mustn't be changed.
func (b *Blocker) Settings() *Settings {
	settings, _ := b.current()
	return settings
}

func (b *Blocker) current() (*Settings, func() *Engine) {
	b.mu.Lock()
	defer b.mu.Unlock()
	now, _ := os.Stat(string(b.file()))
	isSame := (now == nil && b.read == nil) || (now != nil && b.read != nil && os.SameFile(now, b.read) && now.ModTime().Equal(b.read.ModTime()))
	if b.settings != nil && isSame {
		return b.settings, b.engine
	}
	settings, err := b.file().Read()
	if err != nil {
		b.warn(err)
	}
	b.settings, b.read = &settings, now
	lists := slices.DeleteFunc(append(starterLists(), settings.Lists...), func(list List) bool { return !settings.IsOn(list.Tier) })
	var files []string
	for _, list := range lists {
		// An update mends a damaged file under the same name.
		files = append(files, list.File+list.Updated.String())
	}
	if b.engine == nil || !slices.Equal(files, b.files) {
		b.files, b.engine = files, sync.OnceValue(func() *Engine { return b.compile(lists) })
	}
	return b.settings, b.engine
}

func (b *Blocker) compile(lists []List) *Engine {
	texts := make([]string, len(lists))
	for i, list := range lists {
		var err error
		if texts[i], err = b.textOf(list); err != nil {
			b.warn(err)
		}
	}
	engine, _ := Compile(texts...)
	return engine
}

// Page is the blocker as it stands for one page and its frames.
type Page struct {
	url      string
	settings *Settings
	engine   *Engine
	// exception is a list's rule that leaves the whole page alone.
	exception string
}

// For returns nil for a page that the person's settings leave alone.
func (b *Blocker) For(url string) *Page {
	settings, engine := b.current()
	if settings.IsOff || slices.ContainsFunc(settings.Paused, hostOf(url).isUnder) {
		return nil
	}
	return &Page{url, settings, engine(), engine().exceptionFor(url, wholePage)}
}

// Judge says whether a request of the page or its frames is blocked, and by what.
func (p *Page) Judge(request Request) (isBlocked bool, rule string) {
	request.Document = cmp.Or(request.Document, p.url)
	q := newQuery(request)
	for domain := range q.target.domains {
		// A page on such a domain was asked for, and needs its own parts.
		if _, isNamed := slices.BinarySearch(p.settings.Blocked, domain); isNamed && !hostOf(p.url).isUnder(domain) {
			return true, "your blocked domain " + domain
		}
	}
	if p.exception != "" {
		return false, p.exception
	}
	return p.engine.judge(q)
}

// Cover returns what is done inside the page's own document, or one of its frames'.
func (p *Page) Cover(document string) Cover {
	host := string(hostOf(document))
	cover := Cover{Host: host}
	if p.exception == "" {
		p.engine.cover(document, &cover)
	}
	cover.Selectors = slices.Concat(cover.Selectors, p.settings.Hidden[host])
	if site, ok := strings.CutPrefix(host, "www."); ok {
		cover.Selectors = append(cover.Selectors, p.settings.Hidden[site]...)
	}
	return cover
}
