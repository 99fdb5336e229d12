package api

import (
	"net/url"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// handoffRequest is the body of each of handoff's routes, which use what they need of it.
type handoffRequest struct {
	Tab             guards.SeenTab
	Device          string
	Item, Title     string
	WithCredentials bool
}

func (s *server) addHandoffRoutes(route func(pattern string, handle visitorHandler)) {
	casts := s.panels.consent.Casts(s.life)
	post := func(path string, handle func(*visitor, handoffRequest) (any, error)) {
		route("POST /api/handoff/"+path, forPanel(func(v *visitor) (any, error) {
			var asked handoffRequest
			if err := v.decode(&asked); err != nil {
				return nil, err
			}
			return handle(v, asked)
		}))
	}
	route("GET /api/handoff", forPanel(func(*visitor) (any, error) {
		webhooks := []map[string]string{}
		for _, device := range s.settings.Handoffs {
			// The rest of a webhook's address is often its password.
			if address, err := url.Parse(device.Webhook.URL); err == nil {
				webhooks = append(webhooks, map[string]string{"name": device.Name, "host": address.Host})
			}
		}
		return map[string]any{"webhooks": webhooks, "casts": casts.List()}, nil
	}))
	post("items", func(v *visitor, asked handoffRequest) (any, error) {
		items, err := v.consent.Sendable(v.Context(), asked.Tab)
		return map[string]any{"items": items}, err
	})
	post("send", func(v *visitor, asked handoffRequest) (any, error) {
		order := guards.Handoff{Device: asked.Device, Title: asked.Title, WithCredentials: asked.WithCredentials}
		return struct{}{}, v.consent.HandOff(v.Context(), asked.Tab, asked.Item, order)
	})
	post("search", func(v *visitor, asked handoffRequest) (any, error) {
		send := v.stream()
		err := casts.Search(v.Context(), asked.Tab, func(found []cdp.Sink) { send(map[string]any{"devices": found}) })
		if err != nil {
			send(map[string]string{"problem": fault.Sentence(err)})
		}
		return nil, nil
	})
	post("cast", func(v *visitor, asked handoffRequest) (any, error) {
		return struct{}{}, casts.Start(v.Context(), asked.Tab, asked.Device)
	})
	post("stop", func(_ *visitor, asked handoffRequest) (any, error) {
		casts.Stop(asked.Device)
		return struct{}{}, nil
	})
}
