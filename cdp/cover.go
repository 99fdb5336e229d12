package cdp

import (
	"fmt"
	"slices"
	"strings"
	"time"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/tabwarden/tabwarden/internal/blocker"
)

const (
	blockersWorld = "tabwarden blocker"
	// holeBatch gathers the holes of one burst of requests, as closing any looks through the whole document.
	holeBatch = 4 * time.Millisecond
)

// coverScript is one that the session runs in each new document. There is one for each purpose and host.
type coverScript struct {
	purpose, host string
	// content tells it from the one that it replaces.
	content   any
	id        page.ScriptIdentifier
	isDropped bool
}

// cover has a document's ads hidden, and its scriptlets run, before any of it is parsed. Chrome takes such a
// script up to the moment that the request goes out, though it answers only once the document is there.
func (s *session) cover(document siftedDocument, isNewPage bool) {
	var kept []*coverScript
	if document.rules != nil {
		s.pauseAllRequests(true)
	}
	if document.rules != nil && strings.HasPrefix(document.url, "http") && !s.defersToDriver() {
		cover := document.rules.Cover(document.url)
		own := encode(struct {
			blocker.Cover `json:",inline"`
			UsesGeneric   bool `json:"usesGeneric"`
		}{cover, cover.Generic != nil})
		if cover.Generic != nil {
			kept = append(kept, s.keepScript(coverScript{purpose: "generic", content: cover.Generic}, func() string {
				return inHook("cover", fmt.Sprintf("coverGenerically(%s)", encode(cover.Generic)))
			}))
		}
		kept = append(kept, s.keepScript(coverScript{purpose: "own", host: cover.Host, content: string(own)}, func() string {
			return inHook("cover", fmt.Sprintf("coverHost(%s)", own))
		}))
		if call := fmt.Sprintf("runScriptlets(%s, %s)", encode(cover.Host), encode(cover.Scriptlets)); cover.Scriptlets != nil {
			kept = append(kept, s.keepScript(coverScript{purpose: "scriptlets", host: cover.Host, content: call}, func() string { return inHook("scriptlets", call) }))
		}
	}
	if isNewPage {
		s.dropScripts(kept)
	}
}

func (s *session) keepScript(wanted coverScript, source func() string) *coverScript {
	if i := slices.IndexFunc(s.scripts, func(other *coverScript) bool { return other.purpose == wanted.purpose && other.host == wanted.host }); i >= 0 {
		if s.scripts[i].content == wanted.content {
			return s.scripts[i]
		}
		s.dropScripts(slices.Delete(slices.Clone(s.scripts), i, i+1))
	}
	script := &wanted
	s.scripts = append(s.scripts, script)
	params := page.AddScriptToEvaluateOnNewDocumentParams{Source: source()}
	// A scriptlet is too late for a document that is there already.
	if wanted.purpose != "scriptlets" {
		params.WorldName, params.RunImmediately = blockersWorld, new(true)
	}
	postThen(s, page.AddScriptToEvaluateOnNewDocument, params, func(added page.AddScriptToEvaluateOnNewDocumentResult, _ error) {
		if script.id = added.Identifier; script.isDropped {
			s.removeScript(script)
		}
	})
	return script
}

func (s *session) dropScripts(kept []*coverScript) {
	s.scripts = slices.DeleteFunc(s.scripts, func(script *coverScript) bool {
		if script.isDropped = !slices.Contains(kept, script); script.isDropped {
			s.removeScript(script)
		}
		return script.isDropped
	})
}

func (s *session) removeScript(script *coverScript) {
	if script.id != "" {
		post(s, page.RemoveScriptToEvaluateOnNewDocument, page.RemoveScriptToEvaluateOnNewDocumentParams{Identifier: script.id})
	}
}

// closeHole hides the element whose request was blocked.
func (s *session) closeHole(frame protocol.FrameID, url string) {
	if s.holes == nil {
		s.holes = map[protocol.FrameID][]string{}
		time.AfterFunc(holeBatch, func() {
			s.browser.mu.Lock()
			defer s.browser.mu.Unlock()
			for frame, urls := range s.holes {
				s.inBlockersWorld(frame, fmt.Sprintf("closeHoles(%s)", encode(urls)))
			}
			s.holes = nil
		})
	}
	s.holes[frame] = append(s.holes[frame], url)
}

func (s *session) inBlockersWorld(frame protocol.FrameID, expression string) {
	postThen(s, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: frame, WorldName: blockersWorld}, func(world page.CreateIsolatedWorldResult, err error) {
		if err == nil {
			post(s, runtime.Evaluate, runtime.EvaluateParams{Expression: inHook("cover", expression), ContextID: world.ExecutionContextID, Silent: new(true)})
		}
	})
}
