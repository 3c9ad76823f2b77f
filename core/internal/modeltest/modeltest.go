// Package modeltest makes small models of table rows, for the tests of the
// packages that convert them.
package modeltest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

// Must returns a value that came with no error.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Rows returns classes that overlap, in features of unlike sizes and offsets.
// The first feature is constant.
func Rows(seed uint64, classes int) *dataset.Table {
	const count, width = 240, 7
	random, t := rand.New(rand.NewPCG(seed, 1)), &dataset.Table{Width: width}
	for i := range count {
		t.Y = append(t.Y, i%classes)
		for k := range width {
			t.X = append(t.X, float32(k*k)*float32(9+math.Sin(float64(k*(1+i%classes)))+random.NormFloat64()))
		}
	}
	return t
}

// Train fits a model to Rows. Its kind is "linear", "rbf", or an MLP's activation.
// With one class it is a regression.
func Train(tb testing.TB, kind string, classes int, limit float32) *model.Model {
	tb.Helper()
	t := Rows(0, classes)
	m := &model.Model{Transform: Must(features.Fit(features.Raw, features.Rows{X: t.X, Width: t.Width}))}
	m.Transform.Limit = limit
	m.Transform.NewMapper().Map(t.X, t.X)
	trainLinear, trainRBF := svm.TrainLinear, svm.TrainRBF
	data := mlp.Data{X: t.X, Width: t.Width, Outputs: classes, Y: t.Y}
	for class := range classes {
		m.Classes = append(m.Classes, fmt.Sprint("class ", class))
	}
	if classes == 1 {
		for x := range slices.Chunk(t.X, t.Width) {
			t.Values = append(t.Values, x[1]*x[2]+x[3])
		}
		m.Classes, m.Target = nil, "depth"
		trainLinear, trainRBF = svm.TrainLinearSVR, svm.TrainRBFSVR
		data.Y, data.Targets = nil, t.Values
	}
	var err error
	switch kind {
	case "linear":
		m.Classifier, _, err = trainLinear(tb.Context(), t, svm.Options{})
	case "rbf":
		m.Classifier, _, err = trainRBF(tb.Context(), t, svm.Options{C: 4})
	default:
		opts := mlp.Options{Hidden: []int{16, 9}, Epochs: 10, Activation: mlp.Activation(kind)}
		if opts.Activation == mlp.LeakyReLU {
			opts.Alpha = 0.3
		}
		m.Classifier, _, err = mlp.Train(tb.Context(), data, opts)
	}
	return Must(m, err)
}

// Probabilities runs a model on rows of features.
func Probabilities(m *model.Model, rows []float32) []float32 {
	probabilities := make([]float32, len(rows)/m.Width()*m.Classifier.Outputs())
	m.NewRunner().Probabilities(probabilities, rows)
	return probabilities
}

// Labels returns the class that a model gives each row.
func Labels(m *model.Model, rows []float32) (labels []int) {
	for row := range slices.Chunk(Probabilities(m, rows), m.Classifier.Outputs()) {
		labels = append(labels, eval.Label(row))
	}
	return labels
}

// Gap returns the largest difference between two lists, or infinity if their lengths differ.
func Gap(a, b []float32) (gap float64) {
	if len(a) != len(b) || len(a) == 0 {
		return math.Inf(1)
	}
	for i := range a {
		gap = max(gap, math.Abs(float64(a[i]-b[i])))
	}
	return gap
}
