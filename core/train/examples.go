package train

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
)

// Examples are the rows that Fit would learn from, for callers that split and
// fit them in their own way. Nothing in them is fitted to the classes.
type Examples struct {
	Classes  []string
	Features features.Kind
	// X has a row of Width features for each item. It may be the set's own table.
	X     []float32
	Width int
	// Items are ready for eval.NewSplit.
	Items []eval.Item
	// Values holds the target of each in a regression.
	Values   []float32
	LeftOut  LeftOut
	Warnings []string
}

// NewExamples cuts a set into sound, labelled windows and takes their features,
// which are features.EEG unless opts.Recipe names another single kind.
func NewExamples(ctx context.Context, set *dataset.Set, opts Options) (*Examples, error) {
	if set.Table == nil {
		opts.Recipe.Features = cmp.Or(opts.Recipe.Features, features.EEG)
	}
	t, err := newTrainer(ctx, set, opts, false)
	if err != nil {
		return nil, err
	}
	if len(t.views) > 1 || t.views[0].kind.Supervised() {
		return nil, fmt.Errorf("%s features are fitted in each fold, so they cannot be shared by all; choose a single kind that learns nothing from the classes", kindOf(t.views))
	}
	v := t.learn(t.views[0], t.rows)
	e := &Examples{t.classes, v.kind, v.x, v.width, pick(t.items, t.rows), pick(t.values, t.rows), t.leftOut, t.warnings}
	if len(t.rows) < len(t.items) {
		e.X = pickRows(v.x, v.width, t.rows)
	}
	return e, nil
}
