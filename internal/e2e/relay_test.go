package e2e

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"
)

// relay stands between tabwarden and a browser's debugging port, so that a test can cut the wire or change the browser.
type relay struct {
	endpoint string

	mu    sync.Mutex
	to    string
	wires []net.Conn
}

func newRelay(t *testing.T, chrome *personsChrome) *relay {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{endpoint: "http://" + listener.Addr().String()}
	r.leadTo(chrome)
	t.Cleanup(func() {
		_ = listener.Close()
		r.cut()
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			r.carry(near)
		}
	}()
	return r
}

// leadTo takes later connections to a browser or, given none, drops them.
func (r *relay) leadTo(chrome *personsChrome) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.to = ""; chrome != nil {
		r.to = strings.TrimPrefix(chrome.endpoint, "http://")
	}
}

func (r *relay) carry(near net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	far, err := net.Dial("tcp", r.to)
	if err != nil {
		_ = near.Close()
		return
	}
	r.wires = append(r.wires, near, far)
	for _, ends := range [][2]net.Conn{{near, far}, {far, near}} {
		go func() {
			_, _ = io.Copy(ends[0], ends[1])
			_ = ends[0].Close()
		}()
	}
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, wire := range r.wires {
		_ = wire.Close()
	}
	r.wires = nil
}
