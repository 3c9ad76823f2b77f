package train

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/svm"
)

const (
	// gateFolds leaves a third of the data to the accuracy gate.
	gateFolds = 3
	// calibrationValues bounds the features that calibration is given, at 32 MB.
	calibrationValues = 8 << 20
	// aimShare of the loss allowed is what a reduced SVM aims at, since the gate's
	// figure is noisy and the data to come will differ.
	aimShare = 0.2
)

// QuantizeOptions are the settings of [Quantize].
type QuantizeOptions struct {
	// MaxLoss is the accuracy that may be lost, as a fraction. Zero allows none.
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
	Vectors          int     `json:"vectors,omitempty"`
	Accuracy         float64 `json:"accuracy"`
	BalancedAccuracy float64 `json:"balanced_accuracy"`
}

// A Quantization is the result of [Quantize].
type Quantization struct {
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
func (q *Quantization) Loss() float64 { return q.Before.Accuracy - q.After.Accuracy }

// Quantize makes a model with int8 weights and, if it is an RBF SVM, fewer
// vectors. It calibrates on part of the set, which must hold all the model's
// classes, and scores both models on the rest. Losing too much accuracy is no
// error: see [Quantization.Passed].
func Quantize(ctx context.Context, old *model.Model, set *dataset.Set, opts QuantizeOptions) (*Quantization, error) {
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
func (o QuantizeOptions) Check(m *model.Model) error {
	switch m.Classifier.(type) {
	case *svm.RBF:
	case *mlp.Network, *svm.Linear:
		if o.MaxVectors != 0 || o.Float {
			return fmt.Errorf("--max-vectors and --float are for an svm-rbf model, and this is an %s", m.Kind())
		}
	default:
		return errors.New("the model is quantized already; start from its original")
	}
	return nil
}

type quantizer struct {
	*job
	opts   QuantizeOptions
	old    *model.Model
	report Quantization
	// calibration holds inputs of the classifier.
	calibration []float32
	// answers are the true classes of report.Rows, and oldLabels the old model's.
	answers, oldLabels []int
}

func newQuantizer(ctx context.Context, old *model.Model, set *dataset.Set, opts QuantizeOptions) (*quantizer, error) {
	// A class that is missing could be lost unseen, and the monitor would take it for drift.
	sameClasses := func(classes []string) error {
		if hasClasses(old, classes) {
			return nil
		}
		return fmt.Errorf("the data's classes are %q and the model's are %q; give some of each, or match them with --class", classes, old.Classes)
	}
	if err := sameClasses(set.Classes); err != nil {
		return nil, err
	}
	j, err := newJobFor(ctx, old, set, Options{Seed: opts.Seed, Progress: opts.Progress})
	if err != nil {
		return nil, err
	}
	if err := sameClasses(j.classes); err != nil {
		return nil, err
	}
	q := &quantizer{job: j, opts: opts, old: old}
	return q, q.holdOut()
}

// holdOut divides the windows between calibration and the gate.
func (q *quantizer) holdOut() error {
	split, err := eval.NewSplit(pick(q.items, q.rows), gateFolds, q.Seed)
	if scarce, ok := errors.AsType[eval.ScarceClassError](err); ok {
		return fmt.Errorf("class %q has too little data to be both calibrated on and scored; add more", q.classes[scarce.Class])
	} else if err != nil {
		return err
	}
	fold, features := split.Folds[0], q.views[0]
	rows := pick(q.rows, fold.Train)
	rows = pick(rows, thin(pick(q.items, rows), len(q.classes), calibrationValues/features.width))
	q.calibration = make([]float32, 0, len(rows)*features.width)
	for _, row := range rows {
		q.calibration = append(q.calibration, features.row(row)...)
	}
	q.old.Transform.NewMapper().Map(q.calibration, q.calibration)

	r := &q.report
	r.Rows = make([]float32, 0, len(fold.Test)*features.width)
	for _, row := range pick(q.rows, fold.Test) {
		r.Rows = append(r.Rows, features.row(row)...)
		q.answers = append(q.answers, slices.Index(q.old.Classes, q.classes[q.items[row].Class]))
	}
	units := slices.Compact(slices.Sorted(slices.Values(pick(split.Units, fold.Test))))
	r.Windows, r.Units, r.Split = len(fold.Test), len(units), unitKind(q.set, split.Kind)
	r.Before, q.oldLabels = q.score(q.old)
	return nil
}

func (q *quantizer) score(m *model.Model) (Footprint, []int) {
	probabilities := make([]float32, len(q.answers)*len(m.Classes))
	m.NewRunner().Probabilities(probabilities, q.report.Rows)
	var labels []int
	for row := range slices.Chunk(probabilities, len(m.Classes)) {
		settle(row)
		labels = append(labels, eval.Label(row))
	}
	scores := eval.Score(probabilities, q.answers, nil)
	f := Footprint{Kind: m.Kind(), WeightBytes: m.WeightBytes(), Accuracy: scores.Accuracy, BalancedAccuracy: scores.BalancedAccuracy}
	if machine, ok := m.Classifier.(interface{ SupportVectors() int }); ok {
		f.Vectors = machine.SupportVectors()
	}
	return f, labels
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
	after, labels := q.score(&m)
	if r.Model != nil && after.Accuracy <= r.After.Accuracy {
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
	opts := svm.ReduceOptions{MaxLoss: aimShare * q.opts.MaxLoss, LastResort: q.opts.MaxLoss, Seed: q.Seed}
	if q.Progress != nil {
		opts.Progress = func(vectors int) { q.Progress("Fitting fewer vectors", vectors, all) }
	}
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
	if lost := r.Before.BalancedAccuracy - r.After.BalancedAccuracy; r.Passed && lost > max(q.opts.MaxLoss, 2*r.Loss(), 0.01) {
		q.warnf("balanced accuracy fell by %.1f points, so a rare class bears the loss", 100*lost)
	}
	if _, float := m.Classifier.(*svm.RBF); float && r.Passed && !q.opts.Float {
		q.warnf("the vectors stay in float32, since int8 lost too much accuracy")
	}
	r.Warnings = q.warnings
	var before, after bytes.Buffer
	_, errBefore := q.old.WriteTo(&before)
	_, errAfter := m.WriteTo(&after)
	r.Before.FileBytes, r.After.FileBytes = before.Len(), after.Len()
	r.Seen = seen(m, q.prints)
	return errors.Join(errBefore, errAfter)
}
