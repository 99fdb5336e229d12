package agent

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/store"
	"github.com/tabwarden/tabwarden/internal/suggest"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

const longestPrompt = 20_000

// Choices are what the person sets in the panel.
type Choices struct {
	Provider     string `json:"provider"`
	Model        string `json:"model"`
	SystemPrompt string `json:"systemPrompt"`
	Approve      string `json:"approve"`
	Workspace    string `json:"workspace"`
}

// Preferences keeps the choices that differ from the defaults, so that the others follow the config.
type Preferences struct {
	Defaults Choices
	file     store.File[Choices]
	home     string

	mu    sync.Mutex
	saved Choices
}

func loadPreferences(settings *config.Config) (p *Preferences, err error) {
	p = &Preferences{
		Defaults: Choices{settings.Chat.Provider, settings.Chat.Model, defaultPrompt, config.ApproveEvery, settings.Workspace.Root},
		file:     store.File[Choices](filepath.Join(settings.Home, "preferences.json")), home: settings.Home,
	}
	if p.saved, err = p.file.Read(); err == nil {
		// A word that no rule knows would let every change through.
		if err = config.CheckApprove(p.Current().Approve); err != nil {
			err = fmt.Errorf("%s: %w", p.file, err)
		}
	}
	return p, err
}

// Current returns the choices that are in force.
func (p *Preferences) Current() Choices {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.saved.over(p.Defaults)
}

func (c Choices) over(defaults Choices) Choices {
	if c.Provider == "" {
		c.Provider, c.Model = defaults.Provider, defaults.Model
	}
	return Choices{c.Provider, c.Model, cmp.Or(c.SystemPrompt, defaults.SystemPrompt), cmp.Or(c.Approve, defaults.Approve), cmp.Or(c.Workspace, defaults.Workspace)}
}

// Save checks and stores choices, and passes those that are then in force to apply.
func (p *Preferences) Save(c Choices, apply func(Choices)) error {
	c.Model, c.SystemPrompt = strings.TrimSpace(c.Model), strings.TrimSpace(c.SystemPrompt)
	// Windows copies a path in quotes.
	c.Workspace = strings.Trim(strings.TrimSpace(c.Workspace), `"`)
	if rest, isInHome := strings.CutPrefix(filepath.ToSlash(c.Workspace)+"/", "~/"); isInHome {
		user, _ := os.UserHomeDir()
		c.Workspace = filepath.Join(user, rest)
	}
	if c.Provider == p.Defaults.Provider && c.Model == p.Defaults.Model {
		c.Provider, c.Model = "", ""
	}
	for choice, usual := range map[*string]string{&c.SystemPrompt: p.Defaults.SystemPrompt, &c.Approve: p.Defaults.Approve, &c.Workspace: p.Defaults.Workspace} {
		if *choice == usual {
			*choice = ""
		}
	}
	if err := p.check(c); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.file.Write(c); err != nil {
		return err
	}
	p.saved = c
	apply(c.over(p.Defaults))
	return nil
}

func (p *Preferences) check(c Choices) error {
	switch {
	case c.Provider != "" && !slices.Contains(config.Providers, c.Provider):
		return fmt.Errorf("there is no provider %.40q. %s", c.Provider, suggest.Hint(c.Provider, config.Providers))
	case c.Provider == "" && c.Model != "":
		return errors.New("choose the provider of that model too")
	case len(c.SystemPrompt) > longestPrompt || len(c.Model) > 200:
		return errors.New("the system prompt may be 20 kB at most, and a model's name 200 bytes")
	case c.Workspace != "" && !filepath.IsAbs(c.Workspace):
		return fmt.Errorf("the workspace %q is not a whole path. Write one such as ~/notes", c.Workspace)
	case c.Workspace != "":
		if err := (workspace.Workspace{Root: c.Workspace, Home: p.home}).CheckRoot(); err != nil {
			return err
		}
	}
	return config.CheckApprove(cmp.Or(c.Approve, p.Defaults.Approve))
}
