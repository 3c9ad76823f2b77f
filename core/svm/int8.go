package svm

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/quant"
)

// Int8LinearParams are LinearParams with the weights and biases as an int8 layer.
type Int8LinearParams struct {
	Classes  int
	Layer    quant.Layer
	Pairwise bool
	Calibration
}

// Int8Linear is a linear SVM with int8 weights.
type Int8Linear struct {
	params Int8LinearParams
	packed *quant.Packed
	// float, unless nil, holds the same weights in the form that runs faster.
	float *kernel.Packed
}

// fewScores is the most for which rounding a row to int8 costs more than it saves.
const fewScores = 4

// Quantize returns the model with int8 weights. The rows x, which should be like
// those that it will meet, correct the biases for the rounding. There may be none.
func (m *Linear) Quantize(x []float32) (*Int8Linear, error) {
	p := m.params
	layer, err := quant.Quantize(p.Weights, p.Bias, p.Inputs, len(p.Bias))
	if err == nil && len(x) > 0 {
		err = layer.Calibrate(p.Weights, x)
	}
	if err != nil {
		return nil, err
	}
	return NewInt8Linear(Int8LinearParams{p.Classes, layer, p.Pairwise, p.Calibration})
}

// NewInt8Linear checks p and returns its model.
func NewInt8Linear(p Int8LinearParams) (*Int8Linear, error) {
	if err := p.validate(p.Classes); err != nil {
		return nil, err
	}
	if want := scoreCount(p.Classes, p.Pairwise); p.Layer.Out != want {
		return nil, fmt.Errorf("the SVM has %d rows of weights, not %d", p.Layer.Out, want)
	}
	packed, err := quant.Pack(p.Layer)
	if err != nil {
		return nil, err
	}
	m := &Int8Linear{params: p, packed: packed}
	if l := &p.Layer; l.Out <= fewScores {
		w := l.Dequantize()
		if err := checkValues("weights", w, l.Out, l.In); err != nil {
			return nil, err
		}
		m.float = kernel.Pack(w, l.Bias, l.In, l.Out)
	}
	return m, nil
}

// Params returns the model's numbers, which must not be changed.
func (m *Int8Linear) Params() Int8LinearParams { return m.params }

// Inputs returns the number of features in a row.
func (m *Int8Linear) Inputs() int { return m.params.Layer.In }

// Outputs returns the number of classes, or 1 for a regression.
func (m *Int8Linear) Outputs() int { return m.params.Classes }

// NewRunner returns a Runner for the model.
func (m *Int8Linear) NewRunner() *Runner {
	score := floatProduct(m.float)
	if m.float == nil {
		score = m.packed.NewRunner(quant.Identity).Dense
	}
	d := newLinearDecider(score, m.Inputs(), m.Outputs(), m.params.Pairwise)
	return newRunner(d, m.Inputs(), m.Outputs(), m.params.Calibration)
}

// Int8RBFParams are RBFParams with int8 vectors. Vector i stands for
// Centre + Scales[i] × row i of Vectors.
type Int8RBFParams struct {
	Centre  []float32
	Vectors []int8
	Scales  []float32
	Expansion
}

// Int8RBF is an RBF SVM with int8 support vectors.
type Int8RBF struct {
	params Int8RBFParams
	space  space
	packed []*quant.Packed
}

// Quantize returns the model with int8 vectors.
func (m *RBF) Quantize() (*Int8RBF, error) {
	p := m.params
	centre, centred := make([]float32, p.Inputs), slices.Clone(p.Vectors)
	kernel.Axpy(centre, -1/m.space.scale, m.space.origin)
	for vector := range slices.Chunk(centred, p.Inputs) {
		kernel.Axpy(vector, -1, centre)
	}
	layer, err := quant.Quantize(centred, nil, p.Inputs, p.vectors())
	if err != nil {
		return nil, err
	}
	return NewInt8RBF(Int8RBFParams{centre, layer.Weights, layer.Scales, p.Expansion})
}

// NewInt8RBF checks p and returns its model.
func NewInt8RBF(p Int8RBFParams) (*Int8RBF, error) {
	width := len(p.Centre)
	if width == 0 {
		return nil, errNoInputs
	}
	if err := p.validate(); err != nil {
		return nil, err
	}
	if len(p.Vectors)%width != 0 || len(p.Vectors)/width != p.vectors() || len(p.Scales) != p.vectors() {
		return nil, fmt.Errorf("the SVM's %d values and %d scales do not make %d vectors of %d", len(p.Vectors), len(p.Scales), p.vectors(), width)
	}
	m := &Int8RBF{params: p, space: newSpace(p.Centre, width, p.Gamma)}
	if kernel.FirstNonFinite(m.space.origin) >= 0 {
		return nil, errTooLarge
	}
	for _, r := range splitRuns(p.vectors()) {
		packed, err := quant.Pack(m.layer(r))
		if err != nil {
			return nil, err
		}
		m.packed = append(m.packed, packed)
	}
	return m, nil
}

// layer returns the layer that gives u·v − |v|²/2 for each point v of a run.
func (m *Int8RBF) layer(r run) quant.Layer {
	width := m.Inputs()
	l := quant.Layer{In: width, Out: r.end - r.start, Weights: m.params.Vectors[r.start*width : r.end*width]}
	for i, scale := range m.params.Scales[r.start:r.end] {
		var squares float64
		for _, q := range l.Weights[i*width:][:width] {
			squares += float64(q) * float64(q)
		}
		scale *= m.space.scale
		l.Scales, l.Bias = append(l.Scales, scale), append(l.Bias, float32(-math.Pow(float64(scale), 2)*squares/2))
	}
	return l
}

// Params returns the model's numbers, which must not be changed.
func (m *Int8RBF) Params() Int8RBFParams { return m.params }

// Inputs returns the number of features in a row.
func (m *Int8RBF) Inputs() int { return len(m.params.Centre) }

// Outputs returns the number of classes, or 1 for a regression.
func (m *Int8RBF) Outputs() int { return len(m.params.Counts) }

// SupportVectors returns the number of support vectors.
func (m *Int8RBF) SupportVectors() int { return m.params.vectors() }

// NewRunner returns a Runner for the model.
func (m *Int8RBF) NewRunner() *Runner {
	var products []product
	for _, packed := range m.packed {
		products = append(products, packed.NewRunner(quant.Identity).Dense)
	}
	return newRBFRunner(m.params.Expansion, m.space, products)
}
