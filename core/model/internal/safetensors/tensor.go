package safetensors

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

var elementSize = map[string]int{
	"BOOL": 1, "U8": 1, "I8": 1, "F8_E5M2": 1, "F8_E4M3": 1,
	"U16": 2, "I16": 2, "F16": 2, "BF16": 2,
	"U32": 4, "I32": 4, "F32": 4,
	"U64": 8, "I64": 8, "F64": 8,
}

// A Tensor is an array as it is stored.
type Tensor struct {
	Type  string
	Shape []int
	Data  []byte
}

// An Element is a type that Spindle stores.
type Element interface{ float32 | int32 | int8 }

func typeName[T Element]() string {
	switch any(T(0)).(type) {
	case float32:
		return "F32"
	case int32:
		return "I32"
	}
	return "I8"
}

// New returns a tensor of the given shape, or a vector if none is given.
func New[T Element](values []T, shape ...int) Tensor {
	if shape == nil {
		shape = []int{len(values)}
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values) // cannot fail for an Element
	return Tensor{typeName[T](), shape, data}
}

// Narrowest returns a vector of bfloat16, which is the upper half of a float32,
// if that loses nothing, and otherwise one of float32.
func Narrowest(values []float32) Tensor {
	t := Tensor{Type: "BF16", Shape: []int{len(values)}}
	for _, v := range values {
		bits := math.Float32bits(v)
		if uint16(bits) != 0 {
			return New(values)
		}
		t.Data = binary.LittleEndian.AppendUint16(t.Data, uint16(bits>>16))
	}
	return t
}

func widen(t Tensor) Tensor {
	wide := Tensor{Type: "F32", Shape: t.Shape, Data: make([]byte, 0, 2*len(t.Data))}
	for half := range slices.Chunk(t.Data, 2) {
		wide.Data = append(wide.Data, 0, 0, half[0], half[1])
	}
	return wide
}

// Values returns a copy of a tensor's elements. A bfloat16 is read as a float32.
func Values[T Element](t Tensor) ([]T, error) {
	if t.Type == "BF16" && typeName[T]() == "F32" {
		t = widen(t)
	}
	if t.Type != typeName[T]() {
		return nil, fmt.Errorf("it holds %s rather than %s", t.Type, typeName[T]())
	}
	values := make([]T, len(t.Data)/elementSize[t.Type])
	_, err := binary.Decode(t.Data, binary.LittleEndian, values)
	return values, err
}
