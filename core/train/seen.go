package train

import (
	"context"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/model"
)

// Seen counts the recordings or files of a set that a model is known to have trained on.
func Seen(ctx context.Context, m *model.Model, set *dataset.Set) (int, error) {
	prints, err := fingerprints(ctx, set, m.Pipeline)
	return seen(m, prints), err
}
