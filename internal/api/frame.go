package api

import (
	"sync"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/origin"
)

// addFrameRoutes adds the routes through which the panel passes on a framed chat page's calls.
func (s *server) addFrameRoutes(route func(pattern string, handle visitorHandler)) {
	var sessions sync.Map
	route("POST /api/frame", forPanel(func(v *visitor) (any, error) {
		site, err := origin.Of(s.settings.Panel.FrameURL)
		if err != nil {
			return nil, fault.New(fault.Denied, "no page is framed. Set frame_url under [panel] in the config.")
		}
		session := actions.NewSession(s.guard, guards.FramedPage, s.log)
		defer session.End()
		session.Introduce(site.String())
		id, send := session.Caller().ID(), v.stream()
		sessions.Store(id, session)
		defer sessions.Delete(id)
		s.watchSwitches(v.Context(), func([]guards.Capability) {
			send(map[string]any{"type": "ready", "caller": id, "tools": toolsOf(session)})
		})
		return nil, nil
	}))
	route("POST /api/frame/{caller}", forPanel(func(v *visitor) (any, error) {
		session, exists := sessions.Load(v.PathValue("caller"))
		if !exists {
			return nil, fault.New(fault.NotFound, "the framed page's caller has ended.")
		}
		callTool(v.w, v.Request, session.(*actions.Session))
		return nil, nil
	}))
}
