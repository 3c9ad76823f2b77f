package train

import (
	"cmp"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A fold's model is kept for tuning if it has at most this many numbers. The first fold's always is.
const keptModelSize = 1 << 20

// foldModelFinder returns what finds the model, of one for each fold, that held out a
// window. One that is no item goes with the item after it, or the recording's last.
func (t *trainer) foldModelFinder(split *eval.Split, items []eval.Item, models []*model.Model) func(recording int, start, end float64) *model.Model {
	foldOf := make([]int32, len(items))
	for f, fold := range split.Folds {
		for _, i := range fold.Test {
			foldOf[i] = int32(f)
		}
	}
	return func(recording int, start, end float64) *model.Model {
		window := t.takes.Window(recording, start, end)
		i, _ := slices.BinarySearchFunc(items, window, func(a, b eval.Item) int {
			return cmp.Or(a.Recording-b.Recording, cmp.Compare(a.Start, b.Start))
		})
		if i == len(items) || items[i].Recording != window.Recording {
			i--
		}
		if i < 0 || items[i].Recording != window.Recording {
			return nil
		}
		return models[foldOf[i]]
	}
}
