package svm

import "github.com/spindle-eeg/spindle/core/kernel"

// LinearParams are the plain numbers of a linear model.
type LinearParams struct {
	// Classes is 1 in a regression, whose one score is its value.
	Inputs, Classes int
	// Weights holds one row of Inputs values for each class, and Bias one value.
	// A pair's decision value is its first class's score less its second's, so
	// the label is the class with the highest score.
	Weights, Bias []float32
	// Pairwise is set if Weights and Bias instead hold one row for each pair,
	// whose score is its decision value. LIBSVM's linear models are like that.
	Pairwise bool
	Calibration
}

// Linear is a linear SVM.
type Linear struct {
	params LinearParams
	packed *kernel.Packed
}

// NewLinear checks p and returns its model.
func NewLinear(p LinearParams) (*Linear, error) {
	if p.Inputs < 1 {
		return nil, errNoInputs
	}
	if err := p.validate(p.Classes); err != nil {
		return nil, err
	}
	scores := scoreCount(p.Classes, p.Pairwise)
	if err := checkValues("weights", p.Weights, scores, p.Inputs); err != nil {
		return nil, err
	}
	if err := checkValues("biases", p.Bias, scores, 1); err != nil {
		return nil, err
	}
	return &Linear{p, kernel.Pack(p.Weights, p.Bias, p.Inputs, scores)}, nil
}

func scoreCount(classes int, pairwise bool) int {
	if pairwise {
		return decisionCount(classes)
	}
	return classes
}

// Params returns the model's numbers, which must not be changed.
func (m *Linear) Params() LinearParams { return m.params }

// Inputs returns the number of features in a row.
func (m *Linear) Inputs() int { return m.params.Inputs }

// Outputs returns the number of classes, or 1 for a regression.
func (m *Linear) Outputs() int { return m.params.Classes }

// NewRunner returns a Runner for the model.
func (m *Linear) NewRunner() *Runner {
	p := m.params
	return newRunner(newLinearDecider(floatProduct(m.packed), p.Inputs, p.Classes, p.Pairwise), p.Inputs, p.Classes, p.Calibration)
}

type linearDecider struct {
	score    product
	classes  int
	pairwise bool
	scores   []float32
	features []float32
}

func newLinearDecider(score product, inputs, classes int, pairwise bool) *linearDecider {
	return &linearDecider{score, classes, pairwise || classes == 1, make([]float32, batchRows*classes), make([]float32, inputs)}
}

func (d *linearDecider) layer() []float32 { return d.features }

func (d *linearDecider) decide(dst, x []float32) {
	copy(d.features, x)
	if d.pairwise {
		d.score(dst, x)
		return
	}
	scores := d.scores[:len(x)/len(d.features)*d.classes]
	d.score(scores, x)
	at := 0
	for ; len(scores) > 0; scores = scores[d.classes:] {
		for i, first := range scores[:d.classes] {
			for _, second := range scores[i+1 : d.classes] {
				dst[at] = first - second
				at++
			}
		}
	}
}
