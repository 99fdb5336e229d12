package cdp

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	"github.com/rs/zerolog"

	"github.com/tabwarden/tabwarden/internal/blocker"
)

const (
	// BlankURL is the address of a tab that shows nothing yet.
	BlankURL = "about:blank"
	// A screenshot of this viewport is within the model APIs' limits without scaling.
	viewportWidth, viewportHeight = 1280, 800
)

// Options says which browser to use, and how.
type Options struct {
	// Attach is a running browser's endpoint. Without it a browser is launched.
	Attach string
	// MayPrompt says that the browser may ask its person before it accepts us, which takes any time.
	MayPrompt bool
	// Profile is a launched browser's lasting profile, which makes it a person's. Without it, it is a throwaway one.
	Profile string
	Path    string
	Args    []string
	Headed  bool
	Sites   []Site
	// Scripts holds more page/*.js modules for the isolated world.
	Scripts []fs.FS
	// ReadingModules names those that a borrowed tab needs. The others would leave their listeners in its page.
	ReadingModules []string
	// UsesSpaces says that every tab will be in a Space, so that a launched browser needs no window to start with.
	UsesSpaces bool
	// Observes turns on what only an Observer needs: Chrome's own messages and issues, and signals.
	Observes bool
	// SecretsFor returns the values that a document from this URL may show, and that must be concealed there.
	SecretsFor func(url string) []string
	// KeepDownload moves a finished download to its place, and returns that.
	KeepDownload func(file, suggestedName string) (string, error)
	// Blocker returns the ad blocker's rules for a page, or nil. It is called as a Warden is, and may itself be nil.
	Blocker func(url string) *blocker.Page
	// TabClosed hears of each tab that closes, as a Warden would.
	TabClosed func(id string)
	Log       zerolog.Logger
}

// Browser is one connection to Chrome.
type Browser struct {
	// Product is the browser's name and version.
	Product string

	options       Options
	log           zerolog.Logger
	transport     chromedp.Transport
	process       *process
	script        *script
	readingScript func() (*script, error)
	root          *session
	handlers      handlers
	isMac         bool
	lastMessageID atomic.Int64
	outbox        outbox
	awaited       sync.Map
	isClosing     atomic.Bool
	done, stopped chan struct{}

	siftingHandlers handlers
	switchingSieves sync.Mutex

	// mu guards what follows, and the state of every tab, document and action.
	mu        sync.Mutex
	sessions  map[target.SessionID]*session
	tabs      map[target.ID]*Tab
	downloads map[string]*Download
	// spare is the blank tab that a launched browser starts with.
	spare        target.ID
	opening      int
	popupWatches int
	// overseer is the session through which the ad blocker reaches every tab, while it does.
	overseer *session
}

// Connect launches or attaches to a browser.
func Connect(ctx context.Context, options Options) (b *Browser, err error) {
	b = &Browser{
		options: options, log: options.Log, handlers: handlers{}, outbox: outbox{filled: make(chan struct{}, 1)},
		done: make(chan struct{}), stopped: make(chan struct{}),
		tabs: map[target.ID]*Tab{}, downloads: map[string]*Download{},
	}
	b.root = &session{browser: b}
	b.sessions = map[target.SessionID]*session{"": b.root}
	if b.script, err = joinModules(options.Scripts); err != nil {
		return nil, err
	}
	b.readingScript = sync.OnceValues(func() (*script, error) { return joinModules(options.Scripts, options.ReadingModules...) })
	if options.Attach == "" {
		b.process, b.transport, err = launch(options)
	} else {
		b.transport, err = dial(ctx, options.Attach, options.MayPrompt)
	}
	if err != nil {
		return nil, err
	}
	for _, register := range []func(handlers){
		handleTargets, handlePicking, handleFrames, handleNavigation, handleRequests, handleGate, handleDialogs, handleDownloads, handleIntercepted,
		handleConsole, observeNetwork, observeStorage, handleStyleSheets, handleTracing, handleCasting,
	} {
		register(b.handlers)
	}
	b.siftingHandlers = handlers{}
	handleSifting(b.siftingHandlers)
	go b.readMessages()
	go b.writeMessages()
	if err := b.greet(ctx); err != nil {
		if b.process != nil && ctx.Err() == nil {
			err = b.process.failure()
		}
		b.Close()
		return nil, err
	}
	return b, nil
}

func (b *Browser) greet(ctx context.Context) error {
	version, err := send(b.root, browser.GetVersion, none).within(loadTimeout).wait(ctx)
	if err != nil {
		return err
	}
	b.Product, b.isMac = version.Product, strings.Contains(version.UserAgent, "Macintosh")
	b.routeDownloads("")
	kinds := target.Filter{{Type: "page"}}
	if b.IsThrowaway() {
		b.watchPopups(1)
		// In a person's browser one of these also serves tabs that aren't ours.
		kinds = target.Filter{{Type: "page"}, {Type: "shared_worker"}}
	}
	_, err = call(ctx, b.root, target.SetDiscoverTargets, target.SetDiscoverTargetsParams{Discover: true, Filter: kinds})
	return err
}

// IsThrowaway reports whether this is an empty profile that we launched, as opposed to a person's browser.
func (b *Browser) IsThrowaway() bool {
	return b.options.Attach == "" && b.options.Profile == ""
}

// Gone is closed when the connection has ended.
func (b *Browser) Gone() <-chan struct{} {
	return b.done
}

// IsGone reports whether the connection has ended.
func (b *Browser) IsGone() bool {
	select {
	case <-b.done:
		return true
	default:
		return false
	}
}

// Close ends a browser that we launched, and removes a throwaway profile. An attached one keeps all its tabs.
func (b *Browser) Close() {
	b.isClosing.Store(true)
	if b.options.Profile != "" {
		// It has cookies and open tabs to save.
		_, _ = call(context.Background(), b.root, browser.Close, none)
	}
	_ = b.transport.Close()
	<-b.stopped
}

func (b *Browser) disconnect() {
	close(b.done)
	b.mu.Lock()
	for _, tab := range b.tabs {
		tab.end(errBrowserGone)
	}
	for _, s := range b.sessions {
		if s.caster != nil {
			s.caster.end(errBrowserGone)
		}
	}
	b.mu.Unlock()
	_ = b.transport.Close()
	if b.process != nil {
		if !b.isClosing.Load() {
			b.process.awaitExit(lastWords)
		}
		b.process.stop()
	}
	close(b.stopped)
}

// PageInfo is what the browser says of a tab without our attaching to it.
type PageInfo struct {
	ID, URL, Title string
}

// LoadExtension installs an unpacked extension until the browser quits.
func (b *Browser) LoadExtension(ctx context.Context, folder string) error {
	_, err := call(ctx, b.root, protocol.Command[map[string]string, struct{}]{Method: "Extensions.loadUnpacked"}, map[string]string{"path": folder})
	return err
}

// Pages lists the browser's tabs. It wakes none of them.
func (b *Browser) Pages(ctx context.Context) ([]PageInfo, error) {
	found, err := call(ctx, b.root, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{Type: "page"}}})
	if err != nil {
		return nil, err
	}
	var pages []PageInfo
	for _, info := range slices.Backward(found.TargetInfos) {
		if info.Subtype == "" {
			pages = append(pages, PageInfo{string(info.TargetID), info.URL, info.Title})
		}
	}
	return pages, nil
}

// OpenTab opens a blank tab, in a person's browser without raising it. It is in a space, if one is given.
func (b *Browser) OpenTab(ctx context.Context, wardenOf func(id string) Warden, space *Space) (*Tab, error) {
	var id target.ID
	b.mu.Lock()
	if space == nil {
		id, b.spare, space = b.spare, "", &Space{}
	}
	b.opening++
	b.mu.Unlock()
	var err error
	if id == "" {
		var created target.CreateTargetResult
		created, err = call(ctx, b.root, target.CreateTarget, target.CreateTargetParams{URL: BlankURL, Background: new(!b.IsThrowaway()), BrowserContextID: space.id})
		id = created.TargetID
	}
	b.mu.Lock()
	b.opening--
	b.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return b.attach(ctx, id, wardenOf(string(id)), true, func(tab *Tab) { tab.context = space.id })
}

// AttachTab starts driving a tab that was already open. It has one warden at a time, so it is taken from any other.
// hearsPast lets its observer have the messages that Chrome has kept from before.
func (b *Browser) AttachTab(ctx context.Context, id string, warden Warden, hearsPast bool) (*Tab, error) {
	return b.attach(ctx, target.ID(id), warden, false, func(tab *Tab) { tab.forgetsPast = !hearsPast })
}

// BorrowTab is AttachTab for a moment's reading. A tab that has a warden keeps it, and release then does nothing.
func (b *Browser) BorrowTab(ctx context.Context, id string, warden Warden) (tab *Tab, release func(), err error) {
	if tab = locked(b, func() *Tab { return b.tabs[target.ID(id)] }); tab != nil && tab.Ended() == nil {
		return tab, func() {}, nil
	}
	tab, err = b.attach(ctx, target.ID(id), warden, false, func(tab *Tab) { tab.forgetsPast, tab.onlyReads = true, true })
	return tab, func() { tab.LetGo(errTabLeft) }, err
}

func (b *Browser) attach(ctx context.Context, id target.ID, warden Warden, isBlank bool, adjust func(*Tab)) (*Tab, error) {
	b.mu.Lock()
	if former := b.tabs[id]; former != nil {
		former.letGo(errTakenOver)
	}
	tab := b.newTab(id, warden, isBlank)
	adjust(tab)
	b.mu.Unlock()
	return tab, tab.until(ctx, answerTimeout, errNoAnswer, func() (bool, error) { return tab.isReady, tab.ended })
}
