package report

import (
	"cmp"
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/tabwarden/tabwarden/actions"
	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/diagnostics"
)

type object = map[string]any

const harTime = "2006-01-02T15:04:05.000Z07:00"

// HAR writes the pages' requests as HAR 1.2, with credentials masked and no response bodies.
func HAR(out io.Writer, pages []*actions.Diagnosis, version string) error {
	listed, entries := []object{}, []object{}
	for i, page := range pages {
		id, requests, started, onLoad := "page_"+strconv.Itoa(i+1), page.PageRequests(), time.Now(), -1.0
		if len(requests) > 0 {
			started = requests[0].Request.Started
		}
		if page.Vitals.Load != nil {
			onLoad = *page.Vitals.Load
		}
		listed = append(listed, object{"id": id, "title": page.URL, "startedDateTime": started.Format(harTime), "pageTimings": object{"onLoad": onLoad}})
		for _, exchange := range requests {
			entries = append(entries, harEntry(id, exchange))
		}
	}
	return writeJSON(out, object{"log": object{"version": "1.2", "creator": object{"name": "tabwarden", "version": version}, "pages": listed, "entries": entries}})
}

func harHeaders(headers cdp.Headers) []object {
	pairs := []object{}
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		pairs = append(pairs, object{"name": name, "value": headers[name]})
	}
	return pairs
}

func harEntry(page string, e *diagnostics.Exchange) object {
	query, address := []object{}, e.Request.URL
	if parsed, err := url.Parse(address); err == nil {
		values := parsed.Query()
		for _, name := range slices.Sorted(maps.Keys(values)) {
			for _, value := range values[name] {
				query = append(query, object{"name": name, "value": value})
			}
		}
	}
	protocol := cmp.Or(e.Response.Protocol, "unknown")
	request := object{
		"method": e.Request.Method, "url": strictURI(address), "httpVersion": protocol, "cookies": []object{}, "headers": harHeaders(e.Request.Headers),
		"queryString": query, "headersSize": -1, "bodySize": -1,
	}
	if e.Request.Body != "" {
		request["postData"] = object{"mimeType": e.Request.Headers["content-type"], "text": e.Request.Body}
	}
	phases := e.Response.Phases
	queued, receive := e.Rest()
	return object{
		"pageref": page, "startedDateTime": e.Request.Started.Format(harTime), "time": queued + phases.DNS + phases.Connect + phases.Send + phases.Wait + receive,
		"request": request, "cache": object{}, "_resourceType": e.Request.Type,
		"response": object{
			"status": e.Response.Status, "statusText": e.Response.StatusText, "httpVersion": protocol, "cookies": []object{}, "headers": harHeaders(e.Response.Headers),
			"content": object{"size": e.Decoded, "mimeType": cmp.Or(e.Response.MimeType, "x-unknown")}, "redirectURL": e.Response.Headers["location"],
			"headersSize": -1, "bodySize": -1, "_transferSize": e.Transferred, "_error": e.Failure,
		},
		"timings": object{"blocked": queued, "dns": phases.DNS, "connect": phases.Connect, "ssl": phases.TLS, "send": phases.Send, "wait": phases.Wait, "receive": receive},
	}
}

// strictURI escapes what browsers leave in a URL but RFC 3986 doesn't allow, such as the brackets of [hidden].
func strictURI(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return address
	}
	parsed.RawPath, parsed.User = "", nil
	parsed.RawQuery = lenient.ReplaceAllStringFunc(parsed.RawQuery, url.QueryEscape)
	return parsed.String()
}

var lenient = regexp.MustCompile("[][{}|\\\\^`]")
