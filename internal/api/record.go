package api

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/tabwarden/tabwarden/internal/store"
)

// Slot is the place of one server in the data directory. It is how a server is found: no port is ever probed.
type Slot string

// ServeSlot returns the slot of `tabwarden serve`.
func ServeSlot(home string) Slot {
	return Slot(filepath.Join(home, "serve"))
}

// KeptSlot returns the slot of the process that keeps a throwaway browser for `tabwarden call`.
func KeptSlot(home, name string) Slot {
	return Slot(filepath.Join(home, "kept", name))
}

// Slots returns every slot that has a record.
func Slots(home string) []Slot {
	slots := []Slot{ServeSlot(home)}
	kept, _ := os.ReadDir(filepath.Join(home, "kept"))
	for _, entry := range kept {
		if name, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			slots = append(slots, KeptSlot(home, name))
		}
	}
	return slots
}

// Record says how to reach a running server.
type Record struct {
	Program string `json:"program"`
	PID     int    `json:"pid"`
	Address string `json:"address"`
	// Place says which Chrome it has; see PlaceOf.
	Place      string `json:"place"`
	OwnerToken string `json:"ownerToken"`
}

// HostAndPort returns the two parts of the address.
func (r *Record) HostAndPort() (string, int) {
	host, port, _ := net.SplitHostPort(r.Address)
	number, _ := strconv.Atoi(port)
	return host, number
}

func (s Slot) record() store.File[Record] {
	return store.File[Record](string(s) + ".json")
}

// LogPath is where a server that was started in the background writes its log.
func (s Slot) LogPath() string {
	return string(s) + ".log"
}

func (s Slot) lock() *flock.Flock {
	return flock.New(string(s) + ".lock")
}

// IsHeld reports whether a server has the slot. The system drops the lock when its holder dies, however it dies.
func (s Slot) IsHeld() bool {
	lock := s.lock()
	defer lock.Close()
	isFree, err := lock.TryRLock()
	return err == nil && !isFree
}

// Find returns the record of the server that has the slot, or nil.
func (s Slot) Find() *Record {
	if record, err := s.record().Read(); err == nil && record.Address != "" && s.IsHeld() {
		return &record
	}
	return nil
}

// take claims the slot for this process, until release is called.
func (s Slot) take(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(string(s)), 0o700); err != nil {
		return nil, err
	}
	// Those who only look hold the lock for a moment too.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := s.lock()
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		other, err := s.record().Read()
		if err != nil {
			return nil, fmt.Errorf("a server is already running for this data directory: %w", err)
		}
		return nil, fmt.Errorf("a server is already running for this data directory (process %d, at %s). Use that one, or end it with `tabwarden stop`", other.PID, other.Address)
	} else if err != nil {
		return nil, err
	}
	_ = os.Remove(string(s.record()))
	return func() {
		_ = os.Remove(string(s.record()))
		_ = lock.Close()
	}, nil
}
