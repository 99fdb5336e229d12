package cdp

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cast"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/fault"
)

const (
	// mirrorTimeout outlasts Chrome's own minute for a device to answer.
	mirrorTimeout = 65 * time.Second
	partingLimit  = 2 * time.Second
)

var errMirrorEnded = fault.New(fault.NotFound, "it was ended on the device or in the browser.")

// Sink is a device that Chrome can cast to.
type Sink struct {
	Name string `json:"name"`
	// Session describes what it is showing, if anything.
	Session string `json:"session"`
}

// Caster is a session of its own on a tab, on which Chrome looks for devices until it is closed.
type Caster struct {
	session *session
	detach  func()

	// Guarded by browser.mu.
	sinks   []Sink
	issue   string
	changed chan struct{}
	ended   error
	// mirrorsTo is the sink that was asked to show the tab, and isShown says that it has reported doing so.
	mirrorsTo string
	isShown   bool
	mainFrame protocol.FrameID
}

func handleCasting(table handlers) {
	on(table, target.DetachedFromTarget, func(parent *session, event *target.EventDetachedFromTarget) {
		if s := parent.browser.sessions[event.SessionID]; s != nil && s.caster != nil {
			s.caster.end(errTabClosed)
		}
	})
}

// OpenCaster starts looking for devices that can show a tab.
func (b *Browser) OpenCaster(ctx context.Context, tabID string) (*Caster, error) {
	s, detach, err := b.bareSession(ctx, target.ID(tabID))
	if err != nil {
		return nil, err
	}
	c, table := &Caster{session: s, detach: detach, sinks: []Sink{}, changed: make(chan struct{})}, handlers{}
	on(table, cast.SinksUpdated, func(_ *session, event *cast.EventSinksUpdated) { c.noteSinks(event.Sinks) })
	on(table, cast.IssueUpdated, func(_ *session, event *cast.EventIssueUpdated) { c.issue = event.IssueMessage })
	b.mu.Lock()
	s.caster, s.ownHandlers = c, table
	b.mu.Unlock()
	if _, err := call(ctx, s, cast.Enable, cast.EnableParams{}); err != nil {
		detach()
		return nil, c.refusal("this browser can't cast", err)
	}
	return c, nil
}

func (c *Caster) noteSinks(sinks []*cast.Sink) {
	c.sinks = []Sink{}
	for _, sink := range sinks {
		c.sinks = append(c.sinks, Sink{sink.Name, sink.Session})
	}
	// A sink can drop off the list for a moment and still be showing the tab, so only an idle one counts.
	for _, sink := range c.sinks {
		if c.mirrorsTo == "" || sink.Name != c.mirrorsTo {
			continue
		}
		if sink.Session == "" && c.isShown {
			c.end(errMirrorEnded)
		}
		c.isShown = sink.Session != ""
		break
	}
	c.notify()
}

func (c *Caster) notify() {
	close(c.changed)
	c.changed = make(chan struct{})
}

func (c *Caster) end(reason error) {
	if c.ended == nil {
		c.ended = reason
		c.notify()
	}
}

func (c *Caster) refusal(what string, err error) error {
	refused, ok := errors.AsType[*cdproto.Error](err)
	if !ok {
		return err
	}
	if issue := locked(c.session.browser, func() string { return c.issue }); issue != "" {
		return fault.New(fault.Disabled, "%s (%s: %s).", what, refused.Message, issue)
	}
	return fault.New(fault.Disabled, "%s (%s).", what, refused.Message)
}

// Sinks returns the devices found so far, and a channel that is closed once that has changed.
// The error says why the tab or its mirroring has ended.
func (c *Caster) Sinks() ([]Sink, <-chan struct{}, error) {
	c.session.browser.mu.Lock()
	defer c.session.browser.mu.Unlock()
	return c.sinks, c.changed, c.ended
}

// AwaitSink waits until this session has heard of a device, as Chrome knows a name only then.
func (c *Caster) AwaitSink(ctx context.Context, name string) error {
	for overdue := time.After(answerTimeout); ; {
		sinks, changed, err := c.Sinks()
		if err != nil || slices.ContainsFunc(sinks, func(sink Sink) bool { return sink.Name == name }) {
			return err
		}
		select {
		case <-changed:
		case <-overdue:
			return fault.New(fault.NotFound, "the browser doesn't find %q. Check that it is on, and on this network.", name)
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// Mirror shows the tab on a device, until Close.
func (c *Caster) Mirror(ctx context.Context, name string) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// The answer is awaited whatever happens, or a mirror could start that nobody would stop.
	_, err := send(c.session, cast.StartTabMirroring, cast.StartTabMirroringParams{SinkName: name}).within(mirrorTimeout).wait(context.WithoutCancel(ctx))
	if err != nil {
		return c.refusal("the device didn't take the cast", err)
	}
	c.session.browser.mu.Lock()
	defer c.session.browser.mu.Unlock()
	c.mirrorsTo = name
	c.isShown = slices.ContainsFunc(c.sinks, func(sink Sink) bool { return sink.Name == name && sink.Session != "" })
	return nil
}

// Follow tells moved of each address that the tab sets out for or arrives at, as a Warden would be told.
// The channel is filled whenever the page may have come to show other fields.
func (c *Caster) Follow(ctx context.Context, moved func(url string, hasArrived bool)) (<-chan struct{}, error) {
	s, stirred := c.session, make(chan struct{}, 1)
	stir := func() {
		if len(stirred) == 0 {
			stirred <- struct{}{}
		}
	}
	frames, err := call(ctx, s, page.GetFrameTree, none)
	if err != nil {
		return nil, err
	}
	s.browser.mu.Lock()
	c.mainFrame = frames.FrameTree.Frame.ID
	on(s.ownHandlers, page.FrameStartedNavigating, func(_ *session, event *page.EventFrameStartedNavigating) {
		if event.FrameID == c.mainFrame {
			moved(event.URL, false)
		}
	})
	on(s.ownHandlers, page.FrameNavigated, func(_ *session, event *page.EventFrameNavigated) {
		if event.Frame.ParentID == "" {
			c.mainFrame = event.Frame.ID
			moved(event.Frame.URL, true)
			c.hearFields(stir)
			stir()
		}
	})
	on(s.ownHandlers, page.NavigatedWithinDocument, func(_ *session, event *page.EventNavigatedWithinDocument) {
		if event.FrameID == c.mainFrame {
			moved(event.URL, true)
			stir()
		}
	})
	on(s.ownHandlers, page.LoadEventFired, func(*session, *page.EventLoadEventFired) { stir() })
	c.hearFields(stir)
	s.browser.mu.Unlock()
	_, err = call(ctx, s, page.Enable, page.EnableParams{})
	return stirred, err
}

// hearFields calls focused each time that a field of the present document takes the focus.
func (c *Caster) hearFields(focused func()) {
	s := c.session
	params := page.CreateIsolatedWorldParams{FrameID: c.mainFrame, WorldName: "cast" + string(s.id)}
	postThen(s, page.CreateIsolatedWorld, params, func(world page.CreateIsolatedWorldResult, err error) {
		if err != nil {
			return
		}
		params := runtime.EvaluateParams{Expression: inHook("fields", "fieldFocused()"), ContextID: world.ExecutionContextID, AwaitPromise: new(true), Silent: new(true)}
		postThen(s, runtime.Evaluate, params, func(result runtime.EvaluateResult, err error) {
			if err == nil && result.ExceptionDetails == nil && c.ended == nil {
				focused()
				c.hearFields(focused)
			}
		})
	})
}

// Close ends the mirroring, if this session started one, and the search.
func (c *Caster) Close() {
	defer c.detach()
	b := c.session.browser
	b.mu.Lock()
	sink, ended := c.mirrorsTo, c.ended
	c.end(errTabLeft)
	b.mu.Unlock()
	// Once ours has ended, what the device shows is somebody else's.
	if sink != "" && ended == nil {
		post(c.session, cast.StopCasting, cast.StopCastingParams{SinkName: sink})
	}
	if !errors.Is(ended, errTabClosed) {
		_, _ = send(c.session, cast.Disable, none).within(partingLimit).wait(context.Background())
	}
}
