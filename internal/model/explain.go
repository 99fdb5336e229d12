package model

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/tabwarden/tabwarden/internal/config"
)

// plainError is worded for the person, and holds no secret.
type plainError struct {
	text  string
	cause error
}

func (e *plainError) Error() string { return e.text }
func (e *plainError) Unwrap() error { return e.cause }

func say(format string, values ...any) error {
	return &plainError{text: fmt.Sprintf(format, values...)}
}

// explain words a failure with its cause and its fix. It doesn't wrap the original, which can hold the key.
func (e endpoint) explain(err error) error {
	if _, plain := errors.AsType[*plainError](err); plain || err == nil {
		return err
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		what, fix := e.judge(refused)
		return say("%s", strings.TrimSpace(fmt.Sprintf("%s %s: %s %s", e.label, what, e.quote(refused.reason()), fix)))
	}
	unreached, isUnreached := errors.AsType[*url.Error](err)
	switch {
	case errors.Is(err, errStalled):
		return say("%s sent nothing for %.0f minutes. Try again.", e.label, e.patience.Minutes())
	case brokeOff(err):
		return say("%s broke off before the answer was complete. Try again.", e.label)
	case isUnreached && e.label == "Ollama":
		return say("Nothing answers at OLLAMA_HOST: %s Start it with `ollama serve`.", e.quote(unreached.Err.Error()))
	case isUnreached:
		return say("%s can't be reached: %s Check %s and the network.", e.label, e.quote(unreached.Err.Error()), e.urlSetting)
	}
	// What remains are the SDKs' complaints about a body, which they quote.
	return say("%s sent an answer that is incomplete or not in its format. Try again, or check %s.", e.label, e.urlSetting)
}

func (e endpoint) judge(refused *refusal) (what, fix string) {
	switch {
	case refused.status == http.StatusUnauthorized && e.label == "Ollama":
		return "wants a sign-in", "Run `ollama signin`, or choose a local model."
	case refused.status == http.StatusUnauthorized, refusedFor(refused, wrongKey):
		return "rejected the key", "Check " + e.keyVariable + " in the environment of `tabwarden serve`."
	case refused.isForQuota():
		return "says that the quota or credit is used up", "Check the account's billing, or choose another model."
	case refused.isForLength():
		return "found the request too long", "Send less, or start a new chat."
	case refused.status == http.StatusTooManyRequests:
		if wait, ok := refused.wait(); ok && wait > longestWait {
			return "is limiting the rate of requests", fmt.Sprintf("Try again in %v.", wait.Round(time.Second))
		}
		return "is limiting the rate of requests", "Try again in a minute."
	case refused.status == http.StatusNotFound:
		return "has no such model or route", "Check the model's name and " + e.urlSetting + "."
	case refused.status == 0, passes(refused):
		return "failed", "Try again shortly."
	case refused.status < http.StatusBadRequest:
		return "redirected the request", "Set " + e.urlSetting + " to the final address."
	}
	return "refused the request", ""
}

// quote makes another's words one short sentence.
func (e endpoint) quote(text string) string {
	sentence := []rune(cmp.Or(strings.Join(strings.Fields(e.scrub(text)), " "), "it gave no reason"))
	if len(sentence) > 300 {
		return string(sentence[:300]) + "…"
	}
	return strings.TrimRight(string(sentence), ".") + "."
}

// secretShapes matches keys, also those that a provider echoes half masked, and the userinfo of a URL.
var secretShapes = regexp.MustCompile(`\b(sk-|AIza)[\w*.-]{7,}[\w*]|\S*\*{4,}\w*|[^\s/@:]+:[^\s/@]+@`)

func (e endpoint) scrub(text string) string {
	secrets := []string{e.key}
	for _, variable := range config.KeyVariables {
		secrets = append(secrets, os.Getenv(variable))
	}
	if address, err := url.Parse(e.url); err == nil {
		password, _ := address.User.Password()
		secrets = append(secrets, password, address.User.Username())
	}
	for _, secret := range secrets {
		// Shorter ones are the placeholders that local servers take, such as "ollama".
		if secret = strings.TrimSpace(secret); len(secret) >= 8 {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return secretShapes.ReplaceAllString(text, "[hidden]")
}

func (e endpoint) missingKey() error {
	return say("Set %s in the environment of `tabwarden serve`.", e.keyVariable)
}
