package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/suggest"
)

// Status says whether a provider can be used, and if not, why.
type Status struct {
	Name    string   `json:"name"`
	Label   string   `json:"label"`
	Ready   bool     `json:"ready"`
	Reason  string   `json:"reason"`
	Models  []string `json:"models"`
	Default string   `json:"default"`
	// Automatic marks the one that is used if none is chosen, ready or not.
	Automatic bool `json:"automatic"`
}

// Catalog knows the providers and their models.
type Catalog struct {
	providers     []*provider
	contextTokens int
	// chosen holds each *Model by "provider/name", and a default one by "provider/" as well.
	chosen sync.Map
}

// NewCatalog reads the environment. It asks no provider anything yet.
func NewCatalog(settings config.Chat) *Catalog {
	return &Catalog{providers: providersFromEnvironment(), contextTokens: settings.ContextTokens}
}

// Providers asks every provider for its models.
func (c *Catalog) Providers(ctx context.Context) []Status {
	statuses := make([]Status, len(c.providers))
	var asking sync.WaitGroup
	for i, p := range c.providers {
		asking.Go(func() {
			models, err := p.list(ctx)
			status := Status{Name: p.name, Label: p.label, Ready: err == nil || errors.Is(err, errUnlisted), Models: []string{}, Automatic: i == c.indexOf("")}
			if err != nil {
				status.Reason = err.Error()
			} else {
				status.Models, status.Default = names(models), p.preferred(models).name
			}
			statuses[i] = status
		})
	}
	asking.Wait()
	return statuses
}

func names(models []listing) []string {
	all := make([]string, len(models))
	for i, model := range models {
		all[i] = model.name
	}
	return all
}

func (c *Catalog) indexOf(name string) int {
	return slices.IndexFunc(c.providers, func(p *provider) bool { return p.name == name || name == "" && p.configured })
}

// Choose gives a provider's model. An empty provider is the first that is configured, and an empty name its default.
func (c *Catalog) Choose(ctx context.Context, providerName, name string) (*Model, error) {
	i := c.indexOf(providerName)
	if i < 0 {
		return nil, say("There is no provider %q. %s", providerName, suggest.Hint(providerName, config.Providers))
	}
	p := c.providers[i]
	asked := p.name + "/" + name
	if known, ok := c.chosen.Load(asked); ok {
		return known.(*Model), nil
	}
	found, err := find(ctx, p, name)
	if err != nil {
		if providerName == "" && p.name == "ollama" && ctx.Err() == nil {
			return nil, say("%v Or set ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY in the environment of `tabwarden serve`.", err)
		}
		return nil, err
	}
	bound := cmp.Or(c.contextTokens, p.contextTokens)
	found.contextTokens = min(bound, cmp.Or(found.contextTokens, bound))
	model, _ := c.chosen.LoadOrStore(p.name+"/"+found.name, newModel(p, found))
	c.chosen.Store(asked, model)
	return model.(*Model), nil
}

func find(ctx context.Context, p *provider, name string) (listing, error) {
	models, err := p.list(ctx)
	switch {
	case err != nil && (name == "" || !errors.Is(err, errUnlisted)):
		return listing{}, err
	case name == "" && p.preferred(models).name == "":
		return listing{}, say("Ollama has only cloud models, which would send your pages away. Choose one in the settings, or pull a local one.")
	case name == "":
		return p.preferred(models), nil
	}
	if i := slices.IndexFunc(models, func(m listing) bool { return m.name == name || m.name == name+":latest" }); i >= 0 {
		return models[i], nil
	}
	if p.name == "ollama" {
		return listing{}, say("Ollama has no chat model %q. Run `ollama pull %s`, or choose another in the settings.", name, name)
	}
	// The others answer to aliases that they don't list.
	return listing{name: name}, nil
}
