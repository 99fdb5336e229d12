package api

import (
	"context"
	"path/filepath"
	"strconv"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/agent"
	"github.com/tabwarden/tabwarden/internal/attach"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/transcript"
	"github.com/tabwarden/tabwarden/internal/trust"
)

const (
	entriesInPage   = 100
	mostAttachments = 12
)

func (s *server) addChatRoutes(route func(pattern string, handle visitorHandler)) {
	inChat := func(handle func(*visitor, *agent.Chat) (any, error)) visitorHandler {
		return s.asOwner(func(v *visitor, owner string) (any, error) {
			chat, err := s.agent.Open(owner, v.PathValue("id"))
			if err != nil {
				return nil, err
			}
			return handle(v, chat)
		})
	}
	remove := s.asOwner(func(v *visitor, owner string) (any, error) {
		return struct{}{}, s.agent.Delete(owner, v.PathValue("id"))
	})
	route("GET /api/sessions", s.asOwner(func(_ *visitor, owner string) (any, error) {
		sessions, err := s.agent.List(owner)
		return map[string]any{"sessions": sessions}, err
	}))
	route("POST /api/sessions", s.asOwner(func(v *visitor, owner string) (any, error) { return showChat(v, s.agent.Begin(owner)) }))
	route("DELETE /api/sessions", remove)
	route("DELETE /api/sessions/{id}", remove)
	route("GET /api/sessions/{id}", inChat(showChat))
	route("GET /api/sessions/{id}/entries/{n}", inChat(showEntry))
	route("GET /api/sessions/{id}/run", inChat(func(_ *visitor, chat *agent.Chat) (any, error) {
		entries, err := chat.Entries(0, chat.End())
		if err != nil {
			return nil, err
		}
		text, err := transcript.RunFile(entries)
		return exported{"chat-" + chat.ID + ".toml", text}, err
	}))
	route("POST /api/sessions/{id}/turn", inChat(s.takeTurn))
	route("GET /api/sessions/{id}/turn", inChat(func(v *visitor, chat *agent.Chat) (any, error) { return follow(v, chat.Turn()) }))
	route("DELETE /api/sessions/{id}/turn", inChat(func(_ *visitor, chat *agent.Chat) (any, error) {
		chat.Turn().Stop()
		return struct{}{}, nil
	}))
	route("POST /api/snapshots", forPanel(func(v *visitor) (any, error) {
		var wanted attach.Wanted
		if err := v.decode(&wanted); err != nil {
			return nil, err
		}
		return s.getter(v).Get(v.Context(), wanted)
	}))
}

// asOwner tells a handler whose chats a request is for.
func (s *server) asOwner(handle func(v *visitor, owner string) (any, error)) visitorHandler {
	return func(v *visitor) (any, error) {
		if v.consent != nil {
			return handle(v, v.credential)
		}
		owner, err := s.agent.Owner(v.credential, v.token)
		if err != nil {
			return nil, err
		}
		return handle(v, owner)
	}
}

func (s *server) settleChatOwners() {
	tokens, err := trust.ClientsIn(s.settings.Home).Read()
	if err == nil {
		err = s.agent.SettleOwners(tokens)
	}
	if err != nil {
		s.log.Warn().Err(err).Msg("the clients' chats couldn't be tied to their tokens")
	}
}

func showChat(v *visitor, chat *agent.Chat) (any, error) {
	// Read first, so that a turn which ends meanwhile is still followed.
	isRunning, end := chat.IsRunning(), chat.End()
	if before := v.URL.Query().Get("before"); before != "" {
		number, err := strconv.Atoi(before)
		if err != nil {
			return nil, fault.New(fault.BadInput, "before must be the number that an answer gave as earlier.")
		}
		end = max(0, min(end, number))
	}
	start := end - entriesInPage
	if start <= 1 {
		start = 0
	}
	entries, err := chat.Entries(start, end)
	shown := make([]agent.Shown, len(entries))
	for i, entry := range entries {
		shown[i] = agent.Brief(entry)
	}
	return map[string]any{"id": chat.ID, "caller": chat.Caller(), "running": isRunning, "entries": shown, "earlier": start}, err
}

func showEntry(v *visitor, chat *agent.Chat) (any, error) {
	n, _ := strconv.Atoi(v.PathValue("n"))
	entries, err := chat.Entries(n, n+1)
	if err != nil {
		return nil, err
	}
	if entries == nil {
		return nil, fault.New(fault.NotFound, "the chat has no such entry.")
	}
	return agent.Whole(entries[0]), nil
}

func (s *server) getter(v *visitor) attach.Getter {
	return attach.Getter{Guard: s.guard, Consent: v.consent, Cache: filepath.Join(s.settings.Home, "cache")}
}

func (s *server) takeTurn(v *visitor, chat *agent.Chat) (any, error) {
	var question struct {
		Text        string
		Attachments []attach.Wanted
	}
	if err := v.decode(&question); err != nil {
		return nil, err
	}
	if len(question.Attachments) > mostAttachments {
		return nil, fault.New(fault.TooLarge, "a question takes %d attachments at most.", mostAttachments)
	}
	turn, err := chat.Ask(v.Context(), question.Text, func(ctx context.Context) ([]transcript.Attachment, error) {
		return s.getter(v).GetAll(ctx, question.Attachments)
	})
	if err != nil {
		return nil, err
	}
	if v.credential != guards.PanelChat {
		defer turn.Stop()
	}
	return follow(v, turn)
}

func follow(v *visitor, turn *agent.Turn) (any, error) {
	send := v.stream()
	turn.Follow(v.Context(), func(event agent.Event) { send(event) })
	return nil, nil
}
