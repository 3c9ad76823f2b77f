package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/svm"
)

// A job is a data set made ready for training.
type job struct {
	Options
	set  *dataset.Set
	pool pool
	// classes names the set's classes that have data; items index these.
	classes []string
	// items describes each row of the views, and rows lists the labelled ones.
	items []eval.Item
	rows  []int
	views []*view
	// sources is nil for a table.
	sources *sources
	// prints holds the fingerprints of the data.
	prints []int32

	leftOut  LeftOut
	warnings []string
}

func newJob(ctx context.Context, set *dataset.Set, opts Options) (*job, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	opts.Folds = cmp.Or(opts.Folds, defaultFolds)
	if opts.Now == nil {
		opts.Now = func() time.Time { return time.Time{} }
	}
	cores := runtime.GOMAXPROCS(0)
	j := &job{Options: opts, set: set, pool: newPool(min(cmp.Or(opts.Threads, cores), cores))}
	var err error
	switch {
	case set.Table == nil && len(set.Recordings) == 0:
		err = errors.New("there are no data to train on")
	case len(set.Classes) > svm.MaxClasses:
		err = fmt.Errorf("the data have %d classes, and the most is %d; check that the labels are not measurements", len(set.Classes), svm.MaxClasses)
	case set.Table != nil:
		err = j.loadTable()
	default:
		err = j.loadRecordings(ctx)
	}
	if err == nil {
		j.prints, err = fingerprints(ctx, set, j.views[0].spec)
	}
	return j, err
}

// keepClasses lists the labelled rows, and renumbers the classes that have any.
func (j *job) keepClasses() error {
	for i, item := range j.items {
		if item.Class != dataset.Unlabelled {
			j.rows = append(j.rows, i)
		}
	}
	number := make([]int, len(j.set.Classes))
	var empty []string
	for class, count := range classCounts(pick(j.items, j.rows), len(number)) {
		if number[class] = len(j.classes); count > 0 {
			j.classes = append(j.classes, j.set.Classes[class])
		} else {
			empty = append(empty, j.set.Classes[class])
		}
	}
	for _, i := range j.rows {
		j.items[i].Class = number[j.items[i].Class]
	}
	switch {
	case len(j.classes) == 0:
		return errors.New("the data have no labels")
	case len(j.classes) == 1 && empty != nil:
		return fmt.Errorf("only one class, %q, has a whole window, and training needs two or more; shorten --window, or check that %q is labelled within the recordings", j.classes[0], empty)
	case len(j.classes) == 1:
		return fmt.Errorf("the data have only one class, %q, and training needs two or more", j.classes[0])
	case empty != nil:
		j.warnf("%q left out of the classes, for lack of a whole window", empty)
	}
	return nil
}

func (j *job) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(j.warnings, warning) {
		j.warnings = append(j.warnings, warning)
	}
}

// split deals rows into folds that list rows. Its units follow the order of rows.
func (j *job) split(rows []int, folds int) (*eval.Split, error) {
	split, err := eval.NewSplit(pick(j.items, rows), folds, j.Seed)
	if scarce, ok := errors.AsType[eval.ScarceClassError](err); ok {
		return nil, fmt.Errorf("class %q has too little data to be both trained on and tested; add more, leave it out with --class, or skip validation with --folds 0",
			j.classes[scarce.Class])
	} else if err != nil {
		return nil, err
	}
	for f, fold := range split.Folds {
		split.Folds[f] = eval.Fold{Train: pick(rows, fold.Train), Test: pick(rows, fold.Test)}
	}
	return split, nil
}

func (j *job) truth(rows []int) []int {
	classes := make([]int, len(rows))
	for i, row := range rows {
		classes[i] = j.items[row].Class
	}
	return classes
}
