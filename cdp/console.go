package cdp

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
)

// signalFunction is what the isolated world calls to reach the observer. The page's own world lacks it.
const signalFunction = "signal"

// Message is something that a page, or Chrome about a page, wrote to the console.
type Message struct {
	Remark
	// Level is error, warning, info or debug.
	Level string
	// Kind is console, exception, or what Chrome's own message is about.
	Kind      string
	Stack     []Place
	RequestID string
}

var levels = map[string]string{"error": "error", "assert": "error", "warning": "warning", "debug": "debug", "verbose": "debug"}

func handleConsole(table handlers) {
	on(table, runtime.ExceptionThrown, func(s *session, event *runtime.EventExceptionThrown) {
		details := event.ExceptionDetails
		stack := placesOf(details.StackTrace)
		if len(stack) == 0 && details.URL != "" {
			stack = []Place{{URL: details.URL, Line: int(details.LineNumber) + 1, Column: int(details.ColumnNumber) + 1}}
		}
		s.logged(details.ExecutionContextID, exceptionText(details), Message{Level: "error", Kind: "exception", Stack: stack})
	})
	on(table, runtime.ConsoleAPICalled, func(s *session, event *runtime.EventConsoleAPICalled) {
		// Chrome keeps each logged object alive for us until it is told otherwise.
		if s.logCount++; s.logCount%500 == 0 {
			post(s, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "console"})
		}
		if event.Type != runtime.ConsoleAPICalledTypeEndGroup && event.Type != runtime.ConsoleAPICalledTypeClear {
			s.logged(event.ExecutionContextID, consoleText(event.Args), Message{Level: cmp.Or(levels[string(event.Type)], "info"), Kind: "console", Stack: placesOf(event.StackTrace)})
		}
	})
	on(table, log.EntryAdded, func(s *session, event *log.EventEntryAdded) {
		entry := event.Entry
		// A worker's messages come from its own session too, and a failed request speaks for itself.
		if entry.Source == log.EntrySourceWorker || strings.HasPrefix(entry.Text, "Failed to load resource") {
			return
		}
		message := Message{Remark: s.soleAuthor(entry.URL), Level: cmp.Or(levels[string(entry.Level)], "info"), Kind: "browser", Stack: placesOf(entry.StackTrace), RequestID: string(entry.NetworkRequestID)}
		for kind, phrase := range map[string]string{"cors": "CORS policy", "csp": "Content Security Policy", "mixed-content": "Mixed Content"} {
			if strings.Contains(entry.Text, phrase) {
				message.Kind = kind
			}
		}
		message.Text = entry.Text
		s.pass(message)
	})
	on(table, issueAdded, (*session).issueAdded)
	on(table, runtime.BindingCalled, func(s *session, event *runtime.EventBindingCalled) {
		for _, document := range s.tab.documents {
			if document.session == s && document.announcedWorld == event.ExecutionContextID {
				if signal := s.tab.remark(document.frame, event.Payload); !s.tab.passDeed(signal) {
					s.tab.observer.Signalled(signal)
				}
			}
		}
	})
}

func (s *session) pass(message Message) {
	if !s.isReplaying {
		s.tab.observer.Logged(message)
	}
}

func (s *session) logged(context runtime.ExecutionContextID, text string, message Message) {
	known, isPages := s.contexts[int64(context)]
	if !isPages && !s.isWorker {
		// It is from an extension's world, or ours.
		return
	}
	message.Remark = s.author(known.frame)
	message.Text = text
	s.pass(message)
	if a := s.tab.action; a != nil && a.tab == s.tab && !s.isReplaying && message.Level == "error" && len(a.outcome.Errors) < mostRemarks {
		a.outcome.Errors = append(a.outcome.Errors, message.Remark)
	}
}

func exceptionText(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	lead := "Uncaught "
	if strings.Contains(details.Text, "(in promise)") {
		lead = "Uncaught (in promise) "
	}
	return lead + objectText(details.Exception)
}

var formatSpecifier = regexp.MustCompile(`%[sdifoOc]`)

// consoleText joins a console call's arguments as DevTools does.
func consoleText(args []*runtime.RemoteObject) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = objectText(arg)
	}
	if len(args) > 1 && args[0].Type == runtime.RemoteObjectTypeString {
		rest := words[1:]
		format := formatSpecifier.ReplaceAllStringFunc(words[0], func(specifier string) string {
			if len(rest) == 0 {
				return specifier
			}
			word := rest[0]
			if rest = rest[1:]; specifier == "%c" {
				return ""
			}
			return word
		})
		words = append([]string{format}, rest...)
	}
	return strings.Join(words, " ")
}

func objectText(object *runtime.RemoteObject) string {
	var text string
	switch {
	case object.Type == runtime.RemoteObjectTypeString && decode(object.Value, &text) == nil:
		return text
	case object.Preview != nil && slices.Contains([]runtime.RemoteObjectSubtype{"", "array", "map", "set", "typedarray"}, object.Subtype):
		return previewText(object.Preview)
	}
	message, _, _ := strings.Cut(cmp.Or(object.Description, string(object.Value), string(object.Type)), "\n    at ")
	return message
}

func quotePreview(text string) string {
	if strings.Contains(text, "…") {
		// Chrome cut it in the middle, which would put the halves of a secret out of the redactor's sight.
		return `"…"`
	}
	return `"` + text + `"`
}

func previewText(preview *runtime.ObjectPreview) string {
	if preview.Type == "string" {
		return quotePreview(preview.Description)
	}
	if preview.Type != "object" {
		return preview.Description
	}
	isList := preview.Subtype == "array" || preview.Subtype == "typedarray"
	var parts []string
	for _, property := range preview.Properties {
		value := property.Value
		switch {
		case property.ValuePreview != nil:
			value = previewText(property.ValuePreview)
		case property.Type == "string":
			value = quotePreview(value)
		}
		if !isList {
			value = property.Name + ": " + value
		}
		parts = append(parts, value)
	}
	for _, entry := range preview.Entries {
		if value := previewText(entry.Value); entry.Key == nil {
			parts = append(parts, value)
		} else {
			parts = append(parts, previewText(entry.Key)+": "+value)
		}
	}
	if preview.Overflow {
		parts = append(parts, "…")
	}
	if isList {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return strings.TrimPrefix(preview.Description+" {", "Object ") + strings.Join(parts, ", ") + "}"
}

// issue is decoded loosely, as Chrome adds kinds with every release.
type issue struct {
	Issue struct {
		Code    string                    `json:"code"`
		Details map[string]map[string]any `json:"details"`
	} `json:"issue"`
}

var issueAdded = protocol.Event[issue]{Method: "Audits.issueAdded"}

var (
	// toldOtherwise are the issues that the console or a ReportingObserver puts in better words.
	toldOtherwise = []string{"CorsIssue", "ContentSecurityPolicyIssue", "MixedContentIssue", "DeprecationIssue"}
	// issueKeys are the details that say what is wrong. Others may hold a whole cookie.
	issueKeys = []string{"operation", "cookieExclusionReasons", "cookieWarningReasons", "errorType", "reason", "type", "error", "styleSheetLoadingIssueReason", "performanceIssueType"}
)

func (s *session) issueAdded(event *issue) {
	code := event.Issue.Code
	// Of all violations, only a refused eval that the page catches is not in the console.
	isRefusedEval := event.Issue.Details["contentSecurityPolicyIssueDetails"]["contentSecurityPolicyViolationType"] == "kEvalViolation"
	if slices.Contains(toldOtherwise, code) && !isRefusedEval {
		return
	}
	message := Message{Remark: s.soleAuthor(""), Level: "info", Kind: "issue"}
	words := []string{strings.TrimSuffix(code, "Issue")}
	for _, details := range event.Issue.Details {
		// Our own scripts have no URL, and what they do is no issue of the page's.
		if place, ok := details["sourceCodeLocation"].(map[string]any); ok && place["url"] == "" && code == "PerformanceIssue" {
			return
		}
		if frame, ok := details["frameId"].(string); ok {
			message.Remark = s.author(protocol.FrameID(frame))
		}
		if cookie, ok := details["cookie"].(map[string]any); ok {
			words = append(words, fmt.Sprintf("%q of %v,", cookie["name"], cookie["domain"]))
		}
		for _, key := range issueKeys {
			if text := strings.Trim(fmt.Sprint(details[key]), "[]"); details[key] != nil && text != "" {
				words = append(words, text)
			}
		}
		if reasons, _ := details["cookieExclusionReasons"].([]any); len(reasons) > 0 {
			message.Level = "warning"
		}
	}
	switch code {
	case "CookieIssue":
		message.Kind = "cookie"
	case "ContentSecurityPolicyIssue":
		message.Level, message.Kind, words = "warning", "csp", []string{"A script called eval, which the Content Security Policy forbids"}
	case "QuirksModeIssue":
		words = []string{"The page has no <!doctype html>, so it is laid out in quirks mode"}
	case "BlockedByResponseIssue", "HeavyAdIssue", "SharedArrayBufferIssue", "SRIMessageSignatureIssue":
		message.Level = "warning"
	}
	message.Text = strings.Join(words, " ")
	s.pass(message)
}
