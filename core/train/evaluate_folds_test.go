package train

import (
	"testing"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

func TestAWindowGoesToTheModelThatHeldItOut(t *testing.T) {
	items := []eval.Item{{Start: 0}, {Start: 2}, {Start: 4}, {Recording: 2, Start: 2}}
	split, models := &eval.Split{Folds: []eval.Fold{{Test: []int{1, 3}}, {Test: []int{0, 2}}}}, []*model.Model{{}, {}}
	tr := &trainer{data: &data{takes: eval.NewTakes(make([]dataset.Recording, 3))}}
	find := tr.foldModelFinder(split, items, models)
	for _, c := range []struct {
		recording int
		start     float64
		want      *model.Model
	}{{0, 0, models[1]}, {0, 2, models[0]}, {0, 9, models[1]}, {1, 2, nil}, {2, 0, models[0]}, {2, 9, models[0]}} {
		if got := find(c.recording, c.start, c.start+2); got != c.want {
			t.Errorf("recording %d at %g s has the wrong model", c.recording, c.start)
		}
	}
}
