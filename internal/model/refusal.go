package model

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/tidwall/gjson"
)

// refusal is a provider's error, as it was sent. One that came in mid-stream has no header, and mostly no status.
type refusal struct {
	status int
	header http.Header
	body   string
}

// Error leaves out the body, which can hold the key.
func (r *refusal) Error() string { return "the provider refused the request" }

// No code tells these causes apart on every server, so they are known by their wording.
var (
	tooLong = regexp.MustCompile(`(?i)(prompt|input) is too long|context_length_exceeded|maximum context length|request too large|` +
		`exceeds? (the )?(available |model's )?context|(longer|greater) than the context|exceeds the maximum number of tokens`)
	noTools = regexp.MustCompile(`(?i)(not|n't|no endpoints found that) support (tool|function)|` +
		`(tools|tool use|(tool|function) calling)\W* (is|are) not (supported|enabled)|enable-auto-tool-choice|requires --jinja`)
	noVision = regexp.MustCompile(`(?i)(not|n't|no endpoints found that) support (image|vision|multimodal)|not a multimodal model|` +
		`image(s|_url| inputs?)( modality)? (is|are) (not|only) (supported|enabled)|unknown variant .image_url|required for image input`)
	staleThoughts = regexp.MustCompile(`(?i)invalid .?signature.? in .?thinking|thought.signature|encrypted.content`)
	wrongKey      = regexp.MustCompile(`API_KEY_INVALID`)
	spent         = regexp.MustCompile(`insufficient_quota|spend_limit_reached|credit balance is too low|PerDay|limit: 0\b|usage limit`)
	passing       = regexp.MustCompile(`(?i)overloaded|api_error|server_error|rate_limit|timeout_error`)
)

func refusedFor(err error, cause *regexp.Regexp) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && cause.MatchString(refused.body)
}

func (r *refusal) isForLength() bool {
	return r.status == http.StatusRequestEntityTooLarge || tooLong.MatchString(r.body)
}

func (r *refusal) isForQuota() bool {
	return r.status == http.StatusPaymentRequired || spent.MatchString(r.body)
}

// withholdsList says that a server has no route for its models, or that the key may only chat.
func withholdsList(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && (slices.Contains([]int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, refused.status) ||
		strings.Contains(refused.body, "api.model.read"))
}

// passes says whether the same request may succeed a little later.
func passes(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	switch {
	case !ok:
		return brokeOff(err)
	case refused.isForQuota(), refused.isForLength(), refusedFor(err, noTools), refusedFor(err, noVision):
		return false
	case refused.status == 0:
		return passing.MatchString(refused.body)
	}
	return refused.status == http.StatusRequestTimeout || refused.status == http.StatusTooManyRequests ||
		refused.status >= http.StatusInternalServerError && refused.status != http.StatusNotImplemented
}

func brokeOff(err error) bool {
	return errors.Is(err, errBrokenOff) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// wait is how long the provider asked us to wait, if it did.
func (r *refusal) wait() (time.Duration, bool) {
	retryInfo := gjson.Get(r.body, "error.details.#.retryDelay|0").Str
	for _, text := range []string{r.header.Get("Retry-After-Ms") + "ms", r.header.Get("Retry-After") + "s", retryInfo} {
		if wait, err := time.ParseDuration(text); err == nil {
			return wait, true
		}
	}
	date, err := http.ParseTime(r.header.Get("Retry-After"))
	return time.Until(date), err == nil
}

// reason is the provider's own sentence, unwrapped from any JSON. A page of HTML has none.
func (r *refusal) reason() string {
	text := strings.TrimSpace(r.body)
	for strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		found := gjson.GetMany(text, "error.message", "0.error.message", "message", "error", "detail")
		i := slices.IndexFunc(found, func(value gjson.Result) bool { return value.Str != "" })
		if i < 0 {
			return http.StatusText(r.status)
		}
		text = strings.TrimSpace(found[i].Str)
	}
	if text == "" || text[0] == '<' {
		return http.StatusText(r.status)
	}
	return text
}
