package svm

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

func TestLearns(t *testing.T) {
	eachTrainer(t, func(t *testing.T, train trainer) {
		for _, classes := range []int{2, 5} {
			m, _ := mustTrain(t, train, blobs(1, 400, 7, classes, 4), Options{})
			test := blobs(2, 500, 7, classes, 4)
			if got := agreement(labels(m, test.X), test.Y); got < 0.9 {
				t.Errorf("%d classes: accuracy %.3f", classes, got)
			}
		}
	})
}

func TestThreadsDoNotChangeTheModel(t *testing.T) {
	data := blobs(1, 2500, 33, 3, 2)
	eachTrainer(t, func(t *testing.T, train trainer) {
		one, _ := mustTrain(t, train, data, Options{Threads: 1, C: 0.1})
		three, _ := mustTrain(t, train, data, Options{Threads: 3, C: 0.1})
		if x := data.X[:100*data.Width]; !slices.Equal(probabilities(one, x), probabilities(three, x)) {
			t.Error("the models differ")
		}
	})
}

func TestClassWeightsFindTheRareClass(t *testing.T) {
	data := blobs(1, 1000, 4, 10, 1.5)
	for i, y := range data.Y {
		data.Y[i] = min(y, 1)
	}
	eachTrainer(t, func(t *testing.T, train trainer) {
		recall := func(weights ...float64) (found int) {
			m, _ := mustTrain(t, train, data, Options{ClassWeights: weights})
			for i, label := range labels(m, data.X) {
				if label == 0 && data.Y[i] == 0 {
					found++
				}
			}
			return found
		}
		if plain, weighted := recall(), recall(9, 1); weighted < plain+20 {
			t.Errorf("found %d rare rows without weights and %d with", plain, weighted)
		}
	})
}

func TestAbsentClassIsNeverTheLabel(t *testing.T) {
	data := blobs(1, 200, 3, 2, 4)
	for i := range data.Y {
		data.Y[i] = 1 + 2*data.Y[i]
	}
	eachTrainer(t, func(t *testing.T, train trainer) {
		m, _ := mustTrain(t, train, data, Options{Classes: 5, ClassWeights: []float64{0, 1, 0, 1, 0}})
		for p := range slices.Chunk(probabilities(m, data.X), 5) {
			if p[1]+p[3] < 0.9999 {
				t.Fatalf("probabilities %v", p)
			}
		}
		if got := agreement(labels(m, data.X), data.Y); got < 0.9 {
			t.Errorf("accuracy %.3f", got)
		}
	})
}

func TestDegenerateData(t *testing.T) {
	tables := map[string]*dataset.Table{
		"a row a class":  {Width: 1, X: []float32{-1, 1}, Y: []int{0, 1}},
		"all rows equal": {Width: 2, X: make([]float32, 600), Y: blobs(1, 300, 1, 2, 1).Y},
		"far apart":      {Width: 1, X: []float32{0, 1e4, 2e4, 3e4, 4e4, 5e4}, Y: []int{0, 1, 0, 1, 0, 1}},
	}
	eachTrainer(t, func(t *testing.T, train trainer) {
		for name, data := range tables {
			m, _, err := train(t.Context(), data, Options{})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if p := probabilities(m, data.X); kernel.FirstNonFinite(p) >= 0 {
				t.Errorf("%s: probabilities %v", name, p)
			}
		}
	})
}

func TestNotConvergingIsReported(t *testing.T) {
	eachTrainer(t, func(t *testing.T, train trainer) {
		_, report, err := train(t.Context(), blobs(1, 500, 5, 2, 2), Options{C: 100, MaxIterations: 1})
		if err != nil || report.Converged || report.Iterations != 1 {
			t.Errorf("got %+v, %v", report, err)
		}
	})
}

func TestCancelling(t *testing.T) {
	eachTrainer(t, func(t *testing.T, train trainer) {
		ctx, cancel := context.WithCancel(t.Context())
		_, _, err := train(ctx, blobs(1, 300, 5, 3, 1), Options{Progress: func(int, int) { cancel() }})
		if !errors.Is(err, context.Canceled) || sharedBudget.lent.Load() != 0 {
			t.Errorf("got %v, with %d slabs still lent", err, sharedBudget.lent.Load())
		}
	})
}

func TestBadInput(t *testing.T) {
	breaks := map[string]func(*dataset.Table, *Options){
		"no rows":                   func(d *dataset.Table, _ *Options) { d.X, d.Y = nil, nil },
		"one class":                 func(d *dataset.Table, _ *Options) { clear(d.Y) },
		"feature 2 of row 3 is NaN": func(d *dataset.Table, _ *Options) { d.X[7] = float32(math.NaN()) },
		"do not make":               func(d *dataset.Table, _ *Options) { d.X = d.X[1:] },
		"row 1 has class -1":        func(d *dataset.Table, _ *Options) { d.Y[0] = dataset.Unlabelled },
		"2 to 256 classes":          func(d *dataset.Table, _ *Options) { d.Y[0] = 1 << 30 },
		"group numbers":             func(d *dataset.Table, _ *Options) { d.Groups = []int{1} },
		"scale the":                 func(d *dataset.Table, _ *Options) { d.X[0], d.X[3] = 3e38, 3e38 },
		"C is -1":                   func(_ *dataset.Table, o *Options) { o.C = -1 },
		"gamma is NaN":              func(_ *dataset.Table, o *Options) { o.Gamma = math.NaN() },
		"class 1 has weight 0":      func(_ *dataset.Table, o *Options) { o.ClassWeights = []float64{1, 0} },
	}
	eachTrainer(t, func(t *testing.T, train trainer) {
		for want, spoil := range breaks {
			data, opts := blobs(1, 20, 3, 2, 1), Options{}
			spoil(data, &opts)
			if _, _, err := train(t.Context(), data, opts); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}
