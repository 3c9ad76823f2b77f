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

// Marshal encodes the model. Its tensors must be Float or Int64, and each of its
// attributes one number.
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
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		w = w.bytes(modelMetadata, writer{}.texts(entryKey, key).texts(entryValue, m.Metadata[key]))
	}
	return w
}

func (n *Node) marshal() writer {
	const oneFloat, oneInt = 1, 2
	w := writer{}.texts(nodeInput, n.Inputs...).texts(nodeOutput, n.Outputs...).texts(nodeOp, n.Op)
	for _, name := range slices.Sorted(maps.Keys(n.Attributes)) {
		a := writer{}.texts(attributeName, name)
		if t := n.Attributes[name]; t.Ints != nil {
			a = a.number(attributeInt, uint64(t.Ints[0])).number(attributeType, oneInt)
		} else {
			a = protowire.AppendFixed32(protowire.AppendTag(a, attributeFloat, protowire.Fixed32Type), math.Float32bits(t.Floats[0]))
			a = a.number(attributeType, oneFloat)
		}
		w = w.bytes(nodeAttribute, a)
	}
	return w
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
