package guards

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/tabwarden/tabwarden/internal/store"
)

const (
	// auditTail is how much of the log's end is read for the panel's first activity.
	auditTail = 256 << 10
	// mostUnwritten bounds the lines that wait for a disk to have room again.
	mostUnwritten = 10_000
)

// auditLog appends to the audit log, as other processes may too. It is written under the desk's lock, which the
// browser's reader takes, so the wait for the disk is left to commit.
type auditLog struct {
	file *os.File

	mu        sync.Mutex
	unwritten [][]byte
	isDirty   bool

	// syncing makes each commit wait for one that is under way, which may cover its lines.
	syncing         sync.Mutex
	hasFailedToSync atomic.Bool
}

// openAudit opens the log for appending, and passes on its latest entries.
func openAudit(home string, each func(Entry)) (*auditLog, error) {
	file, err := os.OpenFile(auditPath(home), os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	size, _ := file.Seek(0, io.SeekEnd)
	if size == 0 {
		store.SyncFolder(home)
	}
	if err := readEntries(io.NewSectionReader(file, max(0, size-auditTail), auditTail), each); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &auditLog{file: file}, nil
}

// Write takes one line. If that can't be written now, it is kept for the next try.
func (l *auditLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	if len(l.unwritten) < mostUnwritten {
		l.unwritten = append(l.unwritten, bytes.Clone(line))
	}
	l.mu.Unlock()
	err := l.flush()
	if err == nil {
		// A failure leaves the log dirty, for the next commit to tell.
		go func() { _ = l.commit() }()
	}
	return len(line), err
}

// flush hands the system all lines, after which they outlast this process.
func (l *auditLog) flush() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.unwritten) > 0 {
		line := l.unwritten[0]
		if l.endsInMidLine() {
			line = append([]byte("\n"), line...)
		}
		written, err := l.file.Write(line)
		// A line that lacks only its newline can be read, and mustn't come twice.
		if written >= len(line)-1 {
			l.unwritten, l.isDirty = l.unwritten[1:], true
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// endsInMidLine reports whether a full disk or a killed writer has left part of a line, which would spoil the next.
func (l *auditLog) endsInMidLine() bool {
	size, _ := l.file.Seek(0, io.SeekEnd)
	last := make([]byte, 1)
	_, err := l.file.ReadAt(last, size-1)
	return err == nil && last[0] != '\n'
}

// commit returns once all lines are on the disk.
func (l *auditLog) commit() error {
	l.syncing.Lock()
	defer l.syncing.Unlock()
	if err := l.flush(); err != nil || !l.swapDirty(false) {
		return err
	}
	err := l.file.Sync()
	if l.hasFailedToSync.Store(err != nil); err != nil {
		l.swapDirty(true)
	}
	return err
}

// check says why the log can't take lines, if it can't. It waits for the disk only after that has failed.
func (l *auditLog) check() error {
	if l.hasFailedToSync.Load() {
		return l.commit()
	}
	return l.flush()
}

func (l *auditLog) swapDirty(isDirty bool) (wasDirty bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	wasDirty, l.isDirty = l.isDirty, isDirty
	return wasDirty
}

func (l *auditLog) Close() error {
	return errors.Join(l.commit(), l.file.Close())
}
