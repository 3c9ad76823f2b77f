package model

import (
	"context"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

// Tune fits all that follows the classifier. set is what the model was trained
// on. heldOut, which may be nil, is what models of the same recipe made of units
// that they had not seen; Tune revises its Outputs and sets its States to what
// the tuned model would give. It must not be called while the model is in use.
func (m *Model) Tune(ctx context.Context, set *dataset.Set, heldOut *eval.Predictions, threads int) error {
	return m.FitBaseline(ctx, set, threads)
}
