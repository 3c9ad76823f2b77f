package svm

import (
	"cmp"
	"context"
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// TrainLinear fits a linear SVM, each class against the rest, by minimising
//
//	½|w|² + ½b² + C·Σ weight·loss(y·(w·x + b)).
//
// That is LIBLINEAR's problem with its -B 1, except that a row has its own
// class's weight in every class's problem.
func TrainLinear(ctx context.Context, data *dataset.Table, opts Options) (*Linear, Report, error) {
	t, err := newTask(data, opts)
	if err != nil {
		return nil, Report{}, err
	}
	solver, err := newLinearSolver(t)
	if err != nil {
		return nil, Report{}, err
	}
	f := newLinearFit(t, solver)
	defer f.solver.design.team.Stop()
	for class := range f.problems() {
		if err := f.fitClass(ctx, class); err != nil {
			return nil, Report{}, err
		}
		t.Progress(class+1, f.problems())
	}
	f.finish()
	model, err := NewLinear(f.params)
	return model, f.report, err
}

// newLinearSolver fills in the linear defaults. The caller stops the solver's team.
func newLinearSolver(t *task) (*newton, error) {
	if kernel.Dot(t.data.X, t.data.X) > math.MaxFloat32 {
		return nil, errOverflow
	}
	t.Tolerance, t.MaxIterations = cmp.Or(t.Tolerance, 1e-4), cmp.Or(t.MaxIterations, 5000)
	return newNewton(newDesign(t.data, t.Threads)), nil
}

// A linearFit is a linear model in the making.
type linearFit struct {
	*task
	solver  *newton
	holdout holdout
	// heldOut holds, by class, each row's score from a solution without it.
	heldOut [][]float64
	params  LinearParams
	report  Report
}

func newLinearFit(t *task, solver *newton) *linearFit {
	return &linearFit{
		task:    t,
		solver:  solver,
		holdout: newHoldout(t),
		heldOut: make([][]float64, t.Classes),
		params: LinearParams{
			Inputs: t.data.Width, Classes: t.Classes, Calibration: Uncalibrated(t.Classes),
			Weights: make([]float32, t.Classes*t.data.Width), Bias: make([]float32, t.Classes),
		},
		report: Report{Converged: true},
	}
}

// problems counts the binary problems. Two classes need only one.
func (f *linearFit) problems() int {
	if f.Classes == 2 {
		return 1
	}
	return f.Classes
}

func (f *linearFit) fitClass(ctx context.Context, class int) error {
	if len(f.members[class]) == 0 {
		const never = -1e9
		f.params.Bias[class], f.report.Objectives = never, append(f.report.Objectives, 0)
		return nil
	}
	p := f.classPrimal(class)
	err := f.solver.fit(ctx, p, f.Options, &f.report)
	if err != nil {
		return err
	}
	narrow(f.params.Weights[class*f.data.Width:][:f.data.Width], p.w)
	f.params.Bias[class] = float32(p.w[f.data.Width])
	if !f.SkipCalibration {
		f.heldOut[class], err = f.scoreHeldOut(ctx, p)
	}
	return err
}

// classPrimal returns the problem of one class against the rest.
func (f *linearFit) classPrimal(class int) *primal {
	p := newPrimal(f.task)
	for row, y := range f.data.Y {
		p.costs[row] = f.C * f.weight(y)
		if y == class {
			p.floors[row], p.ceilings[row] = 1, math.Inf(1)
		} else {
			p.floors[row], p.ceilings[row] = math.Inf(-1), -1
		}
	}
	return p
}

// repair roughly solves a problem again after some of its rows have left. For the
// squared hinge one step does, and calibrates as well as solving to the end.
func (f *linearFit) repair(ctx context.Context, p *primal) error {
	if f.Loss == SquaredHinge {
		return f.solver.fullStep(ctx, p)
	}
	const tolerance = 0.03
	f.solver.stepsLeft = f.MaxIterations
	_, err := f.solver.solve(ctx, p, tolerance)
	return err
}

func (f *linearFit) scoreHeldOut(ctx context.Context, solved *primal) ([]float64, error) {
	scores := make([]float64, f.data.Rows())
	for fold := range uint8(f.holdout.used) {
		p := solved.clone()
		for row, in := range f.holdout.fold {
			if in == fold {
				p.costs[row] = 0
			}
		}
		if err := f.repair(ctx, p); err != nil {
			return nil, err
		}
		for row, in := range f.holdout.fold {
			if in == fold {
				scores[row] = p.scores[row]
			}
		}
	}
	return scores, nil
}

// finish mirrors a lone problem for the second class, and calibrates.
func (f *linearFit) finish() {
	if f.Classes == 2 {
		f.params.Bias[1] = -f.params.Bias[0]
		for k, w := range f.params.Weights[:f.data.Width] {
			f.params.Weights[f.data.Width+k] = -w
		}
		for _, score := range f.heldOut[0] {
			f.heldOut[1] = append(f.heldOut[1], -score)
		}
	}
	for i := range f.Classes {
		for j := i + 1; j < f.Classes; j++ {
			if f.calibrates(i, j) {
				f.params.set(pairIndex(i, j, f.Classes), fitSigmoid(f.evidence(i, i, j), f.evidence(j, i, j)))
			}
		}
	}
}

// evidence gathers, for the rows of one class, the held-out decisions of i against j.
func (f *linearFit) evidence(class, i, j int) evidence {
	e := evidence{weight: f.weight(class)}
	for _, row := range f.members[class] {
		if int(f.holdout.fold[row]) < f.holdout.used {
			e.decisions = append(e.decisions, f.heldOut[i][row]-f.heldOut[j][row])
		}
	}
	return e
}
