package guards

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const auditVersion = 1

// starting is the event that is written ahead of an action. It is read back only if the action's end is missing.
const starting = "starting"

// Entry is one line of the audit log.
type Entry struct {
	Version int `json:"version"`
	// Time is in milliseconds since 1970.
	Time int64 `json:"time"`
	// Kind is grant, decision or action.
	Kind   string `json:"kind"`
	Event  string `json:"event"`
	Caller string `json:"caller"`
	Origin string `json:"origin"`
	Detail string `json:"detail"`
}

func auditPath(home string) string {
	return filepath.Join(home, "audit.jsonl")
}

// ReadAudit passes on each entry of the audit log, oldest first.
func ReadAudit(home string, each func(Entry)) error {
	file, err := os.Open(auditPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return readEntries(file, each)
}

func readEntries(from io.Reader, each func(Entry)) error {
	var entries []Entry
	// open holds the places of the actions that have yet to end.
	var open []int
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		var entry Entry
		// A line that a crash cut short is passed over.
		if isWhole := json.Unmarshal(line, &entry) == nil; entry.Version > auditVersion {
			return fmt.Errorf("the audit log has format %d, which a newer tabwarden wrote. Use that one", entry.Version)
		} else if isWhole {
			entries = append(entries, entry)
		}
		if entry.Event == starting {
			open = append(open, len(entries)-1)
		}
		for i, place := range slices.Backward(open) {
			if entry.ends(entries[place]) {
				entries[place], open = Entry{}, slices.Delete(open, i, i+1)
				break
			}
		}
		if err != nil || len(open) == 0 {
			for _, entry := range entries {
				if entry != (Entry{}) {
					each(entry)
				}
			}
			entries = entries[:0]
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (e Entry) ends(start Entry) bool {
	return slices.Contains([]string{"done", "failed", "begun"}, e.Event) && e.Caller == start.Caller && e.Origin == start.Origin && strings.HasPrefix(e.Detail, start.Detail)
}
