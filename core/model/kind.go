package model

import (
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A Classifier is one of the networks of package mlp or the machines of package svm.
type Classifier interface {
	Inputs() int
	Outputs() int
}

type classifierRunner interface {
	Probabilities(dst, rows []float32)
	Layers() [][]float32
}

// settings is the part of a classifier that is stored as JSON.
type settings struct {
	Kind string `json:"kind"`
	// MLP
	Activation mlp.Activation `json:"activation,omitempty"`
	Alpha      float32        `json:"alpha,omitempty"`
	// Output is left out if it is a softmax.
	Output mlp.Output `json:"output,omitempty"`
	// SVM
	Classes  int          `json:"classes,omitempty"`
	Pairwise bool         `json:"pairwise,omitempty"`
	Gamma    float32      `json:"gamma,omitempty"`
	Counts   []int        `json:"vectors_by_class,omitempty"`
	Coupling svm.Coupling `json:"coupling,omitempty"`
}

// needs names what the classifier uses beyond the first version of the format.
func (s settings) needs() []string {
	if s.Coupling != svm.Votes {
		return []string{"coupling"}
	}
	return nil
}

// A kind is how one type of classifier is run and stored.
type kind struct {
	name      string
	matches   func(Classifier) bool
	newRunner func(Classifier) classifierRunner
	encode    func(*store, Classifier) settings
	decode    func(*store, settings) (Classifier, error)
}

var kinds = []kind{
	newKind("mlp", encodeMLP, decodeMLP),
	newKind("svm-linear", encodeLinear, decodeLinear),
	newKind("svm-rbf", encodeRBF, decodeRBF),
	newKind("mlp-int8", encodeInt8MLP, decodeInt8MLP),
	newKind("svm-linear-int8", encodeInt8Linear, decodeInt8Linear),
	newKind("svm-rbf-int8", encodeInt8RBF, decodeInt8RBF),
}

func newKind[C interface {
	Classifier
	NewRunner() R
}, R classifierRunner](name string, encode func(*store, C) settings, decode func(*store, settings) (C, error)) kind {
	return kind{
		name:      name,
		matches:   func(c Classifier) bool { _, ok := c.(C); return ok },
		newRunner: func(c Classifier) classifierRunner { return c.(C).NewRunner() },
		encode:    func(s *store, c Classifier) settings { return encode(s, c.(C)) },
		decode:    func(s *store, about settings) (Classifier, error) { return decode(s, about) },
	}
}

func kindOf(c Classifier) *kind {
	for i := range kinds {
		if kinds[i].matches(c) {
			return &kinds[i]
		}
	}
	return nil
}

func kindNamed(name string) *kind {
	for i := range kinds {
		if kinds[i].name == name {
			return &kinds[i]
		}
	}
	return nil
}

// regresses reports whether a classifier gives values rather than probabilities.
func regresses(c Classifier) bool {
	if network, ok := c.(interface{ Spec() mlp.Spec }); ok {
		return network.Spec().Output == mlp.Linear
	}
	return c.Outputs() == 1
}

// Kind names the type of a valid model's classifier: "mlp", "svm-linear" or
// "svm-rbf", followed by "-int8" if it is quantized.
func (m *Model) Kind() string { return kindOf(m.Classifier).name }

// WeightBytes is the size of the classifier's tensors in a valid model's file.
func (m *Model) WeightBytes() int {
	s := newStore()
	kindOf(m.Classifier).encode(s, m.Classifier)
	size := 0
	for _, tensor := range s.file.Tensors {
		size += len(tensor.Data)
	}
	return size
}
