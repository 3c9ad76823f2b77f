package train

import (
	"context"
	"errors"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

const (
	// maxFingerprints bounds their room in a model file at 2 kB.
	maxFingerprints = 512
	// printedRows of a table's file are hashed.
	printedRows = 32
)

// fingerprints hashes the start of each take of a recording, or of each file of a table,
// so that it is known again under any name. One with no signal gets 0.
func fingerprints(ctx context.Context, set *dataset.Set, spec *pipeline.Spec) ([]int32, error) {
	var prints []int32
	if table := set.Table; table != nil {
		row := 0
		for _, part := range table.Parts {
			prints = append(prints, int32(digestOf(table.X[row*table.Width:][:min(part.Rows, printedRows)*table.Width])))
			row += part.Rows
		}
		return prints, nil
	}
	found := errors.New("found")
	takes := eval.NewTakes(set.Recordings)
	prints = make([]int32, takes.Len())
	var p player
	for i := range set.Recordings {
		err := p.play(ctx, unfiltered(*spec), &set.Recordings[i], func(w *pipeline.Window) error {
			take := takes.Window(i, w.Start, w.End).Recording
			// Flat windows are alike in recordings that are not.
			if channel := w.Raw[:spec.Window]; prints[take] != 0 || slices.Min(channel) == slices.Max(channel) {
				return nil
			}
			if prints[take] = int32(digestOf(w.Raw[:len(w.Filtered)])); take+1 < len(prints) && takes.Recording(take+1) == i {
				return nil
			}
			return found
		})
		if err != nil && !errors.Is(err, found) {
			return nil, err
		}
	}
	return prints, nil
}

// Seen counts the recordings or files of a set that a model is known to have trained on.
func Seen(ctx context.Context, m *model.Model, set *dataset.Set) (int, error) {
	prints, err := fingerprints(ctx, set, m.Pipeline)
	return seen(m, prints), err
}

// seen counts the fingerprints of data that a model was trained on.
func seen(m *model.Model, prints []int32) (count int) {
	for _, p := range prints {
		if slices.Contains(m.TrainedOn, p) {
			count++
		}
	}
	return count
}

// remember merges fingerprints. If they are too many it keeps the lowest, which
// are a fair sample.
func remember(known, prints []int32) []int32 {
	all := slices.DeleteFunc(slices.Concat(known, prints), func(p int32) bool { return p == 0 })
	slices.Sort(all)
	all = slices.Compact(all)
	return all[:min(len(all), maxFingerprints)]
}
