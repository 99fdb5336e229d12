package trust

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/words"
)

// Browser is a browser whose panel is, or was, paired.
type Browser struct {
	// ID is what its extension calls itself, whichever key it has.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Key is empty once it is revoked. The rest is kept, so that its switch outlasts that.
	Key string `json:"key"`
	// Place says which Chrome the server had when it last connected.
	Place     string    `json:"place"`
	AccessOff bool      `json:"accessOff"`
	Paired    time.Time `json:"paired"`
}

// Panels is all that is stored of the side panels.
type Panels struct {
	// ServerKey is the server's private key, as PKCS #8.
	ServerKey []byte    `json:"serverKey"`
	Browsers  []Browser `json:"browsers"`
	// SwitchedOff are the capabilities that a panel has switched off.
	SwitchedOff []string `json:"switchedOff"`
}

// PanelsIn returns the panels' file of a data directory.
func PanelsIn(home string) store.File[Panels] {
	return store.File[Panels](filepath.Join(home, "panels.json"))
}

// Browser returns the browser of an ID, or nil.
func (p *Panels) Browser(id string) *Browser {
	if i := slices.IndexFunc(p.Browsers, func(b Browser) bool { return b.ID == id }); i >= 0 {
		return &p.Browsers[i]
	}
	return nil
}

// Paired returns the browsers that aren't revoked.
func (p *Panels) Paired() []Browser {
	return slices.DeleteFunc(slices.Clone(p.Browsers), func(b Browser) bool { return b.Key == "" })
}

// Pair gives a browser a key. One that was known keeps its switch and, unless given another, its name.
func (p *Panels) Pair(id, key, suggestedName, chosenName string) *Browser {
	if p.Browser(id) == nil {
		p.Browsers = append(p.Browsers, Browser{ID: id})
	}
	b := p.Browser(id)
	name := cmp.Or(plainName(chosenName), b.Name, plainName(suggestedName), "Browser")
	b.Name, b.Key, b.Paired = name, key, time.Now().UTC().Truncate(time.Second)
	for count := 2; slices.ContainsFunc(p.Browsers, func(other Browser) bool { return other.ID != id && strings.EqualFold(other.Name, b.Name) }); count++ {
		b.Name = fmt.Sprintf("%s %d", name, count)
	}
	return b
}

func plainName(name string) string {
	runes := []rune(words.Plain(name))
	return string(runes[:min(len(runes), 40)])
}

// Named returns the browser of a name, whether or not it is revoked.
func (p *Panels) Named(name string) (*Browser, error) {
	var names []string
	for i, b := range p.Browsers {
		if names = append(names, b.Name); strings.EqualFold(b.Name, name) {
			return &p.Browsers[i], nil
		}
	}
	return nil, unknown("paired browser", name, names)
}

// Blocker returns a browser whose switch keeps agents out of a Chrome, or nil.
func (p *Panels) Blocker(place string) *Browser {
	if i := slices.IndexFunc(p.Browsers, func(b Browser) bool { return b.AccessOff && b.Place == place }); i >= 0 {
		return &p.Browsers[i]
	}
	return nil
}
