package cdp

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/chromedp/cdproto/browser"
	protocol "github.com/chromedp/cdproto/cdp"
)

// mostDownloads is how many files one input may lead to. A page that has had none gets one, as Chrome allows it.
const mostDownloads = 20

var errTooManyDownloads = errors.New("the page began more downloads than the last step allows, so this and any more are cancelled")

// Download is a file that one of our tabs fetched.
type Download struct {
	Name   string
	IsOver bool
	// Path is where the file was put, or Err why it wasn't.
	Path string
	Err  error

	tab   *Tab
	owner *Action
	// refusal is why it is being cancelled.
	refusal error
}

// routeDownloads asks to hear of downloads. In a person's browser the setting covers their own
// downloads too, so it stays as it is there and ours are moved afterwards.
func (b *Browser) routeDownloads(space protocol.BrowserContextID) {
	params := browser.SetDownloadBehaviorParams{Behavior: "default", EventsEnabled: new(true), BrowserContextID: space}
	if b.IsThrowaway() {
		params.Behavior, params.DownloadPath = "allowAndName", b.process.downloadFolder()
	}
	post(b.root, browser.SetDownloadBehavior, params)
}

func handleDownloads(table handlers) {
	on(table, browser.DownloadWillBegin, func(s *session, event *browser.EventDownloadWillBegin) {
		b := s.browser
		for _, tab := range b.tabs {
			if (tab.documents[event.FrameID] == nil && !tab.isMain(event.FrameID)) || (tab.action == nil && !b.IsThrowaway()) {
				continue
			}
			download := &Download{Name: event.SuggestedFilename, tab: tab, owner: tab.action}
			if a := tab.action; a != nil {
				// A popup that turns out to be a download closes itself.
				download.tab = a.tab
				a.activity++
				a.fulfil(downloadPromise)
				download.refusal = a.tab.warden.MayDownload()
			}
			b.downloads[event.GUID] = download
			if download.refusal != nil {
				tab.action.outcome.Refusal = download.refusal
			} else {
				download.tab.takeOn(download)
			}
			if download.refusal != nil {
				post(b.root, browser.CancelDownload, browser.CancelDownloadParams{GUID: event.GUID, BrowserContextID: tab.context})
			}
			return
		}
	})
	on(table, browser.DownloadProgress, func(s *session, event *browser.EventDownloadProgress) {
		b := s.browser
		download := b.downloads[event.GUID]
		if download == nil || event.State == browser.DownloadProgressStateInProgress {
			return
		}
		delete(b.downloads, event.GUID)
		// The protocol doesn't promise a path.
		file := event.FilePath
		if b.IsThrowaway() {
			file = filepath.Join(b.process.downloadFolder(), event.GUID)
		}
		if download.refusal != nil {
			// A small one is there before Chrome hears of the cancelling.
			if event.State == browser.DownloadProgressStateCompleted && os.Remove(file) != nil {
				b.log.Warn().Msg("a refused download had finished, and may remain among the browser's own")
			}
			return
		}
		go func() {
			var path string
			var err error
			switch {
			case event.State != browser.DownloadProgressStateCompleted:
				err = errors.New("it was cancelled or broke off")
			case file == "":
				err = errors.New("it finished, but Chrome didn't say where the file is, so it stays among the browser's own downloads")
			default:
				path, err = b.options.KeepDownload(file, download.Name)
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			download.IsOver, download.Path, download.Err = true, path, err
			download.tab.notify()
		}()
	})
}

// allowDownloads renews the tab's allowance for an action, and for what the page does after it.
func (t *Tab) allowDownloads(givesInput bool) {
	if t.downloadsLeft = max(t.downloadsLeft, 1); givesInput {
		t.downloadsLeft = mostDownloads
	}
}

// takeOn refuses a download past the allowance, and lists only the first of those.
func (t *Tab) takeOn(download *Download) {
	if t.downloadsLeft--; t.downloadsLeft < 0 {
		download.refusal, download.Err, download.IsOver = errTooManyDownloads, errTooManyDownloads, true
	}
	if t.downloadsLeft >= -1 {
		t.downloads = append(t.downloads, download)
		t.notify()
	}
}

// TakeDownloads returns the tab's downloads. One that is over is returned only once.
func (t *Tab) TakeDownloads() (downloads []Download) {
	t.browser.mu.Lock()
	defer t.browser.mu.Unlock()
	for _, download := range t.downloads {
		downloads = append(downloads, *download)
	}
	t.downloads = slices.DeleteFunc(t.downloads, func(download *Download) bool { return download.IsOver })
	return downloads
}

// ExpectDownload makes the action wait a moment for a download, which gives no sign before it begins.
func (a *Action) ExpectDownload() {
	a.browser.mu.Lock()
	defer a.browser.mu.Unlock()
	a.promises[downloadPromise] = time.Now().Add(sidePatience)
}
