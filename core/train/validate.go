package train

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A trainer fits classifiers to data.
type trainer struct {
	Options
	*data
	pool pool
}

func newTrainer(ctx context.Context, set *dataset.Set, opts Options, fixed bool) (*trainer, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	d, err := prepare(ctx, set, opts, fixed)
	return &trainer{opts, d, newPool(opts.Threads)}, err
}

// A procedure is all that is done to some rows to get a classifier from them.
// Validation repeats it in each fold.
type procedure func(rows []int, threads int, progress *meter) (*fitted, error)

// fitted is what a procedure gives.
type fitted struct {
	*classifier
	encoding
	// choice is empty if there was no search.
	choice  choice
	seconds float64
}

// A crossValidation follows one procedure through the folds and the final fit.
type crossValidation struct {
	final *fitted
	// outputs holds those of the labelled rows when they were held out, and recipes each fold's.
	outputs []float32
	recipes []Recipe
	// models holds each fold's, or nil if it was not kept.
	models []*model.Model
}

// splitAll returns the split of the labelled rows, or nil if validation is skipped.
func (t *trainer) splitAll() (split *eval.Split, err error) {
	if t.Folds != NoValidation {
		split, err = t.split(t.rows, t.Folds, t.Seed)
	}
	if scarce, ok := errors.AsType[eval.ScarceClassError](err); ok && t.regression() {
		return nil, errors.New("there are too few data to be both trained on and tested; add more, or skip validation with Options.Folds 0")
	} else if ok {
		return nil, fmt.Errorf("class %q has too little data to be both trained on and tested; add more, leave it out with Options.Class, or skip validation with Options.Folds 0",
			t.classes[scarce.Class])
	}
	t.warnAbout(split)
	return split, err
}

// crossValidate runs each procedure on every fold of a split, which may be nil, and on all the rows.
func (t *trainer) crossValidate(ctx context.Context, stage string, split *eval.Split, procedures ...procedure) ([]Result, error) {
	var folds []eval.Fold
	if split != nil {
		folds = split.Folds
	}
	runs := make([]crossValidation, len(procedures))
	for i := range runs {
		runs[i] = crossValidation{outputs: make([]float32, len(t.rows)*t.outputs()), recipes: make([]Recipe, len(folds))}
		runs[i].models = make([]*model.Model, len(folds))
	}
	// The final fit is one task among the folds, which keeps every core busy.
	tasks := len(runs) * (len(folds) + 1)
	atOnce := min(t.Threads, tasks)
	if t.borrows() {
		atOnce = 1
	}
	step := t.stage(stage, 100)
	err := each(ctx, atOnce, tasks, func(_, task int) (err error) {
		progress := &meter{step: step, share: 100 / float64(tasks)}
		defer progress.reach(1)
		p, f := task/(len(folds)+1), task%(len(folds)+1)-1
		if f < 0 {
			runs[p].final, err = procedures[p](t.rows, t.Threads/atOnce, progress)
			return err
		}
		made, err := procedures[p](pick(t.rows, folds[f].Train), t.Threads/atOnce, progress)
		if err != nil {
			return err
		}
		const batch = 256
		for tests := range slices.Chunk(folds[f].Test, batch) {
			scatter(runs[p].outputs, made.predict(made.inputs(pick(t.rows, tests))), tests)
		}
		runs[p].recipes[f] = made.recipe
		if t.spec != nil && t.spec.Channels > 1 && (f == 0 || made.size <= keptModelSize) {
			runs[p].models[f] = t.newModel(made)
		}
		return nil
	})
	results := make([]Result, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		results[i], err = t.conclude(ctx, runs[i], split)
	}
	return results, err
}

// conclude makes a model of the final fit, and tunes it on what was held out.
func (t *trainer) conclude(ctx context.Context, run crossValidation, split *eval.Split) (Result, error) {
	m, report := t.newModel(run.final), t.newReport(run.final)
	heldOut := &model.HeldOut{Predictions: run.final.choice.heldOut}
	if split != nil {
		heldOut.Predictions = t.predictions(t.rows, split.Units, run.outputs)
		heldOut.ModelOf = t.foldModelFinder(split, heldOut.Items, run.models)
	}
	if err := m.Tune(ctx, t.tuningSet(), heldOut, t.Threads); err != nil {
		return Result{}, err
	}
	if m.Baseline == nil {
		report.Warnings = append(report.Warnings, "there are too few data for the monitor's baseline, so drift will go unnoticed")
	}
	if split != nil {
		report.Validation = t.validation(split, heldOut.Predictions)
		report.Validation.Recipes = run.recipes
		m.Validation = report.Validation.stored()
	}
	return Result{m, report}, nil
}

func (t *trainer) newModel(f *fitted) *model.Model {
	m := &model.Model{
		Transform: f.transform, Classifier: f.Classifier, Classes: t.classes, Target: t.set.Target,
		TrainedOn: remember(nil, t.fingerprints),
	}
	if t.spec == nil {
		m.Columns = t.set.Table.Columns
		return m
	}
	m.Pipeline = new(*t.spec)
	m.Pipeline.Features, m.Pipeline.Learnt = kindOf(f.views), nil
	for _, v := range f.views {
		m.Pipeline.Learnt = append(m.Pipeline.Learnt, v.learnt...)
	}
	return m
}

// tuningSet is the set or, of a table, as many rows as the monitor can use.
func (d *data) tuningSet() *dataset.Set {
	if d.spec != nil {
		return d.set
	}
	const baselineRows = 6000
	v, rows := d.views[0], pick(d.rows, thin(d.truth(d.rows), baselineRows))
	sample := &dataset.Table{Width: v.width, X: pickRows(v.x, v.width, rows), Y: d.truth(rows), Values: pick(d.values, rows)}
	return &dataset.Set{Classes: d.classes, Target: d.set.Target, Table: sample}
}
