package api

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/watch"
)

// WatchOrder is a watch that the person has typed at the command line.
type WatchOrder struct {
	URL, Selector string
	watch.Terms
}

func (s *server) addWatchRoutes(route func(pattern string, handle visitorHandler)) {
	route("GET /api/watches", forPanel(func(*visitor) (any, error) {
		summaries, err := s.watches.Summaries()
		return map[string]any{"watches": summaries, "shortestMinutes": s.settings.Watches.ShortestMinutes}, err
	}))
	route("POST /api/watches/pick", forPanel(func(v *visitor) (any, error) {
		var asked struct{ Tab guards.SeenTab }
		if err := v.decode(&asked); err != nil {
			return nil, err
		}
		return s.watches.Pick(v.Context(), asked.Tab)
	}))
	route("POST /api/watches", forPanel(func(v *visitor) (any, error) {
		var reviewed struct {
			Draft string
			watch.Terms
		}
		if err := v.decode(&reviewed); err != nil {
			return nil, err
		}
		// The name starts as the page's title.
		reviewed.Name = s.guard.Redact(reviewed.Name)
		return summarized(s.watches.Grant(reviewed.Draft, reviewed.Terms))
	}))
	route("POST /api/watches/{id}/check", forPanel(func(v *visitor) (any, error) {
		return summarized(s.watches.Check(v.Context(), v.PathValue("id")))
	}))
	route("POST /api/watches/{id}/dismiss", forPanel(func(v *visitor) (any, error) {
		var seen struct{ Time int64 }
		if err := v.decode(&seen); err != nil {
			return nil, err
		}
		return struct{}{}, s.watches.Dismiss(v.PathValue("id"), seen.Time)
	}))
	route("DELETE /api/watches/{id}", forPanel(func(v *visitor) (any, error) { return struct{}{}, s.watches.Revoke(v.PathValue("id")) }))
}

// addOwnerWatchRoutes serves `tabwarden watches`.
func (s *server) addOwnerWatchRoutes(mux *http.ServeMux) {
	route := func(pattern string, handle func(*http.Request) (any, error)) {
		mux.Handle(pattern, s.forOwner(func(r *http.Request) (any, error) {
			result, err := handle(r)
			if failure, ok := errors.AsType[*fault.Error](err); ok {
				err = errors.New(failure.Message)
			}
			return result, err
		}))
	}
	route("POST /owner/watches", func(r *http.Request) (any, error) {
		var order WatchOrder
		if err := json.NewDecoder(r.Body).Decode(&order); err != nil {
			return nil, err
		}
		return summarized(s.watches.Add(r.Context(), order.URL, order.Selector, order.Terms))
	})
	route("POST /owner/watches/{id}/check", func(r *http.Request) (any, error) {
		return summarized(s.watches.Check(r.Context(), r.PathValue("id")))
	})
	route("DELETE /owner/watches/{id}", func(r *http.Request) (any, error) { return struct{}{}, s.watches.Revoke(r.PathValue("id")) })
}

func summarized(w watch.Watch, err error) (any, error) {
	return w.Summary(), err
}
