package train

import (
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// Fit trains a model on all of a set's labelled data, and validates the way in
// which it did so.
func Fit(ctx context.Context, set *dataset.Set, opts Options) (*model.Model, Report, error) {
	if err := opts.Recipe.Validate(); err != nil {
		return nil, Report{}, err
	}
	results, err := fitEach(ctx, set, opts, []Recipe{opts.Recipe})
	if err != nil {
		return nil, Report{}, err
	}
	return results[0].Model, results[0].Report, nil
}

// A Result is a model with its report.
type Result struct {
	Model  *model.Model
	Report Report
}

// Compare fits each kind of classifier, on the same folds. A setting applies to
// the kinds that have it, and the recipe's own kind is ignored.
func Compare(ctx context.Context, set *dataset.Set, opts Options) ([]Result, error) {
	opts.Recipe.Model = ""
	if err := opts.Recipe.Validate(); err != nil {
		return nil, err
	}
	recipes := []Recipe{opts.Recipe, opts.Recipe, opts.Recipe}
	recipes[0].Model, recipes[1].Model, recipes[2].Model = MLP, LinearSVM, RBFSVM
	return fitEach(ctx, set, opts, recipes)
}

// A course is one recipe's way through the folds and the final fit.
type course struct {
	Result
	candidates []candidate
	// heldOut has each item's probabilities, and chosen each fold's recipe.
	heldOut     []float32
	chosen      []Recipe
	unconverged bool
}

func fitEach(ctx context.Context, set *dataset.Set, opts Options, recipes []Recipe) ([]Result, error) {
	j, err := newJob(ctx, set, opts)
	if err != nil {
		return nil, err
	}
	var split *eval.Split
	folds := []eval.Fold{{Train: j.rows}}
	if j.Folds != NoValidation {
		if split, err = j.split(j.rows, j.Folds); err != nil {
			return nil, err
		}
		folds = append(folds, split.Folds...)
	}
	j.warnAboutData(split)
	courses := make([]course, len(recipes))
	for i, r := range recipes {
		courses[i] = course{candidates: j.candidates(r), heldOut: make([]float32, len(j.items)*len(j.classes)), chosen: make([]Recipe, len(folds))}
	}
	// The final fit is one task among the folds, which keeps every core busy.
	tasks := len(courses) * len(folds)
	step := j.stage("Training", 100)
	err = each(ctx, j.pool.threads, tasks, func(_, task int) error {
		return j.runFold(ctx, &courses[task/len(folds)], task%len(folds), folds, tasks, step)
	})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(courses))
	for i := range courses {
		results[i] = j.conclude(&courses[i], split)
	}
	return results, nil
}

// runFold searches and fits on one fold. Fold 0 has all the rows and tests none.
func (j *job) runFold(ctx context.Context, c *course, f int, folds []eval.Fold, tasks int, step func(float64)) error {
	fold := folds[f]
	searching, fitting := &meter{step: step}, &meter{step: step, share: 100 / float64(tasks)}
	if len(c.candidates) > 1 {
		searching.share, fitting.share = fitting.share/2, fitting.share/2
	}
	best, trials, err := j.search(ctx, c.candidates, fold.Train, searching)
	if err != nil {
		return err
	}
	searching.reach(1)
	defer fitting.reach(1)
	err = j.pool.run(ctx, j.pool.threads/tasks, len(j.rows)*best.view.width, func(threads int) error {
		start := j.Now()
		l, err := j.newLesson(best.view, fold.Train, best.stops())
		if err != nil {
			return err
		}
		fit, err := l.learn(ctx, best.Recipe, threads, fitting)
		if err != nil {
			return err
		}
		if c.chosen[f] = fit.recipe; f > 0 {
			l.test(c.heldOut, fit, best.view, fold.Test)
			return nil
		}
		seconds := j.Now().Sub(start).Seconds()
		c.Result, c.unconverged = j.result(l, fit, best.view), fit.unconverged
		c.Report.FitSeconds, c.Report.Search = seconds, trials
		return nil
	})
	if err != nil || f > 0 {
		return err
	}
	return j.pool.run(ctx, 1, 0, func(int) error { return j.finish(ctx, c.Model) })
}

// test writes some rows' probabilities in their places among all the items'.
func (l *lesson) test(all []float32, f *fitted, v *view, rows []int) {
	const batch = 256
	for rows := range slices.Chunk(rows, batch) {
		probabilities := l.predict(f, l.inputs(v, rows))
		for i, row := range rows {
			copy(all[row*l.classes:], settle(probabilities[i*l.classes:][:l.classes]))
		}
	}
}

func (j *job) result(l *lesson, f *fitted, v *view) Result {
	report := Report{
		Classes: j.classes, Counts: classCounts(pick(j.items, j.rows), len(j.classes)), LeftOut: j.leftOut,
		Recipe: f.recipe, Parameters: f.size, Epochs: f.epochs, Warnings: slices.Clone(j.warnings),
	}
	if j.KeepInputs {
		report.Inputs = &l.Table
	}
	return Result{&model.Model{Pipeline: v.spec, Transform: l.transform, Classifier: f.classifier, Classes: j.classes}, report}
}

func (j *job) conclude(c *course, split *eval.Split) Result {
	if c.unconverged {
		c.Report.Warnings = append(c.Report.Warnings, "the SVM did not converge; it is usable, but a smaller --c may do better")
	}
	if c.Model.Baseline == nil {
		c.Report.Warnings = append(c.Report.Warnings, "there are too few data for the monitor's baseline, so drift will go unnoticed")
	}
	if split != nil {
		c.Report.Validation = j.validation(split, c.heldOut)
		c.Report.Validation.Recipes = c.chosen[1:]
		c.Model.Validation = c.Report.Validation.stored()
	}
	return c.Result
}

// finish gives a model its monitor's baseline and the fingerprints of its data.
func (j *job) finish(ctx context.Context, m *model.Model) error {
	prints, err := fingerprints(ctx, j.set, m.Pipeline)
	if err != nil {
		return err
	}
	m.TrainedOn = remember(m.TrainedOn, prints)
	if j.set.Table == nil {
		return m.FitBaseline(ctx, j.set)
	}
	// A baseline needs no more rows than a search does.
	rows := pick(j.rows, thin(pick(j.items, j.rows), len(j.classes), searchRows))
	sample := &dataset.Table{Width: j.set.Table.Width, Y: j.truth(rows), X: make([]float32, 0, len(rows)*j.set.Table.Width)}
	for _, row := range rows {
		sample.X = append(sample.X, j.set.Table.Row(row)...)
	}
	return m.FitBaseline(ctx, &dataset.Set{Classes: j.classes, Table: sample})
}
