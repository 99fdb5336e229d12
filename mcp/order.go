package mcp

import (
	"bufio"
	"bytes"
	"io"
	"time"
)

// admissionLimit ends the wait for a call that mcp-go answered itself, such as one to an unknown tool.
const admissionLimit = 100 * time.Millisecond

// orderedReader holds back each line until the tool call before it has taken its place in the queue.
// mcp-go's workers would otherwise race, and a client's "type, then click" could run the other way round.
type orderedReader struct {
	lines      *bufio.Reader
	refusals   io.Writer
	unread     []byte
	wasCall    bool
	admissions chan struct{}
}

func newOrderedReader(in io.Reader, refusals io.Writer) *orderedReader {
	return &orderedReader{lines: bufio.NewReader(in), refusals: refusals, admissions: make(chan struct{}, 1)}
}

func (r *orderedReader) admitted() {
	select {
	case r.admissions <- struct{}{}:
	default:
	}
}

func (r *orderedReader) Read(into []byte) (int, error) {
	if len(r.unread) == 0 {
		if r.wasCall {
			select {
			case <-r.admissions:
			case <-time.After(admissionLimit):
			}
		}
		line, err := nextMessage(r.lines, r.refusals)
		if len(line) == 0 {
			return 0, err
		}
		select {
		case <-r.admissions:
		default:
		}
		r.unread, r.wasCall = line, bytes.Contains(line, []byte(`/call"`))
	}
	count := copy(into, r.unread)
	r.unread = r.unread[count:]
	return count, nil
}
