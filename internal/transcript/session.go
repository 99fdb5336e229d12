package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// ErrNoSession is for a session that doesn't exist, or is another's.
var ErrNoSession = fault.New(fault.NotFound, "there is no such chat. It may have been deleted.")

// Session is one chat's file. It holds only where the lines are, so a long one opens at once.
type Session struct {
	Header
	shelf shelf

	mu sync.Mutex
	// ends holds the offset at which each line ends. The last line may be torn.
	ends   []int64
	isTorn bool
}

func (s *Session) load() error {
	data, err := s.shelf.read(s.ID, 0, -1)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoSession
	} else if err != nil {
		return err
	}
	s.ends, s.isTorn = nil, false
	s.note(data)
	return nil
}

// note takes in bytes that follow those which are known.
func (s *Session) note(data []byte) {
	for line := range bytes.Lines(data) {
		end := s.size() + int64(len(line))
		if s.isTorn {
			s.ends = s.ends[:len(s.ends)-1]
		}
		s.ends, s.isTorn = append(s.ends, end), line[len(line)-1] != '\n'
	}
}

func (s *Session) size() int64 {
	if len(s.ends) == 0 {
		return 0
	}
	return s.ends[len(s.ends)-1]
}

func (s *Session) readHeader() error {
	if len(s.ends) == 0 {
		return nil
	}
	line, err := s.shelf.read(s.ID, 0, s.ends[0])
	var header Header
	// The file's name says which session it is, also when it is a copy or its first line is damaged.
	_ = json.Unmarshal(line, &header)
	s.Version, s.Owner, s.Created = header.Version, header.Owner, header.Created
	if s.Version > version {
		return fmt.Errorf("the chat %s has format %d, which a newer tabwarden wrote. Use that one", s.ID, s.Version)
	}
	return err
}

// End is one more than the N of the last entry, and 0 if nothing is stored yet.
func (s *Session) End() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.ends)
}

// Entries returns those from one N up to another. A line that can't be read is passed over.
func (s *Session) Entries(from, to int) (entries []Entry, err error) {
	s.mu.Lock()
	ends := s.ends
	if from, to = max(from, 1), min(to, len(ends)); from >= to {
		s.mu.Unlock()
		return nil, nil
	}
	data, err := s.shelf.read(s.ID, ends[from-1], ends[to-1])
	s.mu.Unlock()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNoSession
	}
	for line := range bytes.Lines(data) {
		var entry Entry
		if json.Unmarshal(line, &entry) == nil {
			entry.N = from
			entries = append(entries, entry)
		}
		from++
	}
	return entries, err
}

// Append stores an entry, and returns it with its N and time.
func (s *Session) Append(entry Entry) (Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	isFirst := len(s.ends) == 0
	if isFirst {
		_ = encoder.Encode(s.Header)
	} else if s.isTorn {
		lines.WriteByte('\n')
	}
	entry.Time = now()
	if err := encoder.Encode(entry); err != nil {
		return entry, err
	}
	size, err := s.shelf.add(s.ID, lines.Bytes(), isFirst)
	if err == nil && size == s.size()+int64(lines.Len()) {
		s.note(lines.Bytes())
	} else {
		// Part of it was written, or somebody else has changed the file.
		_ = s.load()
	}
	if err != nil {
		return entry, fmt.Errorf("the chat couldn't be stored (%w)", err)
	}
	entry.N = len(s.ends) - 1
	return entry, nil
}
