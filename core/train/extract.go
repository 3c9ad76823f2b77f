package train

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// extract plays each recording once, and fills in its rows of every view.
func (d *data) extract(ctx context.Context, opts Options, fixed bool) error {
	var starts []int
	for i, item := range d.items {
		if i == 0 || d.sources.holder[item.Recording] != d.sources.holder[d.items[i-1].Recording] {
			starts = append(starts, i)
		}
	}
	recordings := len(starts)
	starts = append(starts, len(d.items))
	for _, v := range d.views {
		v.x = make([]float32, len(d.items)*v.width)
	}
	workers := make([]extraction, min(opts.Threads, recordings))
	for i := range workers {
		if err := workers[i].init(d, fixed); err != nil {
			return err
		}
	}
	step := opts.stage("Taking features", recordings)
	return each(ctx, len(workers), recordings, func(worker, i int) error {
		defer step(1)
		return workers[worker].fill(ctx, d, starts[i], starts[i+1])
	})
}

// An extraction measures windows on one goroutine.
type extraction struct {
	player
	// measures and resets have a function for each view.
	measures []func(dst, window []float32)
	resets   []func()
	// spare takes the measurements of windows that only give context.
	spare []float32
	// repairer is nil if no window needs it.
	repairer *quality.Repairer
}

func (e *extraction) init(d *data, fixed bool) error {
	e.spare = make([]float32, widthOf(d.views))
	if d.covariance != nil {
		e.repairer = quality.NewRepairer(*d.spec, d.covariance)
	}
	if fixed {
		extractor, err := d.spec.NewExtractor()
		e.measures, e.resets = []func(dst, window []float32){extractor.Extract}, []func(){extractor.Reset}
		return err
	}
	for _, measurer := range features.NewMeasurers(kindOf(d.views).Split(), d.spec.Shape()) {
		e.measures, e.resets = append(e.measures, measurer.Measure), append(e.resets, measurer.Reset)
	}
	return nil
}

// fill writes the views' rows from next up to end, which are of one recording.
func (e *extraction) fill(ctx context.Context, d *data, next, end int) error {
	recording, first := &d.set.Recordings[d.sources.holder[d.items[next].Recording]], true
	err := e.play(ctx, *d.spec, recording, func(w *pipeline.Window) error {
		wanted := next < end && w.Start == d.items[next].Start
		signal := w.Filtered
		if e.repairer != nil {
			if f := e.screen.Check(w); f.BadCount > 0 && f.Repairable() {
				signal = e.repairer.Repair(signal, f.Bad)
			}
		}
		for i, v := range d.views {
			if first || w.AfterGap {
				e.resets[i]()
			}
			if wanted {
				e.measures[i](v.row(next), signal)
			} else if d.spec.Context > 0 {
				e.measures[i](e.spare[:v.width], signal)
			}
		}
		if first = false; wanted {
			next++
		}
		return nil
	})
	if err == nil && next < end {
		return fmt.Errorf("%s changed while it was being read", recording.Name)
	}
	return err
}
