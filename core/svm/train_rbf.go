package svm

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// TrainRBF fits an RBF SVM, one pair of classes at a time. The features should
// be on like scales. It solves the same problem as LIBSVM's C-SVC.
func TrainRBF(ctx context.Context, data *dataset.Table, opts Options) (*RBF, Report, error) {
	t, err := newTask(data, opts)
	if err != nil {
		return nil, Report{}, err
	}
	return trainRBF(ctx, t, true)
}

// An rbfFit is an RBF model in the making.
type rbfFit struct {
	*task
	solver  *smo
	holdout holdout
	// panels holds each class's columns of the kernel matrix.
	panels [][]*panel
	// coefficients is laid out as in an Expansion, but for every row.
	coefficients []float32
	model        Expansion
	report       Report
}

// newRBFSolver fills in the RBF defaults. The caller closes the solver's gram.
func newRBFSolver(t *task, shrinking bool) *smo {
	t.Tolerance = cmp.Or(t.Tolerance, 1e-3)
	t.MaxIterations = cmp.Or(t.MaxIterations, 10_000_000+200*min(t.data.Rows(), 1_000_000))
	t.Threads = min(t.Threads, 1+t.data.Rows()/tileColumns)
	return &smo{gram: newGram(t), shrinking: shrinking}
}

func trainRBF(ctx context.Context, t *task, shrinking bool) (*RBF, Report, error) {
	pairs := Pairs(t.Classes)
	f := &rbfFit{
		task:         t,
		solver:       newRBFSolver(t, shrinking),
		holdout:      newHoldout(t),
		coefficients: make([]float32, (t.Classes-1)*t.data.Rows()),
		model:        Expansion{Gamma: float32(t.Gamma), Rho: make([]float32, pairs), Calibration: Uncalibrated(t.Classes)},
		report:       Report{Converged: true, Objectives: make([]float64, pairs)},
	}
	if err := f.fitPairs(ctx); err != nil {
		return nil, Report{}, err
	}
	model, err := NewRBF(f.params())
	return model, f.report, err
}

func (f *rbfFit) fitPairs(ctx context.Context) error {
	defer f.solver.gram.close()
	for _, rows := range f.members {
		panels, err := f.solver.gram.panels(rows)
		if err != nil {
			return err
		}
		f.panels = append(f.panels, panels)
	}
	for i := range f.Classes {
		for j := i + 1; j < f.Classes; j++ {
			if err := f.fitPair(ctx, i, j); err != nil {
				return err
			}
			f.Progress(pairIndex(i, j, f.Classes)+1, Pairs(f.Classes))
		}
		f.solver.gram.cache.forget(f.panels[i])
	}
	return nil
}

// certain is a decision value that leaves no doubt at the default slope.
const certain = MaxLogOdds / defaultSlope

func (f *rbfFit) fitPair(ctx context.Context, i, j int) error {
	pair, firsts := pairIndex(i, j, f.Classes), len(f.members[i])
	if firsts == 0 || len(f.members[j]) == 0 {
		f.model.Rho[pair] = certain * float32(cmp.Compare(len(f.members[j]), firsts))
		return nil
	}
	d := f.newDual(i, j)
	f.solver.stepsLeft = f.MaxIterations
	converged, err := f.solver.solve(ctx, d, f.Tolerance)
	if err != nil {
		return err
	}
	f.report.Converged = f.report.Converged && converged
	f.report.Iterations += f.MaxIterations - max(f.solver.stepsLeft, 0)
	f.model.Rho[pair] = float32(-d.bias())
	for k, row := range d.rows {
		sign, line := 1.0, opponentRow(i, j)
		if k >= firsts {
			sign, line = -1, opponentRow(j, i)
		}
		f.coefficients[line*f.data.Rows()+int(row)] = float32(d.beta[k])
		f.report.Objectives[pair] -= d.beta[k] * (sign + d.gradient[k]) / 2
	}
	if !f.calibrates(i, j) {
		return nil
	}
	return f.calibrate(ctx, d, i, j)
}

func (f *rbfFit) newDual(i, j int) *dual {
	d := &dual{panels: slices.Concat(f.panels[i], f.panels[j]), rows: slices.Concat(f.members[i], f.members[j])}
	n := len(d.rows)
	d.beta, d.low, d.high, d.gradient = make([]float64, n), make([]float64, n), make([]float64, n), make([]float64, n)
	for k := range n {
		if k < len(f.members[i]) {
			d.high[k], d.gradient[k] = f.C*f.weight(i), 1
		} else {
			d.low[k], d.gradient[k] = -f.C*f.weight(j), -1
		}
	}
	return d
}

// repairTolerance is how closely a solution is repaired after rows have left it.
const repairTolerance = 0.5

// calibrate fits the pair's sigmoid, given its solved dual.
func (f *rbfFit) calibrate(ctx context.Context, solved *dual, i, j int) error {
	first, second := evidence{weight: f.weight(i)}, evidence{weight: f.weight(j)}
	for fold := range uint8(f.holdout.used) {
		held := func(k int) bool { return f.holdout.fold[solved.rows[k]] == fold }
		d := f.solver.without(solved, held)
		f.solver.stepsLeft = f.MaxIterations
		if _, err := f.solver.solve(ctx, d, max(repairTolerance, f.Tolerance)); err != nil {
			return err
		}
		bias := d.bias()
		for k, g := range d.gradient {
			switch {
			case !held(k):
			case k < len(f.members[i]):
				first.decisions = append(first.decisions, 1-g+bias)
			default:
				second.decisions = append(second.decisions, -1-g+bias)
			}
		}
	}
	f.model.set(pairIndex(i, j, f.Classes), fitSigmoid(first, second))
	return nil
}

// without returns a feasible copy of d in which the held variables are fixed at
// zero. Their gradient is still kept, and gives their decision values.
func (s *smo) without(d *dual, held func(int) bool) *dual {
	rest := &dual{
		panels: d.panels, rows: d.rows, gradient: slices.Clone(d.gradient),
		beta: slices.Clone(d.beta), low: slices.Clone(d.low), high: slices.Clone(d.high),
	}
	all, values := make([]int, len(d.rows)), slices.Clone(d.beta)
	var excess float64
	for k := range all {
		all[k] = k
		if held(k) {
			excess -= values[k]
			values[k], rest.low[k], rest.high[k] = 0, 0, 0
		}
	}
	for k, v := range values {
		if v*excess > 0 {
			cut := math.Copysign(min(math.Abs(v), math.Abs(excess)), v)
			values[k] -= cut
			excess -= cut
		}
	}
	s.gram.cache.focus(d.panels)
	s.assign(rest, all, values)
	return rest
}

// params gathers the rows that have a coefficient.
func (f *rbfFit) params() RBFParams {
	p := RBFParams{Inputs: f.data.Width, Expansion: f.model}
	p.Counts = make([]int, f.Classes)
	var support []int
	for class, rows := range f.members {
		for _, row := range rows {
			for at := int(row); at < len(f.coefficients); at += f.data.Rows() {
				if f.coefficients[at] != 0 {
					support = append(support, int(row))
					p.Counts[class]++
					break
				}
			}
		}
	}
	p.Vectors = make([]float32, 0, len(support)*p.Inputs)
	for _, row := range support {
		p.Vectors = append(p.Vectors, f.data.Row(row)...)
	}
	for line := range slices.Chunk(f.coefficients, f.data.Rows()) {
		p.Coefficients = append(p.Coefficients, pick(line, support)...)
	}
	return p
}
