package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
	"github.com/spindle-eeg/spindle/core/svm"
)

// data is a set made ready for training: its windows or rows, with their
// measurements. Nothing in it is fitted, so all folds share it.
type data struct {
	set *dataset.Set
	// classes names the set's classes that have data, and is nil in a regression.
	classes []string
	// items describes each row of the views, and rows lists the labelled ones.
	items []eval.Item
	rows  []int
	// values holds each item's target in a regression, and is nil otherwise.
	values []float32
	views  []*view
	// spec and takes are nil for a table. The spec's features are those of all the views.
	spec  *pipeline.Spec
	takes *eval.Takes
	// covariance is set if windows have channels to repair by it, and irreparable
	// if they have but there is none.
	covariance  quality.Covariance
	irreparable bool
	// fingerprints are those of the recordings or files.
	fingerprints []int32

	leftOut  LeftOut
	warnings []string
}

// prepare takes a set to data. If fixed is set, the one view is the finished
// features of the options' pipeline.
func prepare(ctx context.Context, set *dataset.Set, opts Options, fixed bool) (*data, error) {
	if err := checkSet(set, opts.Recipe); err != nil {
		return nil, err
	}
	d := &data{set: set}
	var err error
	if set.Table != nil {
		err = d.loadTable(opts)
	} else {
		err = d.loadRecordings(ctx, opts, fixed)
	}
	if err == nil {
		d.fingerprints, err = fingerprints(ctx, set, d.spec)
	}
	return d, err
}

func checkSet(set *dataset.Set, recipe Recipe) error {
	switch {
	case set.Table == nil && len(set.Recordings) == 0:
		return errors.New("there are no data to train on")
	case set.Target != "" && cmp.Or(recipe.Loss, mlp.MSE) != mlp.MSE:
		return fmt.Errorf("%s is a loss for classes, and %q is a value", recipe.Loss, set.Target)
	case recipe.Loss == mlp.MSE && areMeasurements(set.Classes):
		return fmt.Errorf("the labels are %d different numbers; to estimate their value, name their column with Options.Target", len(set.Classes))
	case len(set.Classes) > svm.MaxClasses:
		return fmt.Errorf("the data have %d classes, and the most is %d; if the labels are measurements, name their column with Options.Target",
			len(set.Classes), svm.MaxClasses)
	}
	return nil
}

// areMeasurements reports whether labels are numbers, and more than anyone would name classes by.
func areMeasurements(labels []string) bool {
	const mostClasses = 64
	return len(labels) > mostClasses && !slices.ContainsFunc(labels, func(label string) bool {
		_, err := strconv.ParseFloat(label, 64)
		return err != nil
	})
}

func (d *data) regression() bool { return d.set.Target != "" }

// outputs is the number of values that a classifier gives for each row.
func (d *data) outputs() int { return max(len(d.classes), 1) }

func (d *data) loadTable(opts Options) error {
	table := d.set.Table
	if cmp.Or(opts.Recipe.Features, features.Raw) != features.Raw {
		return fmt.Errorf("%s features need a signal, and these data are rows of features; if each row is a window of samples, give Options.Rate", opts.Recipe.Features)
	}
	if at := kernel.FirstNonFinite(table.X); at >= 0 {
		return fmt.Errorf("feature %d of row %d is %v", at%table.Width+1, at/table.Width+1, table.X[at])
	}
	// The table is there already, so only what else a row costs can make it too large.
	if limit := cmp.Or(opts.MaxWindows, rowLimit(0, len(d.set.Classes))); table.Rows() > limit {
		kept := thin(table.Y, cmp.Or(opts.MaxWindows, rowLimit(table.Width, len(d.set.Classes))))
		d.leftOut.Surplus = sum(classCounts(table.Y)) - len(kept)
		table = rowsOf(table, kept)
	}
	d.warnOfRounding(table)
	d.items, d.values = rowItems(table), table.Values
	d.views = []*view{{kind: features.Raw, width: table.Width, x: table.X}}
	if repeats := tieRepeats(d.items, d.views[0]); repeats > 0 {
		d.warnf("%d rows are copies of others, so validation keeps each with its original", repeats)
	}
	return d.keepClasses()
}

// lostInRounding reports whether a range has so few float32 values that what was
// measured may have varied far more finely.
func lostInRounding(low, high float32) bool {
	const fewestSteps, exactIntegers = 8, 1 << 24
	size := max(high, -low)
	return (high > low || size > exactIntegers) && high-low < fewestSteps*size/exactIntegers
}

func (d *data) warnOfRounding(table *dataset.Table) {
	if table.Rows() == 0 {
		return
	}
	lows, highs := slices.Clone(table.Row(0)), slices.Clone(table.Row(0))
	for row := range slices.Chunk(table.X, table.Width) {
		for j, v := range row {
			if v < lows[j] {
				lows[j] = v
			} else if v > highs[j] {
				highs[j] = v
			}
		}
	}
	for j, low := range lows {
		if lostInRounding(low, highs[j]) {
			d.warnf("feature %d varies too little about %g for the 7 digits that are kept; subtract any such offset", j+1, low)
			return
		}
	}
}

// rowsOf copies some of a table's rows.
func rowsOf(table *dataset.Table, rows []int) *dataset.Table {
	return &dataset.Table{
		Width: table.Width, X: pickRows(table.X, table.Width, rows),
		Y: pick(table.Y, rows), Values: pick(table.Values, rows), Groups: pick(table.Groups, rows),
	}
}

// keepClasses lists the labelled rows, and renumbers the classes that have any.
func (d *data) keepClasses() error {
	for i, item := range d.items {
		if item.Class != dataset.Unlabelled {
			d.rows = append(d.rows, i)
		}
	}
	if d.regression() {
		switch values := pick(d.values, d.rows); {
		case len(values) > 0 && lostInRounding(slices.Min(values), slices.Max(values)):
			return fmt.Errorf("%q varies too little about %g for the 7 digits that are kept; subtract that offset from it", d.set.Target, values[0])
		case len(values) == 0 || slices.Min(values) == slices.Max(values):
			return fmt.Errorf("%q never varies in the data, so there is nothing to learn", d.set.Target)
		}
		return nil
	}
	counts, number := classCounts(d.truth(d.rows)), make([]int, len(d.set.Classes))
	var empty []string
	for class, name := range d.set.Classes {
		if number[class] = len(d.classes); class < len(counts) && counts[class] > 0 {
			d.classes = append(d.classes, name)
		} else {
			empty = append(empty, name)
		}
	}
	for _, i := range d.rows {
		d.items[i].Class = number[d.items[i].Class]
	}
	switch {
	case len(d.classes) == 0:
		return errors.New("the data have no labels")
	case len(d.classes) == 1 && empty != nil:
		return fmt.Errorf("only one class, %q, has a whole window, and training needs two or more; shorten Options.Window, or check that %q is labelled within the recordings", d.classes[0], empty)
	case len(d.classes) == 1 && d.spec != nil:
		return fmt.Errorf("the data have only one class, %q, and training needs two or more; if all the rest of the signal is another, name that with Options.Background", d.classes[0])
	case len(d.classes) == 1:
		return fmt.Errorf("the data have only one class, %q, and training needs two or more", d.classes[0])
	case empty != nil:
		d.warnf("%q left out of the classes, for lack of a whole window", empty)
	}
	return model.CheckClasses(d.classes)
}

func (d *data) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(d.warnings, warning) {
		d.warnings = append(d.warnings, warning)
	}
}

// split deals rows into folds. Those, and its units, index rows.
func (d *data) split(rows []int, folds int, seed uint64) (*eval.Split, error) {
	items := pick(d.items, rows)
	if d.spec != nil && d.spec.Context > 0 {
		for i, row := range rows {
			items[i].Start = d.contextStart(row)
		}
	}
	return eval.NewSplit(items, folds, seed)
}

// contextStart is how far back an item's context reaches. Windows that are laid
// from markers are no fixed step apart, so there it counts items.
func (d *data) contextStart(row int) float64 {
	if d.spec.Epoch == nil {
		return d.items[row].Start - float64(d.spec.Context*d.spec.Hop)/cmp.Or(d.spec.Rate, 1)
	}
	first := max(row-d.spec.Context, 0)
	for d.items[first].Recording != d.items[row].Recording {
		first++
	}
	return d.items[first].Start
}

func (d *data) truth(rows []int) []int {
	classes := make([]int, len(rows))
	for i, row := range rows {
		classes[i] = d.items[row].Class
	}
	return classes
}

// predictions pairs some rows with their units and a classifier's outputs.
func (d *data) predictions(rows, units []int, outputs []float32) *eval.Predictions {
	return &eval.Predictions{Items: pick(d.items, rows), Units: units, Outputs: outputs, Targets: pick(d.values, rows)}
}
