package watch

import (
	"path/filepath"
	"slices"
	"strconv"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/store"
)

const mostWatches = 50

// Shelf is the watches of a data directory. Each change is made under a lock, to the file as it then is.
type Shelf string

type stored struct {
	LastID  int     `json:"lastId"`
	Watches []Watch `json:"watches"`
}

func (s Shelf) file() store.File[stored] {
	return store.File[stored](filepath.Join(string(s), "watches.json"))
}

func (s stored) indexOf(id string) (int, error) {
	if i := slices.IndexFunc(s.Watches, func(w Watch) bool { return w.ID == id }); i >= 0 {
		return i, nil
	}
	return 0, fault.New(fault.NotFound, "there is no watch %.20q. List the watches to see their IDs.", id)
}

// List returns the watches, oldest first.
func (s Shelf) List() ([]Watch, error) {
	all, err := s.file().Read()
	return append([]Watch{}, all.Watches...), err
}

// Find returns one watch.
func (s Shelf) Find(id string) (Watch, error) {
	all, err := s.file().Read()
	if err != nil {
		return Watch{}, err
	}
	i, err := all.indexOf(id)
	if err != nil {
		return Watch{}, err
	}
	return all.Watches[i], nil
}

// Remove deletes a watch with all that it has read, and returns the grant that it was.
func (s Shelf) Remove(id string) (grant guards.WatchGrant, err error) {
	_, err = s.file().Update(func(all *stored) error {
		i, err := all.indexOf(id)
		if err == nil {
			grant = all.Watches[i].WatchGrant
			all.Watches = slices.Delete(all.Watches, i, i+1)
		}
		return err
	})
	return grant, err
}

func (s Shelf) add(w *Watch) error {
	_, err := s.file().Update(func(all *stored) error {
		if len(all.Watches) >= mostWatches {
			return fault.New(fault.TooLarge, "there may be %d watches at most. Revoke one first.", mostWatches)
		}
		all.LastID++
		w.ID = "w" + strconv.Itoa(all.LastID)
		all.Watches = append(all.Watches, *w)
		return nil
	})
	return err
}

func (s Shelf) change(id string, change func(*Watch)) (changed Watch, err error) {
	_, err = s.file().Update(func(all *stored) error {
		i, err := all.indexOf(id)
		if err == nil {
			w := &all.Watches[i]
			change(w)
			w.Alerts = slices.DeleteFunc(w.Alerts, func(alert Alert) bool { return alert.IsDismissed && alert.PostAt == 0 })
			changed = *w
		}
		return err
	})
	return changed, err
}
