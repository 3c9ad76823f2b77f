package files

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device/edf"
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
		if err = errors.New("no labelled data are left once the labels that Options.Class does not name are dropped"); l.Target != "" {
			err = fmt.Errorf("%s has %w: nothing gives %s a value", items[0].paths[0], ErrNoLabels, l.Target)
		}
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
		} else if recording, kept := l.recording(it); kept {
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
	if r.Spans = l.spans(it, labels, r.Bad); r.Spans == nil {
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
	if len(it.labels()) == 0 {
		l.notes.add(it.paths[0], it.paths[0]+" has no labels, and is "+fate)
	}
}
