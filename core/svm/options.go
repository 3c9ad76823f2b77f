package svm

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Loss is what a linear SVM pays for a row inside its margin, or in a regression
// for an error beyond ε.
type Loss int

// The losses. LIBLINEAR calls them L2 and L1.
const (
	SquaredHinge Loss = iota
	Hinge
)

// Options are the settings of a fit. A zero field takes its default. There is no
// seed, since the solvers draw nothing at random.
type Options struct {
	// Classes is the number of classes. The default is one more than the
	// largest in the data. A class without rows is never the label.
	Classes int
	// C weighs the loss against the margin. The default is 1.
	C float64
	// ClassWeights multiplies C for the rows of each class. Probabilities are
	// calibrated as if the classes were that much more common.
	ClassWeights []float64
	// Tolerance is when to stop. For RBF it is the largest breach of the
	// optimality conditions, by default 0.001. For linear it is the fraction of
	// the objective that may remain to be gained, by default 0.0001.
	Tolerance float64
	// MaxIterations bounds the steps for each binary problem; see
	// Report.Iterations. The default is far more than a sound problem needs.
	MaxIterations int
	// SkipCalibration saves time where only the labels matter, as in a search.
	SkipCalibration bool
	// Threads bounds the goroutines at work, and has no effect on the model.
	// The default is GOMAXPROCS.
	Threads int
	// Progress, if set, is told each time that a binary problem is solved, from
	// one goroutine at a time.
	Progress func(done, total int)

	// Gamma is γ in the RBF kernel exp(−γ·|x − v|²). The default is one over
	// the number of features, which suits standardised ones.
	Gamma float64
	// CacheBytes bounds the RBF kernel cache, and has no effect on the model.
	// By default all the fits of a process share SharedCacheBytes.
	CacheBytes int

	// Loss is the linear SVM's loss.
	Loss Loss

	// Epsilon is the error that costs a regression nothing. The default is 0.1,
	// which like the other defaults suits a standardised target.
	Epsilon float64
}

// A Report says how a fit went.
type Report struct {
	// Converged is false if any binary problem ran out of iterations, or of
	// precision, before it met the tolerance. The model is then usable but not
	// the best; scaled features or a smaller C usually help.
	Converged bool
	// Iterations sums the steps over the binary problems: pair updates for RBF,
	// and Newton steps for linear.
	Iterations int
	// Objectives holds the value that each binary problem reached: for RBF, each
	// pair's dual as LIBSVM prints it; for linear, each class's primal.
	Objectives []float64
}

// A task is checked training data, with its options filled in.
type task struct {
	Options
	data *dataset.Table
	// members lists each class's rows.
	members [][]int32
}

func newTask(data *dataset.Table, opts Options) (*task, error) {
	t := &task{Options: opts, data: data}
	if err := t.checkData(); err != nil {
		return nil, err
	}
	if err := t.sortRows(); err != nil {
		return nil, err
	}
	return t, t.settle()
}

// settle fills in the defaults that all solvers share, and checks the options.
func (t *task) settle() error {
	t.C = cmp.Or(t.C, 1)
	t.Epsilon = cmp.Or(t.Epsilon, 0.1)
	t.Gamma = cmp.Or(t.Gamma, 1/float64(t.data.Width))
	t.Threads = cmp.Or(t.Threads, runtime.GOMAXPROCS(0))
	if t.Progress == nil {
		t.Progress = func(int, int) {}
	}
	return t.checkOptions()
}

func (t *task) checkData() error {
	d := t.data
	switch {
	case d.Rows() == 0:
		return errors.New("there are no rows to train on")
	case d.Width < 1:
		return errNoInputs
	case len(d.X) != d.Rows()*d.Width:
		return fmt.Errorf("%d values do not make %d rows of %d features", len(d.X), d.Rows(), d.Width)
	case d.Groups != nil && len(d.Groups) != d.Rows():
		return fmt.Errorf("%d group numbers do not fit %d rows", len(d.Groups), d.Rows())
	}
	if at := kernel.FirstNonFinite(d.X); at >= 0 {
		return fmt.Errorf("feature %d of row %d is %g", at%d.Width+1, at/d.Width+1, d.X[at])
	}
	return nil
}

func (t *task) sortRows() error {
	if t.Classes == 0 {
		for _, class := range t.data.Y {
			t.Classes = max(t.Classes, class+1)
		}
	}
	if t.Classes < 0 || t.Classes > MaxClasses {
		return fmt.Errorf("an SVM takes 2 to %d classes, not %d", MaxClasses, t.Classes)
	}
	t.members = make([][]int32, t.Classes)
	for row, class := range t.data.Y {
		if class < 0 || class >= t.Classes {
			return fmt.Errorf("row %d has class %d, which is not one of the %d", row+1, class, t.Classes)
		}
		t.members[class] = append(t.members[class], int32(row))
	}
	if len(t.members[t.data.Y[0]]) == t.data.Rows() {
		return errors.New("all rows are of one class, and training needs two or more")
	}
	return nil
}

func (t *task) checkOptions() error {
	positive := func(v float64) bool { return v >= 1e-30 && v <= 1e30 }
	switch {
	case !positive(t.C):
		return fmt.Errorf("the penalty C is %g, and must be a positive number", t.C)
	case !positive(t.Gamma):
		return fmt.Errorf("gamma is %g, and must be a positive number", t.Gamma)
	case !positive(t.Epsilon):
		return fmt.Errorf("epsilon is %g, and must be a positive number", t.Epsilon)
	case t.Tolerance != 0 && !positive(t.Tolerance):
		return fmt.Errorf("the tolerance is %g, and must be a positive number", t.Tolerance)
	case min(t.MaxIterations, t.Threads, t.CacheBytes) < 0:
		return errors.New("iterations, threads and cache size cannot be negative")
	case t.Loss != SquaredHinge && t.Loss != Hinge:
		return fmt.Errorf("loss %d is unknown", t.Loss)
	case t.ClassWeights != nil && len(t.ClassWeights) != t.Classes:
		return fmt.Errorf("%d class weights do not fit %d classes", len(t.ClassWeights), t.Classes)
	}
	for class, weight := range t.ClassWeights {
		if len(t.members[class]) > 0 && !positive(weight) {
			return fmt.Errorf("class %d has weight %g, and needs a positive one", class, weight)
		}
	}
	return nil
}

func (t *task) weight(class int) float64 {
	if t.ClassWeights == nil {
		return 1
	}
	return t.ClassWeights[class]
}
