package cdp

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/tabwarden/tabwarden/internal/fault"
)

func (t *Tab) sessions() []*session {
	return locked(t.browser, func() (all []*session) {
		for _, s := range t.browser.sessions {
			if s.tab == t {
				all = append(all, s)
			}
		}
		return all
	})
}

// ResponseBody returns what Chrome has kept of a response, which is nothing once the page has been left.
func (t *Tab) ResponseBody(ctx context.Context, id string) (body []byte, isKept bool) {
	for _, s := range t.sessions() {
		if result, err := call(ctx, s, network.GetResponseBody, network.GetResponseBodyParams{RequestID: network.RequestID(id)}); err == nil {
			return result.Body, true
		}
	}
	return nil, false
}

// Load fetches a resource as DevTools does a source map, out of the page's sight. Redirects are followed
// unjudged, so no credentials go with it.
func (d *Document) Load(ctx context.Context, url string, limit int) ([]byte, Headers, error) {
	loaded, err := ask(ctx, d, network.LoadNetworkResource, network.LoadNetworkResourceParams{
		FrameID: d.frame, URL: url, Options: &network.LoadNetworkResourceOptions{},
	})
	if err != nil || !loaded.Resource.Success {
		return nil, nil, errors.Join(err, fmt.Errorf("can't load %s", url))
	}
	content, err := d.session.readStream(ctx, loaded.Resource.Stream, limit)
	return content, headersOf(loaded.Resource.Headers), err
}

func (s *session) readStream(ctx context.Context, stream io.StreamHandle, limit int) (content []byte, err error) {
	defer post(s, io.Close, io.CloseParams{Handle: stream})
	for len(content) <= limit {
		part, err := call(ctx, s, io.Read, io.ReadParams{Handle: stream, Size: 1 << 20})
		if content = append(content, part.Data...); err != nil || part.EOF {
			return content, err
		}
	}
	return nil, fault.New(fault.TooLarge, "it is larger than %d MiB.", limit>>20)
}

// Cookie is a cookie of a page.
type Cookie struct {
	Name, Value, Domain, Path, SameSite string
	HTTPOnly, Secure                    bool
	// Expires is zero for a session cookie.
	Expires time.Time
}

// Cookies returns those that a request for the document would carry.
func (d *Document) Cookies(ctx context.Context) (cookies []Cookie, err error) {
	found, err := ask(ctx, d, network.GetCookies, network.GetCookiesParams{URLs: []string{d.Source().URL}})
	for _, each := range found.Cookies {
		cookie := Cookie{each.Name, each.Value, each.Domain, each.Path, string(each.SameSite), each.HTTPOnly, each.Secure, time.Time{}}
		if !each.Session {
			cookie.Expires = time.Unix(int64(each.Expires), 0)
		}
		cookies = append(cookies, cookie)
	}
	return cookies, err
}

// WatchStorage has the tab's observer told of each change to the document's storage.
func (d *Document) WatchStorage() {
	post(d.session, protocol.Command[protocol.Empty, protocol.Empty]{Method: "DOMStorage.enable"}, none)
}

func observeStorage(table handlers) {
	for _, change := range []string{"Added", "Updated"} {
		on(table, protocol.Event[struct{}]{Method: "DOMStorage.domStorageItem" + change}, func(s *session, _ *struct{}) { s.tab.observer.DoubtValues() })
	}
}

// Counters are Chrome's own counts for the process that a document is in.
type Counters struct {
	Documents, Nodes, Listeners, HeapBytes int64
}

// Counters reads the counters.
func (d *Document) Counters(ctx context.Context) (Counters, error) {
	// The memory package would be linked in for this one command.
	getCounters := protocol.Command[protocol.Empty, struct {
		Documents int64 `json:"documents"`
		Nodes     int64 `json:"nodes"`
		Listeners int64 `json:"jsEventListeners"`
	}]{Method: "Memory.getDOMCounters"}
	counts, err := ask(ctx, d, getCounters, none)
	heap, heapErr := ask(ctx, d, runtime.GetHeapUsage, none)
	return Counters{counts.Documents, counts.Nodes, counts.Listeners, int64(heap.UsedSize)}, errors.Join(err, heapErr)
}

// Worker is a running worker.
type Worker struct {
	Kind, URL string
}

// observeSharedWorker makes a shared worker one of the workers of each tab that has a document of its origin.
func (b *Browser) observeSharedWorker(info *target.Info) {
	for _, tab := range b.tabs {
		isOfOrigin := slices.ContainsFunc(slices.Collect(maps.Values(tab.documents)), func(d *Document) bool { return sameOrigin(d.url, info.URL) })
		if !b.options.Observes || !isOfOrigin || (tab.context != "" && tab.context != info.BrowserContextID) {
			continue
		}
		postThen(b.root, target.AttachToTarget, target.AttachToTargetParams{TargetID: info.TargetID, Flatten: new(true)}, func(attached target.AttachToTargetResult, err error) {
			if err == nil && tab.ended == nil {
				worker := tab.newSession(attached.SessionID)
				worker.isWorker, worker.workerURL, worker.workerKind = true, info.URL, info.Type
				worker.prepare(false, info)
			}
		})
	}
}

// Workers returns the tab's own workers, and the shared and service workers of a document's origin.
func (d *Document) Workers(ctx context.Context) (workers []Worker, err error) {
	for _, s := range d.Tab().sessions() {
		if s.isWorker && s.workerKind == "worker" {
			workers = append(workers, Worker{"worker", s.workerURL})
		}
	}
	filter := target.Filter{{Type: "shared_worker"}, {Type: "service_worker"}}
	found, err := call(ctx, d.session.browser.root, target.GetTargets, target.GetTargetsParams{Filter: filter})
	for _, info := range found.TargetInfos {
		if sameOrigin(info.URL, d.Source().URL) {
			workers = append(workers, Worker{info.Type, info.URL})
		}
	}
	return workers, err
}

// Linger waits for what a load leaves for later: the load event, images, and timers of a few seconds.
func (a *Action) Linger(ctx context.Context, document *Document, limit time.Duration) error {
	a.actIn(document)
	return a.confirm(ctx, document, nil, "afterLoad", limit.Milliseconds())
}
