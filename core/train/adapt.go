package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/model"
)

// An Adaptation reports on [Adapt]. Its Report describes the new model, even
// if the old one was kept.
type Adaptation struct {
	Report
	// Before scores the old model on the windows that Validation scores the new
	// one on. It is nil if validation was skipped.
	Before *eval.Report `json:"before,omitempty"`
	// Adapted is false if the old model was kept.
	Adapted bool `json:"adapted"`
}

// Adapt fits a trained model to new data, keeping its pipeline and scaler.
//
// With no head named, all of an MLP is trained further. With MLP or LinearSVM
// as the head, its hidden layers are frozen and a new last layer is trained in
// that way, for the new data's classes. An SVM is all head, and is fitted anew.
//
// Adapt returns old itself unless the new model is better on held-out data, or
// validation is skipped. Of opts.Recipe it uses only how to train.
func Adapt(ctx context.Context, old *model.Model, set *dataset.Set, head Kind, opts Options) (*model.Model, Adaptation, error) {
	a, err := newAdapter(ctx, old, set, head, opts)
	if err != nil {
		return nil, Adaptation{}, err
	}
	split, err := a.splitAll()
	if err != nil {
		return nil, Adaptation{}, err
	}
	if split != nil && seen(old, a.fingerprints) > 0 {
		a.warnf("the old model was trained on some of these data, so the comparison flatters it; give only new data")
	}
	results, err := a.crossValidate(ctx, "Adapting", split, func(rows []int, threads int, progress *meter) (*fitted, error) {
		f := &fitted{encoding: encoding{a.views, old.Transform}}
		return f, a.timed(ctx, f, threads, footprint(a.Recipe.Model, len(rows), old.Width()), func(threads int) (err error) {
			f.classifier, err = a.refit(ctx, a.newTrainingSet(f.encoding, rows, use{stops: a.Recipe.stops()}), threads, progress)
			return err
		})
	})
	if err != nil {
		return nil, Adaptation{}, err
	}
	adapted, report := results[0].Model, Adaptation{Report: results[0].Report, Adapted: true}
	if old.Columns != nil {
		adapted.Columns = old.Columns
	}
	if hasClasses(old, adapted.Classes) {
		adapted.Smoothing.Alarms = old.Smoothing.Alarms
	}
	adapted.TrainedOn = remember(old.TrainedOn, adapted.TrainedOn)
	if split != nil {
		report.Before = new(a.predictions(a.rows, split.Units, a.oldOutputs()).Report())
		if report.Adapted = a.better(report.Validation.Report, *report.Before); !report.Adapted {
			return old, report, nil
		}
	}
	return adapted, report, nil
}

type adapter struct {
	*trainer
	old  *model.Model
	head Kind
}

func newAdapter(ctx context.Context, old *model.Model, set *dataset.Set, head Kind, opts Options) (*adapter, error) {
	var err error
	if opts.Recipe, err = adaptedRecipe(old, head, opts.Recipe); err != nil {
		return nil, err
	}
	switch {
	case (old.Target == "") != (set.Target == ""):
		return nil, errors.New("a model of classes adapts to classes, and a regression to a target")
	case old.Pipeline == nil && set.Table == nil:
		return nil, errors.New("the model was trained on rows of a feature table, and these data are signals")
	case old.Pipeline != nil && set.Table != nil:
		return nil, errors.New("the model was trained on signals, and these data are rows of a feature table")
	case old.Pipeline == nil:
		set = new(*set)
		if set.Table, err = old.Align(set.Table); err != nil {
			return nil, err
		}
		opts.Recipe.Features = features.Raw
	default:
		opts.Pipeline, opts.Recipe.Features = *old.Pipeline, old.Pipeline.Features
		// A filter that the model lacks must not come back as a default.
		opts.Pipeline.Band = append([]float64{}, old.Pipeline.Band...)
		opts.Pipeline.Mains = append([]float64{}, old.Pipeline.Mains...)
	}
	t, err := newTrainer(ctx, set, opts, true)
	if err != nil {
		return nil, err
	}
	a := &adapter{t, old, head}
	return a, a.alignClasses()
}

// hasClasses reports whether a model's classes are these, in any order.
func hasClasses(m *model.Model, classes []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(classes)), slices.Sorted(slices.Values(m.Classes)))
}

// alignClasses puts the data's classes in the model's order. Other classes than
// the model's must be asked for, since its users would lose the old ones.
func (a *adapter) alignClasses() error {
	if a.regression() {
		return nil
	}
	if !hasClasses(a.old, a.classes) {
		if a.head == "" {
			return fmt.Errorf("the data's classes are %q and the model's are %q; match them with Options.Class, or give Options.Head for a model of the new ones",
				a.classes, a.old.Classes)
		}
		return nil
	}
	for _, row := range a.rows {
		a.items[row].Class = slices.Index(a.old.Classes, a.classes[a.items[row].Class])
	}
	a.classes = a.old.Classes
	return nil
}

// oldOutputs gives the old model's values, or its probabilities among the data's classes.
func (a *adapter) oldOutputs() []float32 {
	x, own := pickRows(a.views[0].x, a.views[0].width, a.rows), make([]float32, len(a.rows)*a.old.Classifier.Outputs())
	if a.regression() {
		a.old.NewRunner().Values(own, x)
		return own
	}
	a.old.NewRunner().Probabilities(own, x)
	var shared []float32
	for row := range slices.Chunk(own, len(a.old.Classes)) {
		start, sum := len(shared), float32(0)
		for _, name := range a.classes {
			var p float32
			if class := slices.Index(a.old.Classes, name); class >= 0 {
				p = row[class]
			}
			shared, sum = append(shared, p), sum+p
		}
		for i := start; i < len(shared); i++ {
			shared[i] /= sum
		}
		uniformIfOverflowed(shared[start:])
	}
	return shared
}

func (a *adapter) better(after, before eval.Report) bool {
	if a.regression() {
		return after.MAE < before.MAE
	}
	if a.Unbalanced {
		return after.Accuracy > before.Accuracy
	}
	return after.BalancedAccuracy > before.BalancedAccuracy
}
