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
	t, err := newTrainer(ctx, set, opts, false)
	if err != nil {
		return nil, err
	}
	split, err := t.splitAll()
	if err != nil {
		return nil, err
	}
	var procedures []procedure
	for _, given := range recipes {
		procedures = append(procedures, func(rows []int, threads int, progress *meter) (*fitted, error) {
			return t.searchAndFit(ctx, given, rows, threads, progress)
		})
	}
	return t.crossValidate(ctx, "Training", split, procedures...)
}

func (t *trainer) searchAndFit(ctx context.Context, given Recipe, rows []int, threads int, progress *meter) (*fitted, error) {
	const searching = 0.6 // of the time
	chosen, err := t.choose(ctx, given, rows, progress.part(0, searching))
	if err != nil {
		return nil, err
	}
	f := &fitted{choice: chosen}
	return f, t.timed(ctx, f, threads, footprint(chosen.Model, len(rows), t.featureWidth(chosen.views)), func(threads int) (err error) {
		if f.encoding, err = t.newEncoding(chosen.views, rows); err != nil {
			return err
		}
		if chosen.blend != nil {
			f.classifier, err = t.fitBlend(ctx, chosen.blend, f.encoding, rows, threads)
			return err
		}
		set := t.newTrainingSet(f.encoding, rows, use{stops: chosen.stops(), borrows: t.borrows()})
		defer set.restore()
		f.classifier, err = set.fit(ctx, chosen.Recipe, threads, progress.part(searching, 1))
		return err
	})
}

// timed calls fit when there is room for so many values, and notes how long it takes.
func (t *trainer) timed(ctx context.Context, f *fitted, threads int, values int64, fit func(threads int) error) error {
	return t.pool.run(ctx, threads, values, func(threads int) error {
		start := t.Now()
		err := fit(threads)
		f.seconds = t.Now().Sub(start).Seconds()
		return err
	})
}
