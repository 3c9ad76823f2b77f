package train

import (
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

func TestNoTestedTrialIsInATrainedOnesContext(t *testing.T) {
	d := &data{spec: &pipeline.Spec{Rate: 100, Window: 100, Hop: 50, Epoch: &dataset.Epoch{End: 1}, Context: 2}}
	for i := range 90 {
		d.items, d.rows = append(d.items, eval.Item{Class: i % 2, Trial: i, Start: float64(10 * i), End: float64(10*i + 1)}), append(d.rows, i)
	}
	checkContextsApart(t, d, 3, 1)
}

func TestNoTrainingWindowIsInATestedOnesContext(t *testing.T) {
	const context = 3
	d := &data{set: &dataset.Set{}, spec: &pipeline.Spec{Rate: 10, Window: 10, Hop: 10, Context: context}}
	for i := range 80 {
		d.items, d.rows = append(d.items, eval.Item{Class: i / 10 % 2, Trial: i / 10, Start: float64(i), End: float64(i + 1)}), append(d.rows, i)
	}
	checkContextsApart(t, d, 4, 0)
}

func checkContextsApart(t *testing.T, d *data, folds int, seed uint64) {
	t.Helper()
	split, err := d.split(d.rows, folds, seed)
	if err != nil {
		t.Fatal(err)
	}
	for _, fold := range split.Folds {
		for _, trained := range fold.Train {
			for _, tested := range fold.Test {
				if max(trained-tested, tested-trained) <= d.spec.Context {
					t.Fatalf("item %d is trained on, and %d tested", trained, tested)
				}
			}
		}
	}
}
