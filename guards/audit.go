package guards

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	auditVersion = 1
	// auditTail is how much of the log's end is read for the panel's first activity.
	auditTail = 256 << 10
)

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
		if json.Unmarshal(line, &entry) == nil {
			if entry.Version > auditVersion {
				return fmt.Errorf("the audit log has format %d, which a newer tabwarden wrote. Use that one", entry.Version)
			}
			each(entry)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// openAudit opens the log for appending, and passes on its latest entries.
func openAudit(home string, each func(Entry)) (*os.File, error) {
	file, err := os.OpenFile(auditPath(home), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	size, _ := file.Seek(0, io.SeekEnd)
	tail, err := io.ReadAll(io.NewSectionReader(file, max(0, size-auditTail), auditTail))
	if err == nil && size > 0 && !bytes.HasSuffix(tail, []byte("\n")) {
		_, err = file.WriteString("\n")
	}
	if err = errors.Join(err, readEntries(bytes.NewReader(tail), each)); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
