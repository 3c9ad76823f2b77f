package train

import (
	"slices"
	"sync"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
)

// stoppingFolds is the inverse of the share that early stopping holds out.
const stoppingFolds = 5

// A lesson is training rows as a classifier takes them.
type lesson struct {
	dataset.Table
	transform *features.Transform
	classes   int
	weights   []float64
	seed      uint64
	// Early stopping trains on the first head rows and watches the last tail.
	// Any between overlap those. Both are 0 if no rows can be spared.
	head, tail int
	// pcaWidth is worked out once for all the recipes that ask.
	pcaWidth func() (int, error)
	// room is the job's, which so many threads share.
	room    int64
	threads int
	// restore gives back rows that were borrowed. The lesson then has none to teach.
	restore func()
}

// A use says how a lesson's rows will be used.
type use struct {
	// stops is set if a classifier will need rows to stop on.
	stops bool
	// borrows is set if the view's own memory is to hold them.
	borrows bool
}

// newLesson fits a transform to some rows of a view, and applies it.
func (j *job) newLesson(v *view, rows []int, u use) (*lesson, error) {
	transform, err := features.FitToClasses(v.kind, v.x, v.width, rows, j.truth(rows))
	if err != nil {
		return nil, err
	}
	if j.Unscaled {
		clear(transform.Mean)
		transform.Scale, transform.Limit = slices.Repeat([]float32{1}, v.width), 0
	}
	return j.lessonWith(transform, v, rows, u), nil
}

func (j *job) lessonWith(transform *features.Transform, v *view, rows []int, u use) *lesson {
	l := &lesson{transform: transform, classes: len(j.classes), seed: j.Seed, room: j.room(), threads: j.pool.threads, restore: func() {}}
	units, _ := eval.Units(pick(j.items, rows), stoppingFolds)
	if u.stops {
		if split, err := eval.NewSplit(pick(j.items, rows), stoppingFolds, j.Seed); err == nil {
			order := l.holdOut(split.Folds[0], len(rows))
			rows, units = pick(rows, order), pick(units, order)
		}
	}
	l.Table = dataset.Table{Width: v.width, Y: j.truth(rows), Groups: units}
	if u.borrows {
		l.X, l.restore = v.borrow(transform, rows)
	} else {
		l.X = l.inputs(v, rows)
	}
	l.pcaWidth = sync.OnceValues(func() (int, error) { return pcaWidth(l.X, l.Width) })
	if !j.Unbalanced {
		l.weights = balance(l.Y, l.classes)
	}
	return l
}

// holdOut orders rows so that a fold's two sides need no copies of their own.
func (l *lesson) holdOut(fold eval.Fold, rows int) []int {
	l.head, l.tail = len(fold.Train), len(fold.Test)
	order := fold.Train
	for i := range rows {
		_, trained := slices.BinarySearch(fold.Train[:l.head], i)
		if _, tested := slices.BinarySearch(fold.Test, i); !trained && !tested {
			order = append(order, i)
		}
	}
	return append(order, fold.Test...)
}

// inputs transforms some rows of a view.
func (l *lesson) inputs(v *view, rows []int) []float32 {
	x := make([]float32, len(rows)*v.width)
	mapper := l.transform.NewMapper()
	for i, row := range rows {
		mapper.Map(x[i*v.width:][:v.width], v.row(row))
	}
	return x
}

// balance weighs each class so that all count alike, and a row counts 1 on average.
func balance(truth []int, classes int) []float64 {
	weights := make([]float64, classes)
	for _, class := range truth {
		weights[class]++
	}
	for class, count := range weights {
		weights[class] = float64(len(truth)) / float64(classes) / max(count, 1)
	}
	return weights
}
