package train

import (
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A course is one model's way through the folds and the final fit.
type course struct {
	Result
	// heldOut has each item's probabilities, and chosen each fold's recipe.
	heldOut     []float32
	chosen      []Recipe
	trials      []Trial
	unconverged bool
}

func (j *job) newCourse(folds int) *course {
	return &course{heldOut: make([]float32, len(j.items)*len(j.classes)), chosen: make([]Recipe, folds)}
}

// folds lists the final fit, which has all the rows and tests none, and then
// the folds of the split, which is nil if validation is skipped.
func (j *job) folds() (split *eval.Split, folds []eval.Fold, err error) {
	folds = []eval.Fold{{Train: j.rows}}
	if j.Folds != NoValidation {
		if split, err = j.split(j.rows, j.Folds); err != nil {
			return nil, nil, err
		}
		folds = append(folds, split.Folds...)
	}
	j.warnAboutData(split)
	return split, folds, nil
}

// fitFold calls fit when there is room, and then tests its classifier or, for
// fold 0, makes a model of it.
func (j *job) fitFold(ctx context.Context, c *course, chosen candidate, folds []eval.Fold, f, threads int,
	fit func(threads int) (*lesson, *fitted, error),
) error {
	v := chosen.view
	err := j.pool.run(ctx, threads, footprint(chosen.Model, len(folds[f].Train), v.width), func(threads int) error {
		start := j.Now()
		l, made, err := fit(threads)
		if err != nil {
			return err
		}
		seconds := j.Now().Sub(start).Seconds()
		if c.chosen[f] = made.recipe; f > 0 {
			l.test(c.heldOut, made, v, folds[f].Test)
			return nil
		}
		c.Result, c.unconverged = j.result(l, made, v), made.unconverged
		c.Report.FitSeconds = seconds
		return nil
	})
	if err != nil || f > 0 {
		return err
	}
	return j.pool.run(ctx, threads, 0, func(threads int) error { return j.finish(ctx, c.Model, threads) })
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
	m := &model.Model{Pipeline: v.spec, Transform: l.transform, Classifier: f.classifier, Classes: j.classes}
	if j.set.Table != nil {
		m.Columns = j.set.Table.Columns
	}
	return Result{m, report}
}

func (j *job) conclude(c *course, split *eval.Split) Result {
	c.Report.Search = c.trials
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
func (j *job) finish(ctx context.Context, m *model.Model, threads int) error {
	m.TrainedOn = remember(m.TrainedOn, j.prints)
	if j.set.Table == nil {
		return m.FitBaseline(ctx, j.set, threads)
	}
	const baselineRows = 6000
	rows := pick(j.rows, thin(pick(j.items, j.rows), len(j.classes), baselineRows))
	sample := &dataset.Table{Width: j.set.Table.Width, Y: j.truth(rows), X: make([]float32, 0, len(rows)*j.set.Table.Width)}
	for _, row := range rows {
		sample.X = append(sample.X, j.set.Table.Row(row)...)
	}
	return m.FitBaseline(ctx, &dataset.Set{Classes: j.classes, Table: sample}, threads)
}
