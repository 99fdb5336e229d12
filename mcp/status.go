package mcp

import (
	"net/http"

	protocol "github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// require gives the statuses that the specification asks for, and mcp-go doesn't: 400 without a session ID, and 404 for
// an unknown one, which tells a client to initialize again.
func (h sessionIDs) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id := r.Header.Get(server.HeaderKeySessionID)
		switch {
		case protocol.IsModernProtocol(r.Header.Get(protocol.HeaderProtocolVersion)):
			// It is stateless.
		case r.Method == http.MethodPost && id == "":
			// Only the body says whether this is initialize, so mcp-go judges it.
			w = lackingID{w}
		case id == "" && (r.Method == http.MethodGet || r.Method == http.MethodDelete):
			http.Error(w, "Missing session ID", http.StatusBadRequest)
			return
		case r.Method == http.MethodGet:
			if _, err := h.Validate(id); err != nil {
				http.Error(w, "Invalid session ID", http.StatusNotFound)
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

// lackingID answers a request that has no session ID, which mcp-go takes for an unknown one.
type lackingID struct{ http.ResponseWriter }

func (w lackingID) WriteHeader(status int) {
	if status == http.StatusNotFound {
		status = http.StatusBadRequest
	}
	w.ResponseWriter.WriteHeader(status)
}
