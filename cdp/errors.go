package cdp

import (
	"cmp"
	"strings"

	"github.com/chromedp/cdproto/runtime"
)

// handleErrors notes the console errors and uncaught exceptions that an action causes.
func handleErrors(table handlers) {
	on(table, runtime.ExceptionThrown, func(s *session, event *runtime.EventExceptionThrown) {
		s.noteError(event.ExceptionDetails.ExecutionContextID, exceptionText(event.ExceptionDetails))
	})
	on(table, runtime.ConsoleAPICalled, func(s *session, event *runtime.EventConsoleAPICalled) {
		if event.Type != runtime.ConsoleAPICalledTypeError && event.Type != runtime.ConsoleAPICalledTypeAssert {
			return
		}
		words := make([]string, len(event.Args))
		for i, arg := range event.Args {
			words[i] = objectText(arg)
		}
		s.noteError(event.ExecutionContextID, strings.Join(words, " "))
	})
}

func (s *session) noteError(context runtime.ExecutionContextID, text string) {
	known, isPages := s.contexts[int64(context)]
	if a := s.tab.action; a != nil && a.tab == s.tab && isPages && len(a.outcome.Errors) < mostRemarks {
		a.outcome.Errors = append(a.outcome.Errors, s.tab.remark(known.frame, text))
	}
}

func exceptionText(details *runtime.ExceptionDetails) string {
	if details.Exception == nil {
		return details.Text
	}
	return strings.TrimSuffix(details.Text, ":") + " " + objectText(details.Exception)
}

func objectText(object *runtime.RemoteObject) string {
	var text string
	if object.Type == runtime.RemoteObjectTypeString && decode(object.Value, &text) == nil {
		return text
	}
	message, _, _ := strings.Cut(cmp.Or(object.Description, string(object.Value), string(object.Type)), "\n    at ")
	return message
}
