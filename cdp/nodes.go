package cdp

import (
	"context"

	"github.com/chromedp/cdproto/accessibility"
	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"
)

// NodeID is Chrome's own number for a node.
type NodeID int64

// Node is a node that a script returned, with what script itself can't see.
type Node struct {
	ID NodeID
	// ClosedRoot is its closed shadow root, or 0.
	ClosedRoot NodeID
}

// Nodes runs a function that returns an array of nodes.
func (d *Document) Nodes(ctx context.Context, function string, args ...any) ([]Node, error) {
	returned, err := d.invoke(ctx, "nodes", function, args, func(params *runtime.CallFunctionOnParams) {
		params.SerializationOptions = &runtime.SerializationOptions{Serialization: "deep", MaxDepth: new(int64(1))}
	})
	if err != nil {
		return nil, err
	}
	d.release(returned.ObjectID)
	type serialized struct {
		Value struct {
			BackendNodeID NodeID      `json:"backendNodeId"`
			Mode          string      `json:"mode"`
			ShadowRoot    *serialized `json:"shadowRoot"`
		} `json:"value"`
		Reference int `json:"weakLocalObjectReference"`
	}
	var members []serialized
	if err := decode(returned.DeepSerializedValue.Value, &members); err != nil {
		return nil, err
	}
	nodes := make([]Node, len(members))
	// A node that occurs twice is spelt out only the first time.
	earlier := map[int]Node{}
	for i, member := range members {
		nodes[i].ID = member.Value.BackendNodeID
		if root := member.Value.ShadowRoot; root != nil && root.Value.Mode == "closed" {
			nodes[i].ClosedRoot = root.Value.BackendNodeID
		}
		if nodes[i].ID == 0 {
			nodes[i] = earlier[member.Reference]
		}
		earlier[member.Reference] = nodes[i]
	}
	return nodes, nil
}

func (d *Document) release(object runtime.RemoteObjectID) {
	post(d.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
}

// CallWithNode is Call for a function that takes one node of this document.
func (d *Document) CallWithNode(ctx context.Context, result any, function string, node NodeID) error {
	if _, err := d.open(ctx); err != nil {
		return err
	}
	resolved, err := ask(ctx, d, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: protocol.BackendNodeID(node), ExecutionContextID: d.context})
	if err != nil {
		return err
	}
	defer d.release(resolved.Object.ObjectID)
	return d.Call(ctx, result, function, resolved.Object.ObjectID)
}

// Listeners returns the kinds of event that the page listens for on a node and on each node inside it.
func (d *Document) Listeners(ctx context.Context, node NodeID) (map[NodeID][]string, error) {
	// The handle must be from the page's own world. With one from ours, the renderer later crashes.
	resolved, err := ask(ctx, d, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: protocol.BackendNodeID(node)})
	if err != nil {
		return nil, err
	}
	return d.listenersOf(ctx, resolved.Object.ObjectID, -1)
}

func (d *Document) listenersOf(ctx context.Context, object runtime.RemoteObjectID, depth int64) (map[NodeID][]string, error) {
	if object == "" {
		return nil, nil
	}
	defer d.release(object)
	found, err := ask(ctx, d, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: object, Depth: &depth, Pierce: new(depth < 0)})
	kinds := map[NodeID][]string{}
	for _, listener := range found.Listeners {
		kinds[NodeID(listener.BackendNodeID)] = append(kinds[NodeID(listener.BackendNodeID)], listener.Type)
	}
	return kinds, err
}

// askEach pipelines one command for each node. A node that has gone gets the zero result.
func askEach[P, R any](ctx context.Context, d *Document, nodes []NodeID, command protocol.Command[P, R], paramsFor func(protocol.BackendNodeID) P) ([]R, error) {
	replies := make([]reply[R], len(nodes))
	for i, node := range nodes {
		replies[i] = send(d.session, command, paramsFor(protocol.BackendNodeID(node)))
	}
	results := make([]R, len(nodes))
	for i, answer := range replies {
		var err error
		if results[i], err = answer.waitUnless(ctx, d.blocked); err != nil && !isProtocolError(err) {
			return nil, err
		}
	}
	return results, nil
}

// Markup is enough to find an element again from script.
type Markup struct {
	Tag    string `json:"tag"`
	Class  string `json:"class"`
	IsLink bool   `json:"-"`
}

// Markups describes nodes without making script objects of them, so they may be from other frames.
func (d *Document) Markups(ctx context.Context, nodes []NodeID) ([]Markup, error) {
	described, err := askEach(ctx, d, nodes, dom.DescribeNode, func(id protocol.BackendNodeID) dom.DescribeNodeParams {
		return dom.DescribeNodeParams{BackendNodeID: id}
	})
	markups := make([]Markup, len(described))
	for i, result := range described {
		if result.Node == nil {
			continue
		}
		markups[i].Tag = result.Node.LocalName
		for pair := result.Node.Attributes; len(pair) >= 2; pair = pair[2:] {
			switch pair[0] {
			case "class":
				markups[i].Class = pair[1]
			case "href":
				markups[i].IsLink = markups[i].Tag == "a"
			}
		}
	}
	return markups, err
}

// Semantics is the role and name that Chrome computes for an element.
type Semantics struct {
	Role string `json:"role"`
	Name string `json:"name"`
}

// SemanticsOf asks for roles and names the slow way, for documents where script can't.
func (d *Document) SemanticsOf(ctx context.Context, nodes []NodeID) ([]Semantics, error) {
	trees, err := askEach(ctx, d, nodes, accessibility.GetPartialAXTree, func(id protocol.BackendNodeID) accessibility.GetPartialAXTreeParams {
		return accessibility.GetPartialAXTreeParams{BackendNodeID: id, FetchRelatives: new(false)}
	})
	semantics := make([]Semantics, len(trees))
	for i, tree := range trees {
		if len(tree.Nodes) == 0 {
			continue
		}
		if role := tree.Nodes[0].Role; role != nil && role.Type == accessibility.ValueTypeRole {
			_ = decode(role.Value, &semantics[i].Role)
		}
		if name := tree.Nodes[0].Name; name != nil {
			_ = decode(name.Value, &semantics[i].Name)
		}
	}
	return semantics, err
}
