package manual

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

var notInAnchors = regexp.MustCompile(`[^\pL\pN _-]`)

// outline returns where a page's links and pictures lead, and its headings' anchors as GitHub makes them.
func outline(t *testing.T, name string) (links, anchors []string) {
	t.Helper()
	source := []byte(read(t, name))
	page := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	_ = ast.Walk(page, func(node ast.Node, isEntering bool) (ast.WalkStatus, error) {
		if !isEntering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			links = append(links, string(node.Destination))
		case *ast.Image:
			links = append(links, string(node.Destination))
		case *ast.Heading:
			words := notInAnchors.ReplaceAllString(strings.ToLower(string(node.Lines().Value(source))), "")
			anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
		}
		return ast.WalkContinue, nil
	})
	return links, anchors
}

func pages(t *testing.T, patterns ...string) (names []string) {
	t.Helper()
	for _, pattern := range patterns {
		found, _ := fs.Glob(os.DirFS(root), pattern)
		if len(found) == 0 {
			t.Fatalf("no page matches %s", pattern)
		}
		names = append(names, found...)
	}
	return names
}

func TestLinksResolve(t *testing.T) {
	for _, name := range pages(t, "*.md", "docs/*.md", "examples/skills/*/*.md") {
		links, _ := outline(t, name)
		for _, link := range links {
			address, err := url.Parse(link)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if address.IsAbs() {
				continue
			}
			target := name
			if address.Path != "" {
				target = path.Join(path.Dir(name), address.Path)
			}
			if _, err := fs.Stat(os.DirFS(root), target); err != nil {
				t.Errorf("%s links to %s, which isn't there", name, link)
			} else if address.Fragment != "" {
				if _, anchors := outline(t, target); !slices.Contains(anchors, address.Fragment) {
					t.Errorf("%s links to %s, whose headings are %v", name, link, anchors)
				}
			}
		}
	}
}

func TestTheReadmeLinksToEveryPage(t *testing.T) {
	links, _ := outline(t, "README.md")
	for _, name := range pages(t, "docs/*.md") {
		if !slices.Contains(links, name) {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}
