package model

import (
	"context"
	"errors"

	"github.com/tabwarden/tabwarden/internal/config"
)

// Status says whether a provider can be used.
type Status struct {
	Name    string   `json:"name"`
	Label   string   `json:"label"`
	Ready   bool     `json:"ready"`
	Reason  string   `json:"reason"`
	Models  []string `json:"models"`
	Default string   `json:"default"`
}

// Catalog knows the providers and their models.
type Catalog struct{}

// Model is one provider's model.
type Model struct{}

func NewCatalog(config.Chat) *Catalog                 { return &Catalog{} }
func (c *Catalog) Providers(context.Context) []Status { return nil }
func (c *Catalog) Choose(_ context.Context, provider, name string) (*Model, error) {
	return nil, errors.ErrUnsupported
}
func (m *Model) String() string       { return "" }
func (m *Model) Abilities() Abilities { return Abilities{} }
func (m *Model) Answer(context.Context, Request) (Reply, error) {
	return Reply{}, errors.ErrUnsupported
}
func Transcribe(_ context.Context, settings config.Chat, audio []byte, mediaType string) (string, error) {
	return "", errors.ErrUnsupported
}
