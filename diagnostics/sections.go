package diagnostics

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
)

// DOM words a document's size and how much it changes.
func DOM(ctx context.Context, document *cdp.Document) ([]string, error) {
	var counts map[string]int
	if err := document.Call(ctx, &counts, "domCounts"); err != nil {
		return nil, err
	}
	process, err := document.Counters(ctx)
	return []string{
		fmt.Sprintf("%d elements, %d deep, %d frames", counts["elements"], counts["depth"], counts["frames"]),
		fmt.Sprintf("mutations since the first look: %d nodes added, %d removed, %d attributes, %d texts", counts["added"], counts["removed"], counts["attributes"], counts["text"]),
		fmt.Sprintf("its process, garbage included: %d nodes, %d listeners, %d documents, %s of heap", process.Nodes, process.Listeners, process.Documents, Size(process.HeapBytes)),
	}, err
}

// Storage words the cookies and storage keys of a document's origin, without their values.
func Storage(ctx context.Context, document *cdp.Document) (lines []string, err error) {
	cookies, err := document.Cookies(ctx)
	if err != nil {
		return nil, err
	}
	for _, cookie := range cookies {
		words := []string{fmt.Sprintf("cookie %q %s%s (%d characters)", cookie.Name, cookie.Domain, cookie.Path, len(cookie.Value))}
		for word, isSo := range map[string]bool{"HttpOnly": cookie.HTTPOnly, "Secure": cookie.Secure, "SameSite=" + cookie.SameSite: cookie.SameSite != ""} {
			if isSo {
				words = append(words, word)
			}
		}
		slices.Sort(words[1:])
		if !cookie.Expires.IsZero() {
			words = append(words, "until "+cookie.Expires.UTC().Format(time.DateTime))
		}
		lines = append(lines, strings.Join(words, " "))
	}
	var names map[string][]string
	err = document.Call(ctx, &names, "storageNames")
	for _, area := range slices.Sorted(maps.Keys(names)) {
		for _, name := range names[area] {
			lines = append(lines, area+" "+name)
		}
	}
	return lines, err
}

// Workers words a document's workers, with service workers that are registered but asleep.
func Workers(ctx context.Context, document *cdp.Document) (lines []string, err error) {
	running, err := document.Workers(ctx)
	if err != nil {
		return nil, err
	}
	for _, worker := range running {
		if worker.Kind != "service_worker" {
			lines = append(lines, worker.Kind+" "+worker.URL)
		}
	}
	var registered []map[string]string
	err = document.Call(ctx, &registered, "registeredWorkers")
	for _, worker := range registered {
		isRunning := slices.Contains(running, cdp.Worker{Kind: "service_worker", URL: worker["url"]})
		lines = append(lines, fmt.Sprintf("service_worker %s %s, %s", worker["url"], worker["state"], map[bool]string{true: "running", false: "asleep"}[isRunning]))
	}
	return lines, err
}

// Redact hides more in the records than was known when they were made, so that no filter can test it.
func (r *Records) Redact(hide func(string) string) {
	for _, entries := range [][]Entry{r.Console, r.Events} {
		for i := range entries {
			entries[i].Text = hide(entries[i].Text)
		}
	}
	for i := range r.Requests {
		r.Requests[i].Request.URL = hide(r.Requests[i].Request.URL)
	}
	for page, url := range r.PageURLs {
		r.PageURLs[page] = hide(url)
	}
}

// Redact hides credentials in what was measured, and in the parts of requests that only reports show.
func (e *Evidence) Redact(hide func(string) string) {
	v := &e.Vitals
	texts := []*string{&v.LCPElement, &v.INPTarget}
	for i := range v.Shifted {
		texts = append(texts, &v.Shifted[i])
	}
	for i := range v.LongTasks {
		texts = append(texts, &v.LongTasks[i].URL)
	}
	for i := range e.Barriers {
		texts = append(texts, &e.Barriers[i].Element)
	}
	for _, exchange := range e.PageRequests() {
		texts = append(texts, &exchange.Request.Body)
		for _, headers := range []*cdp.Headers{&exchange.Request.Headers, &exchange.Response.Headers} {
			*headers = maps.Clone(*headers)
			for name, value := range *headers {
				(*headers)[name] = hide(value)
			}
		}
	}
	for _, text := range texts {
		*text = hide(*text)
	}
}
