package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/agent"
	"github.com/tabwarden/tabwarden/internal/fault"
)

// largestChatRequest has room for the largest PDF, as base64.
const largestChatRequest = 48 << 20

// visitor is a request to a route that serves both clients and the panel.
type visitor struct {
	*http.Request
	w          http.ResponseWriter
	credential string
	// token is a client's.
	token string
	// consent is nil for a client.
	consent *guards.Consent
}

// visitorHandler returns the answer, or nil if it has written one.
type visitorHandler func(*visitor) (any, error)

var statuses = map[fault.Code]int{
	fault.NotFound: http.StatusNotFound, fault.Denied: http.StatusForbidden, fault.Sensitive: http.StatusForbidden,
	fault.TooLarge: http.StatusRequestEntityTooLarge, fault.Stale: http.StatusConflict,
}

func (s *server) forVisitors(handle visitorHandler) http.Handler {
	serve := func(v *visitor) {
		v.Body = http.MaxBytesReader(v.w, v.Body, largestChatRequest)
		result, err := handle(v)
		status := http.StatusBadRequest
		if failure, ok := errors.AsType[*fault.Error](err); ok && statuses[failure.Code] != 0 {
			status = statuses[failure.Code]
		} else if errors.Is(err, agent.ErrBusy) {
			status = http.StatusConflict
		}
		if err != nil {
			refuse(v.w, status, s.guard.Conceal(fault.Sentence(err)))
		} else if result != nil {
			answer(v.w, http.StatusOK, result)
		}
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if holder := s.panels.panelOf(r); holder != nil {
			r, release := bind(holder.life, r)
			defer release()
			serve(&visitor{r, w, guards.PanelChat, "", s.panels.consent})
			return
		}
		s.admit(w, r, func(r *http.Request, c *client) { serve(&visitor{r, w, c.name, c.token, nil}) })
	})
}

func forPanel(handle visitorHandler) visitorHandler {
	return func(v *visitor) (any, error) {
		if v.consent == nil {
			return nil, fault.New(fault.Denied, "only the person does that, in the side panel. A client's token doesn't open this route.")
		}
		return handle(v)
	}
}

func (v *visitor) decode(into any) error {
	decoder := json.NewDecoder(v.Body)
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if isOverLimit(err) {
		return fault.New(fault.TooLarge, "a request may be 48 MiB at most.")
	} else if err != nil {
		return fault.New(fault.BadInput, "the body isn't the JSON that this route takes (%v).", err)
	}
	return nil
}

// stream starts an answer of server-sent events.
func (v *visitor) stream() (send func(any)) {
	v.w.Header().Set("Content-Type", "text/event-stream")
	return func(event any) {
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(v.w, "data: %s\n\n", data)
		_ = http.NewResponseController(v.w).Flush()
	}
}
