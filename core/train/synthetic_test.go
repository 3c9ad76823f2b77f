package train_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

const rate = 64

// signal is one channel of noise with a rhythm in it.
func signal(seed uint64, seconds int, hz, amplitude, noise float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 1))
	samples := make([]float32, seconds*rate)
	for i := range samples {
		samples[i] = float32(amplitude*math.Sin(2*math.Pi*hz*float64(i)/rate) + noise*random.NormFloat64())
	}
	return samples
}

func add(set *dataset.Set, samples []float32, spans ...dataset.Span) {
	name := fmt.Sprint("recording ", len(set.Recordings))
	set.Recordings = append(set.Recordings, dataset.Recording{
		Name: name, Group: name, Spans: spans,
		Layout: dataset.Layout{Rate: rate, Channels: 1, Names: []string{"O1"}},
		Play: func(_ context.Context, yield func(dataset.Chunk) error) error {
			return yield(dataset.Chunk{Samples: samples})
		},
	})
}

func whole(class int) dataset.Span { return dataset.Span{End: math.Inf(1), Class: class} }

// rhythms has recordings of two classes in turn, each with a rhythm of its own.
func rhythms(seed uint64, recordings, seconds int, first, second float64) *dataset.Set {
	set := &dataset.Set{Classes: []string{"open", "closed"}}
	for i := range recordings {
		add(set, signal(seed*1000+uint64(i), seconds, []float64{first, second}[i%2], 20, 10), whole(i%2))
	}
	return set
}

// rows is a table of normal features, with classes that label gives.
func rows(n, width int, label func(i int, row []float32) int) *dataset.Set {
	random := rand.New(rand.NewPCG(2, 3))
	table := &dataset.Table{Width: width, X: make([]float32, n*width), Y: make([]int, n), Parts: []dataset.Part{{Name: "rows", Rows: n}}}
	for i := range table.X {
		table.X[i] = float32(random.NormFloat64())
	}
	for i := range n {
		table.Y[i] = label(i, table.Row(i))
	}
	return &dataset.Set{Classes: []string{"a", "b"}, Table: table}
}

// apart puts every period-th row in class 1, so far away along the first feature.
func apart(period int, distance float32) func(int, []float32) int {
	return func(i int, row []float32) int {
		if i%period != 0 {
			return 0
		}
		row[0] += distance
		return 1
	}
}

var linear = train.Options{Recipe: train.Recipe{Model: train.LinearSVM, Features: "eeg", C: 0.1}}

func fit(t *testing.T, set *dataset.Set, opts train.Options) (*model.Model, train.Report) {
	t.Helper()
	m, report, err := train.Fit(t.Context(), set, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m, report
}

func saved(t *testing.T, m *model.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if _, err := m.WriteTo(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func evaluate(t *testing.T, m *model.Model, set *dataset.Set, opts train.EvalOptions) *train.Evaluation {
	t.Helper()
	result, err := train.Evaluate(t.Context(), m, set, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
