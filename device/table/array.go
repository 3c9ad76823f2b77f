package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/device/table/internal/array"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/schema"
)

// readArray reads an IDX or npy file as one example to a row.
func readArray(ctx context.Context, path string, opts Options) (*Matrix, error) {
	if len(opts.Channels) > 0 {
		return nil, fmt.Errorf("%s is read as rows of features, which have no channels; give Options.Rows samples if it is a recording", path)
	}
	a, err := array.Open(ctx, path, false)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	m := &Matrix{Table: dataset.Table{Width: a.Width}, Windows: opts.Rows == Windows}
	if m.Windows {
		if m.Rate = cmp.Or(opts.Rate, opts.PreferRate); int64(a.Width) != a.Shape[len(a.Shape)-1] {
			return nil, fmt.Errorf("%s has the shape %v, and Options.Rows windows takes one channel to a row", path, a.Shape)
		}
	}
	if m.X, err = a.Floats(); err != nil {
		return nil, err
	}
	if i := kernel.FirstNonFinite(m.X); i >= 0 && !opts.KeepMissing {
		return nil, fmt.Errorf("%s, row %d: feature %d is NaN or infinite", path, i/m.Width+1, i%m.Width+1)
	}
	m.Y = slices.Repeat([]int{dataset.Unlabelled}, a.Rows)
	asked := cmp.Or(opts.column(), "none")
	c, err := schema.FindColumn(labelOption(opts), asked, nil, m.Width)
	switch {
	case asked == "none":
		return m, nil
	case err == nil && m.Width == 1:
		err = errors.New("its one column cannot be both the labels and a feature")
	case err == nil:
		err = m.takeLabels(c, opts)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// takeLabels turns a column of features into the labels.
func (m *Matrix) takeLabels(c int, opts Options) error {
	kept, labels := m.X[:0], m.newLabeller(cell.Point, opts)
	var text []byte
	for row := range slices.Chunk(m.X, m.Width) {
		text = strconv.AppendFloat(text[:0], float64(row[c]), 'f', -1, 32)
		if err := labels.add(text); err != nil {
			return fmt.Errorf("%s %w", text, err)
		}
		kept = append(append(kept, row[:c]...), row[c+1:]...)
	}
	m.X, m.Width = kept, m.Width-1
	return nil
}
