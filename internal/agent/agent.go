// Package agent is the side panel's own agent: chats in which a model answers, and calls the tools as any other caller does.
package agent

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/model"
	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/transcript"
)

// mostIdle is how many chats with no turn and no lease are kept ready. The others are opened again when they are used.
const mostIdle = 20

// Agent holds the chats of all credentials.
type Agent struct {
	Models      *model.Catalog
	Preferences *Preferences

	life     context.Context
	guard    *guards.Guard
	log      zerolog.Logger
	store    *transcript.Store
	owners   owners
	maxSteps int

	mu sync.Mutex
	// open holds the chats that have a caller, the last used last.
	open []*Chat
}

// New returns an agent whose turns end with the context.
func New(life context.Context, guard *guards.Guard, settings *config.Config, log zerolog.Logger) (*Agent, error) {
	a := &Agent{Models: model.NewCatalog(settings.Chat), life: life, guard: guard, log: log, store: transcript.OnDisk(settings.Home), maxSteps: settings.Chat.MaxSteps}
	if settings.Server.Persistence == "memory" {
		a.store = transcript.InMemory()
	} else {
		a.owners.file = store.File[map[string]string](filepath.Join(settings.Home, "chat-owners.json"))
	}
	var err error
	a.Preferences, err = loadPreferences(settings)
	return a, err
}

// Begin starts a chat.
func (a *Agent) Begin(owner string) *Chat {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.adopt(a.store.New(owner))
}

// Open returns one of a credential's chats.
func (a *Agent) Open(owner, id string) (*Chat, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if i := slices.IndexFunc(a.open, func(c *Chat) bool { return c.ID == id && c.Owner == owner }); i >= 0 {
		c := a.open[i]
		a.open = append(slices.Delete(a.open, i, i+1), c)
		return c, nil
	}
	session, err := a.store.Open(id)
	if session.Owner != owner {
		return nil, transcript.ErrNoSession
	} else if err != nil {
		return nil, err
	}
	return a.adopt(session), nil
}

func (a *Agent) adopt(session *transcript.Session) *Chat {
	idle := slices.DeleteFunc(slices.Clone(a.open), (*Chat).isInUse)
	for _, c := range idle[:max(0, len(idle)-mostIdle+1)] {
		if c.closeIfIdle() {
			a.open = slices.DeleteFunc(a.open, func(other *Chat) bool { return other == c })
		}
	}
	c := newChat(a, session, actions.NewPatientSession(a.guard, credentialOf(session.Owner), a.log))
	c.tools.KeepTrail()
	a.open = append(a.open, c)
	// Neither has to wait for the first question.
	go func() {
		_, _ = a.Model(a.life)
		_, _ = c.historyFor(nil)
	}()
	return c
}

// Model returns the model that a turn would get now.
func (a *Agent) Model(ctx context.Context) (*model.Model, error) {
	chosen := a.Preferences.Current()
	return a.Models.Choose(ctx, chosen.Provider, chosen.Model)
}

// Listed is a chat in a list.
type Listed struct {
	transcript.Summary
	Running bool `json:"running"`
}

// List returns a credential's stored chats, latest first.
func (a *Agent) List(owner string) ([]Listed, error) {
	summaries, err := a.store.List()
	a.mu.Lock()
	defer a.mu.Unlock()
	listed := []Listed{}
	for _, summary := range summaries {
		if summary.Owner == owner {
			listed = append(listed, Listed{summary, slices.ContainsFunc(a.open, func(c *Chat) bool { return c.ID == summary.ID && c.IsRunning() })})
		}
	}
	return listed, err
}

// Delete deletes one of a credential's chats or, given no ID, all of them.
func (a *Agent) Delete(owner, id string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	closed := a.close("its chat was deleted", func(c *Chat) bool { return c.Owner == owner && (id == "" || c.ID == id) })
	summaries, err := a.store.List()
	if err != nil {
		return err
	}
	var ids []string
	for _, summary := range summaries {
		if summary.Owner == owner && (id == "" || summary.ID == id) {
			ids = append(ids, summary.ID)
		}
	}
	if id != "" && ids == nil && closed == 0 {
		return transcript.ErrNoSession
	}
	return a.store.Delete(ids...)
}

// Dismiss ends the chats of a credential that has been removed. They stay stored.
func (a *Agent) Dismiss(credential string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.close("its credential was removed", func(c *Chat) bool { return credentialOf(c.Owner) == credential })
}

// Reload ends the chats that a command has deleted.
func (a *Agent) Reload() error {
	a.mu.Lock()
	defer a.mu.Unlock()
	wasStored := slices.DeleteFunc(slices.Clone(a.open), func(c *Chat) bool { return c.End() == 0 })
	summaries, err := a.store.List()
	a.close("its chat was deleted", func(c *Chat) bool {
		return err == nil && slices.Contains(wasStored, c) && !slices.ContainsFunc(summaries, func(stored transcript.Summary) bool { return stored.ID == c.ID })
	})
	return err
}

// Close ends every turn, and waits until each has stored how far it got.
func (a *Agent) Close() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.close("tabwarden stopped", func(*Chat) bool { return true })
}

func (a *Agent) close(why string, matches func(*Chat) bool) (count int) {
	a.open = slices.DeleteFunc(a.open, func(c *Chat) bool {
		if !matches(c) {
			return false
		}
		c.close(why)
		count++
		return true
	})
	return count
}
