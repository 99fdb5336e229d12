package api

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/config"
	"github.com/tabwarden/tabwarden/internal/workspace"
)

const versionHeader = "Tabwarden-Version"

// Terms are what a command says as it joins.
type Terms struct {
	// IsStanding asks to be the credential's own caller, whose tabs outlast the connection.
	IsStanding bool `json:"isStanding"`
	// Grants and Workspace count only in a throwaway browser.
	Grants    []config.Grant      `json:"grants"`
	Workspace workspace.Workspace `json:"workspace"`
}

// joinRequest is a call, the cancelling of one, or a name.
type joinRequest struct {
	ID        int               `json:"id,omitempty"`
	Tool      string            `json:"tool,omitempty"`
	Arguments actions.Arguments `json:"arguments,omitempty"`
	Cancels   bool              `json:"cancels,omitempty"`
	Name      string            `json:"name,omitempty"`
}

// joinAnswer is a call's result or, with no ID, word of a card or the capabilities that are on.
type joinAnswer struct {
	ID     int                 `json:"id,omitempty"`
	Result actions.Result      `json:"result"`
	On     []guards.Capability `json:"on,omitempty"`
	Asks   bool                `json:"asks,omitempty"`
}

// join runs the calls of a command that shares this server's browser. They are queued in the order in which they come.
func (s *server) join(w http.ResponseWriter, r *http.Request, c *client) {
	if theirs := r.Header.Get(versionHeader); theirs != s.version {
		refuse(w, http.StatusConflict, fmt.Sprintf("the running server is tabwarden %s, and this is %.40s. End it with `tabwarden stop`, and try again.", s.version, theirs))
		return
	}
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(largestRequest)
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if s.joined != nil {
		s.joined(1)
		defer s.joined(-1)
	}
	var terms Terms
	if wsjson.Read(ctx, socket, &terms) != nil {
		return
	}
	terms.Workspace.Home = s.settings.Home
	s.guard.Adopt(terms.Grants, terms.Workspace)
	var session *actions.Session
	if terms.IsStanding {
		session = c.standing()
	} else {
		session = c.newSession()
		defer session.End()
	}
	go s.watchSwitches(ctx, func(on []guards.Capability) { _ = wsjson.Write(ctx, socket, joinAnswer{On: on}) })
	var cancels sync.Map
	for {
		var request joinRequest
		if wsjson.Read(ctx, socket, &request) != nil {
			return
		}
		switch {
		case request.ID == 0:
			session.Introduce(request.Name)
		case request.Cancels:
			if cancel, ok := cancels.Load(request.ID); ok {
				cancel.(context.CancelFunc)()
			}
		default:
			run := session.Queue(request.Tool, request.Arguments)
			call, cancel := context.WithCancel(actions.OnCard(ctx, func() { _ = wsjson.Write(ctx, socket, joinAnswer{Asks: true}) }))
			cancels.Store(request.ID, cancel)
			go func() {
				defer cancel()
				defer cancels.Delete(request.ID)
				_ = wsjson.Write(ctx, socket, joinAnswer{ID: request.ID, Result: run(call)})
			}()
		}
	}
}
