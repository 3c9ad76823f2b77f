package model

import (
	"context"
	"errors"
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// A Visit is one window or row of a data set, with the model's decision on it.
// It is valid only during the call that it is passed to.
type Visit struct {
	*Decision
	// Source names the file.
	Source string
	// Recording indexes the set's recordings. For a row it indexes the table's parts.
	Recording int
	// Truth indexes the set's classes, which need not be the model's, or is
	// dataset.Unlabelled.
	Truth int
	// TrueValue is the target in a regression, unless Truth is dataset.Unlabelled.
	TrueValue float32
	// Features holds the window's features, before the model's Transform.
	Features []float32

	seen *monitor.Observation
}

// Walk decides on every window or row of a set, in order, exactly as a live
// stream would. It stops at visit's first error.
func (m *Model) Walk(ctx context.Context, set *dataset.Set, smoothing Smoothing, visit func(*Visit) error) error {
	_, err := m.WalkTrials(ctx, set, smoothing, visit)
	return err
}

// WalkTrials is Walk, and also counts the trials that gave no window.
func (m *Model) WalkTrials(ctx context.Context, set *dataset.Set, smoothing Smoothing, visit func(*Visit) error) (dropped pipeline.Dropped, err error) {
	if set.Table != nil {
		return dropped, m.walkTable(ctx, set.Table, smoothing, visit)
	}
	var stream *Stream
	var v Visit
	id := m.ID()
	for i := range set.Recordings {
		recording := &set.Recordings[i]
		if i > 0 && recording.CutLike(&set.Recordings[i-1]) {
			stream.Reset()
		} else if stream, err = m.cutting(recording).NewStream(recording.Layout, smoothing); err != nil {
			return dropped, fmt.Errorf("%s: %w", recording.Name, err)
		}
		v = Visit{Source: recording.Name, Recording: i, Features: stream.row, seen: &stream.decider.seen}
		labels := set.NewLabeller(recording, m.Pipeline.Rate)
		emit := func(d *Decision) error {
			v.Decision, d.Model = d, id
			v.Truth, v.TrueValue = labels.Label(d.Start, d.End)
			return visit(&v)
		}
		if err = recording.Replay(ctx, func(c dataset.Chunk) error { return stream.Write(c, emit) }); err != nil {
			return dropped, err
		}
		if err = stream.Flush(emit); err != nil {
			return dropped, err
		}
		lost := stream.Dropped()
		dropped = pipeline.Dropped{Edge: dropped.Edge + lost.Edge, Gap: dropped.Gap + lost.Gap, Late: dropped.Late + lost.Late}
	}
	return dropped, ctx.Err()
}

// cutting returns the model with the pipeline that cuts a labelled recording.
func (m *Model) cutting(r *dataset.Recording) *Model {
	if m.Pipeline == nil {
		return m
	}
	laid := *m
	laid.Pipeline = new(m.Pipeline.For(r))
	return &laid
}

// Align returns a table with the columns that the model takes, in its order, or
// an error that names the difference.
func (m *Model) Align(table *dataset.Table) (*dataset.Table, error) {
	table, err := table.Select(m.Columns)
	if err != nil {
		return nil, fmt.Errorf("the table has other columns than the model: %w", err)
	}
	if table.Width != m.Width() {
		return nil, fmt.Errorf("the table has %d features in a row, and the model takes %d", table.Width, m.Width())
	}
	return table, nil
}

func (m *Model) walkTable(ctx context.Context, table *dataset.Table, smoothing Smoothing, visit func(*Visit) error) error {
	table, err := m.Align(table)
	if err != nil {
		return err
	}
	if _, err := m.Resolve(smoothing); err != nil {
		return err
	}
	parts := table.Parts
	if parts == nil {
		parts = []dataset.Part{{Rows: table.Rows()}}
	}
	row, stream := 0, m.NewRowStream(smoothing)
	for i, part := range parts {
		stream.reset()
		v := Visit{Source: part.Name, Recording: i, seen: &stream.decider.seen}
		for end := row + part.Rows; row < end; row++ {
			v.Features, v.Truth = table.Row(row), table.Y[row]
			if table.Values != nil {
				v.TrueValue = table.Values[row]
			}
			v.Decision = stream.Decide(v.Features)
			if err := errors.Join(visit(&v), ctx.Err()); err != nil {
				return err
			}
		}
	}
	return nil
}
