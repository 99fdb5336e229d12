package cdp

import (
	"context"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"github.com/tabwarden/tabwarden/internal/fault"
)

// resultAsJSON calls a result that is a function, and spells out what JSON alone would turn into {}.
const resultAsJSON = `async function () {
	return JSON.stringify(await (typeof this == "function" ? this() : this), (_, value) =>
		value instanceof Map || value instanceof Set || value instanceof NodeList || value instanceof HTMLCollection ? [...value]
		: value instanceof Node ? "<" + value.nodeName.toLowerCase() + (value.id ? "#" + value.id : "") + ">"
		: value instanceof Error || value instanceof RegExp || typeof value == "bigint" ? String(value) : value)
}`

// Evaluate runs script in a page's own world, and returns its result as JSON. A function is called.
func (a *Action) Evaluate(ctx context.Context, document *Document, script string) (string, error) {
	a.actIn(document)
	a.noteInput()
	id := document.pageContext()
	if id == "" {
		return "", fault.New(fault.Disabled, "the page runs no scripts.")
	}
	const group = "evaluate"
	defer post(document.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
	run := func(code string) (runtime.EvaluateResult, error) {
		// REPL mode allows await at the top level, and declaring a name again.
		return call(ctx, document.session, runtime.Evaluate, runtime.EvaluateParams{
			Expression: code, UniqueContextID: id, ObjectGroup: group, ReplMode: new(true), AwaitPromise: new(true), Timeout: 9000,
		})
	}
	if script = strings.TrimSpace(script); strings.HasPrefix(script, "{") && strings.HasSuffix(script, "}") {
		script = "(" + script + ")"
	}
	evaluated, err := run(script)
	// A script that didn't compile has no stack, and none of it has run.
	if failure := evaluated.ExceptionDetails; failure != nil && failure.StackTrace == nil && strings.Contains(exceptionText(failure), "SyntaxError: Illegal return") {
		evaluated, err = run("async () => {" + script + "\n}")
	}
	result, failure := evaluated.Result, evaluated.ExceptionDetails
	if err == nil && failure == nil && result.ObjectID != "" && result.Subtype != "node" && result.Subtype != "error" {
		var called runtime.CallFunctionOnResult
		called, err = call(ctx, document.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: resultAsJSON, ObjectID: result.ObjectID, AwaitPromise: new(true), ReturnByValue: new(true),
		})
		result, failure = called.Result, called.ExceptionDetails
		if err == nil && failure == nil {
			return objectText(result), nil
		}
	}
	switch {
	case isProtocolError(err) && !document.IsGone():
		return "", fault.New(fault.BadInput, "the script ran, but gave no result (%v). Return plain data, within 9 s.", err)
	case isProtocolError(err):
		return "", nil
	case err != nil:
		return "", unlessInterrupted(err)
	case failure != nil:
		return "", fault.New(fault.BadInput, "the script threw:").Quoting(exceptionText(failure))
	case result.Value != nil:
		return string(result.Value), nil
	}
	return objectText(result), nil
}
