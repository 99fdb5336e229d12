// Package trust keeps whom the server believes: clients by their tokens, and browsers by their keys.
package trust

import (
	"crypto/rand"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// The credentials that tabwarden's own commands make for themselves.
const (
	// Stdio is that of each `tabwarden mcp` that joins a server.
	Stdio = "stdio"
	// Shell is that of `tabwarden call`.
	Shell = "shell"
)

var clientName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,31}$`)

// Clients is the file of client tokens, by name.
type Clients struct {
	store.File[map[string]string]
}

// ClientsIn returns the clients of a data directory.
func ClientsIn(home string) Clients {
	return Clients{store.File[map[string]string](filepath.Join(home, "clients.json"))}
}

// Token returns a client's token, making one if it has none.
func (c Clients) Token(name string) (string, error) {
	if !clientName.MatchString(name) {
		return "", fmt.Errorf("%q can't name a client. Use up to 32 small letters, digits, dots and hyphens", name)
	}
	tokens, err := c.Read()
	if err == nil && tokens[name] == "" {
		tokens, err = c.Update(func(tokens *map[string]string) error {
			all := map[string]string{name: "tw_" + rand.Text()}
			maps.Copy(all, *tokens)
			*tokens = all
			return nil
		})
	}
	return tokens[name], err
}

// Remove makes a client's token worthless.
func (c Clients) Remove(name string) error {
	_, err := c.Update(func(tokens *map[string]string) error {
		if _, exists := (*tokens)[name]; !exists {
			return unknown("client", name, slices.Sorted(maps.Keys(*tokens)))
		}
		delete(*tokens, name)
		return nil
	})
	return err
}

func unknown(kind, name string, known []string) error {
	if len(known) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", kind, name)
	}
	return fmt.Errorf("there is no %s %q. %s", kind, name, suggest.Hint(name, known))
}
