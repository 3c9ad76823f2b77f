// Package model is a trained classifier or regression with everything around it: the filters,
// windows and features before it, and the [Policy] and the monitor after it.
//
// A [Model] is read-only once built or loaded, so goroutines may share it. Each
// goroutine then makes what it needs, and none of these allocates once made:
//
//   - a [Stream] takes samples to a [Decision] for every window;
//   - a [RowStream] takes rows of features to decisions;
//   - a [Runner] takes rows of features to probabilities or values and no further;
//   - an [Encoder] takes decisions to JSON.
//
// Rows are row-major, inputs are left alone, and a wrong length is a bug and
// panics. A file is checked once, when it is loaded.
package model
