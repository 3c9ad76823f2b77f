package train

import (
	"context"
	"errors"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
)

// untrainedSlope makes a flicker whose correlation is half as large again as
// another's ten times as probable.
const untrainedSlope = 5.7

// Untrained returns the SSVEP model that needs no data: its label is the flicker
// with the highest canonical correlation. The spec needs a rate, channels and two
// or more flicker frequencies. Its probabilities are not calibrated.
func Untrained(spec pipeline.Spec) (*model.Model, error) {
	n := len(spec.Flicker)
	switch {
	case n < 2:
		return nil, errors.New("a model without data needs two or more frequencies in Options.Flicker")
	case spec.Context != 0 || spec.Features != "" && spec.Features != features.CCA:
		return nil, errors.New("a model without data takes cca features, and no context")
	}
	spec.Features = features.CCA
	spec = spec.WithDefaults(dataset.Layout{}, 0)
	p := svm.LinearParams{Inputs: n, Classes: n, Weights: make([]float32, n*n), Bias: make([]float32, n)}
	m := &model.Model{Pipeline: &spec, Transform: features.Identity(n)}
	for i, hz := range spec.Flicker {
		p.Weights[i*n+i] = untrainedSlope
		m.Classes = append(m.Classes, strconv.FormatFloat(hz, 'f', -1, 64))
	}
	err := spec.Validate()
	if err == nil {
		m.Classifier, err = newSoftmaxSVM(p)
	}
	if err != nil {
		return nil, err
	}
	return m, m.Tune(context.Background(), &dataset.Set{}, nil, 1)
}
