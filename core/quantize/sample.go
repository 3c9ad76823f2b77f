package quantize

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A sample is bounded by these, so that data of any length fit a board. A third
// of maxWindows fixes an accuracy to within a quarter of a point.
const (
	maxWindows = 150_000
	maxValues  = 12 << 20
)

// A sample holds the features of labelled windows, evenly spread over a set. Only
// the commonest classes lose any.
type sample struct {
	width, limit int
	rows         []float32
	// items has the model's numbers for the classes, and targets a regression's values.
	items   []eval.Item
	targets []float32
	// Of a class's windows, seen have gone by, and one in every stride is kept.
	seen, strides, kept []int
}

func takeSample(ctx context.Context, m *model.Model, set *dataset.Set, progress func(done, total int)) (*sample, error) {
	classes := m.Classifier.Outputs()
	s := &sample{seen: make([]int, classes), strides: slices.Repeat([]int{1}, classes), kept: make([]int, classes)}
	classOf := []int{0}
	if m.Target == "" {
		classOf = nil
		for _, name := range set.Classes {
			classOf = append(classOf, slices.Index(m.Classes, name))
		}
	}
	units := &units{set: set, takes: eval.NewTakes(set.Recordings)}
	err := m.Walk(ctx, set, model.Smoothing{}, func(v *model.Visit) error {
		progress(v.Recording, len(set.Recordings))
		if item := units.next(v); v.Truth != dataset.Unlabelled {
			item.Class = classOf[v.Truth]
			s.add(item, v.TrueValue, v.Features)
		}
		return nil
	})
	switch absent := slices.Index(s.seen, 0); {
	case err != nil:
		return nil, err
	case len(s.items) == 0:
		return nil, errors.New("no whole window or row of the data has a label")
	case absent >= 0:
		return nil, fmt.Errorf("the data have no whole window of class %q; give some of each", m.Classes[absent])
	}
	return s, nil
}

func (s *sample) add(item eval.Item, target float32, features []float32) {
	if s.width == 0 {
		const fewestOfAClass = 16
		s.width = len(features)
		s.limit = max(min(maxWindows, maxValues/s.width), fewestOfAClass*len(s.seen))
	}
	if len(s.items) == s.limit {
		s.halve(slices.Index(s.kept, slices.Max(s.kept)))
	}
	if s.seen[item.Class]%s.strides[item.Class] == 0 {
		s.items, s.targets, s.rows = append(s.items, item), append(s.targets, target), append(s.rows, features...)
		s.kept[item.Class]++
	}
	s.seen[item.Class]++
}

// halve drops every second window of a class.
func (s *sample) halve(class int) {
	n, ofClass := 0, 0
	for i, item := range s.items {
		if item.Class == class {
			if ofClass++; ofClass%2 == 0 {
				continue
			}
		}
		s.items[n], s.targets[n] = item, s.targets[i]
		copy(s.row(n), s.row(i))
		n++
	}
	s.items, s.targets, s.rows = s.items[:n], s.targets[:n], s.rows[:n*s.width]
	s.kept[class] = (ofClass + 1) / 2
	s.strides[class] *= 2
}

func (s *sample) row(i int) []float32 { return s.rows[i*s.width:][:s.width] }

func (s *sample) pick(indices []int) []float32 {
	rows := make([]float32, 0, len(indices)*s.width)
	for _, i := range indices {
		rows = append(rows, s.row(i)...)
	}
	return rows
}

// units numbers the groups, recordings and trials of a set's windows as they go by.
type units struct {
	set   *dataset.Set
	takes *eval.Takes
	rows  int
	// last describes the last window, with the class of the last that had one.
	last eval.Item
}

func (u *units) next(v *model.Visit) eval.Item {
	if u.set.Table != nil {
		u.rows++
		return eval.RowItem(u.set.Table, u.rows-1)
	}
	item := u.takes.Window(v.Recording, v.Start, v.End)
	item.Class, item.Trial = u.last.Class, u.last.Trial
	// Trials that overlap stay together, or most would be lost for touching the gate's.
	apart := u.set.Recordings[v.Recording].Epoch == dataset.Epoch{} || v.Start >= u.last.End
	if v.Truth != dataset.Unlabelled && v.Truth != item.Class && apart {
		item.Class = v.Truth
		item.Trial++
	}
	u.last = item
	return item
}
