package model

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/svm"
)

const (
	testRate   = 128
	testWindow = 128
)

var testLayout = dataset.Layout{Rate: testRate, Channels: 2, Names: []string{"O1", "O2"}}

// eyes generates coloured noise on an offset, with alpha if class is 1.
func eyes(seed uint64, class, seconds int) []float32 {
	random := rand.New(rand.NewPCG(seed, 7))
	samples := make([]float32, seconds*testRate*2)
	var background [2]float64
	for i := range samples {
		background[i%2] = 0.8*background[i%2] + 6*random.NormFloat64()
		alpha := 30 * float64(class) * math.Sin(2*math.Pi*10.3*float64(i/2)/testRate)
		samples[i] = float32(3000 + background[i%2] + alpha)
	}
	return samples
}

func recordingOf(name string, layout dataset.Layout, samples []float32, class int) dataset.Recording {
	return dataset.Recording{
		Name: name, Group: name, Layout: layout, Spans: []dataset.Span{{End: math.Inf(1), Class: class}},
		Play: func(_ context.Context, yield func(dataset.Chunk) error) error {
			return yield(dataset.Chunk{Samples: samples})
		},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fit trains a model of the named kind with no search and no validation.
func fit(tb testing.TB, kind string, spec pipeline.Spec, set *dataset.Set) *Model {
	tb.Helper()
	spec = spec.WithDefaults(set.Recordings[0].Layout, 0)
	table := &dataset.Table{Width: spec.Width()}
	extractor, row := must(spec.NewExtractor()), make([]float32, spec.Width())
	for _, recording := range set.Recordings {
		stream := must(pipeline.NewStream(spec, recording.Layout))
		must(0, recording.Play(tb.Context(), func(chunk dataset.Chunk) error {
			return stream.Write(chunk, func(w *pipeline.Window) error {
				extractor.Extract(row, w.Filtered)
				table.X, table.Y = append(table.X, row...), append(table.Y, recording.Spans[0].Class)
				return nil
			})
		}))
	}
	m := &Model{Pipeline: &spec, Classes: set.Classes, Transform: must(features.Fit(spec.Features, features.Rows{X: table.X, Width: table.Width}))}
	m.Transform.NewMapper().Map(table.X, table.X)
	var err error
	switch kind {
	case "mlp":
		data := mlp.Data{X: table.X, Width: table.Width, Outputs: len(set.Classes), Y: table.Y}
		m.Classifier, _, err = mlp.Train(tb.Context(), data, mlp.Options{Hidden: []int{64, 32}, Epochs: 8})
	case "svm-linear":
		m.Classifier, _, err = svm.TrainLinear(tb.Context(), table, svm.Options{})
	case "svm-rbf":
		m.Classifier, _, err = svm.TrainRBF(tb.Context(), table, svm.Options{C: 4})
	}
	must(0, err)
	must(0, m.FitBaseline(tb.Context(), set, 2))
	return m
}

var (
	floatKinds = []string{"mlp", "svm-linear", "svm-rbf"}
	eyesModels = map[string]*Model{}
)

// eyesModel returns a shared model that tells open eyes from closed.
func eyesModel(tb testing.TB, kind string) *Model {
	tb.Helper()
	if eyesModels[kind] == nil {
		set := &dataset.Set{Classes: []string{"open", "closed"}}
		for i := range 8 {
			set.Recordings = append(set.Recordings, recordingOf(fmt.Sprint(i), testLayout, eyes(uint64(i), i%2, 30), i%2))
		}
		eyesModels[kind] = fit(tb, kind, pipeline.Spec{Features: features.EEG, Window: testWindow, Hop: testWindow}, set)
	}
	return eyesModels[kind]
}

func eachKind(t *testing.T, test func(*testing.T, *Model)) {
	for _, kind := range floatKinds {
		t.Run(kind, func(t *testing.T) { test(t, eyesModel(t, kind)) })
	}
}

// An outcome is a Decision that outlives the next one.
type outcome struct {
	Decision
	whole string
}

func decideAll(m *Model, layout dataset.Layout, chunks ...dataset.Chunk) (outcomes []outcome) {
	stream := must(m.NewStream(layout, Smoothing{}))
	for _, chunk := range chunks {
		must(0, stream.Write(chunk, func(d *Decision) error {
			outcomes = append(outcomes, outcome{*d, fmt.Sprintf("%+v", *d)})
			return nil
		}))
	}
	return outcomes
}

func sameOutcomes(t *testing.T, got, want []outcome) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%d decisions, want %d", len(got), len(want))
	}
	for i := range want {
		if got[i].whole != want[i].whole {
			t.Fatalf("decision %d is\n%s\nwant\n%s", i, got[i].whole, want[i].whole)
		}
	}
}
