package train

import (
	"context"

	"github.com/spindle-eeg/spindle/core/dataset"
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

func fitEach(ctx context.Context, set *dataset.Set, opts Options, recipes []Recipe) ([]Result, error) {
	j, err := newJob(ctx, set, opts)
	if err != nil {
		return nil, err
	}
	split, folds, err := j.folds()
	if err != nil {
		return nil, err
	}
	courses := make([]*course, len(recipes))
	for i := range courses {
		courses[i] = j.newCourse(len(folds))
	}
	// The final fit is one task among the folds, which keeps every core busy.
	tasks := len(courses) * len(folds)
	atOnce := min(j.pool.threads, tasks)
	if j.borrows() {
		atOnce = 1
	}
	step := j.stage("Training", 100)
	err = each(ctx, atOnce, tasks, func(_, task int) error {
		c, f, candidates := courses[task/len(folds)], task%len(folds), j.candidates(recipes[task/len(folds)])
		searching, fitting := &meter{step: step}, &meter{step: step, share: 100 / float64(tasks)}
		if len(candidates) > 1 {
			searching.share, fitting.share = fitting.share/2, fitting.share/2
		}
		best, trials, err := j.search(ctx, candidates, folds[f].Train, searching)
		if err != nil {
			return err
		}
		if f == 0 {
			c.trials = trials
		}
		searching.reach(1)
		defer fitting.reach(1)
		return j.fitFold(ctx, c, best, folds, f, j.pool.threads/atOnce, func(threads int) (*lesson, *fitted, error) {
			l, err := j.newLesson(best.view, folds[f].Train, use{stops: best.stops(), borrows: j.borrows()})
			if err != nil {
				return nil, nil, err
			}
			defer l.restore()
			fit, err := l.learn(ctx, best.Recipe, threads, fitting)
			return l, fit, err
		})
	})
	if err != nil {
		return nil, err
	}
	results := make([]Result, len(courses))
	for i, c := range courses {
		results[i] = j.conclude(c, split)
	}
	return results, nil
}
