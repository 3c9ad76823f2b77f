package train_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/train"
)

func quantize(t *testing.T, m *model.Model, set *dataset.Set, opts train.QuantizeOptions) *train.Quantization {
	t.Helper()
	q, err := train.Quantize(t.Context(), m, set, opts)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestQuantizedModelsKeepTheirAccuracyAndGetANewBaseline(t *testing.T) {
	set := rhythms(1, 12, 20, 20, 10)
	for _, kind := range []train.Kind{train.MLP, train.LinearSVM, train.RBFSVM} {
		recipe := train.Recipe{Model: kind, Features: features.EEG, C: 1}
		if kind == train.MLP {
			recipe.C, recipe.Hidden, recipe.Epochs = 0, []int{32}, 20
		}
		old, _ := fit(t, set, train.Options{Recipe: recipe, Folds: 2})
		original := string(saved(t, old))
		q := quantize(t, old, set, train.QuantizeOptions{MaxLoss: 0.01})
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
		if fresh := evaluate(t, q.Model, rhythms(2, 4, 20, 20, 10), train.EvalOptions{}); fresh.Accuracy < 0.97 {
			t.Errorf("%s: %.3f on fresh recordings", kind, fresh.Accuracy)
		}
		if _, err := train.Quantize(t.Context(), q.Model, set, train.QuantizeOptions{}); !strings.Contains(fmt.Sprint(err), "already") {
			t.Errorf("%s: quantizing twice gave %v", kind, err)
		}
	}
}

func TestTheGateRefusesTooFewVectorsAndTheDefaultFindsEnough(t *testing.T) {
	set := rows(400, 2, func(_ int, row []float32) int {
		return int(math.Floor(float64(row[0]))+math.Floor(float64(row[1]))) & 1
	})
	old, _ := fit(t, set, train.Options{Recipe: train.Recipe{Model: train.RBFSVM, C: 3, Gamma: 3}, Folds: train.NoValidation})
	if q := quantize(t, old, set, train.QuantizeOptions{MaxLoss: 0.01, MaxVectors: 2}); q.Passed || q.After.Vectors != 2 || q.Loss() < 0.1 {
		t.Errorf("two vectors for a chequerboard: %+v", q.After)
	}
	if q := quantize(t, old, set, train.QuantizeOptions{MaxLoss: 0.01}); !q.Passed || q.Loss() > 0.01 {
		t.Errorf("by default %+v became %+v", q.Before, q.After)
	}
	if q := quantize(t, old, set, train.QuantizeOptions{MaxVectors: 40, Float: true}); q.After.Kind != "svm-rbf" || q.After.Vectors != 40 {
		t.Errorf("asked for 40 float vectors, and got %+v", q.After)
	}
}

func TestQuantizeNeedsEveryClassButOnlyOneRecordingOfEach(t *testing.T) {
	set := rhythms(1, 2, 40, 20, 10)
	old, _ := fit(t, set, train.Options{Recipe: train.Recipe{Model: train.LinearSVM, Features: features.EEG, C: 1}, Folds: train.NoValidation})
	if q := quantize(t, old, set, train.QuantizeOptions{}); q.Split != eval.WithinRecording || !q.Passed {
		t.Errorf("split by %s, and lost %g", q.Split, q.Loss())
	}
	set.Classes, set.Recordings = set.Classes[:1], set.Recordings[:1]
	if _, err := train.Quantize(t.Context(), old, set, train.QuantizeOptions{}); !strings.Contains(fmt.Sprint(err), "some of each") {
		t.Errorf("with a class missing: %v", err)
	}
}
