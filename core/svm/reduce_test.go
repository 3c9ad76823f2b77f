package svm

import (
	"context"
	"errors"
	"slices"
	"testing"
)

func TestReduce(t *testing.T) {
	train, test := blobs(1, 1500, 6, 3, 2), blobs(2, 3000, 6, 3, 2)
	m, _ := mustTrain(t, TrainRBF, train, Options{})
	for _, vectors := range []int{0, 24} {
		small, err := Reduce(t.Context(), m, train.X, ReduceOptions{Vectors: vectors})
		if err != nil {
			t.Fatal(err)
		}
		if n := small.SupportVectors(); vectors > 0 && n != vectors || 8*n > m.SupportVectors() {
			t.Errorf("asked for %d of %d vectors, and got %d", vectors, m.SupportVectors(), n)
		}
		if same := agreement(labels(small, test.X), labels(m, test.X)); same < 0.96 {
			t.Errorf("%d vectors agree on %.3f", small.SupportVectors(), same)
		}
		if ece, _ := calibrationError(small, test); ece > 0.04 {
			t.Errorf("%d vectors have a calibration error of %.3f", small.SupportVectors(), ece)
		}
	}
}

func TestReduceSettlesOrGivesUpEarly(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes minutes under emulation")
	}
	// Classes that all but coincide make a ragged boundary, which no small model follows.
	data := blobs(1, 2100, 4, 2, 0.1)
	m, _ := mustTrain(t, TrainRBF, data, Options{C: 3, Gamma: 8})
	for lastResort, want := range map[float64]int{0: m.SupportVectors(), 0.5: 128} {
		largest := 0
		small, err := Reduce(t.Context(), m, data.X, ReduceOptions{MaxLoss: 1e-6, LastResort: lastResort, Progress: func(n int) { largest = n }})
		if err != nil || small.SupportVectors() != want || largest != 128 {
			t.Errorf("tried up to %d of %d vectors, and kept %d, want %d: %v", largest, m.SupportVectors(), small.SupportVectors(), want, err)
		}
	}
}

func TestReduceEdges(t *testing.T) {
	data := blobs(1, 40, 2, 3, 3)
	m, _ := mustTrain(t, TrainRBF, data, Options{Classes: 4})
	if same, err := Reduce(t.Context(), m, data.X, ReduceOptions{Vectors: 1000}); same != m || err != nil {
		t.Errorf("a model that was small enough was changed: %v", err)
	}
	for _, x := range [][]float32{nil, data.X[:3]} {
		if _, err := Reduce(t.Context(), m, x, ReduceOptions{}); err == nil {
			t.Errorf("%d values were taken for rows", len(x))
		}
	}
	if _, err := Reduce(t.Context(), m, data.X, ReduceOptions{Vectors: 2}); err == nil {
		t.Error("two vectors were enough for three classes")
	}
	small, err := Reduce(t.Context(), m, data.Row(0), ReduceOptions{Vectors: 3})
	if err != nil || !slices.Equal(small.params.Counts, []int{1, 1, 1, 0}) || slices.Contains(labels(small, data.X), 3) {
		t.Errorf("one vector a class gave %+v, %v", small, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Reduce(ctx, m, data.X, ReduceOptions{Vectors: 3, Progress: func(int) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gave %v", err)
	}
}

func TestReduceRegression(t *testing.T) {
	train, test := ripples(1, 1500, 4), ripples(2, 1000, 4)
	m, _ := mustTrain(t, TrainRBFSVR, train, Options{C: 3})
	m, _ = m.Rescale(300, 5000)
	small, err := Reduce(t.Context(), m, train.X, ReduceOptions{MaxLoss: 0.005})
	if err != nil {
		t.Fatal(err)
	}
	var lost float64
	want := probabilities(m, test.X)
	for row, got := range probabilities(small, test.X) {
		miss := float64(got-want[row]) / 300
		lost += miss * miss / float64(len(want))
	}
	// The loss is estimated from 300 rows. By seed and by rounding, 64 or 128
	// vectors are chosen, and new rows lose from 0.003 to 0.011.
	if 4*small.SupportVectors() > m.SupportVectors() || lost > 0.015 {
		t.Errorf("%d of %d vectors lose %.4f of R²", small.SupportVectors(), m.SupportVectors(), lost)
	}
}
