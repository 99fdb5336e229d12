package cdp

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
)

//go:embed page/*.js hook/*.js
var ownScripts embed.FS

var (
	importStatement  = regexp.MustCompile(`(?m)^import \{[^}]*\} from "([^"]+)";$`)
	exportedFunction = regexp.MustCompile(`(?m)^export (?:async )?function (\w+)`)
)

// script is the code of the isolated world. Its modules are written with import and export so that the
// linter and the type checker can follow them, and are joined here into one scope.
type script struct {
	body      string
	functions []string
}

// joinModules joins the page/*.js files of this package and of others, each after those it imports.
// Given some by name, it joins only those and what they import.
func joinModules(others []fs.FS, only ...string) (*script, error) {
	sources := map[string]string{}
	var names []string
	for _, files := range append([]fs.FS{ownScripts}, others...) {
		paths, err := fs.Glob(files, "page/*.js")
		if err != nil {
			return nil, err
		}
		for _, file := range paths {
			source, err := fs.ReadFile(files, file)
			if err != nil {
				return nil, err
			}
			if _, isTaken := sources[path.Base(file)]; isTaken {
				return nil, fmt.Errorf("two page modules are named %s", path.Base(file))
			}
			sources[path.Base(file)] = string(source)
			names = append(names, path.Base(file))
		}
	}
	joined := &script{}
	var body strings.Builder
	var add func(name string)
	add = func(name string) {
		source, isLeft := sources[name]
		if !isLeft {
			return
		}
		delete(sources, name)
		for _, found := range importStatement.FindAllStringSubmatch(source, -1) {
			add(path.Base(found[1]))
		}
		for _, found := range exportedFunction.FindAllStringSubmatch(source, -1) {
			joined.functions = append(joined.functions, found[1])
		}
		body.WriteString(plainScript(source))
	}
	if only != nil {
		names = append([]string{"dispatch.js"}, only...)
	}
	for _, name := range names {
		add(name)
	}
	joined.body = body.String()
	return joined, nil
}

func plainScript(module string) string {
	return strings.ReplaceAll(importStatement.ReplaceAllString(module, ""), "\nexport ", "\n")
}

// worldEntry is where the isolated world keeps its dispatcher. An element's id can't shadow a symbol.
const worldEntry = `globalThis[Symbol.for("tabwarden")]`

// forWorld returns code that sets up an isolated world, once, and evaluates to its dispatcher.
// The body stands in a block, where two modules that declare one name are a syntax error.
func (s *script) forWorld(channel string) string {
	return fmt.Sprintf(`%s ??= ((CHANNEL) => { "use strict"; {%s return dispatcher({%s}); } })(%q)`,
		worldEntry, s.body, strings.Join(s.functions, ","), channel)
}

// timerFunctions are the built-ins whose calls settling has to know of.
var timerFunctions = []string{"setTimeout", "clearTimeout", "setInterval", "clearInterval", "requestAnimationFrame"}

// inHook returns an expression that evaluates another with the functions of a script in hook/ in scope.
func inHook(name, expression string) string {
	source, _ := ownScripts.ReadFile("hook/" + name + ".js")
	return fmt.Sprintf("(() => {%s return %s; })()", plainScript(string(source)), expression)
}
