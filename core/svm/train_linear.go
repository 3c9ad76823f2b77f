package svm

import (
	"cmp"
	"context"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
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
	if t.Loss == Hinge {
		t.Tolerance, t.MaxIterations = cmp.Or(t.Tolerance, 0.01), cmp.Or(t.MaxIterations, 100_000)
	} else {
		t.Tolerance, t.MaxIterations = cmp.Or(t.Tolerance, 1e-4), cmp.Or(t.MaxIterations, 500)
	}
	f := newLinearFit(t)
	defer f.design.team.stop()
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

// A primal is the problem of one class against the rest, with a solution to it.
type primal struct {
	// signs holds +1 or -1 for each row, and costs what its loss counts for.
	signs, costs []float64
	// w holds the weights and then the bias, and scores w·x + b for each row.
	w, scores []float64
	// alpha holds the dual variables, for Hinge.
	alpha []float64
}

func (p *primal) objective(loss Loss) float64 {
	total := dot(p.w, p.w) / 2
	for i, score := range p.scores {
		slack := max(1-p.signs[i]*score, 0)
		if loss == SquaredHinge {
			slack *= slack
		}
		total += p.costs[i] * slack
	}
	return total
}

// A linearFit is a linear model in the making.
type linearFit struct {
	*task
	design  *design
	holdout holdout
	// heldOut holds, by class, each row's score from a solution without it.
	heldOut [][]float64
	params  LinearParams
	report  Report
}

func newLinearFit(t *task) *linearFit {
	return &linearFit{
		task:    t,
		design:  newDesign(t.data, t.Threads),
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

func (f *linearFit) solve(ctx context.Context, p *primal, tolerance float64) (steps int, converged bool, err error) {
	if f.Loss == Hinge {
		return descendCoordinates(ctx, f.design, p, tolerance, f.MaxIterations, f.Seed)
	}
	return newNewton(f.design, p).solve(ctx, tolerance, f.MaxIterations)
}

func (f *linearFit) fitClass(ctx context.Context, class int) error {
	if len(f.members[class]) == 0 {
		const never = -1e9
		f.params.Bias[class], f.report.Objectives = never, append(f.report.Objectives, 0)
		return nil
	}
	p := f.newPrimal(class)
	steps, converged, err := f.solve(ctx, p, f.Tolerance)
	if err != nil {
		return err
	}
	f.report.Converged = f.report.Converged && converged
	f.report.Iterations += steps
	f.report.Objectives = append(f.report.Objectives, p.objective(f.Loss))
	narrow(f.params.Weights[class*f.data.Width:][:f.data.Width], p.w)
	f.params.Bias[class] = float32(p.w[f.data.Width])
	if !f.SkipCalibration {
		f.heldOut[class], err = f.scoreHeldOut(ctx, p)
	}
	return err
}

func (f *linearFit) newPrimal(class int) *primal {
	n := f.data.Rows()
	p := &primal{signs: make([]float64, n), costs: make([]float64, n), scores: make([]float64, n), w: make([]float64, f.data.Width+1)}
	for row, y := range f.data.Y {
		p.signs[row], p.costs[row] = -1, f.C*f.weight(y)
		if y == class {
			p.signs[row] = 1
		}
	}
	return p
}

// linearRepair is how much looser a repaired solution is than the real one.
var linearRepair = 10.0

func (f *linearFit) scoreHeldOut(ctx context.Context, solved *primal) ([]float64, error) {
	scores := make([]float64, f.data.Rows())
	for fold := range uint8(f.holdout.used) {
		p := &primal{solved.signs, slices.Clone(solved.costs), slices.Clone(solved.w), slices.Clone(solved.scores), slices.Clone(solved.alpha)}
		for row, in := range f.holdout.fold {
			if in == fold {
				p.costs[row] = 0
			}
		}
		if _, _, err := f.solve(ctx, p, linearRepair*f.Tolerance); err != nil {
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
