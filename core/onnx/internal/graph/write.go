package graph

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// Operator set 13 is from 2020, so the runtimes that boards ship with have it.
const (
	irVersion = 7
	opset     = 13
	mlDomain  = "ai.onnx.ml"
)

type writer []byte

func (w writer) number(field protowire.Number, n uint64) writer {
	return protowire.AppendVarint(protowire.AppendTag(w, field, protowire.VarintType), n)
}

func (w writer) bytes(field protowire.Number, data []byte) writer {
	return protowire.AppendBytes(protowire.AppendTag(w, field, protowire.BytesType), data)
}

func (w writer) texts(field protowire.Number, texts ...string) writer {
	for _, text := range texts {
		w = w.bytes(field, []byte(text))
	}
	return w
}

// Marshal encodes the model. Its tensors must be Float or Int64.
func (m *Model) Marshal() []byte {
	var g writer
	for _, n := range m.Nodes {
		g = g.bytes(graphNode, n.marshal())
	}
	g = g.texts(graphName, m.Producer)
	for _, t := range m.Constants {
		g = g.bytes(graphInitializer, t.marshal())
	}
	for _, v := range m.Inputs {
		g = g.bytes(graphInput, v.marshal())
	}
	for _, v := range m.Outputs {
		g = g.bytes(graphOutput, v.marshal())
	}
	w := writer{}.number(modelVersion, irVersion).texts(modelProducer, m.Producer).bytes(modelGraph, g).
		bytes(modelOpset, writer{}.number(opsetVersion, opset))
	if slices.ContainsFunc(m.Nodes, func(n Node) bool { return n.ML }) {
		w = w.bytes(modelOpset, writer{}.texts(opsetDomain, mlDomain).number(opsetVersion, 1))
	}
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		w = w.bytes(modelMetadata, writer{}.texts(entryKey, key).texts(entryValue, m.Metadata[key]))
	}
	return w
}

func (n *Node) marshal() writer {
	w := writer{}.texts(nodeInput, n.Inputs...).texts(nodeOutput, n.Outputs...).texts(nodeOp, n.Op)
	if n.ML {
		w = w.texts(nodeDomain, mlDomain)
	}
	for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
		w = w.bytes(nodeAttribute, writer{}.texts(attributeName, name).attribute(n.Attributes[name]))
	}
	return w
}

func (w writer) attribute(t *Tensor) writer {
	// The codes for one value. That of a list is 5 more.
	const oneFloat, oneInt, oneString, list = 1, 2, 3, 5
	floats, ints, texts, code := protowire.Number(attributeFloat), protowire.Number(attributeInt), protowire.Number(attributeString), uint64(0)
	if t.Dims != nil {
		floats, ints, texts, code = attributeFloats, attributeInts, attributeStrings, list
	}
	for _, v := range t.Floats {
		w = protowire.AppendFixed32(protowire.AppendTag(w, floats, protowire.Fixed32Type), math.Float32bits(v))
	}
	for _, n := range t.Ints {
		w = w.number(ints, uint64(n))
	}
	switch {
	case t.Floats != nil:
		code += oneFloat
	case t.Ints != nil:
		code += oneInt
	default:
		code += oneString
	}
	return w.texts(texts, t.Strings...).number(attributeType, code)
}

func (t *Tensor) marshal() (w writer) {
	for _, n := range t.Dims {
		w = w.number(tensorDims, uint64(n))
	}
	raw, _ := binary.Append(nil, binary.LittleEndian, t.Floats) // fails only for types of no fixed size
	raw, _ = binary.Append(raw, binary.LittleEndian, t.Ints)
	return w.number(tensorType, uint64(t.Type)).texts(tensorName, t.Name).bytes(tensorRaw, raw)
}

func (v *Value) marshal() writer {
	var shape writer
	for _, n := range v.Dims {
		dimension := writer{}.number(dimensionValue, uint64(n))
		if n == 0 {
			dimension = writer{}.texts(dimensionName, "rows")
		}
		shape = shape.bytes(shapeDimension, dimension)
	}
	tensor := writer{}.number(typeElement, uint64(v.Type)).bytes(typeShape, shape)
	return writer{}.texts(valueName, v.Name).bytes(valueType, writer{}.bytes(typeTensor, tensor))
}
