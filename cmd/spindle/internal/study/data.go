package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/train"
)

// Data are one set's labelled rows.
type Data struct {
	Name string
	*train.Examples
	// slides is set for the slides' own data in their three classes, and excerpt if rows of it are missing.
	slides, excerpt bool
	// target names the value of a regression, whose rows are all of one class.
	target string
}

func (d *Data) row(i int) []float32 { return d.X[i*d.Width:][:d.Width] }

// areImages reports whether the rows are square pictures, with a byte for each pixel.
func (d *Data) areImages() bool {
	const leastSide = 8
	side := int(math.Sqrt(float64(d.Width)))
	return side >= leastSide && side*side == d.Width &&
		!slices.ContainsFunc(d.X, func(v float32) bool { return v < 0 || v > 255 || v != float32(uint8(v)) })
}

// A split is rows to train on and rows to test on.
type split struct {
	eval.Fold
	kind eval.Kind
	// units numbers the unit of each of the data's rows.
	units []int
}

// holdOut keeps about tested in every parts of the data for testing, in whole
// recordings or whatever else eval keeps together.
func (d *Data) holdOut(tested, parts int, seed uint64) (split, error) {
	// With more folds than a class has units, some would not test it.
	units, _ := eval.Units(d.Items, parts)
	folds := min(parts, max(2, fewestUnits(d.Items, units, len(d.Classes))))
	all, err := eval.NewSplit(d.Items, folds, seed)
	if err != nil {
		return split{}, fmt.Errorf("%s cannot be split, since a class has too little data; add more, or leave it out with --class", d.Name)
	}
	s := split{all.Folds[0], all.Kind, all.Units}
	if d.slides && s.kind == eval.ByGroup {
		s.kind = eval.ByRecording // each group of their rows was cut from one
	}
	for _, fold := range all.Folds[1:max(1, tested*len(all.Folds)/parts)] {
		s.Test = append(s.Test, fold.Test...)
		s.Train = slices.DeleteFunc(s.Train, func(row int) bool {
			_, clearOfFold := slices.BinarySearch(fold.Train, row)
			return !clearOfFold
		})
	}
	return s, nil
}

// validation splits a split's training rows in their turn, and holds out a third.
func (d *Data) validation(outer split, seed uint64) (split, error) {
	rows := slices.Sorted(slices.Values(outer.Train))
	items := each(rows, func(row int) eval.Item { return d.Items[row] })
	inner, err := (&Data{Name: d.Name, Examples: &train.Examples{Classes: d.Classes, Items: items}}).holdOut(1, 3, seed)
	row := func(i int) int { return rows[i] }
	return split{Fold: eval.Fold{Train: each(inner.Train, row), Test: each(inner.Test, row)}}, err
}

// fewestUnits is the least number of units that any class appears in.
func fewestUnits(items []eval.Item, units []int, classes int) int {
	seen, counts := map[[2]int]bool{}, make([]int, classes)
	for i, item := range items {
		if pair := [2]int{item.Class, units[i]}; !seen[pair] {
			seen[pair] = true
			counts[item.Class]++
		}
	}
	return slices.Min(counts)
}

// subsample keeps about limit of the rows on both sides together, and the same share of each class.
func (d *Data) subsample(s split, limit int) split {
	kept := min(1, float64(limit)/float64(len(s.Train)+len(s.Test)))
	keep := func(rows []int) []int {
		seen := make([]float64, len(d.Classes))
		return slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
			n := &seen[d.Items[row].Class]
			*n++
			return math.Ceil(*n*kept) == math.Ceil((*n-1)*kept)
		})
	}
	s.Train, s.Test = keep(s.Train), keep(s.Test)
	return s
}

func (d *Data) classesOf(rows []int) []int {
	return each(rows, func(row int) int { return d.Items[row].Class })
}

// valuesOf is nil unless the data are a regression's.
func (d *Data) valuesOf(rows []int) []float32 {
	if d.target == "" {
		return nil
	}
	return each(rows, func(row int) float32 { return d.Values[row] })
}

// A scaling fits a transform to some of the data's rows.
type scaling func(d *Data, rows []int) (*features.Transform, error)

// standardise scales features as spindle train does. Copies of a row count once.
func standardise(d *Data, rows []int) (*features.Transform, error) {
	return standardiseWithCopies(d, slices.Compact(slices.Sorted(slices.Values(rows))))
}

func standardiseWithCopies(d *Data, rows []int) (*features.Transform, error) {
	return features.Fit(d.Features, features.Rows{X: d.X, Width: d.Width, Index: rows, Classes: d.classesOf(rows), Values: d.valuesOf(rows)})
}

// unitRange takes each feature to between −1 and 1, as LIBSVM's guide advises.
func unitRange(d *Data, rows []int) (*features.Transform, error) {
	t := uniform(d.Width, 0, 1)
	for j := range d.Width {
		column := each(rows, func(row int) float32 { return d.row(row)[j] })
		if low, high := slices.Min(column), slices.Max(column); high > low {
			t.Mean[j], t.Scale[j] = (low+high)/2, 2/(high-low)
		}
	}
	return t, nil
}

// unitPixels takes pixels to between 0 and 1, and standardises anything else.
func unitPixels(d *Data, rows []int) (*features.Transform, error) {
	if !d.areImages() {
		return standardise(d, rows)
	}
	return uniform(d.Width, 0, 255), nil
}

// standardPixels gives all pixels one mean and deviation, and standardises anything else.
func standardPixels(d *Data, rows []int) (*features.Transform, error) {
	if !d.areImages() {
		return standardise(d, rows)
	}
	var sum, squares float64
	for _, row := range rows {
		for _, v := range d.row(row) {
			sum, squares = sum+float64(v), squares+float64(v*v)
		}
	}
	n := float64(len(rows)) * float64(d.Width)
	return uniform(d.Width, sum/n, max(1, math.Sqrt(squares/n-sum*sum/n/n))), nil
}

func uniform(width int, mean, deviation float64) *features.Transform {
	return &features.Transform{Mean: slices.Repeat([]float32{float32(mean)}, width), Scale: slices.Repeat([]float32{float32(1 / deviation)}, width)}
}

// fewRows is the number of held-out rows below which one row is worth more than a point.
const fewRows = 100

// describe adds a line on the data to the report, and warns of a weak split.
func (r *runner) describe(d *Data, s split) {
	shares := make([]float64, len(d.Classes))
	for _, class := range d.classesOf(s.Test) {
		shares[class] += 1 / float64(len(s.Test))
	}
	task := fmt.Sprintf("%d classes, where chance is %.1f %%", len(d.Classes), 100*slices.Max(shares))
	if d.target != "" {
		task = "the value of " + d.target
	}
	r.used = append(r.used, fmt.Sprintf("%s: %s; %d %s features; %d rows to train on and %d held out by %s",
		d.Name, task, d.Width, d.Features, len(s.Train), len(s.Test), s.kind.Noun()))
	if len(s.Test) < fewRows {
		r.notef("%s holds out only %s, so chance may decide a verdict, whatever its standard error.", d.Name, console.Count(len(s.Test), "row"))
	}
	if s.kind == eval.WithinRecording {
		r.notef("A class of %s has only one recording, so the held-out rows are blocks of that same recording. Expect less from a new one.", d.Name)
	}
}

// testUnits numbers the units of the test rows from 0, if the split has units.
func (s split) testUnits() []int {
	if s.units == nil {
		return nil
	}
	numbers := map[int]int{}
	return each(s.Test, func(row int) int {
		if _, known := numbers[s.units[row]]; !known {
			numbers[s.units[row]] = len(numbers)
		}
		return numbers[s.units[row]]
	})
}

// copied is the share of the test rows that are also on the training side.
func (s split) copied() float64 {
	trained := slices.Sorted(slices.Values(s.Train))
	return share(s.Test, func(row int) bool {
		_, found := slices.BinarySearch(trained, row)
		return found
	})
}
