// Package graph reads and writes as much of ONNX's protobuf format as dense
// networks and SVMs use. Field numbers are those of onnx.proto.
package graph

// A Model is an ONNX model and its graph.
type Model struct {
	Producer string
	Metadata map[string]string
	Nodes    []Node
	// Constants holds the initializers.
	Constants       []*Tensor
	Inputs, Outputs []Value
}

// A Node applies an operator.
type Node struct {
	// Op has its domain in front, unless that is one of ONNX's own.
	Op string
	// ML is set if it is of ONNX's domain for classical machine learning.
	ML              bool
	Inputs, Outputs []string
	// Attributes holds numbers, lists and strings alike as tensors. A list has Dims.
	Attributes map[string]*Tensor
}

// Number returns an attribute that is one number, or else its default.
func (n *Node) Number(name string, otherwise float64) float64 {
	switch t := n.Attributes[name]; {
	case t != nil && len(t.Floats) == 1:
		return float64(t.Floats[0])
	case t != nil && len(t.Ints) == 1:
		return float64(t.Ints[0])
	}
	return otherwise
}

// Floats returns an attribute that is a list of numbers, or else nil.
func (n *Node) Floats(name string) []float32 {
	if t := n.Attributes[name]; t != nil {
		return t.Floats
	}
	return nil
}

// Text returns an attribute that is one string, or else its default.
func (n *Node) Text(name, otherwise string) string {
	if t := n.Attributes[name]; t != nil && len(t.Strings) == 1 {
		return t.Strings[0]
	}
	return otherwise
}

// A Type is the type of a tensor's elements.
type Type uint64

// The types that are read.
const (
	Float  Type = 1
	Int32  Type = 6
	Int64  Type = 7
	String Type = 8
	Double Type = 11
)

// A Tensor has its elements in the one slice that fits its type. Doubles are
// narrowed to Floats, and the elements of other types are not read.
type Tensor struct {
	Name    string
	Type    Type
	Dims    []int64
	Floats  []float32
	Ints    []int64
	Strings []string
}

// A Value is an input or output of the graph.
type Value struct {
	Name string
	Type Type
	// Dims is 0 where a length is not fixed.
	Dims []int64
}

// The fields of each message.
const (
	modelVersion  = 1
	modelProducer = 2
	modelGraph    = 7
	modelOpset    = 8
	modelMetadata = 14

	opsetDomain  = 1
	opsetVersion = 2

	entryKey   = 1
	entryValue = 2

	graphNode        = 1
	graphName        = 2
	graphInitializer = 5
	graphInput       = 11
	graphOutput      = 12

	nodeInput     = 1
	nodeOutput    = 2
	nodeOp        = 4
	nodeAttribute = 5
	nodeDomain    = 7

	attributeName    = 1
	attributeFloat   = 2
	attributeInt     = 3
	attributeString  = 4
	attributeTensor  = 5
	attributeFloats  = 7
	attributeInts    = 8
	attributeStrings = 9
	attributeType    = 20

	tensorDims     = 1
	tensorType     = 2
	tensorFloats   = 4
	tensorInt32s   = 5
	tensorStrings  = 6
	tensorInt64s   = 7
	tensorName     = 8
	tensorRaw      = 9
	tensorDoubles  = 10
	tensorExternal = 13

	valueName      = 1
	valueType      = 2
	typeTensor     = 1
	typeElement    = 1
	typeShape      = 2
	shapeDimension = 1
	dimensionValue = 1
	dimensionName  = 2
)
