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
)

const auditVersion = 1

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
	for lines := bufio.NewReader(from); ; {
		line, err := lines.ReadBytes('\n')
		var entry Entry
		// A line that a crash cut short is passed over.
		if isWhole := json.Unmarshal(line, &entry) == nil; entry.Version > auditVersion {
			return fmt.Errorf("the audit log has format %d, which a newer tabwarden wrote. Use that one", entry.Version)
		} else if isWhole {
			each(entry)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
