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
	split, err := d.split(d.rows, 3, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, fold := range split.Folds {
		for _, trained := range fold.Train {
			for _, tested := range fold.Test {
				if max(trained-tested, tested-trained) <= d.spec.Context {
					t.Fatalf("trial %d is trained on, and %d tested", trained, tested)
				}
			}
		}
	}
}
