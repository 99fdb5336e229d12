package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	protocol "github.com/mark3labs/mcp-go/mcp"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/outline"
)

// Both leave room around the most that a tool's arguments may be.
const (
	// LargestMessage is in bytes.
	LargestMessage = 4 << 20
	deepestMessage = 64
)

// mostCalls leaves one of mcp-go's 100 workers free to refuse the next. Calls that waited for a worker would race.
const mostCalls = 99

// limitedRunner refuses calls while too many are open. One that waits for its tab counts.
type limitedRunner struct {
	actions.Runner
	open atomic.Int32
}

func (r *limitedRunner) Queue(name string, arguments actions.Arguments) func(context.Context) actions.Result {
	if r.open.Add(1) > mostCalls {
		r.open.Add(-1)
		return func(context.Context) actions.Result {
			return actions.Failure(fault.New(fault.TooLarge, "a connection may have %d calls open at once, so this one wasn't run. Wait for their answers.", mostCalls))
		}
	}
	run := r.Runner.Queue(name, arguments)
	return func(ctx context.Context) actions.Result {
		defer r.open.Add(-1)
		return run(ctx)
	}
}

// nextMessage returns the next line that is within the limits, and answers those before it that aren't.
// mcp-go would hold a line of any length, and answer one that is too deep without its id.
func nextMessage(in *bufio.Reader, out io.Writer) ([]byte, error) {
	for {
		var line []byte
		var seen outline.Outline
		err := bufio.ErrBufferFull
		for errors.Is(err, bufio.ErrBufferFull) {
			var piece []byte
			piece, err = in.ReadSlice('\n')
			if seen.Add(piece); seen.Size <= LargestMessage {
				line = append(line, piece...)
			}
		}
		if seen.Size <= LargestMessage && seen.Depth <= deepestMessage {
			return line, err
		}
		if err := errors.Join(refuse(seen.Top, out), err); err != nil {
			return nil, io.EOF
		}
	}
}

func refuse(top []byte, out io.Writer) error {
	var request struct {
		ID     protocol.RequestId
		Method protocol.MCPMethod
	}
	if isNotification := json.Unmarshal(top, &request) == nil && request.ID.IsNil(); isNotification {
		return nil
	}
	reason := fault.New(fault.TooLarge, "a message may be %d MiB and nested %d deep at most.", LargestMessage>>20, deepestMessage)
	var answer any = protocol.NewJSONRPCError(request.ID, protocol.INVALID_REQUEST, reason.Error(), nil)
	if request.Method == protocol.MethodToolsCall {
		answer = protocol.NewJSONRPCResultResponse(request.ID, contentOf(actions.Failure(reason)))
	}
	return json.NewEncoder(out).Encode(answer)
}

// sharedWriter keeps our lines and mcp-go's apart. Each is one write.
type sharedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *sharedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(line)
}
