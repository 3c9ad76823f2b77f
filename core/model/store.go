package model

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/model/internal/safetensors"
)

// A store moves arrays into and out of a file, and keeps the first error so
// that its users need check only once.
type store struct {
	file *safetensors.File
	// read names the tensors that have been asked for.
	read map[string]bool
	err  error
}

func newStore() *store {
	return &store{file: &safetensors.File{Tensors: map[string]safetensors.Tensor{}}}
}

func (s *store) fail(name string, problem any) {
	if s.err == nil {
		s.err = fmt.Errorf("tensor %s: %v", name, problem)
	}
}

func (s *store) has(name string) bool {
	_, found := s.file.Tensors[name]
	return found
}

func requireFinite[T safetensors.Element](s *store, name string, values []T) {
	if slices.ContainsFunc(values, func(v T) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) }) {
		s.fail(name, "it holds NaN or infinity")
	}
}

func put[T safetensors.Element](s *store, name string, values []T, shape ...int) {
	requireFinite(s, name, values)
	s.file.Tensors[name] = safetensors.New(values, shape...)
}

// putScales stores an int8 layer's scales, which quant makes exact in bfloat16.
func putScales(s *store, name string, scales []float32) {
	requireFinite(s, name, scales)
	s.file.Tensors[name] = safetensors.Narrowest(scales)
}

// optional returns a tensor's values, or nil if the file has no such tensor.
func optional[T safetensors.Element](s *store, name string) []T {
	if !s.has(name) {
		return nil
	}
	s.read[name] = true
	values, err := safetensors.Values[T](s.file.Tensors[name])
	if err != nil {
		s.fail(name, err)
	}
	requireFinite(s, name, values)
	return values
}

func vector[T safetensors.Element](s *store, name string) []T {
	if !s.has(name) {
		s.fail(name, "it is missing")
	}
	return optional[T](s, name)
}

func matrix[T safetensors.Element](s *store, name string) (values []T, rows, columns int) {
	values = vector[T](s, name)
	shape := s.file.Tensors[name].Shape
	if len(shape) != 2 {
		s.fail(name, "it is not a matrix")
		return nil, 0, 0
	}
	return values, shape[0], shape[1]
}
