package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/tabwarden/tabwarden/guards"
	"github.com/tabwarden/tabwarden/internal/fault"
	"github.com/tabwarden/tabwarden/internal/trust"
	"github.com/tabwarden/tabwarden/internal/watch"
)

const largestBusMessage = 256 << 10

// panel is one proved connection.
type panel struct {
	id, key string
	// token opens the HTTP routes to it.
	token string
	// cut ends its life, and nothing more that it asks is done.
	life context.Context
	cut  context.CancelCauseFunc
}

// busRequest is any of a panel's requests; see docs/api.md.
type busRequest struct {
	ID                                                     int
	Type, Caller, Lease, Approve, Card, Answer, Note, Name string
	On                                                     bool
	Tab                                                    guards.SeenTab
}

type browserState struct {
	Name      string `json:"name"`
	Access    bool   `json:"access"`
	BlockedBy string `json:"blockedBy"`
}

type chatState struct {
	FrameURL      string `json:"frameUrl"`
	CanTranscribe bool   `json:"canTranscribe"`
}

// inbox reads a socket from the start, so that its closing is noticed also while nothing is expected of it.
type inbox struct {
	*websocket.Conn
	messages chan []byte
}

func listenTo(ctx context.Context, socket *websocket.Conn, closed context.CancelCauseFunc) inbox {
	in := inbox{socket, make(chan []byte)}
	go func() {
		for {
			// A read that is cancelled would close the socket before it has been told why.
			_, message, err := socket.Read(context.WithoutCancel(ctx))
			if err != nil {
				closed(err)
				return
			}
			select {
			case in.messages <- message:
			case <-ctx.Done():
				return
			}
		}
	}()
	return in
}

func (in inbox) read(ctx context.Context, into any) error {
	select {
	case message := <-in.messages:
		if err := context.Cause(ctx); err != nil {
			return err
		}
		return json.Unmarshal(message, into)
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// send gives up on a panel that has stopped reading.
func (in inbox) send(message any) error {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	return wsjson.Write(ctx, in.Conn, message)
}

func (p *panels) serveBus(w http.ResponseWriter, r *http.Request) {
	// The route has checked the Origin.
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	socket.SetReadLimit(largestBusMessage)
	ctx, cut := context.WithCancelCause(r.Context())
	defer cut(nil)
	in := listenTo(ctx, socket, cut)
	claim, err := p.prove(ctx, in, r.Host)
	if err == nil {
		err = p.attend(ctx, in, &panel{claim.ID, claim.Key, rand.Text(), ctx, cut})
	}
	if refusal, ok := errors.AsType[*busRefusal](err); ok {
		_ = in.send(refusal)
		_ = socket.Close(websocket.StatusPolicyViolation, refusal.Code)
	}
	_ = socket.CloseNow()
}

// attend serves a proved panel until it goes or is cut off.
func (p *panels) attend(ctx context.Context, in inbox, me *panel) error {
	p.mu.Lock()
	p.connected = append(p.connected, me)
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.connected = slices.DeleteFunc(p.connected, func(other *panel) bool { return other == me })
	}()
	// This also cuts off a panel that was revoked since its proof.
	if err := p.changeBrowser(me, func(browser *trust.Browser) { browser.Place = p.place }); err != nil || ctx.Err() != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	if err := in.send(map[string]string{"type": "ready", "token": me.token}); err != nil {
		return err
	}
	defer p.consent.Attend()()
	go p.sendStates(ctx, in, me)
	for {
		var request busRequest
		if err := in.read(ctx, &request); err != nil {
			return err
		}
		reply := func() {
			result, err := p.serve(ctx, me, request)
			message := map[string]any{"type": "reply", "id": request.ID, "result": result}
			if failure, ok := errors.AsType[*fault.Error](err); ok {
				message["error"] = failure
			} else if err != nil {
				message["error"] = fault.New(fault.BrowserGone, "%v", err)
			}
			_ = in.send(message)
		}
		// These wait for a page, and Stop mustn't wait behind them.
		if request.Type == "lend" || request.Type == "diagnostics" {
			go reply()
		} else {
			reply()
		}
	}
}

// panelOf returns the connected panel whose token a request bears, or nil.
func (p *panels) panelOf(r *http.Request) *panel {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, each := range p.connected {
		if bears(r, each.token) && each.life.Err() == nil {
			return each
		}
	}
	return nil
}

func (p *panels) changeBrowser(me *panel, change func(*trust.Browser)) error {
	return p.update(func(stored *trust.Panels) error {
		if browser := stored.Browser(me.id); browser != nil && browser.Key == me.key {
			change(browser)
		}
		return nil
	})
}

func (p *panels) stateOf(me *panel) (state browserState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if browser := p.stored.Browser(me.id); browser != nil {
		state.Name, state.Access = browser.Name, !browser.AccessOff
	}
	if blocker := p.stored.Blocker(p.place); blocker != nil && blocker.ID != me.id {
		state.BlockedBy = blocker.Name
	}
	return state
}

func (p *panels) sendStates(ctx context.Context, in inbox, me *panel) {
	chat := chatState{p.server.settings.Panel.FrameURL, p.server.settings.Chat.TranscriptionURL != ""}
	for ctx.Err() == nil {
		state, changed := p.consent.State()
		watches, watchesChanged := p.server.watches.News()
		if err := in.send(struct {
			Type    string       `json:"type"`
			Version string       `json:"version"`
			Browser browserState `json:"browser"`
			Chat    chatState    `json:"chat"`
			Watches watch.News   `json:"watches"`
			guards.State
		}{"state", p.server.version, p.stateOf(me), chat, watches, state}); err != nil {
			me.cut(err)
		}
		select {
		case <-changed:
		case <-watchesChanged:
		case <-ctx.Done():
		}
	}
}

func (p *panels) serve(ctx context.Context, me *panel, request busRequest) (any, error) {
	switch consent := p.consent; request.Type {
	case "lend":
		return nil, consent.Lend(ctx, request.Caller, request.Tab)
	case "extend":
		return nil, consent.Extend(request.Lease)
	case "pause":
		return nil, consent.Pause(request.Lease)
	case "stop":
		consent.Stop(request.Caller)
	case "approval":
		return nil, consent.SetApproval(request.Lease, request.Approve)
	case "decide":
		return nil, consent.Decide(request.Card, request.Answer, request.Note)
	case "capability":
		if err := consent.SetCapability(guards.Capability(request.Name), request.On); err != nil {
			return nil, err
		}
		return nil, p.rememberSwitch(request.Name, request.On)
	case "access":
		err := p.changeBrowser(me, func(browser *trust.Browser) { browser.AccessOff = !request.On })
		if err != nil && !request.On {
			// It holds, until the server stops, even if it can't be stored.
			p.isShut.Store(true)
			consent.SetAccess(false)
		}
		return nil, err
	case "diagnostics":
		ctx, cancel := context.WithTimeoutCause(ctx, 2*time.Second, fault.New(fault.Timeout, "the tab is busy."))
		defer cancel()
		inspection, err := consent.LeaseInspection(ctx, request.Lease)
		if err != nil {
			return nil, err
		}
		return inspection.Glance(), nil
	case "unpair":
		return nil, p.changeBrowser(me, func(browser *trust.Browser) { browser.Key = "" })
	case "ping":
	default:
		return nil, fault.New(fault.BadInput, "the server knows no request %.40q. Its extension may be of another version.", request.Type)
	}
	return nil, nil
}
