package train

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

const (
	// maxFingerprints bounds their room in a model file at 2 kB.
	maxFingerprints = 512
	// printedRows of a table's file are hashed.
	printedRows = 32
)

// fingerprints hashes the start of each recording, or of each file of a table,
// so that it is known again under any name. One with no signal gets 0.
func fingerprints(ctx context.Context, set *dataset.Set, spec *pipeline.Spec) ([]int32, error) {
	var prints []int32
	if table := set.Table; table != nil {
		row := 0
		for _, part := range table.Parts {
			prints = append(prints, hash(table.X[row*table.Width:][:min(part.Rows, printedRows)*table.Width]))
			row += part.Rows
		}
		return prints, nil
	}
	found := errors.New("found")
	prints = make([]int32, len(set.Recordings))
	var p player
	for i := range set.Recordings {
		err := p.play(ctx, unfiltered(*spec), &set.Recordings[i], func(w *pipeline.Window) error {
			// Flat windows are alike in recordings that are not.
			if channel := w.Raw[:spec.Window]; slices.Min(channel) == slices.Max(channel) {
				return nil
			}
			prints[i] = hash(w.Raw)
			return found
		})
		if err != nil && !errors.Is(err, found) {
			return nil, err
		}
	}
	return prints, nil
}

func hash(values []float32) int32 {
	bytes, _ := binary.Append(nil, binary.LittleEndian, values) // fails only for types of no fixed size
	return int32(crc32.ChecksumIEEE(bytes))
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
