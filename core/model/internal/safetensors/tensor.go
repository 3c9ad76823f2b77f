package safetensors

import (
	"encoding/binary"
	"fmt"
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

// Values returns a copy of a tensor's elements.
func Values[T Element](t Tensor) ([]T, error) {
	if t.Type != typeName[T]() {
		return nil, fmt.Errorf("it holds %s rather than %s", t.Type, typeName[T]())
	}
	values := make([]T, len(t.Data)/elementSize[t.Type])
	_, err := binary.Decode(t.Data, binary.LittleEndian, values)
	return values, err
}
