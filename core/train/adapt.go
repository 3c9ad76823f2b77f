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
	Before *eval.Scores `json:"before,omitempty"`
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
	split, folds, err := a.folds()
	if err != nil {
		return nil, Adaptation{}, err
	}
	if split != nil && seen(old, a.prints) > 0 {
		a.warnf("the old model was trained on some of these data, so the comparison flatters it; give only new data")
	}
	c := a.newCourse(len(folds))
	step := a.stage("Adapting", 100)
	err = each(ctx, a.pool.threads, len(folds), func(_, f int) error {
		progress := &meter{step: step, share: 100 / float64(len(folds))}
		defer progress.reach(1)
		return a.fitFold(ctx, c, candidate{a.Recipe, a.views[0]}, folds, f, a.pool.threads/len(folds), func(threads int) (*lesson, *fitted, error) {
			l := a.lessonWith(old.Transform, a.views[0], folds[f].Train, use{stops: a.Recipe.stops()})
			fit, err := a.refit(ctx, l, threads, progress)
			return l, fit, err
		})
	})
	if err != nil {
		return nil, Adaptation{}, err
	}
	result := a.conclude(c, split)
	if old.Columns != nil {
		result.Model.Columns = old.Columns
	}
	result.Model.TrainedOn = remember(old.TrainedOn, result.Model.TrainedOn)
	report := Adaptation{Report: result.Report, Adapted: true}
	if split != nil {
		report.Before = &a.validation(split, a.oldProbabilities()).Scores
		if report.Adapted = a.better(report.Validation.Scores, *report.Before); !report.Adapted {
			return old, report, nil
		}
	}
	return result.Model, report, nil
}

type adapter struct {
	*job
	old  *model.Model
	head Kind
}

func newAdapter(ctx context.Context, old *model.Model, set *dataset.Set, head Kind, opts Options) (*adapter, error) {
	var err error
	if opts.Recipe, err = adaptedRecipe(old, head, opts.Recipe); err != nil {
		return nil, err
	}
	j, err := newJobFor(ctx, old, set, opts)
	if err != nil {
		return nil, err
	}
	a := &adapter{j, old, head}
	return a, a.alignClasses()
}

// newJobFor makes a set ready for a model that exists: its one view is of that model's features.
func newJobFor(ctx context.Context, old *model.Model, set *dataset.Set, opts Options) (*job, error) {
	switch {
	case old.Pipeline == nil && set.Table == nil:
		return nil, errors.New("the model was trained on rows of a feature table, and these data are signals")
	case old.Pipeline != nil && set.Table != nil:
		return nil, errors.New("the model was trained on signals, and these data are rows of a feature table")
	case old.Pipeline == nil:
		table, err := old.Align(set.Table)
		if err != nil {
			return nil, err
		}
		set = &dataset.Set{Classes: set.Classes, Table: table}
		opts.Recipe.Features = features.Raw
	default:
		opts.Pipeline, opts.Recipe.Features = *old.Pipeline, old.Pipeline.Features
		// A filter that the model lacks must not come back as a default.
		opts.Pipeline.Band = append([]float64{}, old.Pipeline.Band...)
		opts.Pipeline.Mains = append([]float64{}, old.Pipeline.Mains...)
	}
	return newJob(ctx, set, opts)
}

// hasClasses reports whether a model's classes are these, in any order.
func hasClasses(m *model.Model, classes []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(classes)), slices.Sorted(slices.Values(m.Classes)))
}

// alignClasses puts the data's classes in the model's order. Other classes than
// the model's must be asked for, since its users would lose the old ones.
func (a *adapter) alignClasses() error {
	if !hasClasses(a.old, a.classes) {
		if a.head == "" {
			return fmt.Errorf("the data's classes are %q and the model's are %q; match them with --class, or give --head for a model of the new ones",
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

// oldProbabilities gives the old model's probabilities among the data's classes.
func (a *adapter) oldProbabilities() []float32 {
	own := make([]float32, len(a.items)*len(a.old.Classes))
	a.old.NewRunner().Probabilities(own, a.views[0].x)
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
		settle(shared[start:])
	}
	return shared
}

func (a *adapter) better(after, before eval.Scores) bool {
	if a.Unbalanced {
		return after.Accuracy > before.Accuracy
	}
	return after.BalancedAccuracy > before.BalancedAccuracy
}
