package files

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
	"github.com/spindle-eeg/spindle/device/table"
)

func (it *item) isFeatures() bool { return it.file.Matrix != nil && !it.file.Matrix.Windows }

func (l *loader) assemble(items []*item) (*dataset.Set, error) {
	set := &dataset.Set{Classes: l.classes, Target: l.Target}
	if i := slices.IndexFunc(items, func(it *item) bool { return it.isFeatures() != items[0].isFeatures() }); i >= 0 {
		features, signal := items[0], items[i]
		if signal.isFeatures() {
			features, signal = signal, features
		}
		return nil, fmt.Errorf("%s is a table of features and %s is a recording, and one model cannot take both", features.paths[0], signal.paths[0])
	}
	var err error
	if items[0].isFeatures() {
		set.Table, err = l.table(items)
	} else {
		set.Recordings, err = l.recordings(items)
	}
	if i := slices.IndexFunc(items, func(it *item) bool { return it.file.Channels != nil }); i >= 0 {
		set.Channels = items[i].file.Channels
	}
	if err == nil && len(set.Recordings) == 0 && (set.Table == nil || set.Table.Rows() == 0) {
		err = errors.New("no labelled data are left once the labels that Options.Class does not name are dropped")
	}
	if err != nil {
		return nil, err
	}
	return set, nil
}

func (l *loader) recordings(items []*item) ([]dataset.Recording, error) {
	var recordings []dataset.Recording
	for _, it := range items {
		if it.file.Matrix != nil {
			windows, err := l.windows(it)
			if err != nil {
				return nil, err
			}
			recordings = append(recordings, windows...)
			continue
		}
		if recording, kept := l.recording(it); kept {
			recordings = append(recordings, recording)
		}
	}
	return recordings, nil
}

func (l *loader) recording(it *item) (r dataset.Recording, kept bool) {
	signal := it.file.Signal
	r = dataset.Recording{Name: signal.Info.Name, Group: it.group, Takes: it.takes, Start: signal.Info.Start, Layout: signal.Info.Layout(), Play: player(signal)}
	var labels []dataset.Event
	for _, e := range signal.Events {
		if e.IsLabel() {
			labels = append(labels, e)
		} else if e.IsBad() && !edf.IsMark(e) { // a gap speaks for itself
			r.Bad = append(r.Bad, e)
		}
	}
	if r.Markers = labels; l.Unlabelled {
		return r, true
	}
	if it.label == "" {
		r.Epoch = l.Epoch
	}
	if r.Spans = l.spans(it, labels); r.Spans == nil {
		if !l.KeepUnlabelled {
			l.noteUnlabelled(it, "left out")
			return r, false
		}
		l.noteUnlabelled(it, "taken to hold no events")
	}
	// Binary files are read about as fast as memory.
	if it.file.Signals == nil {
		r.Play = l.cache.wrap(r.Play)
	}
	return r, true
}

// noteUnlabelled is silent about what Options.Class was asked to drop.
func (l *loader) noteUnlabelled(it *item, fate string) {
	if it.label == "" && len(it.ownLabels()) == 0 {
		l.notes.add(it.paths[0], it.paths[0]+" has no labels, and is "+fate)
	}
}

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
	recordings, gapped := make([]dataset.Recording, 0, m.Rows()), 0
	for row, class := range l.classifyRows(it) {
		samples := m.X[row*m.Width:][:m.Width]
		if slices.ContainsFunc(samples, func(v float32) bool { return v-v != 0 }) {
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
	width, err := l.tableWidth(items)
	if err != nil {
		return nil, err
	}
	t := &dataset.Table{Width: width, Columns: columns}
	grouped := l.GroupBy != nil || slices.ContainsFunc(items, func(it *item) bool { return it.rows != nil || it.bySubject || it.copyOf != nil })
	numbers := map[string]int{}
	for _, it := range items {
		m := it.file.Matrix
		groups, err := l.rowGroups(it)
		if err != nil {
			return nil, err
		}
		if t.X == nil && m.Width == width {
			t.X, t.Y, t.Values = m.X[:0], m.Y[:0], m.Values[:0] // rows only move up, so the first file's need no second copy
		}
		if grouped && !l.Unlabelled {
			t.Groups = slices.Grow(t.Groups, m.Rows())
		}
		before := t.Rows()
		for row, class := range l.classifyRows(it) {
			if class == dataset.Unlabelled && !l.Unlabelled {
				continue
			}
			t.X = append(append(t.X, m.X[row*m.Width:][:m.Width]...), make([]float32, width-m.Width)...)
			t.Y = append(t.Y, class)
			if l.Target != "" {
				t.Values = append(t.Values, l.rowValue(it, row))
			}
			if grouped && !l.Unlabelled {
				group := it.rowGroup(groups, row)
				if _, known := numbers[group]; !known {
					numbers[group] = len(numbers)
				}
				t.Groups = append(t.Groups, numbers[group])
			}
		}
		t.Parts = append(t.Parts, dataset.Part{Name: it.paths[0], Rows: t.Rows() - before})
	}
	if l.Target == "" {
		t.Values = nil
	}
	return t, nil
}

// tableWidth is the width of every item, once sparse ones are padded with zeros.
func (l *loader) tableWidth(items []*item) (int, error) {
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
			return 0, fmt.Errorf("%s has %d features in a row, and %s has %d", it.paths[0], m.Width, other, width)
		}
	}
	if rows*int64(width) > table.MaxValues {
		return 0, fmt.Errorf("the tables have %d rows of %d features, and the limit is %d values", rows, width, table.MaxValues)
	}
	return width, nil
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
		// In training, no file's columns may be dropped unseen: tableWidth refuses it.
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
