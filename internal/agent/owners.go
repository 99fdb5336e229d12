package agent

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/store"
)

// laterHolder parts a client's name from its token's fingerprint, in the owner of a chat. No name has one.
const laterHolder = "#"

// owners ties chats to a token, as a client's name can be removed and given to somebody else.
// The first token to use a name owns chats as that name, and each later one as the name and its fingerprint.
type owners struct {
	// file is empty for chats in memory.
	file store.File[map[string]string]

	mu sync.Mutex
	// first holds the fingerprint of each name's first token.
	first map[string]string
}

func fingerprintOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:8])
}

func credentialOf(owner string) string {
	name, _, _ := strings.Cut(owner, laterHolder)
	return name
}

// Owner returns the owner of a client's chats.
func (a *Agent) Owner(name, token string) (string, error) {
	o, fingerprint := &a.owners, fingerprintOf(token)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.first[name] == "" {
		if err := o.claim(name, fingerprint); err != nil {
			return "", err
		}
	}
	if o.first[name] == fingerprint {
		return name, nil
	}
	return name + laterHolder + fingerprint, nil
}

// claim makes a token a name's first, unless the name has had one.
func (o *owners) claim(name, fingerprint string) (err error) {
	var stored map[string]string
	if o.file == "" {
		stored = o.first
	} else if stored, err = o.file.Read(); err != nil {
		return err
	}
	first := map[string]string{name: fingerprint}
	if maps.Copy(first, stored); o.file != "" && stored[name] == "" {
		err = o.file.Write(first)
	}
	if err == nil {
		o.first = first
	}
	return err
}

// SettleOwners gives stored chats that are tied to no token yet to the one that has their name now, or else to none.
func (a *Agent) SettleOwners(tokens map[string]string) error {
	summaries, err := a.store.List()
	for _, summary := range summaries {
		if name := summary.Owner; err == nil && name != guards.PanelChat && name != "" && name == credentialOf(name) {
			_, err = a.Owner(name, tokens[name])
		}
	}
	return err
}
