package train

import (
	"context"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
)

// Examples are the rows that Fit would learn from, for callers that split and
// fit them in their own way. Nothing in them is fitted yet.
type Examples struct {
	Classes  []string
	Features features.Kind
	// X has a row of Width features for each item. It may be the set's own table.
	X     []float32
	Width int
	// Items are ready for eval.NewSplit.
	Items    []eval.Item
	LeftOut  LeftOut
	Warnings []string
}

// NewExamples cuts a set into sound, labelled windows and takes their features,
// which are of the first kind that Fit would try unless opts.Recipe names one.
func NewExamples(ctx context.Context, set *dataset.Set, opts Options) (*Examples, error) {
	j, err := newJob(ctx, set, opts)
	if err != nil {
		return nil, err
	}
	v := j.views[0]
	e := &Examples{j.classes, v.kind, v.x, v.width, pick(j.items, j.rows), j.leftOut, j.warnings}
	if len(j.rows) < len(j.items) {
		e.X = make([]float32, 0, len(j.rows)*v.width)
		for _, row := range j.rows {
			e.X = append(e.X, v.row(row)...)
		}
	}
	return e, nil
}
