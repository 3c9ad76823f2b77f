package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/onnx/internal/graph"
)

// maxNodes is room for some hundreds of layers.
const maxNodes = 2000

// An index sorts a graph's values into constants and data.
type index struct {
	*graph.Model
	// inputs holds the graph's inputs that are not constants.
	inputs    map[string]graph.Value
	constants map[string]*graph.Tensor
	// links gives the node that makes each value that depends on the input's content.
	links map[string]*link
}

// A link is a node that the data pass through.
type link struct {
	*graph.Node
	// data is the position of the data among the node's inputs, and from is the link
	// that makes them, or nil at the graph's input.
	data int
	from *link
	// joins is set if the node takes data at more than one input.
	joins bool
	// depth counts the links up to here.
	depth int
	// traced is set once it is part of the model.
	traced bool
}

// newIndex relies on ONNX's rule that a node comes after those that it depends on.
func newIndex(g *graph.Model) (*index, error) {
	if len(g.Nodes) > maxNodes {
		return nil, fmt.Errorf("it has %d nodes, and the limit is %d", len(g.Nodes), maxNodes)
	}
	x := &index{Model: g, constants: map[string]*graph.Tensor{}, links: map[string]*link{}, inputs: map[string]graph.Value{}}
	for _, t := range g.Constants {
		x.constants[t.Name] = t
	}
	for _, v := range g.Inputs {
		if x.constants[v.Name] == nil {
			x.inputs[v.Name] = v
		}
	}
	copied := 0
	for i := range g.Nodes {
		n := &g.Nodes[i]
		if len(n.Outputs) == 0 || n.Op == "Shape" || x.addLink(n) {
			continue
		}
		t := x.fold(n)
		if x.constants[n.Outputs[0]] = t; t != nil && (n.Op == "Transpose" || n.Op == "Sqrt") {
			if copied += len(t.Floats); copied > graph.MaxValues {
				return nil, graph.ErrTooLarge
			}
		}
	}
	return x, nil
}

// addLink reports whether a node takes data, and notes it if so.
func (x *index) addLink(n *graph.Node) bool {
	var l *link
	for i, name := range n.Inputs {
		from := x.links[name]
		switch {
		case !x.isData(name), n.Op == "CastLike" && i > 0:
		case l != nil:
			l.joins, l.data, l.from = true, i, from
		default:
			l = &link{Node: n, data: i, from: from}
		}
	}
	if l == nil {
		return false
	}
	if l.from != nil {
		l.depth = l.from.depth
	}
	l.depth++
	output := n.Outputs[0]
	if isClassifier(*n) { // Its scores come after its label.
		output = n.Outputs[len(n.Outputs)-1]
	}
	x.links[output] = l
	return true
}

func isClassifier(n graph.Node) bool { return n.Op == "LinearClassifier" || n.Op == "SVMClassifier" }

func isLayer(n *graph.Node) bool {
	return slices.Contains([]string{"Gemm", "MatMul", "LinearClassifier", "LinearRegressor", "SVMClassifier", "SVMRegressor"}, n.Op)
}

func (x *index) isData(name string) bool {
	_, input := x.inputs[name]
	return input || x.links[name] != nil
}

// fold returns the constant that a node makes, or nil.
func (x *index) fold(n *graph.Node) *graph.Tensor {
	t := x.operand(n, 0)
	switch {
	case n.Op == "Constant":
		for _, name := range []string{"value", "value_float", "value_floats", "value_int", "value_ints"} {
			if t = n.Attributes[name]; t != nil {
				break
			}
		}
		return t
	case n.Op == "Identity", n.Op == "CastLike", n.Op == "Cast" && castsToReal(n):
		return t
	case n.Op == "Sqrt" && t != nil:
		roots := slices.Clone(t.Floats)
		for i, v := range roots {
			roots[i] = float32(math.Sqrt(float64(v)))
		}
		return &graph.Tensor{Dims: t.Dims, Floats: roots}
	case n.Op == "Transpose" && isMatrix(t):
		if order := n.Attributes["perm"]; order == nil || slices.Equal(order.Ints, []int64{1, 0}) {
			return &graph.Tensor{Dims: []int64{t.Dims[1], t.Dims[0]}, Floats: transposed(t.Floats, int(t.Dims[1]))}
		}
	}
	return nil
}

func castsToReal(n *graph.Node) bool {
	to := n.Number("to", 0)
	return to == float64(graph.Float) || to == float64(graph.Double)
}

func isMatrix(t *graph.Tensor) bool { return t != nil && len(t.Dims) == 2 && len(t.Floats) > 0 }

// operand returns one of a node's inputs if it is a constant, and otherwise nil.
func (x *index) operand(n *graph.Node, i int) *graph.Tensor {
	if i >= len(n.Inputs) {
		return nil
	}
	return x.constants[n.Inputs[i]]
}

// mainOutput returns the output that is farthest from the input. Others, such as
// the logits or the label, may leave its path only where no layer follows.
func (x *index) mainOutput() (name string) {
	depth := 0
	for _, output := range x.Outputs {
		if l := x.links[output.Name]; l != nil && l.depth > depth {
			name, depth = output.Name, l.depth
		}
	}
	return name
}

// checkAllTraced refuses layers that lie off the traced paths.
func (x *index) checkAllTraced() error {
	for _, l := range x.links {
		if isLayer(l.Node) && !l.traced {
			return errors.New("its layers branch, and only a plain stack of them can be imported")
		}
	}
	return nil
}
