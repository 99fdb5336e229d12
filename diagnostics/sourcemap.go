package diagnostics

import (
	"bytes"
	"encoding/base64"
	"net/url"
	"strings"

	"github.com/go-sourcemap/sourcemap"

	"github.com/tabwarden/tabwarden/cdp"
)

// mostSourceMaps bounds the scripts that one query looks up.
const mostSourceMaps = 16

// Loader fetches a script or its source map.
type Loader func(url string) ([]byte, cdp.Headers, error)

// Locate rewrites the stacks of the current page's errors and warnings to the original source, where a
// script names a source map. A result is kept with its entry's place, so each is looked up once a page.
func (r *Recorder) Locate(records *Records, entries []*Entry, hide func(string) string, load Loader) {
	maps := map[string]*sourcemap.Consumer{}
	for _, entry := range entries {
		if !entry.IsTrouble() {
			continue
		}
		stack := make([]cdp.Place, len(entry.Stack))
		for i, at := range entry.Stack {
			key := locatedKey{entry.Page, at}
			r.mu.Lock()
			original, isKnown := r.located[key]
			r.mu.Unlock()
			if !isKnown {
				// The scripts of a page that has been left may have changed since.
				if _, isLoaded := maps[at.URL]; !isLoaded && len(maps) < mostSourceMaps && entry.Page == records.Page && at.URL != records.PageURLs[entry.Page] {
					maps[at.URL] = sourceMapOf(at.URL, load)
				}
				consumer, wasLookedUp := maps[at.URL]
				if original = originalPlace(consumer, at); !wasLookedUp {
					stack[i] = at
					continue
				}
				r.mu.Lock()
				if r.located == nil || len(r.located) > 10*mostTroubles {
					r.located = map[locatedKey]cdp.Place{}
				}
				r.located[key] = original
				r.mu.Unlock()
			}
			stack[i] = original
		}
		entry.Stack = stack
		entry.redact(hide)
	}
}

type locatedKey struct {
	page int
	at   cdp.Place
}

func originalPlace(consumer *sourcemap.Consumer, at cdp.Place) (original cdp.Place) {
	// The library panics at a map that points past its own lists.
	defer func() {
		if recover() != nil {
			original = at
		}
	}()
	if consumer == nil {
		return at
	}
	source, _, line, column, ok := consumer.Source(at.Line, at.Column-1)
	if !ok || source == "" {
		return at
	}
	return cdp.Place{Function: at.Function, URL: source, Line: line, Column: column + 1}
}

func sourceMapOf(script string, load Loader) *sourcemap.Consumer {
	// It also panics at some maps with sections.
	defer func() { _ = recover() }()
	code, headers, err := load(script)
	if err != nil {
		return nil
	}
	reference := headers["sourcemap"]
	const marker = "//# sourceMappingURL="
	if at := bytes.LastIndex(code, []byte(marker)); at >= 0 && reference == "" {
		line, _, _ := bytes.Cut(code[at+len(marker):], []byte("\n"))
		reference = string(bytes.TrimSpace(line))
	}
	var content []byte
	address := script
	if _, encoded, isInline := strings.Cut(reference, ";base64,"); isInline {
		content, _ = base64.StdEncoding.DecodeString(encoded)
	} else if base, err := url.Parse(script); err == nil && reference != "" {
		if resolved, err := base.Parse(reference); err == nil {
			address = resolved.String()
			content, _, _ = load(address)
		}
	}
	consumer, _ := sourcemap.Parse(address, content)
	return consumer
}
