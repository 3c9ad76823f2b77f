package study

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/mlp"
	"github.com/spindle-eeg/spindle/core/svm"
)

const (
	// shownMargins is about how many cases' margins a trial keeps for its plot.
	shownMargins = 300
	// leastStrength is the share of the strongest unit's weight under which a unit counts as unused.
	leastStrength = 0.05
)

// A marginTrial trains an MLP on two classes, and then fits SVMs in
// place of its output layer and of each hidden unit.
type marginTrial struct {
	fit
	Activation mlp.Activation
	Loss       mlp.Loss
	L2         float64
}

type marginResult struct {
	// Each pair holds the MLP's figure and then the SVM's.
	Weights   [2][]float64 `json:"weights"`
	Margins   [2][]float64 `json:"margins"`
	Objective [2]float64   `json:"objective"`
	Accuracy  [2]float64   `json:"accuracy"`
	// Agreement is the share of held-out rows on which the two decide alike.
	Agreement float64 `json:"agreement"`
	// Units lists those in use, and Strongest holds the weights of the strongest.
	Units     []localUnit  `json:"units"`
	Strongest [2][]float64 `json:"strongest"`
}

// A localUnit compares a hidden unit with the SVM of the cases in its linear range.
type localUnit struct {
	// Share is the part of the cases that are in that range.
	Share  float64 `json:"share"`
	Cosine float64 `json:"cosine"`
}

// A twoClassMLP is an MLP with one hidden layer, as the slides write it: f(x) = w·Φ(x) + b.
type twoClassMLP struct {
	marginTrial
	network *mlp.Network
	output  plane
}

func (k marginTrial) run(ctx context.Context) (marginResult, error) {
	opts := k.options()
	opts.Activation, opts.Loss, opts.L2, opts.Validation = k.Activation, k.Loss, k.L2, nil
	network, report, err := mlp.Train(ctx, k.Task.train, opts)
	if err != nil {
		return marginResult{}, err
	}
	last := network.Layers()[1]
	m := twoClassMLP{k, network, difference(last.Weights, last.Bias, 1/report.ScoreScale)}
	result, err := m.compareOutput(ctx)
	if err != nil {
		return result, err
	}
	return result, m.compareUnits(ctx, &result)
}

// difference is the score of class 1 less that of class 0, times scale.
func difference(weights, bias []float32, scale float64) plane {
	w := widen(weights[len(weights)/2:])
	floats.Sub(w, widen(weights[:len(w)]))
	floats.Scale(scale, w)
	return plane{narrow(w), scale * float64(bias[1]-bias[0])}
}

// cases puts rows in the hidden layer's space, each with the margin 1.
func (m twoClassMLP) cases(rows mlp.Data) []localCase {
	hidden := extractor{network: m.network}.apply(rows)
	cases := make([]localCase, len(rows.Y))
	for i, class := range rows.Y {
		cases[i] = localCase{hidden.X[i*hidden.Width:][:hidden.Width], float64(2*class - 1), 1}
	}
	return cases
}

// outputSVM solves the slides' problem (3). The network shares w between two
// outputs, as +w/2 and −w/2, so their μ is half its penalty.
func (m twoClassMLP) outputSVM(ctx context.Context) (localSVM, plane, error) {
	problem := localSVM{m.cases(m.Task.train), 2 / m.L2 / float64(len(m.Task.train.Y))}
	// Package svm's constant feature is 1, so the others are shrunk instead.
	rows := extractor{network: m.network}.apply(m.Task.train)
	for i := range rows.X {
		rows.X[i] /= biasFeature
	}
	fitted, _, err := svm.TrainLinear(ctx, asTable(rows), svm.Options{C: problem.c * biasFeature * biasFeature, Loss: svm.Hinge, SkipCalibration: true, Threads: 1})
	if err != nil {
		return problem, plane{}, err
	}
	// Each class has its own plane against the other, so their difference is twice either.
	p := difference(fitted.Params().Weights, fitted.Params().Bias, 0.5/biasFeature)
	p.b *= biasFeature
	return problem, p, nil
}

func (m twoClassMLP) compareOutput(ctx context.Context) (marginResult, error) {
	problem, fitted, err := m.outputSVM(ctx)
	if err != nil {
		return marginResult{}, err
	}
	test := m.cases(m.Task.test)
	result := marginResult{Agreement: share(test, func(c localCase) bool { return m.output.at(c.x) > 0 == (fitted.at(c.x) > 0) })}
	for side, p := range []plane{m.output, fitted} {
		result.Weights[side], result.Objective[side] = widen(p.w), problem.objective(p)
		result.Accuracy[side] = share(test, func(c localCase) bool { return c.y*p.at(c.x) > 0 })
		for cases := range slices.Chunk(problem.cases, len(problem.cases)/shownMargins+1) {
			result.Margins[side] = append(result.Margins[side], cases[0].y*p.at(cases[0].x))
		}
	}
	return result, nil
}

func (m twoClassMLP) compareUnits(ctx context.Context, result *marginResult) error {
	layer, hidden := m.network.Layers()[0], m.cases(m.Task.train)
	strongest := floats.Norm(result.Weights[0], math.Inf(1))
	for i, w := range result.Weights[0] {
		if math.Abs(w) <= leastStrength*strongest || ctx.Err() != nil {
			continue
		}
		unit := plane{layer.Weights[i*layer.In:][:layer.In], float64(layer.Bias[i])}
		problem := m.unitSVM(i, unit, hidden)
		// The SVM's weights stand for the unit's times its output weight.
		pair := [2][]float64{widen(unit.w), widen(problem.solve(layer.In).w)}
		floats.Scale(1/w, pair[1])
		result.Units = append(result.Units, localUnit{float64(len(problem.cases)) / float64(len(hidden)), cosine(pair)})
		if math.Abs(w) == strongest {
			result.Strongest = pair
		}
	}
	return ctx.Err()
}

// unitSVM takes the cases in unit i's linear range, and gives each the margin
// that the other units leave it to find.
func (m twoClassMLP) unitSVM(i int, unit plane, hidden []localCase) localSVM {
	rows, w := m.Task.train, float64(m.output.w[i])
	problem := localSVM{c: w * w / m.L2 / float64(len(hidden))}
	for row, c := range hidden {
		x := rows.X[row*rows.Width:][:rows.Width]
		if sum := unit.at(x); m.Activation == mlp.ReLU && sum > 0 || m.Activation == mlp.Tanh && math.Abs(sum) <= 1 {
			others := m.output.at(c.x) - w*float64(c.x[i])
			problem.cases = append(problem.cases, localCase{x, c.y, 1 - c.y*others})
		}
	}
	return problem
}

// cosine is 0 if either vector is.
func cosine(pair [2][]float64) float64 {
	return floats.Dot(pair[0], pair[1]) / max(floats.Norm(pair[0], 2)*floats.Norm(pair[1], 2), math.SmallestNonzeroFloat64)
}
