package transcript

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tabwarden/tabwarden/internal/origin"
	"github.com/tabwarden/tabwarden/internal/store"
)

const longestTitle = 80

var validID = regexp.MustCompile(`^[a-z0-9]{1,32}$`)

// Store holds the sessions.
type Store struct {
	shelf shelf
	// index is empty for sessions in memory.
	index store.File[map[string]Summary]

	mu        sync.Mutex
	summaries map[string]Summary
}

// Summary is what a list shows of a session.
type Summary struct {
	ID       string `json:"id"`
	Owner    string `json:"owner"`
	Title    string `json:"title"`
	Site     string `json:"site"`
	Created  int64  `json:"created"`
	Updated  int64  `json:"updated"`
	Messages int    `json:"messages"`
	// Size tells whether the summary is still that of the file.
	Size int64 `json:"size"`
}

// OnDisk returns the sessions of a data directory.
func OnDisk(home string) *Store {
	sessions := filepath.Join(home, "sessions")
	return &Store{shelf: folder(sessions), index: store.File[map[string]Summary](filepath.Join(sessions, "index.json"))}
}

// InMemory returns sessions that last as long as the process.
func InMemory() *Store {
	return &Store{shelf: &memory{sessions: map[string][]byte{}}}
}

// New returns a session that is stored with its first entry.
func (s *Store) New(owner string) *Session {
	return &Session{shelf: s.shelf, Header: Header{Version: version, ID: strings.ToLower(rand.Text()[:10]), Owner: owner, Created: now()}}
}

// Open returns a stored session. With the error of a newer format, it still has its header.
func (s *Store) Open(id string) (*Session, error) {
	session := &Session{shelf: s.shelf, Header: Header{ID: id}}
	if !validID.MatchString(id) {
		return session, ErrNoSession
	}
	if err := session.load(); err != nil {
		return session, err
	}
	return session, session.readHeader()
}

// List returns the sessions, latest first. It reads only those that the index doesn't have as they are.
func (s *Store) List() ([]Summary, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	extents, err := s.shelf.list()
	if err != nil {
		return nil, err
	}
	if s.index != "" {
		s.summaries, _ = s.index.Read()
	}
	current := map[string]Summary{}
	for id, stored := range extents {
		if current[id] = s.summaries[id]; current[id].Size != stored.size || current[id].ID != id {
			current[id] = s.summarize(id, stored.written)
		}
	}
	// The index only saves time. But one that can't be rewritten mustn't keep the titles of deleted chats.
	if s.index != "" && !maps.Equal(current, s.summaries) && s.index.Write(current) != nil {
		_ = os.Remove(string(s.index))
	}
	s.summaries = current
	return slices.SortedFunc(maps.Values(current), func(a, b Summary) int { return cmp.Or(cmp.Compare(b.Updated, a.Updated), cmp.Compare(a.ID, b.ID)) }), nil
}

func (s *Store) summarize(id string, written int64) Summary {
	session, err := s.Open(id)
	summary := Summary{ID: id, Owner: session.Owner, Created: session.Created, Updated: written, Messages: max(0, session.End()-1)}
	if err != nil {
		summary.Title = "(can't be read)"
		return summary
	}
	summary.Size = session.size()
	if first, _ := session.Entries(1, 2); first != nil {
		summary.Title = titleOf(first[0])
		for _, attachment := range slices.Backward(first[0].Attachments) {
			if site, _ := origin.Of(attachment.URL); site.IsWeb() {
				summary.Site = site.String()
			}
		}
	}
	last, _ := session.Entries(session.End()-2, session.End())
	for _, entry := range last {
		summary.Updated = entry.Time
	}
	return summary
}

func titleOf(question Entry) string {
	words := question.Text
	for _, attachment := range question.Attachments {
		words = cmp.Or(words, attachment.Title, attachment.Kind)
	}
	title := []rune(strings.Join(strings.Fields(words), " "))
	return string(title[:min(len(title), longestTitle)])
}

// Delete removes sessions, and what the index has of them.
func (s *Store) Delete(ids ...string) (err error) {
	for _, id := range ids {
		if failure := s.shelf.remove(id); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	_, listErr := s.List()
	return errors.Join(err, listErr)
}
