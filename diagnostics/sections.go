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
