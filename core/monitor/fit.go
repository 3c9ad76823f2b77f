package monitor

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// maxKept bounds a Fitter's memory and time, however long the data.
	maxKept = 12000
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
	kept  int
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

// NewFitter returns a fitter for a model of the given shape.
func NewFitter(shape Shape) *Fitter { return &Fitter{shape: shape, stride: 1} }

// Add notes a window. A group is a recording or a wearer: thresholds are set on
// groups that were held out. Its windows must come in order of time.
func (f *Fitter) Add(o *Observation, group int) {
	if o.LeadOff != 0 || slices.ContainsFunc(o.Channels, func(r quality.Reading) bool { return r.Defect != quality.None }) {
		return
	}
	if f.started == 0 || group != f.group || f.filled == runLength {
		f.startRun(group)
	}
	f.filled++
	if (f.started-1)%f.stride != 0 {
		return
	}
	kept := Observation{
		Inputs:   make([]float32, min(len(o.Inputs), inputDims)),
		Entropy:  slices.Clone(o.Entropy),
		Class:    o.Class,
		Channels: slices.Clone(o.Channels),
	}
	fold(kept.Inputs, o.Inputs)
	var room [maxUnits]float32
	for _, layer := range o.Layers {
		kept.Layers = append(kept.Layers, slices.Clone(watched(&room, layer)))
	}
	last := &f.runs[len(f.runs)-1]
	last.windows = append(last.windows, kept)
	f.kept++
}

func (f *Fitter) startRun(group int) {
	if f.kept >= maxKept {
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
// from each third of them in turn, measured against the other two.
func (f *Fitter) Fit() (*Baseline, error) {
	if f.kept < minWindows {
		return nil, ErrTooFewWindows
	}
	var all []Observation
	for _, r := range f.runs {
		all = append(all, r.windows...)
	}
	baseline, err := f.describe(all)
	if err != nil {
		return nil, err
	}
	traces := newTraces(len(f.shape.Layers))
	for fold := range folds {
		rest, heldOut := f.split(fold)
		if len(rest) == 0 {
			continue
		}
		partial, err := f.describe(rest)
		if err != nil {
			return nil, err
		}
		traces.follow(New(partial, nil), heldOut)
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
