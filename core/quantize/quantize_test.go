package quantize_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/internal/modeltest"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/quantize"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/train"
)

// rhythms has recordings of two classes in turn, each with a rhythm of its own.
func rhythms(seed uint64, recordings, seconds int) *dataset.Set {
	const rate = 64
	random, set := rand.New(rand.NewPCG(seed, 1)), &dataset.Set{Classes: []string{"open", "closed"}}
	for r := range recordings {
		samples, name := make([]float32, seconds*rate), fmt.Sprint("recording ", r)
		for i := range samples {
			samples[i] = float32(20*math.Sin(2*math.Pi*float64((20-r%2*10)*i)/rate) + 10*random.NormFloat64())
		}
		set.Recordings = append(set.Recordings, dataset.Recording{
			Name: name, Group: name, Spans: []dataset.Span{{End: math.Inf(1), Class: r % 2}},
			Layout: dataset.Layout{Rate: rate, Channels: 1, Names: []string{"O1"}},
			Play: func(_ context.Context, yield func(dataset.Chunk) error) error {
				return yield(dataset.Chunk{Samples: samples})
			},
		})
	}
	return set
}

// rows is a table of two normal features, with classes that label gives.
func rows(n int, label func(row []float32) int) *dataset.Set {
	random, table := rand.New(rand.NewPCG(2, 3)), &dataset.Table{Width: 2}
	for i := range n {
		table.X = append(table.X, float32(random.NormFloat64()), float32(random.NormFloat64()))
		table.Y = append(table.Y, label(table.Row(i)))
	}
	return &dataset.Set{Classes: []string{"a", "b"}, Table: table}
}

func fit(t *testing.T, set *dataset.Set, opts train.Options) *model.Model {
	t.Helper()
	m, _, err := train.Fit(t.Context(), set, opts)
	return modeltest.Must(m, err)
}

func saved(t *testing.T, m *model.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	modeltest.Must(m.WriteTo(&file))
	return file.Bytes()
}

func shrink(t *testing.T, m *model.Model, set *dataset.Set, opts quantize.Options) *quantize.Result {
	t.Helper()
	q, err := quantize.Quantize(t.Context(), m, set, opts)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestQuantizedModelsKeepTheirAccuracyAndGetANewBaseline(t *testing.T) {
	set := rhythms(1, 12, 20)
	for _, kind := range []train.Kind{train.MLP, train.LinearSVM, train.RBFSVM} {
		recipe := train.Recipe{Model: kind, Features: features.EEG, C: 1}
		if kind == train.MLP {
			recipe.C, recipe.Hidden, recipe.Epochs = 0, []int{32}, 20
		}
		old := fit(t, set, train.Options{Recipe: recipe, Folds: 2})
		original := string(saved(t, old))
		q := shrink(t, old, set, quantize.Options{MaxLoss: 0.01})
		switch {
		case !q.Passed || q.Model.Kind() != string(kind)+"-int8" || 3*q.After.WeightBytes > q.Before.WeightBytes:
			t.Errorf("%s: %+v became %+v", kind, q.Before, q.After)
		case q.Split != eval.ByRecording || q.Units != 4 || q.Seen != 12 || q.After.FileBytes != len(saved(t, q.Model)):
			t.Errorf("%s: scored on %s, with %d seen, and %d bytes", kind, q.Split.Count(q.Units), q.Seen, q.After.FileBytes)
		case q.Model.Validation != nil || q.Model.Baseline == nil || q.Model.Baseline == old.Baseline:
			t.Errorf("%s: the validation or the baseline is the old model's", kind)
		case string(saved(t, old)) != original:
			t.Errorf("%s: the old model changed", kind)
		}
		if fresh, err := train.Evaluate(t.Context(), q.Model, rhythms(2, 4, 20), train.EvalOptions{}); err != nil || fresh.Accuracy < 0.97 {
			t.Errorf("%s: %+v on fresh recordings: %v", kind, fresh, err)
		}
		if _, err := quantize.Quantize(t.Context(), q.Model, set, quantize.Options{}); !strings.Contains(fmt.Sprint(err), "already") {
			t.Errorf("%s: quantizing twice gave %v", kind, err)
		}
	}
}

func TestTheGateRefusesTooFewVectorsAndTheDefaultFindsEnough(t *testing.T) {
	set := rows(400, func(row []float32) int {
		return int(math.Floor(float64(row[0]))+math.Floor(float64(row[1]))) & 1
	})
	old := fit(t, set, train.Options{Recipe: train.Recipe{Model: train.RBFSVM, C: 3, Gamma: 3}, Folds: train.NoValidation})
	if q := shrink(t, old, set, quantize.Options{MaxLoss: 0.01, MaxVectors: 2}); q.Passed || q.After.Vectors != 2 || q.Loss() < 0.1 {
		t.Errorf("two vectors for a chequerboard: %+v", q.After)
	}
	if q := shrink(t, old, set, quantize.Options{MaxLoss: 0.01}); !q.Passed || q.Loss() > 0.01 {
		t.Errorf("by default %+v became %+v", q.Before, q.After)
	}
	if q := shrink(t, old, set, quantize.Options{MaxVectors: 40, Float: true}); q.After.Kind != "svm-rbf" || q.After.Vectors != 40 {
		t.Errorf("asked for 40 float vectors, and got %+v", q.After)
	}
}

func TestQuantizeNeedsEveryClassButOnlyOneRecordingOfEach(t *testing.T) {
	set := rhythms(1, 2, 40)
	old := fit(t, set, train.Options{Recipe: train.Recipe{Model: train.LinearSVM, Features: features.EEG, C: 1}, Folds: train.NoValidation})
	if q := shrink(t, old, set, quantize.Options{}); q.Split != eval.WithinRecording || !q.Passed {
		t.Errorf("split by %s, and lost %g", q.Split, q.Loss())
	}
	set.Classes, set.Recordings = set.Classes[:1], set.Recordings[:1]
	if _, err := quantize.Quantize(t.Context(), old, set, quantize.Options{}); !strings.Contains(fmt.Sprint(err), "some of each") {
		t.Errorf("with a class missing: %v", err)
	}
}

func TestRegressionsAreJudgedByR2(t *testing.T) {
	for _, kind := range []string{"relu", "linear", "rbf"} {
		old, table := modeltest.Train(t, kind, 1, 0), modeltest.Rows(1, 1)
		table.Values = modeltest.Probabilities(old, table.X)
		set := &dataset.Set{Target: old.Target, Table: table}
		q := shrink(t, old, set, quantize.Options{MaxLoss: 0.01})
		if !q.Passed || q.Before.R2 != 1 || q.After.R2 >= 1 || q.After.MAE <= 0 || q.After.Accuracies != nil {
			t.Errorf("%s: %+v became %+v", kind, q.Before.Fit, q.After.Fit)
		}
		back := modeltest.Must(model.Read(bytes.NewReader(saved(t, q.Model))))
		if !slices.Equal(modeltest.Probabilities(back, table.X), modeltest.Probabilities(q.Model, table.X)) {
			t.Errorf("%s gives other values once saved", kind)
		}
		if shrink(t, old, set, quantize.Options{}).Passed {
			t.Errorf("%s passed, though no loss was allowed", kind)
		}
	}
}

// above is a model whose first class is that of a first feature above zero.
func above() *model.Model {
	return &model.Model{
		Classes: []string{"a", "b"}, Transform: &features.Transform{Mean: []float32{0, 0}, Scale: []float32{1, 1}},
		Classifier: modeltest.Must(svm.NewLinear(svm.LinearParams{
			Inputs: 2, Classes: 2, Weights: []float32{1, 0, -1, 0}, Bias: []float32{0, 0}, Calibration: svm.Uncalibrated(2),
		})),
	}
}

func TestASampleOfLongDataKeepsRareClassesAndTheirShare(t *testing.T) {
	// The model is right on all of the rare class, and on 0.5/0.977 of the other.
	set := rows(400_000, func(row []float32) int { return map[bool]int{true: 1}[row[0] < -2] })
	q := shrink(t, above(), set, quantize.Options{MaxLoss: 0.01})
	if q.Windows > 50_000 || math.Abs(q.Before.Accuracy-0.523) > 0.01 || math.Abs(q.Before.BalancedAccuracy-0.756) > 0.01 {
		t.Errorf("%d windows gave %+v", q.Windows, q.Before.Accuracies)
	}
}

func Example() {
	set := rows(300, func(row []float32) int { return map[bool]int{true: 1}[row[0] < 0] })
	result, err := quantize.Quantize(context.Background(), above(), set, quantize.Options{MaxLoss: 0.01})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Model.Kind(), result.Passed, result.After.Accuracy)
	// Output: svm-linear-int8 true 1
}
