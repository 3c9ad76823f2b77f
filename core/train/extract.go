package train

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// extract plays each recording once for each view, and fills in its rows.
func (j *job) extract(ctx context.Context) error {
	var starts []int
	for i, item := range j.items {
		if i == 0 || j.sources.holder[item.Recording] != j.sources.holder[j.items[i-1].Recording] {
			starts = append(starts, i)
		}
	}
	recordings := len(starts)
	starts = append(starts, len(j.items))
	for _, v := range j.views {
		v.x = make([]float32, len(j.items)*v.width)
	}
	workers := make([]extraction, j.pool.threads)
	step := j.stage("Taking features", len(j.views)*recordings)
	return each(ctx, len(workers), len(j.views)*recordings, func(worker, task int) error {
		defer step(1)
		return workers[worker].fill(ctx, j, j.views[task/recordings], starts[task%recordings], starts[task%recordings+1])
	})
}

type extraction struct {
	player
	view      *view
	extractor *features.Extractor
}

// fill writes a view's rows from next up to end, which are of one recording.
func (e *extraction) fill(ctx context.Context, j *job, v *view, next, end int) error {
	if e.view != v {
		extractor, err := v.spec.NewExtractor()
		if err != nil {
			return err
		}
		*e = extraction{view: v, extractor: extractor}
	}
	recording := &j.set.Recordings[j.sources.holder[j.items[next].Recording]]
	err := e.play(ctx, *v.spec, recording, func(w *pipeline.Window) error {
		if next < end && w.Start == j.items[next].Start {
			e.extractor.Extract(v.row(next), w.Filtered)
			next++
		}
		return nil
	})
	if err == nil && next < end {
		return fmt.Errorf("%s changed while it was being read", recording.Name)
	}
	return err
}
