package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// A view is one kind of features, with a row for each item.
type view struct {
	kind  features.Kind
	width int
	x     []float32
	// unlearnt is set while the rows are measurements, for want of the kind's weights.
	unlearnt bool
	learnt   []float32
}

func (v *view) row(i int) []float32 { return v.x[i*v.width:][:v.width] }

func kindOf(views []*view) features.Kind {
	var kinds []features.Kind
	for _, v := range views {
		kinds = append(kinds, v.kind)
	}
	return features.Join(kinds...)
}

func widthOf(views []*view) (width int) {
	for _, v := range views {
		width += v.width
	}
	return width
}

// training describes some rows of a view to package features.
func (d *data) training(v *view, rows []int) features.Rows {
	return features.Rows{X: v.x, Width: v.width, Index: rows, Classes: d.truth(rows), Names: d.classes, Values: pick(d.values, rows)}
}

// learn returns a view's features for every item, by weights from some rows.
func (d *data) learn(v *view, rows []int) *view {
	if !v.unlearnt {
		return v
	}
	shape := d.spec.Shape()
	learnt := &view{kind: v.kind, width: v.kind.Width(shape), learnt: v.kind.Learn(shape, d.training(v, rows))}
	learnt.x = make([]float32, len(d.items)*learnt.width)
	v.kind.NewProjector(shape, learnt.learnt).Project(learnt.x, v.x)
	return learnt
}

func (d *data) learnAll(views []*view, rows []int) []*view {
	learnt := make([]*view, len(views))
	for i, v := range views {
		learnt[i] = d.learn(v, rows)
	}
	return learnt
}

func (d *data) loadRecordings(ctx context.Context, opts Options, fixed bool) error {
	spec, err := d.plan(ctx, opts)
	if err != nil {
		return err
	}
	d.spec, d.takes = &spec, eval.NewTakes(d.set.Recordings)
	found, err := d.survey(ctx, opts)
	if err != nil {
		return err
	}
	if dead := found.deadChannels(spec.Names); dead != nil && d.choosesChannels(opts) {
		d.covariance, d.irreparable, d.warnings = nil, false, nil
		d.warnf("%s left out of the channels, for a fault in nearly every window", strings.Join(dead, ", "))
		opts.Pipeline.Names = slices.DeleteFunc(spec.Names, func(name string) bool { return slices.Contains(dead, name) })
		return d.loadRecordings(ctx, opts, fixed)
	}
	if err := found.explain(spec, d.set); err != nil {
		return err
	}
	optional := opts.Recipe.Features == ""
	if optional && !d.inTrials(found.items) {
		// Movement is cued. On lasting states its band only repeats the filter bank, and carries less well to new people.
		spec.Features = features.Join(slices.DeleteFunc(spec.Features.Split(), func(k features.Kind) bool { return k == features.Motor })...)
	}
	if fixed {
		d.views = []*view{{kind: spec.Features, width: spec.Width(), learnt: spec.Learnt}}
	} else if d.views, err = newViews(spec, len(found.items), optional); err != nil {
		return err
	}
	spec.Features = kindOf(d.views)
	width := widthOf(d.views)
	kept := thin(classesOf(found.items), cmp.Or(opts.MaxWindows, rowLimit(width, len(d.set.Classes))))
	if len(kept) > math.MaxInt/4/width {
		return errors.New("so many windows do not fit in memory; lower Options.MaxWindows")
	}
	d.items, d.values, d.leftOut = pick(found.items, kept), pick(found.values, kept), found.leftOut
	d.leftOut.Surplus += len(found.items) - len(kept)
	if err := d.keepClasses(); err != nil {
		return err
	}
	return d.extract(ctx, opts, fixed)
}

// choosesChannels reports whether nobody asked for the channels, and some can be picked by name.
func (d *data) choosesChannels(opts Options) bool {
	return opts.Pipeline.Names == nil && opts.Pipeline.Channels == 0 && d.set.Channels == nil &&
		!slices.ContainsFunc(d.set.Recordings, func(r dataset.Recording) bool { return r.Layout.Names == nil })
}

// inTrials reports whether the windows were cut at events, or a recording's classes take turns.
func (d *data) inTrials(windows []eval.Item) bool {
	return d.spec.Epoch != nil || d.set.Recordings[0].Precut ||
		slices.ContainsFunc(windows, func(w eval.Item) bool { return w.Trial >= fewestTurns })
}

// plan fills in the pipeline. Unless the recipe names the features, they are all
// the kinds that are worth a try.
func (d *data) plan(ctx context.Context, opts Options) (pipeline.Spec, error) {
	precut := 0
	if first := d.set.Recordings[0]; first.Precut {
		err := first.Play(ctx, func(c dataset.Chunk) error {
			precut += len(c.Samples) / first.Layout.Channels
			return nil
		})
		if err != nil {
			return pipeline.Spec{}, err
		}
	}
	spec := opts.Pipeline
	spec.Features = opts.Recipe.Features
	spec = spec.WithDefaults(Layout(d.set), precut)
	if opts.Recipe.Features != "" {
		return spec, spec.Validate()
	}
	trials := precut > 0 || spec.Epoch != nil
	var kinds []features.Kind
	for _, kind := range kindsToTry(spec, trials) {
		if spec.Features = kind; spec.Validate() == nil {
			kinds = append(kinds, kind)
		}
	}
	// Samples are what is left for a window that is too short, or has no rate.
	if kinds == nil || spec.Rate == 0 {
		kinds = append(kinds, features.Raw)
	}
	spec.Features = features.Join(kinds...)
	return spec, spec.Validate()
}

// kindsToTry lists the kinds that could say anything about such windows, those
// that are likeliest to matter first. A waveform means something only in trials,
// whose windows start at an event.
func kindsToTry(spec pipeline.Spec, trials bool) []features.Kind {
	var kinds []features.Kind
	if spec.Flicker != nil {
		kinds = append(kinds, features.CCA)
		if spec.Channels > 1 {
			kinds = append(kinds, features.SSVEP)
		}
		if trials {
			kinds = append(kinds, features.Phase)
		}
	} else if trials {
		kinds = append(kinds, features.Waveform, features.XDawn, features.Slow)
	}
	switch {
	case spec.Channels == 1:
		return append(kinds, features.Bands, features.EEG)
	case spec.Rate == 0:
		return append(kinds, features.Covariance)
	case spec.Epoch != nil:
		return append(kinds, features.FilterBank, features.Motor, features.Bands, features.EEG, features.Spatial)
	}
	return append(kinds, features.Bands, features.Pooled, features.FilterBank, features.Motor, features.EEG, features.Spatial)
}

// A kind that is wider than cheapWidth is tried without being asked for only if that
// costs no windows, and leaves a quarter of their room for what the kinds learn.
const cheapWidth = 2700

// newViews returns an empty view for each of the spec's kinds or, if they are
// optional, for those that so many windows can afford.
func newViews(spec pipeline.Spec, windows int, optional bool) ([]*view, error) {
	var all, affordable []*view
	for _, kind := range spec.Features.Split() {
		v := &view{kind: kind, width: kind.Measured(spec.Shape()), unlearnt: kind.Weights(spec.Shape()) > 0}
		all = append(all, v)
	}
	room := maxValues*3/4/max(windows, 1) - widthOf(slices.DeleteFunc(slices.Clone(all), func(v *view) bool { return v.width > cheapWidth }))
	for _, v := range all {
		if v.width <= cheapWidth {
			affordable = append(affordable, v)
		} else if v.width <= room && v.kind.Width(spec.Shape()) <= maxWidth/2 {
			affordable, room = append(affordable, v), room-v.width
		}
	}
	switch {
	case optional && affordable != nil:
		return affordable, nil
	case optional:
		all = []*view{slices.MinFunc(all, func(a, b *view) int { return a.width - b.width })}
	}
	// With fewer windows than this, nothing that wide can be learnt.
	const fewestWindows = 500
	if width := widthOf(all); rowLimit(width, 0) < min(windows, fewestWindows) || width > maxWidth {
		return nil, fmt.Errorf("%s features of %d channels are %d values a window, which is too many to train on; choose fewer Options.Channels or other Recipe.Features",
			kindOf(all), spec.Channels, width)
	}
	return all, nil
}

// Layout is the signal that a model fitted to a set takes by default: the
// channels of the first recording that names them, at the lowest rate of any.
func Layout(set *dataset.Set) dataset.Layout {
	var common dataset.Layout
	for _, r := range set.Recordings {
		if common.Channels == 0 || common.Names == nil && r.Layout.Names != nil {
			common.Channels, common.Names = r.Layout.Channels, r.Layout.Names
		}
		if common.Rate == 0 || r.Layout.Rate != 0 && r.Layout.Rate < common.Rate {
			common.Rate = r.Layout.Rate
		}
	}
	if set.Channels != nil {
		common.Channels, common.Names = len(set.Channels), set.Channels
	}
	return common
}
