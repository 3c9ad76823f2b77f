package main

import (
	"cmp"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/train"
)

// signalFlags say how recordings become rows of features.
type signalFlags struct {
	Features  string       `group:"Signal" placeholder:"KIND" default:"auto" help:"Features: auto (the default), or one or more of eeg, bands, pooled, spatial, covariance, filter-bank, motor, waveform, slow, xdawn, cca, ssvep, phase and raw, joined by +."`
	Band      frequencies  `group:"Signal" placeholder:"LO,HI" help:"Pass band in Hz, or none. An edge of 0 is open."`
	Mains     frequencies  `group:"Signal" placeholder:"HZ" help:"Mains frequency to notch: 50, 60 or none. By default both."`
	Reference string       `group:"Signal" placeholder:"NAME" help:"Subtract a channel, or the average, from all."`
	Window    signalLength `group:"Signal" placeholder:"LENGTH" help:"Window, in samples or as a duration (default 2s)."`
	Hop       signalLength `group:"Signal" placeholder:"LENGTH" help:"Step between windows (default half a window)."`
	Locked    bool         `group:"Signal" help:"Make the epoch one window, and decide once for every marker. Implied by an epoch no longer than the window."`
	Flicker   frequencies  `group:"Signal" placeholder:"HZ,..." help:"The frequencies of an SSVEP task. A class named by one is that frequency."`
	Context   int          `group:"Signal" placeholder:"N" help:"Add to each window's features their mean over it and the N windows before."`
}

// trainFlags are the flags of the commands that fit a new model.
type trainFlags struct {
	signalFlags
	Scale bool `group:"Signal" default:"true" negatable:"" help:"Standardise the features (the default)."`

	Model      string       `group:"Classifier" placeholder:"KIND" default:"auto" enum:"auto,mlp,svm-linear,svm-rbf" help:"Classifier: mlp, svm-linear, svm-rbf or auto (the default)."`
	Hidden     hiddenLayers `group:"Classifier" placeholder:"N,..." help:"Widths of the MLP's hidden layers, or pca."`
	Activation *string      `group:"Classifier" placeholder:"NAME" enum:"relu,leaky-relu,sigmoid,tanh" help:"relu, leaky-relu, sigmoid or tanh."`
	Alpha      *float64     `group:"Classifier" placeholder:"X" help:"Slope of leaky-relu below zero, from 0 to 1."`
	Gamma      positive     `group:"Classifier" placeholder:"X" help:"Gamma of the RBF kernel."`

	fitFlags
}

// fitFlags are the training flags that also apply to a model that exists.
type fitFlags struct {
	C         positive `group:"Classifier" placeholder:"X" name:"c" help:"Penalty of an SVM."`
	Loss      *string  `group:"Classifier" placeholder:"NAME" enum:"cross-entropy,hinge,mse" help:"cross-entropy (the default), hinge or mse."`
	L2        *float64 `group:"Classifier" placeholder:"X" name:"l2" help:"Penalty on the MLP's squared weights."`
	Optimizer *string  `group:"Classifier" placeholder:"NAME" enum:"adam,sgd" help:"adam (the default) or sgd."`
	LR        positive `group:"Classifier" placeholder:"X" name:"lr" help:"Learning rate."`
	LRDecay   *float64 `group:"Classifier" placeholder:"X" name:"lr-decay" help:"Divide the rate by 1 + X times the epochs done."`
	Momentum  *float64 `group:"Classifier" placeholder:"X" help:"Momentum of sgd (default 0.9)."`
	Epochs    quantity `group:"Classifier" placeholder:"N" help:"Train for exactly so many epochs. By default training stops early."`
	Batch     quantity `group:"Classifier" placeholder:"N" help:"Rows in a step."`

	Folds      int      `group:"Training" placeholder:"N" default:"5" help:"Folds of validation (default 5); 0 skips it."`
	Balance    bool     `group:"Training" default:"true" negatable:"" help:"Weigh all classes alike, however rare (the default)."`
	MaxWindows quantity `group:"Training" placeholder:"N" help:"Most windows to hold. By default, what fits a 512 MB board."`
	Seed       uint64   `group:"Training" placeholder:"N" help:"Seed for the folds and the first weights."`
	Threads    int      `group:"Training" placeholder:"N" help:"Most cores to use (default all). It does not change the model."`
}

// check finds the faults that need no data to be seen.
func (f *signalFlags) check() error {
	switch {
	case len(f.Band) != 0 && len(f.Band) != 2:
		return usagef("--band takes two frequencies, such as 1,40")
	case len(f.Band) == 2 && f.Band[1] != 0 && f.Band[0] >= f.Band[1]:
		return usagef("--band must run from low to high")
	case f.Context < 0:
		return usagef("--context cannot be negative")
	case f.featureKind() != "" && f.featureKind().Check() != nil:
		return usagef("--features: %v", f.featureKind().Check())
	}
	return nil
}

func (f *trainFlags) check() error {
	if f.Alpha != nil && !(*f.Alpha >= 0 && *f.Alpha <= 1) {
		return usagef("--alpha must be from 0 to 1")
	}
	if err := f.recipe().Validate(); err != nil {
		return usageError{err}
	}
	return cmp.Or(f.signalFlags.check(), f.fitFlags.check())
}

func (f *fitFlags) check() error {
	switch {
	case f.Folds < 0 || f.Folds == 1:
		return usagef("--folds must be 2 or more, or 0 to skip validation")
	case f.Threads < 0:
		return usagef("--threads cannot be negative")
	case f.L2 != nil && !(*f.L2 >= 0), f.LRDecay != nil && !(*f.LRDecay >= 0):
		return usagef("--l2 and --lr-decay cannot be negative")
	case f.Momentum != nil && !(*f.Momentum >= 0 && *f.Momentum < 1):
		return usagef("--momentum must be at least 0 and under 1")
	}
	return nil
}

func (f *fitFlags) recipe() train.Recipe {
	return train.Recipe{
		C: float64(f.C), Loss: mlp.Loss(*cmp.Or(f.Loss, new(""))), L2: f.L2,
		Optimizer: mlp.Optimizer(*cmp.Or(f.Optimizer, new(""))), Rate: float64(f.LR), Decay: f.LRDecay, Momentum: f.Momentum,
		Epochs: int(f.Epochs), Batch: int(f.Batch),
	}
}

func (f *trainFlags) recipe() train.Recipe {
	r := f.fitFlags.recipe()
	r.Model, r.Features = train.Kind(strings.TrimPrefix(f.Model, "auto")), f.featureKind()
	r.Hidden, r.HiddenPCA = f.Hidden.widths, f.Hidden.pca
	r.Activation, r.Alpha, r.Gamma = mlp.Activation(*cmp.Or(f.Activation, new(""))), f.Alpha, float64(f.Gamma)
	return r
}

func (f *fitFlags) options(progress *console.Progress) train.Options {
	spareMemory()
	return train.Options{
		Recipe: f.recipe(), Unbalanced: !f.Balance, MaxWindows: int(f.MaxWindows),
		Folds: cmp.Or(f.Folds, train.NoValidation), Seed: f.Seed, Threads: f.Threads,
		Progress: progress.Set, Now: time.Now,
	}
}

// options are for fitting a model of the given rate, or of the set's own if that is 0.
func (f *trainFlags) options(set *dataset.Set, rate float64, progress *console.Progress) (opts train.Options, err error) {
	opts = f.fitFlags.options(progress)
	opts.Recipe, opts.Unscaled, opts.Overwrite = f.recipe(), !f.Scale, true
	opts.Pipeline, err = f.spec(set, rate)
	return opts, err
}

// spec holds what was given, and leaves the rest to its defaults.
func (f *signalFlags) spec(set *dataset.Set, rate float64) (pipeline.Spec, error) {
	if set.Table != nil && (f.filtersOrWindows() || f.Flicker != nil || f.Context != 0) {
		return pipeline.Spec{}, errors.New("these data are rows of features, which take no --window, --hop, --band, --mains, --reference, --flicker or --context")
	}
	rate = cmp.Or(rate, train.Layout(set).Rate)
	spec := pipeline.Spec{
		Rate: rate, Band: f.Band, Mains: f.Mains, Reference: f.Reference,
		Window: f.Window.at(rate), Hop: f.Hop.at(rate), Features: f.featureKind(), Context: f.Context,
	}
	if len(f.Flicker) > 0 {
		spec.Flicker = f.Flicker
	}
	var epoch dataset.Epoch
	for _, r := range set.Recordings {
		epoch = cmp.Or(epoch, r.Epoch)
	}
	return spec, f.lock(&spec, epoch)
}

// filtersOrWindows reports whether any flag says how to filter or cut the signal.
func (f *signalFlags) filtersOrWindows() bool {
	return f.Band != nil || f.Mains != nil || f.Reference != "" || f.Window != signalLength{} || f.Hop != signalLength{}
}

// lock makes the epoch the spec's one window, if that is asked for or implied.
func (f *signalFlags) lock(spec *pipeline.Spec, epoch dataset.Epoch) error {
	frames := int(math.Round((epoch.End - epoch.Start) * spec.Rate))
	window := cmp.Or(spec.Window, int(math.Round(pipeline.DefaultWindowSeconds*spec.Rate)))
	switch {
	case f.Locked && frames == 0:
		return usagef("--locked needs --epoch START,END, and data whose labels are markers")
	case f.Locked && spec.Window != 0 && spec.Window < frames:
		return usagef("--locked makes the whole epoch one window, so it takes no shorter --window")
	case f.Locked || frames > 0 && frames <= window:
		spec.Epoch, spec.Window, spec.Hop = &epoch, frames, frames
	}
	return nil
}

func (f *signalFlags) featureKind() features.Kind {
	return features.Kind(strings.ReplaceAll(strings.TrimPrefix(f.Features, "auto"), ",", "+"))
}
