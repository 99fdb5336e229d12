// Package markdown turns a model's Markdown into a tree that can hold no HTML, no image and no script.
package markdown

import (
	"strconv"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	table "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/tabwarden/tabwarden/internal/origin"
)

// deepest bounds the nesting, which whoever draws the tree recurses through.
const deepest = 24

// Node is an element. Its children are strings and Nodes.
type Node struct {
	Tag      string `json:"tag"`
	Children []any  `json:"children"`
	Href     string `json:"href,omitempty"`
	Start    *int   `json:"start,omitempty"`
	Align    string `json:"align,omitempty"`
}

// Blocks returns the top nodes of a text.
func Blocks(markdown string) []any {
	from := source(markdown)
	return from.children(goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader(from)), 0)
}

type source []byte

func (s source) children(parent ast.Node, depth int) []any {
	nodes := []any{}
	if depth > deepest {
		return append(nodes, "…")
	}
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		nodes = append(nodes, s.convert(child, depth+1)...)
	}
	return nodes
}

var plainTags = map[ast.NodeKind]string{
	ast.KindParagraph: "p", ast.KindBlockquote: "blockquote", ast.KindListItem: "li", ast.KindThematicBreak: "hr", ast.KindCodeSpan: "code",
	table.KindTable: "table", table.KindTableHeader: "tr", table.KindTableRow: "tr", table.KindStrikethrough: "del",
}

func (s source) convert(from ast.Node, depth int) []any {
	node := Node{Tag: plainTags[from.Kind()], Children: s.children(from, depth)}
	switch from := from.(type) {
	case *ast.Text:
		words := from.Value(s)
		if !from.IsRaw() {
			words = resolve(words)
		}
		// In a chat, a line that ends is meant to.
		if from.SoftLineBreak() || from.HardLineBreak() {
			return []any{string(words), Node{Tag: "br", Children: []any{}}}
		}
		return []any{string(words)}
	case *ast.String:
		return []any{string(from.Value)}
	case *ast.RawHTML:
		return []any{string(from.Segments.Value(s))}
	case *ast.HTMLBlock:
		markup := from.Lines().Value(s)
		if from.HasClosure() {
			markup = append(markup, from.ClosureLine.Value(s)...)
		}
		node.Tag, node.Children = "pre", []any{strings.TrimSuffix(string(markup), "\n")}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		node.Tag, node.Children = "pre", []any{strings.TrimSuffix(string(from.Lines().Value(s)), "\n")}
	case *ast.Heading:
		node.Tag = "h" + strconv.Itoa(from.Level)
	case *ast.Emphasis:
		node.Tag = map[int]string{1: "em", 2: "strong"}[from.Level]
	case *ast.List:
		if node.Tag = "ul"; from.IsOrdered() {
			node.Tag, node.Start = "ol", &from.Start
		}
	case *ast.Link:
		node.leadTo(resolve(from.Destination))
	case *ast.Image:
		node.Children = append(append([]any{"[image: "}, node.Children...), "]")
		node.leadTo(resolve(from.Destination))
	case *ast.AutoLink:
		node.Children = []any{string(from.Label(s))}
		node.leadTo(from.URL(s))
	case *table.TaskCheckBox:
		return []any{map[bool]string{true: "☑ ", false: "☐ "}[from.IsChecked]}
	case *table.TableCell:
		if node.Tag = "td"; from.Parent().Kind() == table.KindTableHeader {
			node.Tag = "th"
		}
		if from.Alignment != table.AlignNone {
			node.Align = from.Alignment.String()
		}
	}
	if node.Tag == "" {
		return node.Children
	}
	return []any{node}
}

func (n *Node) leadTo(url []byte) {
	if site, _ := origin.Of(string(url)); site.IsWeb() && strings.HasPrefix(strings.ToLower(string(url)), "http") {
		n.Tag, n.Href = "a", string(url)
	}
}

func resolve(words []byte) []byte {
	return util.UnescapePunctuations(util.ResolveEntityNames(util.ResolveNumericReferences(words)))
}
