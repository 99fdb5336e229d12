package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	answerLimit   = 10 * time.Second
	probeInterval = 2 * time.Second
)

var errServerGone = fault.New(fault.BrowserGone, "the connection to tabwarden's server was lost, and any lease with it. A change that was under way may have been made. The next call joins again.")

// direct never goes through a proxy of the environment's, which would be sent the token.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Ask makes one of the owner's requests of a server, and decodes its answer into result, if any.
func (r *Record) Ask(ctx context.Context, method, path string, body, result any) error {
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	return r.Await(ctx, method, path, body, result)
}

// Await is Ask for a request that waits for a page, and so has no time limit of its own.
func (r *Record) Await(ctx context.Context, method, path string, body, result any) error {
	content, _ := json.Marshal(body)
	request, err := http.NewRequestWithContext(ctx, method, "http://"+r.Address+path, bytes.NewReader(content))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+r.OwnerToken)
	response, err := direct.Do(request)
	if err != nil {
		return fmt.Errorf("the server (process %d) doesn't answer: %w", r.PID, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return refusalIn(response)
	}
	if result == nil {
		return nil
	}
	return json.NewDecoder(response.Body).Decode(result)
}

func refusalIn(response *http.Response) error {
	refused := refusal{"the server answered " + response.Status}
	_ = json.NewDecoder(response.Body).Decode(&refused)
	return errors.New(refused.Error)
}

// Remote is an actions.Runner whose calls run in a server. If the connection is lost, the next call joins again.
type Remote struct {
	// Locate finds the server, or starts it, and returns the token to show it.
	Locate  func() (record *Record, token string, err error)
	Version string
	Terms   Terms
	// Switched, if set, is signalled when the tools on offer change. It must have room for one.
	Switched chan struct{}
	// OnCard is called when a call begins to wait for the person.
	OnCard func()

	// sending is held while joining and sending, which keeps calls in order.
	sending sync.Mutex
	lastID  int
	name    string
	line    *line

	mu sync.Mutex
	on []guards.Capability
}

// line is one connection.
type line struct {
	socket  *websocket.Conn
	awaited sync.Map
	lost    chan struct{}
}

// send closes the line if the server takes nothing, which is how any failure shows. Its JSON has no escapes for
// HTML, which would swell arguments past the server's limits.
func (l *line) send(request joinRequest) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	var message bytes.Buffer
	encoder := json.NewEncoder(&message)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(request)
	_ = l.socket.Write(ctx, websocket.MessageText, message.Bytes())
}

// probe closes the line of a server that is stopped or hung. A call has no limit here, as it may wait for a person.
func (l *line) probe() {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	if l.socket.Ping(ctx) != nil {
		_ = l.socket.CloseNow()
	}
}

// Join connects, unless it is connected.
func (r *Remote) Join() error {
	r.sending.Lock()
	defer r.sending.Unlock()
	return r.join()
}

func (r *Remote) join() error {
	if r.line != nil {
		select {
		case <-r.line.lost:
		default:
			return nil
		}
	}
	record, token, err := r.Locate()
	if err != nil {
		return fault.New(fault.BrowserGone, "%v", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	header := http.Header{"Authorization": {"Bearer " + token}, versionHeader: {r.Version}}
	socket, response, err := websocket.Dial(ctx, "ws://"+record.Address+"/api/join", &websocket.DialOptions{HTTPClient: direct, HTTPHeader: header}) //nolint:bodyclose // The library closes it.
	if err != nil {
		if response != nil {
			err = refusalIn(response)
		}
		return fault.New(fault.BrowserGone, "can't join tabwarden's server: %v", err)
	}
	socket.SetReadLimit(-1)
	var first joinAnswer
	if errors.Join(wsjson.Write(ctx, socket, r.Terms), wsjson.Write(ctx, socket, joinRequest{Name: r.name}), wsjson.Read(ctx, socket, &first)) != nil {
		_ = socket.CloseNow()
		return errServerGone
	}
	r.switchTo(first.On, r.line != nil)
	r.line = &line{socket: socket, lost: make(chan struct{})}
	go r.listen(r.line)
	return nil
}

func (r *Remote) listen(l *line) {
	defer close(l.lost)
	for {
		var answer joinAnswer
		if wsjson.Read(context.Background(), l.socket, &answer) != nil {
			return
		}
		if answer.Asks {
			r.OnCard()
		} else if answer.ID == 0 {
			r.switchTo(answer.On, true)
		} else if waiter, ok := l.awaited.LoadAndDelete(answer.ID); ok {
			waiter.(chan actions.Result) <- answer.Result
		}
	}
}

func (r *Remote) switchTo(on []guards.Capability, announces bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if announces && !slices.Equal(on, r.on) && r.Switched != nil && len(r.Switched) == 0 {
		r.Switched <- struct{}{}
	}
	r.on = on
}

// Close leaves the server.
func (r *Remote) Close() {
	r.sending.Lock()
	defer r.sending.Unlock()
	if r.line != nil {
		_ = r.line.socket.CloseNow()
	}
}

// Offers implements actions.Runner.
func (r *Remote) Offers(tool *actions.Tool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Contains(r.on, tool.Capability)
}

// Introduce implements actions.Runner.
func (r *Remote) Introduce(name string) {
	r.sending.Lock()
	defer r.sending.Unlock()
	if name != r.name && r.line != nil {
		r.line.send(joinRequest{Name: name})
	}
	r.name = name
}

// Queue implements actions.Runner. A call is sent once, and never again on a later connection.
func (r *Remote) Queue(name string, arguments actions.Arguments) func(context.Context) actions.Result {
	r.sending.Lock()
	defer r.sending.Unlock()
	err := arguments.CheckSize()
	if err == nil {
		err = r.join()
	}
	if err != nil {
		return func(context.Context) actions.Result { return actions.Failure(err) }
	}
	r.lastID++
	l, id, answered := r.line, r.lastID, make(chan actions.Result, 1)
	l.awaited.Store(id, answered)
	l.send(joinRequest{ID: id, Tool: name, Arguments: arguments})
	return func(ctx context.Context) actions.Result {
		for {
			select {
			case result := <-answered:
				return result
			case <-time.After(probeInterval):
				go l.probe()
			case <-ctx.Done():
				l.send(joinRequest{ID: id, Cancels: true})
				return actions.Failure(ctx.Err())
			case <-l.lost:
				if len(answered) > 0 {
					return <-answered
				}
				return actions.Failure(errServerGone)
			}
		}
	}
}
