package api

import (
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/tabwarden/tabwarden/mcp"
)

const (
	largestRequest = mcp.LargestMessage
	largestHeaders = 64 << 10
	// mostAtOnce bounds one credential's open requests, streams included. Calls in a row may come as fast as they return.
	mostAtOnce = 512
)

// load counts each client's open requests.
type load struct {
	mu   sync.Mutex
	open map[*client]int
}

// bear serves a request, unless its client has too many open.
func (l *load) bear(w http.ResponseWriter, c *client, serve func()) {
	defer l.add(c, -1)
	if l.add(c, 1) > mostAtOnce {
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusTooManyRequests, fmt.Sprintf("too_large: a token may have %d requests open at once. Wait for their answers.", mostAtOnce))
		return
	}
	serve()
}

func (l *load) add(c *client, change int) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[*client]int{}
	}
	if l.open[c] += change; l.open[c] == 0 {
		delete(l.open, c)
	}
	return l.open[c]
}

func isOverLimit(err error) bool {
	_, isOver := errors.AsType[*http.MaxBytesError](err)
	return isOver
}

func refuseAsTooLarge(w http.ResponseWriter) {
	refuse(w, http.StatusRequestEntityTooLarge, fmt.Sprintf("too_large: a request may be %d MiB at most.", largestRequest>>20))
}
