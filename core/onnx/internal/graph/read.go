package graph

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
)

type reader struct {
	scanner
	beside fs.FS
	// external counts the bytes read from other files.
	external int64
}

// Unmarshal decodes a model. Weights kept in other files are looked for in
// beside, which may be nil.
func Unmarshal(file []byte, beside fs.FS) (*Model, error) {
	if len(file) > MaxBytes {
		return nil, ErrTooLarge
	}
	r, m := &reader{beside: beside}, &Model{Metadata: map[string]string{}}
	for f := range r.fields(file) {
		switch f.id {
		case modelProducer:
			m.Producer = string(f.data)
		case modelMetadata:
			r.entry(m.Metadata, f.data)
		case modelGraph:
			r.graph(m, f.data)
		}
	}
	if len(m.Nodes) == 0 {
		r.fail(errMalformed)
	}
	return m, r.err
}

func (r *reader) entry(dst map[string]string, message []byte) {
	dst[string(r.child(message, entryKey).data)] = string(r.child(message, entryValue).data)
}

func (r *reader) graph(m *Model, message []byte) {
	for f := range r.fields(message) {
		switch f.id {
		case graphNode:
			m.Nodes = append(m.Nodes, r.node(f.data))
		case graphInitializer:
			m.Constants = append(m.Constants, r.tensor(f.data))
		case graphInput:
			m.Inputs = append(m.Inputs, r.value(f.data))
		case graphOutput:
			m.Outputs = append(m.Outputs, r.value(f.data))
		}
	}
}

func (r *reader) node(message []byte) Node {
	n, domain := Node{Attributes: map[string]*Tensor{}}, ""
	for f := range r.fields(message) {
		switch f.id {
		case nodeInput:
			n.Inputs = append(n.Inputs, string(f.data))
		case nodeOutput:
			n.Outputs = append(n.Outputs, string(f.data))
		case nodeOp:
			n.Op = string(f.data)
		case nodeDomain:
			domain = string(f.data)
		case nodeAttribute:
			n.Attributes[string(r.child(f.data, attributeName).data)] = r.attribute(f.data)
		}
	}
	if n.ML = domain == mlDomain; domain != "" && domain != "ai.onnx" && !n.ML {
		n.Op = domain + "." + n.Op
	}
	return n
}

func (r *reader) attribute(message []byte) *Tensor {
	t, list := &Tensor{}, false
	for f := range r.fields(message) {
		list = list || f.id == attributeFloats || f.id == attributeInts || f.id == attributeStrings
		switch f.id {
		case attributeFloat, attributeFloats:
			t.Floats = appendFloats(t.Floats, f.data)
		case attributeInt, attributeInts:
			t.Ints = r.appendInts(t.Ints, f)
		case attributeString, attributeStrings:
			t.Strings = append(t.Strings, string(f.data))
		case attributeTensor:
			return r.tensor(f.data)
		}
	}
	if list {
		t.Dims = []int64{int64(len(t.Floats) + len(t.Ints) + len(t.Strings))}
	}
	return t
}

func (r *reader) value(message []byte) Value {
	tensor := r.child(r.child(message, valueType).data, typeTensor).data
	v := Value{Name: string(r.child(message, valueName).data), Type: Type(r.child(tensor, typeElement).value)}
	for f := range r.fields(r.child(tensor, typeShape).data) {
		v.Dims = append(v.Dims, max(0, int64(r.child(f.data, dimensionValue).value)))
	}
	return v
}

func (r *reader) tensor(message []byte) *Tensor {
	t, place := &Tensor{}, map[string]string{}
	var raw []byte
	for f := range r.fields(message) {
		switch f.id {
		case tensorName:
			t.Name = string(f.data)
		case tensorType:
			t.Type = Type(f.value)
		case tensorDims:
			t.Dims = r.appendInts(t.Dims, f)
		case tensorFloats:
			t.Floats = appendFloats(t.Floats, f.data)
		case tensorDoubles:
			t.Floats = appendDoubles(t.Floats, f.data)
		case tensorInt32s, tensorInt64s:
			t.Ints = r.appendInts(t.Ints, f)
		case tensorStrings:
			t.Strings = append(t.Strings, string(f.data))
		case tensorRaw:
			raw = f.data
		case tensorExternal:
			r.entry(place, f.data)
		}
	}
	if r.err == nil {
		r.fail(r.fill(t, raw, place))
	}
	return t
}

var elementSize = map[Type]int64{Float: 4, Double: 8, Int32: 4, Int64: 8}

// fill decodes the raw bytes that are in the tensor or at a place in another file.
func (r *reader) fill(t *Tensor, raw []byte, place map[string]string) (err error) {
	size := Size(t.Dims)
	switch {
	case size > MaxValues:
		return ErrTooLarge
	case elementSize[t.Type] == 0 && t.Type != String:
		*t = Tensor{Name: t.Name, Type: t.Type}
		return nil
	case len(place) > 0:
		if raw, err = r.readBeside(place, size*elementSize[t.Type]); err != nil {
			return err
		}
	}
	switch t.Type {
	case Float:
		t.Floats = appendFloats(t.Floats, raw)
	case Double:
		t.Floats = appendDoubles(t.Floats, raw)
	case Int32, Int64:
		t.Ints = r.appendRawInts(t.Ints, raw, int(elementSize[t.Type]))
	}
	filled := len(t.Floats) + len(t.Ints) + len(t.Strings)
	if int64(filled) != size || filled != max(len(t.Floats), len(t.Ints), len(t.Strings)) {
		return fmt.Errorf("its tensor %q has %d values, which do not fit the shape %v", t.Name, filled, t.Dims)
	}
	return nil
}

func (r *reader) appendRawInts(dst []int64, raw []byte, size int) []int64 {
	for ; len(raw) >= size && r.err == nil; raw = raw[size:] {
		r.count()
		if size == 4 {
			dst = append(dst, int64(int32(binary.LittleEndian.Uint32(raw))))
		} else {
			dst = append(dst, int64(binary.LittleEndian.Uint64(raw)))
		}
	}
	return dst
}

// Size returns the product of dims, or more than MaxValues if it is absurd.
func Size(dims []int64) int64 {
	size := int64(1)
	for _, n := range dims {
		if size *= n; n < 0 || n > MaxValues || size > MaxValues {
			return MaxValues + 1
		}
	}
	return size
}

func (r *reader) readBeside(place map[string]string, length int64) ([]byte, error) {
	if r.external += length; r.external > MaxBytes {
		return nil, ErrTooLarge
	}
	name := path.Clean(place["location"])
	fail := func(err error) ([]byte, error) {
		return nil, fmt.Errorf("its weights are in %q, which must be beside it: %w", name, err)
	}
	if r.beside == nil {
		return fail(fs.ErrNotExist)
	}
	offset, _ := strconv.ParseInt(place["offset"], 10, 64) // absent if it is 0
	if info, err := fs.Stat(r.beside, name); err != nil {
		return fail(err)
	} else if !info.Mode().IsRegular() || offset < 0 || offset > info.Size()-length {
		return fail(errors.New("it is cut short, or is another file"))
	}
	file, err := r.beside.Open(name)
	if err != nil {
		return fail(err)
	}
	defer file.Close()
	at, ok := file.(io.ReaderAt)
	if !ok {
		return fail(errors.ErrUnsupported)
	}
	raw := make([]byte, length)
	if _, err := io.ReadFull(io.NewSectionReader(at, offset, length), raw); err != nil {
		return fail(err)
	}
	return raw, nil
}

func appendFloats(dst []float32, raw []byte) []float32 {
	for dst = slices.Grow(dst, len(raw)/4); len(raw) >= 4; raw = raw[4:] {
		dst = append(dst, math.Float32frombits(binary.LittleEndian.Uint32(raw)))
	}
	return dst
}

func appendDoubles(dst []float32, raw []byte) []float32 {
	for dst = slices.Grow(dst, len(raw)/8); len(raw) >= 8; raw = raw[8:] {
		dst = append(dst, float32(math.Float64frombits(binary.LittleEndian.Uint64(raw))))
	}
	return dst
}
