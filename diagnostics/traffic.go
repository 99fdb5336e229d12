package diagnostics

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/cdp"
	"github.com/tabwarden/tabwarden/internal/origin"
)

const (
	longestHeader = 500
	mostHeaders   = 60
	longestBody   = 3000
	// cancelled is Chrome's word for a request that the page itself gave up.
	cancelled = "net::ERR_ABORTED"
)

// Exchange is one request and what came of it. Its maps and slices are replaced and never changed, so a copy is safe.
type Exchange struct {
	Stamp
	// Number is the 17 of r17.
	Number   int
	Request  cdp.Request
	Response cdp.Response
	// RedirectedFrom is the number of the request whose answer led here.
	RedirectedFrom int
	IsOver         bool
	Failure        string
	// Answered is when we heard of its status or its failure.
	Answered time.Time
	// Duration is in ms.
	Duration             float64
	Transferred, Decoded int64
	// Messages are the latest of a socket or an event stream, each starting with > if sent or < if received.
	Messages     []string
	MessageCount int

	hasWireHeaders, isFromOutside, wasRead bool
}

// HasFailed reports whether the request ended in an error status, or in none.
func (e *Exchange) HasFailed() bool {
	return e.Response.Status >= 400 || (e.Failure != "" && e.Failure != cancelled && e.Failure != cdp.BlockedByUs)
}

func (e *Exchange) mayBringToken() bool {
	return e.Decoded <= largestAnswer && strings.HasSuffix(e.Response.MimeType, "json")
}

// shed sums up the current page's requests that were dropped, as budgets count them too.
type shed struct {
	count int
	bytes int64
}

// traffic is the network half of a recorder.
type traffic struct {
	exchanges, evictedFailures buffer[*Exchange]
	byChromeID                 map[string]*Exchange
	lastNumber                 int
	shed                       shed
	// arriving are the requests for the page that is about to be the tab's.
	arriving []*Exchange
	// early holds the wire headers that came ahead of their request.
	early map[earlyKey]cdp.Headers
}

// Sent keeps a request.
func (r *Recorder) Sent(request cdp.Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	earlier := r.byChromeID[request.ID]
	delete(r.byChromeID, request.ID)
	if !r.mayRecord(request.Remark) {
		return
	}
	if r.keeper.IsNeverRead(request.URL) {
		site, _ := origin.Of(request.URL)
		request = cdp.Request{Remark: request.Remark, Method: request.Method, URL: site.String() + "/" + Hidden, Type: request.Type, Started: request.Started, At: request.At}
	}
	redactor := r.keeper.Redactor()
	r.lastNumber++
	r.mayHoldValues = r.mayHoldValues || (!request.IsPage && !isUnbidden(request))
	exchange := &Exchange{Stamp: r.stamp(request.Remark), Number: r.lastNumber}
	if from := cmp.Or(request.Headers["referer"], request.Headers["origin"]); request.Type == "document" && from != "" {
		exchange.isFromOutside = !r.keeper.MayRecord(cdp.Remark{Source: cdp.Source{URL: from}})
	}
	exchange.Response.Headers = r.takeEarly(earlyKey{request.ID, true})
	if wire := r.takeEarly(earlyKey{request.ID, false}); wire != nil {
		request.Headers, exchange.hasWireHeaders = wire, true
	}
	r.noteNamedCredentials(request.URL)
	r.noteNamedCredentials(request.Body)
	request.URL, request.Initiator.URL = clean(redactor.Tokens, request.URL, longestURL), clean(redactor.Text, request.Initiator.URL, longestURL)
	request.Headers, request.Body = r.cleanHeaders(request.Headers), clean(redactor.Body, request.Body, longestBody)
	request.Remark, request.URL, request.Body = cdp.Remark{}, r.hideKnown(request.URL), r.hideKnown(request.Body)
	if exchange.Request, exchange.IsOver = request, request.ID == ""; !exchange.IsUnbidden() {
		r.doubts++
	}
	if earlier != nil {
		exchange.RedirectedFrom = earlier.Number
	}
	if request.IsPage && earlier == nil {
		r.arriving = nil
	}
	if request.IsPage {
		r.arriving = append(r.arriving, exchange)
	}
	r.byChromeID[request.ID] = exchange
	if evicted, ok := r.exchanges.add(exchange, mostRoutine); ok {
		if r.byChromeID[evicted.Request.ID] == evicted {
			delete(r.byChromeID, evicted.Request.ID)
		}
		if evicted.HasFailed() {
			evicted, ok = r.evictedFailures.add(evicted, mostTroubles)
		}
		if ok && evicted.Page == r.page {
			r.shed = shed{r.shed.count + 1, r.shed.bytes + evicted.Weight()}
		}
	}
}

type earlyKey struct {
	id         string
	isResponse bool
}

func (r *Recorder) keepEarly(key earlyKey, headers cdp.Headers) {
	if r.early == nil || len(r.early) > mostRoutine {
		r.early = map[earlyKey]cdp.Headers{}
	}
	r.early[key] = r.cleanHeaders(headers)
}

func (r *Recorder) takeEarly(key earlyKey) cdp.Headers {
	defer delete(r.early, key)
	return r.early[key]
}

// Progressed adds news to a request.
func (r *Recorder) Progressed(id string, progress cdp.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	exchange := r.byChromeID[id]
	// A second set is the next hop's of a redirect.
	if progress.WireHeaders != nil && (exchange == nil || exchange.hasWireHeaders) {
		r.keepEarly(earlyKey{id, false}, progress.WireHeaders)
		progress.WireHeaders = nil
	}
	if exchange == nil {
		if progress.SetCookie != "" {
			r.keepEarly(earlyKey{id, true}, cdp.Headers{"set-cookie": progress.SetCookie})
		}
		return
	}
	if response := progress.Response; response != nil {
		cookies, fromMemory := exchange.Response.Headers["set-cookie"], exchange.Response.Cache == "memory"
		exchange.Response = *response
		exchange.Response.Source.URL = exchange.Request.URL
		if exchange.Response.Headers = r.cleanHeaders(response.Headers); cookies != "" {
			exchange.Response.Headers["set-cookie"] = cookies
		}
		progress.FromMemory = fromMemory
	}
	if progress.SetCookie != "" {
		headers := r.cleanHeaders(cdp.Headers{"set-cookie": progress.SetCookie})
		maps.Insert(headers, maps.All(exchange.Response.Headers))
		exchange.Response.Headers = headers
	}
	if progress.WireHeaders != nil {
		exchange.Request.Headers, exchange.hasWireHeaders = r.cleanHeaders(progress.WireHeaders), true
	}
	if progress.FromMemory {
		exchange.Response.Cache = "memory"
	}
	if exchange.Answered.IsZero() && (progress.Response != nil || progress.EndedAt != 0) {
		exchange.Answered = time.Now()
	}
	exchange.Decoded += progress.Decoded
	if progress.Message != nil {
		text := map[bool]string{true: "> ", false: "< "}[progress.IsOutward] + r.hideKnown(clean(r.keeper.Redactor().Body, *progress.Message, longestHeader))
		exchange.Messages = slices.Concat(exchange.Messages[max(0, len(exchange.Messages)-mostSocketLog+1):], []string{text})
		exchange.MessageCount++
	}
	if progress.EndedAt != 0 && !exchange.IsOver {
		exchange.IsOver, exchange.Transferred, exchange.Failure = true, progress.Transferred, clean(r.keeper.Redactor().Text, progress.Failure, longestHeader)
		if exchange.Request.At != 0 {
			exchange.Duration = max(0, progress.EndedAt-exchange.Request.At) * 1000
		}
	}
	if progress.Message != nil || (progress.EndedAt != 0 && exchange.mayBringToken()) {
		r.doubts++
	}
	if progress.Response != nil || progress.EndedAt != 0 || progress.Message != nil {
		r.seq++
		exchange.Seq = r.seq
	}
}

// cleanHeaders masks credentials, keeping what helps to debug them: a scheme, and cookies' names and attributes.
func (r *Recorder) cleanHeaders(headers cdp.Headers) cdp.Headers {
	cleaned, redact := make(cdp.Headers, len(headers)), r.keeper.Redactor().Tokens
	for name, value := range headers {
		switch {
		case len(cleaned) >= mostHeaders:
			continue
		case name == "cookie":
			value = r.maskPairs(value, "; ", false)
		case name == "set-cookie":
			value = r.maskPairs(value, "\n", true)
		case isCredentialHeader(name):
			scheme, credential, hasScheme := strings.Cut(value, " ")
			if !hasScheme || !slices.Contains([]string{"bearer", "basic", "digest", "token", "negotiate"}, strings.ToLower(scheme)) {
				scheme, credential = "", value
			}
			r.noteCredential(credential)
			if pair, err := base64.StdEncoding.DecodeString(credential); err == nil && strings.EqualFold(scheme, "basic") {
				_, password, _ := strings.Cut(string(pair), ":")
				r.noteCredential(password)
			}
			value = strings.TrimSpace(scheme + " " + Hidden)
		}
		cleaned[name] = r.hideKnown(clean(redact, value, longestHeader))
	}
	return cleaned
}

func (r *Recorder) maskPairs(text, separator string, keepsAttributes bool) string {
	pairs := strings.Split(text, separator)
	for i, pair := range pairs {
		pair, attributes, _ := strings.Cut(pair, ";")
		name, value, isNamed := strings.Cut(pair, "=")
		if !isNamed {
			name, value = "", pair
		}
		r.noteCredential(value)
		if pairs[i] = name + "=" + Hidden; keepsAttributes && attributes != "" {
			pairs[i] += ";" + attributes
		}
	}
	return strings.Join(pairs, separator)
}
