package cdp

import (
	"context"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"github.com/chromedp/cdproto/accessibility"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// frameTimeout keeps a stuck frame in another process from holding up the page around it.
const frameTimeout = 3 * time.Second

var (
	// ErrDocumentGone means that the page navigated while it was being used.
	ErrDocumentGone = fault.New(fault.Stale, "the page has navigated since, so its elements are gone. Look again and use the new refs.")
	errSlowFrame    = fault.New(fault.Timeout, "the frame doesn't answer.")
)

// Document is one load of one frame. A navigation makes a new one, so a Document is what a pin holds.
type Document struct {
	session            *session
	frame, parentFrame protocol.FrameID
	loader             protocol.LoaderID
	address            netip.Addr
	status             int64
	isErrorPage        bool

	opening sync.Mutex
	context runtime.ExecutionContextID

	// Guarded by browser.mu.
	url    string
	isGone bool
	// needsHook says that the document was loaded before our scripts were in place.
	needsHook      bool
	announcedWorld runtime.ExecutionContextID
	// isNewborn says that it came during the action that is under way.
	isNewborn  bool
	dispatcher runtime.RemoteObjectID
	// owners holds the element id of each child frame.
	owners map[protocol.FrameID]int
}

// Element is an element of a document, by the number that the isolated world gave it.
type Element struct {
	Document *Document
	ID       int
}

// Source says where the document came from.
func (d *Document) Source() Source {
	return locked(d.session.browser, d.source)
}

// URL is the document's address as it is now.
func (d *Document) URL() string {
	return locked(d.session.browser, func() string { return d.url })
}

// Status is the HTTP status that the document came with, or 0.
func (d *Document) Status() int {
	return int(d.status)
}

// IsErrorPage reports whether Chrome shows its own page because the URL couldn't be loaded.
func (d *Document) IsErrorPage() bool {
	return d.isErrorPage
}

// IsGone reports whether the frame has navigated or been removed.
func (d *Document) IsGone() bool {
	return locked(d.session.browser, func() bool { return d.isGone })
}

// Tab is the tab that the document is in.
func (d *Document) Tab() *Tab {
	return d.session.tab
}

// Parent is the document that holds this one's frame, or nil.
func (d *Document) Parent() *Document {
	return locked(d.session.browser, func() *Document { return d.session.tab.documents[d.parentFrame] })
}

// blocked says why the document can't answer. Chrome holds commands back during a navigation.
func (d *Document) blocked() error {
	t := d.session.tab
	if err := t.blocked(); err != nil {
		return err
	}
	if d.isGone || (t.navigation != nil && !t.navigation.isCommitted) {
		return ErrDocumentGone
	}
	if d.session.isStuck && d.session != t.session {
		return errSlowFrame
	}
	return nil
}

// ask sends a command about a document. Chrome refuses those only when the document is going.
func ask[P, R any](ctx context.Context, d *Document, command protocol.Command[P, R], params P) (R, error) {
	result, err := send(d.session, command, params).waitUnless(ctx, d.blocked)
	if isProtocolError(err) {
		d.session.browser.log.Debug().Err(err).Str("command", command.Method).Msg("refused by the page")
		return result, ErrDocumentGone
	}
	return result, err
}

// open returns the dispatcher of the document's isolated world, setting the world up on first use.
func (d *Document) open(ctx context.Context) (runtime.RemoteObjectID, error) {
	d.opening.Lock()
	defer d.opening.Unlock()
	s, b := d.session, d.session.browser
	if dispatcher := locked(b, func() runtime.RemoteObjectID { return d.dispatcher }); dispatcher != "" {
		return dispatcher, nil
	}
	if !s.tab.onlyReads {
		d.keepRoles()
	}
	if d.context = locked(b, func() runtime.ExecutionContextID { return d.announcedWorld }); d.context == 0 {
		world, err := ask(ctx, d, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: d.frame, WorldName: s.channel})
		if err != nil {
			return "", err
		}
		d.context = world.ExecutionContextID
	}
	entry, err := d.enterWorld(ctx)
	if err != nil {
		return "", err
	}
	if entry.ExceptionDetails != nil {
		return "", scriptFailure("setup", entry.ExceptionDetails)
	}
	if locked(b, func() bool { return d.needsHook && !s.tab.onlyReads }) {
		if err := d.hookTimers(ctx); err != nil {
			return "", err
		}
	}
	// Had the frame navigated meanwhile, this would be the world of a document that nobody has judged.
	if d.IsGone() {
		return "", ErrDocumentGone
	}
	if secrets := b.options.SecretsFor(d.Source().URL); len(secrets) > 0 {
		post(s, runtime.CallFunctionOn, invocation(entry.Result.ObjectID, "json", "setSecrets", []any{secrets}))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	d.dispatcher = entry.Result.ObjectID
	return d.dispatcher, nil
}

// enterWorld evaluates to the dispatcher. A document that loaded while we were attached has it already.
func (d *Document) enterWorld(ctx context.Context) (entry runtime.EvaluateResult, err error) {
	s, code := d.session, d.session.browser.script
	if s.tab.onlyReads {
		code, err = s.browser.readingScript()
	} else {
		entry, err = ask(ctx, d, runtime.Evaluate, runtime.EvaluateParams{Expression: worldEntry, ContextID: d.context})
	}
	if err != nil || (entry.Result != nil && entry.Result.ObjectID != "") {
		return entry, err
	}
	return ask(ctx, d, runtime.Evaluate, runtime.EvaluateParams{Expression: code.forWorld(s.channel), ContextID: d.context, IncludeCommandLineAPI: new(true)})
}

// keepRoles asks for the root of Chrome's tree. Until then, each lookup of a role or name builds the whole of it anew.
func (d *Document) keepRoles() {
	post(d.session, accessibility.GetRootAXNode, accessibility.GetRootAXNodeParams{FrameID: d.frame})
}

// pageContext returns the id of the page's own world, or "" if it has none.
func (d *Document) pageContext() string {
	return locked(d.session.browser, func() string {
		for _, known := range d.session.contexts {
			if known.frame == d.frame {
				return known.unique
			}
		}
		return ""
	})
}

// evaluateInPage evaluates an expression in the page's own world.
func (d *Document) evaluateInPage(ctx context.Context, expression string) (runtime.RemoteObjectID, error) {
	id := d.pageContext()
	if id == "" {
		return "", nil
	}
	result, err := ask(ctx, d, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, UniqueContextID: id, Silent: new(true)})
	if err != nil || result.ExceptionDetails != nil {
		return "", err
	}
	return result.Result.ObjectID, nil
}

// hookTimers follows the timers of a document that was already there, and whose scripts may have kept the
// timer functions for themselves. Each gets a breakpoint whose condition reports the call and never pauses.
// Chrome walks its whole heap for each, which is why new documents get proxies instead.
func (d *Document) hookTimers(ctx context.Context) error {
	channel := d.session.channel
	post(d.session, debugger.Enable, debugger.EnableParams{MaxScriptsCacheSize: 1})
	post(d.session, debugger.SetSkipAllPauses, debugger.SetSkipAllPausesParams{Skip: true})
	// A page can't list a top-level const.
	if _, err := d.evaluateInPage(ctx, "const "+channel+" = "+inHook("timers", fmt.Sprintf("timerReporter(%q)", channel))); err != nil {
		return err
	}
	for _, name := range timerFunctions {
		function, err := d.evaluateInPage(ctx, name)
		if err != nil {
			return err
		}
		post(d.session, debugger.SetBreakpointOnFunctionCall, debugger.SetBreakpointOnFunctionCallParams{ObjectID: function, Condition: fmt.Sprintf("%s(%q, arguments)", channel, name)})
	}
	return nil
}

func invocation(dispatcher runtime.RemoteObjectID, form, function string, args []any) runtime.CallFunctionOnParams {
	// One array holds the values, as cdproto would drop an argument that is "" or [].
	values := []any{form, function}
	var objects []*runtime.CallArgument
	for _, arg := range args {
		if object, ok := arg.(runtime.RemoteObjectID); ok {
			objects = append(objects, &runtime.CallArgument{ObjectID: object})
		} else {
			values = append(values, arg)
		}
	}
	return runtime.CallFunctionOnParams{
		FunctionDeclaration: "function(values,...objects){return this(...values,...objects)}",
		Arguments:           append([]*runtime.CallArgument{{Value: encode(values)}}, objects...),
		ObjectID:            dispatcher, AwaitPromise: new(true), Silent: new(true),
	}
}

func scriptFailure(function string, details *runtime.ExceptionDetails) error {
	return fault.New(fault.Stale, "the page broke our %s script. Try again.", function).Quoting(exceptionText(details))
}

// invoke calls a function of the isolated world. Arguments travel as values and never as code.
func (d *Document) invoke(ctx context.Context, form, function string, args []any, adjust func(*runtime.CallFunctionOnParams)) (*runtime.RemoteObject, error) {
	dispatcher, err := d.open(ctx)
	if err != nil {
		return nil, err
	}
	params := invocation(dispatcher, form, function, args)
	if adjust != nil {
		adjust(&params)
	}
	result, err := ask(ctx, d, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, err
	}
	if result.ExceptionDetails != nil {
		return nil, scriptFailure(function, result.ExceptionDetails)
	}
	if result.Result.Type != runtime.RemoteObjectTypeString || form == "json" {
		return result.Result, nil
	}
	return nil, unpack(result.Result, nil)
}

// Call runs an exported function of the page/*.js modules, and decodes its result into result, if any.
func (d *Document) Call(ctx context.Context, result any, function string, args ...any) error {
	returned, err := d.invoke(ctx, "json", function, args, nil)
	if err != nil {
		return err
	}
	return unpack(returned, result)
}

func unpack(returned *runtime.RemoteObject, result any) error {
	var text string
	var envelope struct {
		Value   jsonv2.Value `json:"value"`
		Refusal *fault.Error `json:"refusal"`
	}
	if err := decode(returned.Value, &text); err != nil {
		return fmt.Errorf("reading a script's result: %w", err)
	}
	if err := decode([]byte(text), &envelope); err != nil {
		return fmt.Errorf("reading a script's result: %w", err)
	}
	if envelope.Refusal != nil {
		return envelope.Refusal
	}
	if result == nil || envelope.Value == nil {
		return nil
	}
	return decode(envelope.Value, result)
}

// Tell runs a function in a world that is already open, without waiting for it.
func (d *Document) Tell(function string, args ...any) {
	if dispatcher := locked(d.session.browser, func() runtime.RemoteObjectID { return d.dispatcher }); dispatcher != "" {
		post(d.session, runtime.CallFunctionOn, invocation(dispatcher, "json", function, args))
	}
}

// Patience limits the wait for a frame in another process, whose silence shouldn't fail the whole call.
func (d *Document) Patience(ctx context.Context) (context.Context, context.CancelFunc) {
	if locked(d.session.browser, func() bool { return d.session == d.session.tab.session }) {
		return ctx, func() {}
	}
	return context.WithTimeoutCause(ctx, frameTimeout, errSlowFrame)
}

// Frames returns the child documents by the id of their frame elements.
func (d *Document) Frames(ctx context.Context) (map[int]*Document, error) {
	b, t := d.session.browser, d.session.tab
	children := locked(b, func() (found []*Document) {
		for _, child := range t.documents {
			if child.parentFrame == d.frame {
				found = append(found, child)
			}
		}
		return found
	})
	ids := make([]int, len(children))
	var lookups sync.WaitGroup
	for i, child := range children {
		// A frame that is being removed has no owner any more, and is left out.
		lookups.Go(func() { ids[i], _ = d.ownerOf(ctx, child) })
	}
	lookups.Wait()
	frames := map[int]*Document{}
	for i, child := range children {
		if ids[i] != 0 {
			frames[ids[i]] = child
		}
	}
	return frames, locked(b, d.blocked)
}

func (d *Document) ownerOf(ctx context.Context, child *Document) (id int, err error) {
	b := d.session.browser
	if id = locked(b, func() int { return d.owners[child.frame] }); id != 0 {
		return id, nil
	}
	owner, err := ask(ctx, d, dom.GetFrameOwner, dom.GetFrameOwnerParams{FrameID: child.frame})
	if err != nil {
		return 0, err
	}
	if err := d.CallWithNode(ctx, &id, "idOf", NodeID(owner.BackendNodeID)); err != nil {
		return 0, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if d.owners == nil {
		d.owners = map[protocol.FrameID]int{}
	}
	d.owners[child.frame] = id
	return id, nil
}
