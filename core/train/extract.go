package train

import (
	"context"
	"fmt"

	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// extract plays each recording once, and fills in its rows of every view.
func (d *data) extract(ctx context.Context, opts Options, fixed bool) error {
	var starts []int
	for i, item := range d.items {
		if i == 0 || d.takes.Recording(item.Recording) != d.takes.Recording(d.items[i-1].Recording) {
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
	measure func(dst, window []float32, advance int)
	reset   func()
	// row holds the views side by side.
	row []float32
	// repairer is nil if no window needs it.
	repairer *quality.Repairer
}

func (e *extraction) init(d *data, fixed bool) error {
	e.row = make([]float32, widthOf(d.views))
	if d.covariance != nil {
		e.repairer = quality.NewRepairer(*d.spec, d.covariance)
	}
	if fixed {
		extractor, err := d.spec.NewExtractor()
		e.measure, e.reset = extractor.Slide, extractor.Reset
		return err
	}
	measurer := kindOf(d.views).NewMeasurer(d.spec.Shape())
	e.measure, e.reset = measurer.Measure, measurer.Reset
	return nil
}

// fill writes the views' rows from next up to end, which are of one recording.
func (e *extraction) fill(ctx context.Context, d *data, next, end int) error {
	recording := &d.set.Recordings[d.takes.Recording(d.items[next].Recording)]
	// plain is set if the last window was measured as it came, so that the next can build on it.
	plain := false
	e.reset()
	err := e.play(ctx, *d.spec, recording, func(w *pipeline.Window) error {
		signal, advance := w.Filtered, w.Advance
		if !plain {
			advance = 0
		}
		wanted := next < end && w.Start == d.items[next].Start
		plain = wanted || d.spec.Context > 0
		if e.repairer != nil {
			if f := e.screen.Check(w); f.BadCount > 0 && f.Repairable() {
				signal, advance, plain = e.repairer.Repair(signal, f.Bad), 0, false
			}
		}
		if w.AfterGap {
			e.reset()
		}
		if wanted || d.spec.Context > 0 {
			e.measure(e.row, signal, advance)
		}
		if wanted {
			row := e.row
			for _, v := range d.views {
				row = row[copy(v.row(next), row):]
			}
			next++
		}
		return nil
	})
	if err == nil && next < end {
		return fmt.Errorf("%s changed while it was being read", recording.Name)
	}
	return err
}
