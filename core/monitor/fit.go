package monitor

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// Windows are kept or dropped in runs this long, since drift is judged over time.
	runLength = 3 * recent
	folds     = 3
	// With fewer groups than this, stretches of time are held out instead.
	minGroups = 2 * folds
	// minWindows is the fewest that a baseline can be fitted to.
	minWindows = 3 * recent
)

// ErrTooFewWindows is returned by [Fitter.Fit] if there is too little to learn from.
var ErrTooFewWindows = errors.New("too few windows for the monitor's baseline")

// A Fitter collects observations of a model on its training data.
type Fitter struct {
	shape Shape
	runs  []run
	// kept counts the windows in runs, which are thinned when it reaches limit.
	kept, limit int
	// Every stride-th run is kept; started counts the runs, and filled the
	// windows in the latest, kept or not.
	stride, started, filled int
	group, groups           int
}

// A run is consecutive windows of one group.
type run struct {
	group   int
	windows []Observation
}

// NewFitter returns a fitter for a model of the given shape. However many windows
// it is shown, it keeps about limit of them at most, spread over them all.
func NewFitter(shape Shape, limit int) *Fitter {
	return &Fitter{shape: shape, limit: max(limit, 2*runLength), stride: 1}
}

// Join returns a fitter with all that some fitters of one shape have kept.
func Join(parts []*Fitter) *Fitter {
	f := NewFitter(parts[0].shape, 0)
	for _, part := range parts {
		f.runs = append(f.runs, part.runs...)
		f.kept, f.limit, f.groups = f.kept+part.kept, f.limit+part.limit, max(f.groups, part.groups)
	}
	return f
}

// Add notes a window. A group is a recording or a wearer: thresholds are set on
// groups that were held out. Its windows must come in order of time.
func (f *Fitter) Add(o *Observation, group int) {
	if o.BadCount > 0 || slices.ContainsFunc(o.Readings, func(r quality.Reading) bool { return r.Defect != quality.None }) {
		return
	}
	if f.started == 0 || group != f.group || f.filled == runLength {
		f.startRun(group)
	}
	f.filled++
	if (f.started-1)%f.stride != 0 {
		return
	}
	last := &f.runs[len(f.runs)-1]
	last.windows = append(last.windows, o.reduced())
	f.kept++
}

// reduced returns a small copy of o, from which a Fitter learns the same.
func (o *Observation) reduced() Observation {
	r := *o
	r.Inputs, r.Layers = make([]float32, min(len(o.Inputs), inputDims)), nil
	r.Entropy, r.Findings = slices.Clone(o.Entropy), quality.Findings{Readings: slices.Clone(o.Readings)}
	fold(r.Inputs, o.Inputs)
	var room [maxUnits]float32
	for _, layer := range o.Layers {
		r.Layers = append(r.Layers, slices.Clone(watched(&room, layer)))
	}
	return r
}

func (f *Fitter) startRun(group int) {
	if f.kept >= f.limit {
		f.thin()
	}
	if f.started%f.stride == 0 {
		f.runs = append(f.runs, run{group: group})
	}
	f.started, f.filled, f.group = f.started+1, 0, group
	f.groups = max(f.groups, group+1)
}

// thin drops every other run, so that those kept stay spread over all the data.
func (f *Fitter) thin() {
	var even []run
	f.kept = 0
	for i := 0; i < len(f.runs); i += 2 {
		even = append(even, f.runs[i])
		f.kept += len(f.runs[i].windows)
	}
	f.runs, f.stride = even, 2*f.stride
}

// Fit returns the baseline. Its shapes come from all windows; its bands come
// from each third of them in turn, measured against the other two. The
// number of threads has no effect on it.
func (f *Fitter) Fit(threads int) (*Baseline, error) {
	if f.kept < minWindows {
		return nil, ErrTooFewWindows
	}
	// Part 0 holds nothing out.
	var parts [1 + folds]struct {
		heldOut  [][]Observation
		baseline *Baseline
	}
	var workers errgroup.Group
	workers.SetLimit(max(1, threads))
	for i := range parts {
		workers.Go(func() (err error) {
			var windows []Observation
			p := &parts[i]
			if i > 0 {
				windows, p.heldOut = f.split(i - 1)
			} else {
				for _, r := range f.runs {
					windows = append(windows, r.windows...)
				}
			}
			if len(windows) > 0 {
				p.baseline, err = f.describe(windows)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	baseline, traces := parts[0].baseline, newTraces(len(f.shape.Layers))
	for _, p := range parts {
		if p.baseline != nil && p.heldOut != nil {
			traces.follow(New(p.baseline, nil), p.heldOut)
		}
	}
	traces.setBands(baseline)
	return baseline, nil
}

// split returns the windows outside a fold, and the stretches inside it.
func (f *Fitter) split(fold int) (rest []Observation, heldOut [][]Observation) {
	for i := 0; i < len(f.runs); {
		group := f.runs[i].group
		var windows []Observation
		for ; i < len(f.runs) && f.runs[i].group == group; i++ {
			windows = append(windows, f.runs[i].windows...)
		}
		from, to := len(windows)*fold/folds, len(windows)*(fold+1)/folds
		if f.groups >= minGroups {
			if from, to = 0, 0; group%folds == fold {
				to = len(windows)
			}
		}
		rest = append(append(rest, windows[:from]...), windows[to:]...)
		heldOut = append(heldOut, windows[from:to])
	}
	return rest, heldOut
}

// describe fits all of a baseline but the bands that need held-out data.
func (f *Fitter) describe(windows []Observation) (*Baseline, error) {
	b := &Baseline{Inputs: describeCloud(windows, inputDims, func(o *Observation) []float32 { return o.Inputs })}
	for i := range f.shape.Layers {
		b.Layers = append(b.Layers, describeLayer(windows, i, f.shape.Classes))
	}
	for c := range f.shape.Channels {
		b.Channels = append(b.Channels, describeChannel(windows, c, f.shape.Classes))
	}
	if err := b.Validate(f.shape); err != nil {
		return nil, fmt.Errorf("cannot fit the monitor's baseline: %w", err)
	}
	return b, nil
}
