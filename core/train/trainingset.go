package train

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
)

// stoppingFolds is the inverse of the share that early stopping holds out.
const stoppingFolds = 5

// An encoding takes items to a classifier's inputs.
type encoding struct {
	// views have learnt their weights.
	views     []*view
	transform *features.Transform
}

// newEncoding fits all that comes before a classifier to some rows.
func (t *trainer) newEncoding(views []*view, rows []int) (encoding, error) {
	e := encoding{t.learnAll(views, rows), &features.Transform{}}
	for _, v := range e.views {
		own, err := features.Fit(v.kind, t.training(v, rows))
		if err != nil {
			return e, err
		}
		e.transform.Mean, e.transform.Scale = append(e.transform.Mean, own.Mean...), append(e.transform.Scale, own.Scale...)
		e.transform.Limit = own.Limit
	}
	// Views that may come to stand side by side must share their limit.
	if len(t.views) > 1 {
		e.transform.Limit = features.SoftLimit
	}
	if t.Unscaled {
		e.transform = features.Identity(widthOf(e.views))
	}
	return e, nil
}

// part returns the encoding of one of the views alone.
func (e encoding) part(i int) encoding {
	from, to := widthOf(e.views[:i]), widthOf(e.views[:i+1])
	return encoding{e.views[i : i+1], &features.Transform{Mean: e.transform.Mean[from:to], Scale: e.transform.Scale[from:to], Limit: e.transform.Limit}}
}

func (e encoding) inputs(rows []int) []float32 {
	x := make([]float32, 0, len(rows)*e.transform.Width())
	mapper := e.transform.NewMapper()
	for _, row := range rows {
		start := len(x)
		for _, v := range e.views {
			x = append(x, v.row(row)...)
		}
		mapper.Map(x[start:], x[start:])
	}
	return x
}

// A trainingSet is rows as a classifier takes them. In a regression its Values
// are standardised.
type trainingSet struct {
	dataset.Table
	// classes is 0 in a regression, whose target has this mean and deviation.
	classes         int
	mean, deviation float64
	weights         []float64
	seed            uint64
	// Early stopping trains on the first head rows and watches the last tail.
	// Any between overlap those. Both are 0 if no rows can be spared.
	head, tail int
	// pcaWidth is worked out once for all the recipes that ask.
	pcaWidth func() (int, error)
	// room is the trainer's, which so many threads share.
	room    int64
	threads int
	// restore gives back rows that were borrowed. The set is then of no more use.
	restore func()
}

// A use says how a training set's rows will be used.
type use struct {
	// stops is set if a classifier will need rows to stop on.
	stops bool
	// borrows is set if the view's own memory is to hold them.
	borrows bool
}

func (t *trainer) newTrainingSet(e encoding, rows []int, u use) *trainingSet {
	s := &trainingSet{classes: len(t.classes), seed: t.Seed, room: t.room(), threads: t.Threads, restore: func() {}}
	units, _ := eval.Units(pick(t.items, rows), stoppingFolds)
	if u.stops {
		if split, err := t.split(rows, stoppingFolds, t.Seed); err == nil {
			order := s.holdOut(split.Folds[0], len(rows))
			rows, units = pick(rows, order), pick(units, order)
		}
	}
	s.Table = dataset.Table{Width: e.transform.Width(), Y: t.truth(rows), Values: pick(t.values, rows), Groups: units}
	if u.borrows {
		s.X, s.restore = e.views[0].borrow(e.transform, rows)
	} else {
		s.X = e.inputs(rows)
	}
	s.pcaWidth = sync.OnceValues(func() (int, error) { return pcaWidth(s.X, s.Width) })
	if t.regression() {
		s.mean, s.deviation = moments(s.Values)
		for i, v := range s.Values {
			s.Values[i] = float32((float64(v) - s.mean) / s.deviation)
		}
	} else {
		s.weights = t.classWeights(s.Y)
	}
	return s
}

// holdOut orders rows so that a fold's two sides need no copies of their own.
func (s *trainingSet) holdOut(fold eval.Fold, rows int) []int {
	s.head, s.tail = len(fold.Train), len(fold.Test)
	order := fold.Train
	for i := range rows {
		_, trained := slices.BinarySearch(fold.Train[:s.head], i)
		if _, tested := slices.BinarySearch(fold.Test, i); !trained && !tested {
			order = append(order, i)
		}
	}
	return append(order, fold.Test...)
}

// classWeights weighs each class so that all count alike, unless the options say
// otherwise. A row counts 1 on average.
func (t *trainer) classWeights(truth []int) []float64 {
	weights := slices.Repeat([]float64{1}, t.outputs())
	if !t.Unbalanced {
		for class, count := range classCounts(truth) {
			weights[class] = float64(len(truth)) / float64(len(weights)) / float64(max(count, 1))
		}
	}
	return weights
}

// moments returns the values' mean and standard deviation, which is 1 if they are all alike.
func moments(values []float32) (mean, deviation float64) {
	for _, v := range values {
		mean += float64(v) / float64(len(values))
	}
	for _, v := range values {
		deviation += (float64(v) - mean) * (float64(v) - mean) / float64(len(values))
	}
	return mean, cmp.Or(math.Sqrt(deviation), 1)
}
