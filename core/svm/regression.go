package svm

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// TrainLinearSVR fits a linear regression to the table's Values, by minimising
//
//	½|w|² + ½b² + C·Σ loss(|value − w·x − b| − ε).
//
// That is LIBLINEAR's problem with its -B 1. The bias is penalised, so the values
// should be standardised; [Linear.Rescale] then restores their units.
func TrainLinearSVR(ctx context.Context, data *dataset.Table, opts Options) (*Linear, Report, error) {
	t, err := newRegressionTask(data, opts)
	if err != nil {
		return nil, Report{}, err
	}
	solver, err := newLinearSolver(t)
	if err != nil {
		return nil, Report{}, err
	}
	defer solver.design.team.Stop()
	p := newPrimal(t)
	for row, value := range data.Values {
		p.floors[row], p.ceilings[row], p.costs[row] = float64(value)-t.Epsilon, float64(value)+t.Epsilon, t.C
	}
	report := Report{Converged: true}
	if err := solver.fit(ctx, p, t.Options, &report); err != nil {
		return nil, Report{}, err
	}
	t.Progress(1, 1)
	w := make([]float32, len(p.w))
	narrow(w, p.w)
	model, err := NewLinear(LinearParams{Inputs: data.Width, Classes: 1, Weights: w[:data.Width], Bias: w[data.Width:]})
	return model, report, err
}

// TrainRBFSVR fits an RBF regression to the table's Values. It solves the same
// problem as LIBSVM's ε-SVR. The defaults suit standardised values, whose units
// [RBF.Rescale] then restores.
func TrainRBFSVR(ctx context.Context, data *dataset.Table, opts Options) (*RBF, Report, error) {
	t, err := newRegressionTask(data, opts)
	if err != nil {
		return nil, Report{}, err
	}
	solver := newRBFSolver(t, true)
	defer solver.gram.close()
	d := newRegressionDual(t)
	if d.panels, err = solver.gram.panels(d.rows); err != nil {
		return nil, Report{}, err
	}
	solver.stepsLeft = t.MaxIterations
	converged, err := solver.solve(ctx, d, t.Tolerance)
	if err != nil {
		return nil, Report{}, err
	}
	t.Progress(1, 1)
	p := RBFParams{Inputs: data.Width, Expansion: Expansion{Gamma: float32(t.Gamma), Rho: []float32{float32(-d.bias())}}}
	var objective float64
	for row, beta := range d.beta {
		objective -= beta * (float64(data.Values[row]) - math.Copysign(t.Epsilon, beta) + d.gradient[row]) / 2
		// A constant needs no vectors, but a model has at least one.
		if beta != 0 || row == len(d.beta)-1 && p.Vectors == nil {
			p.Vectors, p.Coefficients = append(p.Vectors, data.Row(row)...), append(p.Coefficients, float32(beta))
		}
	}
	p.Counts = []int{len(p.Coefficients)}
	model, err := NewRBF(p)
	return model, Report{converged, t.MaxIterations - max(solver.stepsLeft, 0), []float64{objective}}, err
}

func newRegressionTask(data *dataset.Table, opts Options) (*task, error) {
	t := &task{Options: opts, data: data}
	if err := t.checkData(); err != nil {
		return nil, err
	}
	if len(data.Values) != data.Rows() {
		return nil, fmt.Errorf("a regression needs a value for each of its %d rows, and has %d", data.Rows(), len(data.Values))
	}
	if row := kernel.FirstNonFinite(data.Values); row >= 0 {
		return nil, fmt.Errorf("the value of row %d is %g", row+1, data.Values[row])
	}
	if opts.Classes != 0 || opts.ClassWeights != nil {
		return nil, errors.New("a regression has no classes to count or weigh")
	}
	return t, t.settle()
}

// newRegressionDual starts every variable at zero, on the positive side.
func newRegressionDual(t *task) *dual {
	n := t.data.Rows()
	d := &dual{beta: make([]float64, n), low: make([]float64, n), high: slices.Repeat([]float64{t.C}, n), epsilon: t.Epsilon}
	for row, value := range t.data.Values {
		d.rows, d.gradient = append(d.rows, int32(row)), append(d.gradient, float64(value)-t.Epsilon)
	}
	return d
}

var errNoRegression = errors.New("only a regression can be rescaled")

// Rescale returns the regression whose values are scale times these, plus offset.
func (m *Linear) Rescale(scale, offset float64) (*Linear, error) {
	if m.Outputs() != 1 {
		return nil, errNoRegression
	}
	p := m.params
	p.Weights, p.Bias = rescaled(p.Weights, scale, 0), rescaled(p.Bias, scale, offset)
	return NewLinear(p)
}

// Rescale returns the regression whose values are scale times these, plus offset.
func (m *RBF) Rescale(scale, offset float64) (*RBF, error) {
	if m.Outputs() != 1 {
		return nil, errNoRegression
	}
	p := m.params
	p.Coefficients, p.Rho = rescaled(p.Coefficients, scale, 0), rescaled(p.Rho, scale, -offset)
	return NewRBF(p)
}

func rescaled(x []float32, scale, offset float64) []float32 {
	result := make([]float32, len(x))
	for i, v := range x {
		result[i] = float32(scale*float64(v) + offset)
	}
	return result
}
