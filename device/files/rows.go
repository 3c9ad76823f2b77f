package files

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/device/internal/input"
	"github.com/spindle-eeg/spindle/device/table"
)

// classifyRows turns a table's own classes into the set's, in place, and returns them.
func (l *loader) classifyRows(it *item) []int {
	m := it.file.Matrix
	if l.Unlabelled || it.label != "" {
		class := l.classIndex(it.label)
		for row := range m.Y {
			m.Y[row] = class
		}
		return m.Y
	}
	// The first is for rows without a label. In a regression the others are of class 0.
	classes := []int{l.classIndex(l.Background), 0}
	if l.Target == "" {
		classes = classes[:1]
		for _, label := range m.Classes {
			class := l.classIndex(label)
			if class == dataset.Unlabelled {
				class = classes[0]
			}
			classes = append(classes, class)
		}
	}
	blank := 0
	for row, own := range m.Y {
		if m.Y[row] = classes[own-dataset.Unlabelled]; own == dataset.Unlabelled && l.Background == "" {
			blank++
		}
	}
	if blank == m.Rows() {
		l.noteUnlabelled(it, "left out")
	} else if blank > 0 {
		l.notes.add(it.paths[0], fmt.Sprintf("%s: %d rows have no label, and are left out", it.paths[0], blank))
	}
	return m.Y
}

// rowValue is a row's target in a regression, and otherwise 0.
func (l *loader) rowValue(it *item, row int) float32 {
	if it.label != "" || it.file.Matrix.Values == nil {
		return l.value(it.label)
	}
	return it.file.Matrix.Values[row]
}

// windowBytes is what a row costs as a recording, with its names, span and closure.
const windowBytes = int64(unsafe.Sizeof(dataset.Recording{})) + 160

// windows makes each row of a table a recording of one window.
func (l *loader) windows(it *item) ([]dataset.Recording, error) {
	m := it.file.Matrix
	groups, err := l.rowGroups(it)
	if err != nil {
		return nil, err
	}
	if !l.Unlabelled && groups == nil && l.Model == nil {
		l.notes.add(it.paths[0], it.paths[0]+" does not say which recording each row was cut from, so validation may flatter the model")
	}
	if err := input.CheckMemory(it.paths[0], int64(m.Rows())*(4*int64(m.Width)+windowBytes)); err != nil {
		return nil, err
	}
	recordings, gapped := make([]dataset.Recording, 0, m.Rows()), 0
	for row, class := range l.classifyRows(it) {
		samples := m.X[row*m.Width:][:m.Width]
		if kernel.FirstNonFinite(samples) >= 0 {
			gapped++
			continue
		}
		recording := dataset.Recording{
			Name: fmt.Sprint(it.paths[0], "#", row+1), Group: it.rowGroup(groups, row), Precut: true,
			Layout: dataset.Layout{Rate: m.Rate, Channels: 1},
			Play: func(ctx context.Context, yield func(dataset.Chunk) error) error {
				if err := ctx.Err(); err != nil {
					return err
				}
				return yield(dataset.Chunk{Samples: samples})
			},
		}
		if class != dataset.Unlabelled {
			recording.Spans = []dataset.Span{{End: math.Inf(1), Class: class, Value: l.rowValue(it, row)}}
		} else if !l.Unlabelled {
			continue
		}
		recordings = append(recordings, recording)
	}
	if gapped == m.Rows() {
		return nil, fmt.Errorf("%s: every row has an empty cell or NaN", it.paths[0])
	} else if gapped > 0 {
		l.notes.add(it.paths[0], fmt.Sprintf("%s: %d rows have an empty cell or NaN, and are left out", it.paths[0], gapped))
	}
	return recordings, nil
}

// table puts the items' rows end to end.
func (l *loader) table(items []*item) (*dataset.Table, error) {
	columns, err := l.alignColumns(items)
	if err != nil {
		return nil, err
	}
	width, rows, err := l.tableSize(items)
	if err != nil {
		return nil, err
	}
	t := &dataset.Table{Width: width, Columns: columns}
	if m := items[0].file.Matrix; len(items) == 1 && m.Width == width {
		t.X, t.Y, t.Values = m.X[:0], m.Y[:0], m.Values[:0] // rows only move up, so they need no second copy
	} else if err := input.CheckMemory("joining the tables", int64(rows)*(2*4*int64(width)+24)); err != nil {
		return nil, err
	} else {
		t.X, t.Y = make([]float32, 0, rows*width), make([]int, 0, rows)
	}
	var units *rowUnits
	if !l.Unlabelled && (l.GroupBy != nil || slices.ContainsFunc(items, (*item).hasRowGroups)) {
		units = newRowUnits(items, rows)
	}
	for _, it := range items {
		if err := l.appendRows(t, it, units); err != nil {
			return nil, err
		}
	}
	if l.Target == "" {
		t.Values = nil
	}
	if units != nil {
		t.Groups = l.divide(units, t.Y)
	}
	return t, nil
}

func (l *loader) appendRows(t *dataset.Table, it *item, units *rowUnits) error {
	m, before := it.file.Matrix, t.Rows()
	groups, err := l.rowGroups(it)
	if err != nil {
		return err
	}
	for row, class := range l.classifyRows(it) {
		if class == dataset.Unlabelled && !l.Unlabelled {
			continue
		}
		t.X = append(append(t.X, m.X[row*m.Width:][:m.Width]...), make([]float32, t.Width-m.Width)...)
		if t.Y = append(t.Y, class); l.Target != "" {
			t.Values = append(t.Values, l.rowValue(it, row))
		}
		if units != nil {
			units.add(it, groups, row)
		}
	}
	t.Parts = append(t.Parts, dataset.Part{Name: it.paths[0], Rows: t.Rows() - before})
	m.X = nil // the next file's rows may need the room
	return nil
}

// tableSize is the width of every item, once sparse ones are padded with zeros, and the rows of all.
func (l *loader) tableSize(items []*item) (int, int, error) {
	widest, rows := items[0], int64(0)
	for _, it := range items {
		if rows += int64(it.file.Matrix.Rows()); it.file.Matrix.Width > widest.file.Matrix.Width {
			widest = it
		}
	}
	width, other := widest.file.Matrix.Width, widest.paths[0]
	if l.width() > 0 {
		width, other = l.width(), "the model"
	}
	for _, it := range items {
		if m := it.file.Matrix; m.Width > width || m.Width < width && !m.Sparse {
			return 0, 0, fmt.Errorf("%s has %d features in a row, and %s has %d", it.paths[0], m.Width, other, width)
		}
	}
	if rows*int64(width) > table.MaxValues {
		return 0, 0, fmt.Errorf("the tables have %d rows of %d features, and the limit is %d values", rows, width, table.MaxValues)
	}
	return width, int(rows), nil
}

// alignColumns gives every table that names its columns those of the model, or
// else of the first such table, and returns their names.
func (l *loader) alignColumns(items []*item) (columns []string, err error) {
	var owner string
	ofModel := l.width() > 0 && l.Model.Columns != nil
	if ofModel {
		columns, owner = l.Model.Columns, "the model"
	}
	for _, it := range items {
		m := it.file.Matrix
		if columns == nil {
			columns, owner = m.Columns, it.paths[0]
		}
		// In training, no file's columns may be dropped unseen: tableSize refuses it.
		if !ofModel && m.Width > len(columns) {
			continue
		}
		aligned, err := m.Select(columns)
		if err != nil {
			return nil, fmt.Errorf("%s has other columns than %s: %w", it.paths[0], owner, err)
		}
		m.Table = *aligned
	}
	return columns, nil
}
