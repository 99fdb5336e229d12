package api

import (
	"io"

	"github.com/tabwarden/tabwarden/internal/agent"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/model"
)

// addSettingRoutes adds the routes that serve every chat: providers, preferences, cards and speech.
func (s *server) addSettingRoutes(route func(pattern string, handle visitorHandler)) {
	preferences := s.agent.Preferences
	shown := func() any {
		return map[string]any{"preferences": preferences.Current(), "defaults": preferences.Defaults}
	}
	route("GET /api/providers", func(v *visitor) (any, error) {
		return map[string]any{"providers": s.agent.Models.Providers(v.Context())}, nil
	})
	route("GET /api/preferences", func(*visitor) (any, error) { return shown(), nil })
	route("PUT /api/preferences", forPanel(func(v *visitor) (any, error) {
		var choices agent.Choices
		if err := v.decode(&choices); err != nil {
			return nil, err
		}
		choices.SystemPrompt = s.guard.Conceal(choices.SystemPrompt)
		if err := preferences.Save(choices, s.panels.apply); err != nil {
			return nil, err
		}
		return shown(), nil
	}))
	route("GET /api/approvals", func(v *visitor) (any, error) {
		return map[string]any{"approvals": s.guard.OpenCards(v.credential)}, nil
	})
	route("POST /api/approvals/{id}", forPanel(func(v *visitor) (any, error) {
		var decision struct{ Answer, Note string }
		if err := v.decode(&decision); err != nil {
			return nil, err
		}
		return struct{}{}, v.consent.Decide(v.PathValue("id"), decision.Answer, decision.Note)
	}))
	route("POST /api/transcriptions", forPanel(func(v *visitor) (any, error) {
		if s.settings.Chat.TranscriptionURL == "" {
			return nil, fault.New(fault.BadInput, "no transcription endpoint is configured. Set transcription_url under [chat] in the config.")
		}
		audio, err := io.ReadAll(v.Body)
		if err != nil {
			return nil, err
		}
		text, err := model.Transcribe(v.Context(), s.settings.Chat, audio, v.Header.Get("Content-Type"))
		return map[string]string{"text": text}, err
	}))
}

// apply puts in force the choices that the guards act on.
func (p *panels) apply(choices agent.Choices) {
	p.consent.SetChatApproval(choices.Approve)
	p.consent.SetWorkspace(choices.Workspace)
}
