package api

import (
	"context"
	"time"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/blocker"
	"github.com/tabwarden/tabwarden/internal/fault"
)

func (s *server) addBlockerRoutes(route func(pattern string, handle visitorHandler)) {
	route("GET /api/blocker", forPanel(func(v *visitor) (any, error) { return v.consent.Blocker(), nil }))
	route("POST /api/blocker", forPanel(func(v *visitor) (any, error) {
		var choice blocker.Choice
		if err := v.decode(&choice); err != nil {
			return nil, err
		}
		return struct{}{}, v.consent.ChooseForBlocker(v.Context(), choice)
	}))
	route("POST /api/blocker/element", forPanel(func(v *visitor) (any, error) {
		var asked struct{ Tab guards.SeenTab }
		if err := v.decode(&asked); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeoutCause(v.Context(), 2*time.Minute, fault.New(fault.NotFound, "no element was picked in 2 minutes."))
		defer cancel()
		return struct{}{}, v.consent.BlockElement(ctx, asked.Tab)
	}))
}
