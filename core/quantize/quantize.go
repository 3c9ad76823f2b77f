// Package quantize makes a trained model smaller: it rounds the weights to int8,
// gives an RBF SVM fewer vectors, and checks what that loses on held-out data.
package quantize

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
	"github.com/spindle-eeg/spindle/core/train"
)

const (
	// gateFolds leaves a third of the data to the accuracy gate.
	gateFolds = 3
	// aimShare of the loss allowed is what a reduced SVM aims at, since the gate's
	// figure is noisy and the data to come will differ.
	aimShare = 0.2
)

// Options are the settings of [Quantize].
type Options struct {
	// MaxLoss is the accuracy that may be lost, as a fraction. Zero allows none.
	// A regression's accuracy is its R².
	MaxLoss float64
	// MaxVectors is how many vectors an RBF SVM may keep. By default it keeps as
	// few as MaxLoss safely allows.
	MaxVectors int
	// Float gives an RBF SVM fewer vectors, and leaves them in float32.
	Float bool
	Seed  uint64
	// Progress, if set, is called from one goroutine at a time.
	Progress func(stage string, done, total int)
}

// A Footprint describes a model on one side of [Quantize].
type Footprint struct {
	Kind        string `json:"kind"`
	WeightBytes int    `json:"weight_bytes"`
	FileBytes   int    `json:"file_bytes"`
	// Vectors counts an RBF SVM's.
	Vectors int `json:"vectors,omitempty"`
	// A classifier has Accuracies, and a regression a Fit.
	*Accuracies
	*Fit
}

// A Fit scores a regression. R2 is the share of the target's variance that it explains.
type Fit struct {
	R2  float64 `json:"r2"`
	MAE float64 `json:"mae"`
}

// score is what the gate judges by.
func (f Footprint) score() float64 {
	if f.Fit != nil {
		return f.R2
	}
	return f.Accuracy
}

// Accuracies score a classifier.
type Accuracies struct {
	Accuracy         float64 `json:"accuracy"`
	BalancedAccuracy float64 `json:"balanced_accuracy"`
}

// A Result is the result of [Quantize].
type Result struct {
	// Model has a baseline fitted to the set. It has no Validation, since that was
	// measured on other weights.
	Model *model.Model
	// Passed is set if no more accuracy was lost than allowed.
	Passed bool

	Before, After Footprint
	// Windows counts the windows or rows that were scored, and Changed those whose
	// label differs. They make up Units of the kind Split, none used in calibration.
	Windows, Changed, Units int
	Split                   eval.Kind
	// Seen counts the recordings or files that the model is known to have trained on.
	Seen int
	// Rows holds the features of the windows that were scored, to time models on.
	Rows     []float32
	Warnings []string
}

// Loss is the accuracy lost, as a fraction.
func (q *Result) Loss() float64 { return q.Before.score() - q.After.score() }

// Quantize makes a model with int8 weights and, if it is an RBF SVM, fewer
// vectors. It calibrates on part of the set, which must hold all the model's
// classes, and scores both models on the rest. Losing too much accuracy is no
// error: see [Result.Passed].
func Quantize(ctx context.Context, old *model.Model, set *dataset.Set, opts Options) (*Result, error) {
	if err := opts.Check(old); err != nil {
		return nil, err
	}
	q, err := newQuantizer(ctx, old, set, opts)
	if err != nil {
		return nil, err
	}
	if err := q.shrink(ctx); err != nil {
		return nil, err
	}
	if err := q.finish(ctx); err != nil {
		return nil, err
	}
	return &q.report, nil
}

// Check finds the reasons not to quantize a model that need no data to be seen.
func (o Options) Check(m *model.Model) error {
	switch m.Classifier.(type) {
	case *svm.RBF:
	case *mlp.Network, *svm.Linear:
		if o.MaxVectors != 0 || o.Float {
			return fmt.Errorf("Options.MaxVectors and Options.Float are for an svm-rbf model, and this is an %s", m.Kind())
		}
	default:
		return errors.New("the model is quantized already; start from its original")
	}
	return nil
}

type quantizer struct {
	opts   Options
	old    *model.Model
	set    *dataset.Set
	report Result
	// calibration holds inputs of the classifier.
	calibration []float32
	gate        gate
	// oldLabels are the old model's at the gate.
	oldLabels []int
}

func newQuantizer(ctx context.Context, old *model.Model, set *dataset.Set, opts Options) (*quantizer, error) {
	switch {
	case old.Target != "" && set.Target == "":
		return nil, fmt.Errorf("the model estimates %q, and the data have no such values", old.Target)
	case !slices.Equal(slices.Sorted(slices.Values(set.Classes)), slices.Sorted(slices.Values(old.Classes))):
		// A class that is missing could be lost unseen, and the monitor would take it for drift.
		return nil, fmt.Errorf("the data's classes are %q and the model's are %q; give some of each, or match them with Options.Class", set.Classes, old.Classes)
	case old.Pipeline != nil && set.Table != nil:
		return nil, errors.New("the model was trained on signals, and these data are rows of a feature table")
	case opts.Progress == nil:
		opts.Progress = func(string, int, int) {}
	}
	reading := -1
	s, err := takeSample(ctx, old, set, func(done, total int) {
		if done != reading && total > 0 {
			reading = done
			opts.Progress("Taking features", done, total)
		}
	})
	if err != nil {
		return nil, err
	}
	if old.Target != "" && slices.Min(s.targets) == slices.Max(s.targets) {
		return nil, errors.New("the target never varies in these data, so they cannot show what is lost")
	}
	q := &quantizer{opts: opts, old: old, set: set}
	return q, q.holdOut(s)
}

// holdOut divides the windows between calibration and the gate.
func (q *quantizer) holdOut(s *sample) error {
	split, err := eval.NewSplit(s.items, gateFolds, q.opts.Seed)
	if scarce, ok := errors.AsType[eval.ScarceClassError](err); ok && q.old.Target == "" {
		return fmt.Errorf("class %q has too little data to be both calibrated on and scored; add more", q.old.Classes[scarce.Class])
	} else if ok {
		return errors.New("the data are too few to be both calibrated on and scored; add more")
	} else if err != nil {
		return err
	}
	fold, r := split.Folds[0], &q.report
	q.gate = gate{s, fold.Test, s.pick(fold.Test)}
	mapper, inputs := q.old.Transform.NewMapper(), q.old.Classifier.Inputs()
	q.calibration = make([]float32, len(fold.Train)*inputs)
	for i, row := range fold.Train {
		mapper.Map(q.calibration[i*inputs:][:inputs], s.row(row))
	}
	s.rows = nil

	units := map[int]bool{}
	for _, row := range fold.Test {
		units[split.Units[row]] = true
	}
	r.Rows, r.Windows, r.Units, r.Split = q.gate.rows, len(fold.Test), len(units), split.Kind
	// A window that someone else cut is a row of their file.
	if r.Split == eval.ByRecording && len(q.set.Recordings) > 0 && q.set.Recordings[0].Precut {
		r.Split = eval.ByRow
	}
	r.Before, q.oldLabels = q.gate.score(q.old)
	return nil
}

func (q *quantizer) warnf(format string, args ...any) {
	q.report.Warnings = append(q.report.Warnings, fmt.Sprintf(format, args...))
}

// judge puts a classifier in the old one's place, and through the gate. Of several
// that fail, the report keeps the most accurate.
func (q *quantizer) judge(c model.Classifier, err error) error {
	if err != nil {
		return err
	}
	m := *q.old
	m.Classifier, m.Baseline, m.Validation = c, nil, nil
	r := &q.report
	after, labels := q.gate.score(&m)
	if r.Model != nil && after.score() <= r.After.score() {
		return nil
	}
	r.Model, r.After, r.Changed = &m, after, 0
	for i, label := range labels {
		if label != q.oldLabels[i] {
			r.Changed++
		}
	}
	const rounding = 1e-9
	r.Passed = r.Loss() <= q.opts.MaxLoss+rounding
	return nil
}

func (q *quantizer) shrink(ctx context.Context) error {
	switch c := q.old.Classifier.(type) {
	case *mlp.Network:
		return q.judge(c.Quantize(q.calibration))
	case *svm.Linear:
		return q.judge(c.Quantize(q.calibration))
	}
	return q.reduce(ctx, q.old.Classifier.(*svm.RBF))
}

// reduce lets svm.Reduce choose a size from the calibration rows. Should the gate
// refuse that, larger ones are tried.
func (q *quantizer) reduce(ctx context.Context, machine *svm.RBF) error {
	all := machine.SupportVectors()
	opts := svm.ReduceOptions{MaxLoss: aimShare * q.opts.MaxLoss, LastResort: q.opts.MaxLoss, Seed: q.opts.Seed}
	opts.Progress = func(vectors int) { q.opts.Progress("Fitting fewer vectors", vectors, all) }
	for sizes := []int{q.opts.MaxVectors}; len(sizes) > 0 && !q.report.Passed; {
		opts.Vectors, sizes = sizes[0], sizes[1:]
		small, err := svm.Reduce(ctx, machine, q.calibration, opts)
		if err == nil {
			err = q.judgeVectors(small, small != machine)
		}
		if err != nil {
			return err
		}
		if opts.Vectors == 0 {
			sizes = otherSizes(small.SupportVectors(), all, machine.Outputs())
		}
	}
	return nil
}

// otherSizes lists what to try after a first size. If all the vectors are too
// coarse in int8, that leaves most of them, which may stay in float32.
func otherSizes(first, all, classes int) (sizes []int) {
	most := max(all*3/4, classes)
	if first == all {
		return []int{max(all/2, classes), most}
	}
	for size := 2 * first; 2*size <= all; size *= 2 {
		sizes = append(sizes, size)
	}
	return append(sizes, all, most)
}

// judgeVectors tries int8 first. If rounding costs too much, as it can with a narrow
// kernel, a reduced set is worth having without it.
func (q *quantizer) judgeVectors(small *svm.RBF, reduced bool) error {
	if !q.opts.Float {
		if err := q.judge(small.Quantize()); err != nil || q.report.Passed || !reduced {
			return err
		}
	}
	return q.judge(small, nil)
}

// finish gives the model its baseline, and completes the report.
func (q *quantizer) finish(ctx context.Context) error {
	r, m := &q.report, q.report.Model
	if err := m.FitBaseline(ctx, q.set, runtime.GOMAXPROCS(0)); err != nil {
		return err
	}
	if m.Baseline == nil {
		q.warnf("the data are too few for the monitor's baseline, so the new model will not notice drift")
	}
	if m.Target == "" && r.Passed {
		if lost := r.Before.BalancedAccuracy - r.After.BalancedAccuracy; lost > max(q.opts.MaxLoss, 2*r.Loss(), 0.01) {
			q.warnf("balanced accuracy fell by %.1f points, so a rare class bears the loss", 100*lost)
		}
	}
	if _, float := m.Classifier.(*svm.RBF); float && r.Passed && !q.opts.Float {
		q.warnf("the vectors stay in float32, since int8 lost too much accuracy")
	}
	before, errBefore := q.old.WriteTo(io.Discard)
	after, errAfter := m.WriteTo(io.Discard)
	r.Before.FileBytes, r.After.FileBytes = int(before), int(after)
	var err error
	r.Seen, err = train.Seen(ctx, m, q.set)
	return errors.Join(errBefore, errAfter, err)
}
