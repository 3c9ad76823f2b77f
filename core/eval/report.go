package eval

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Predictions are what a model made of labelled windows or rows.
type Predictions struct {
	Items []Item
	// Counts, unless nil, says how many successive windows each item stands for.
	// Outputs, Targets and States still have one entry for each window.
	Counts []int32
	// Units numbers each item's unit from 0, and Names names the units. Without
	// Names, as for independent rows, a report has no score for each.
	Units []int
	Names []string
	// Classes, unless nil, stands in for Items and Units if the items are independent rows.
	Classes []int
	// Outputs holds each item's probabilities, or in a regression its value.
	Outputs []float32
	// Targets holds each item's true value in a regression, and is nil otherwise.
	Targets []float32
	// States holds the class that each item's state named, or -1. It is nil if
	// the states are the labels.
	States []int16
}

// A Report scores predictions. It has Scores, or in a regression Errors.
type Report struct {
	*Scores
	*Errors
	// StateAccuracy is the share of states that were right. An unknown state is wrong.
	StateAccuracy *float64    `json:"state_accuracy,omitempty"`
	ByUnit        []UnitScore `json:"by_unit,omitempty"`
	Items         int         `json:"items"`
	Units         int         `json:"units"`
}

// A UnitScore is one person's, recording's or trial's own score.
type UnitScore struct {
	Name          string   `json:"name"`
	Items         int      `json:"items"`
	Accuracy      *float64 `json:"accuracy,omitempty"`
	StateAccuracy *float64 `json:"state_accuracy,omitempty"`
	MAE           *float64 `json:"mae,omitempty"`
}

// Errors say how far a regression's values were from their targets, in the targets' units.
type Errors struct {
	MAE  float64 `json:"mae"`
	RMSE float64 `json:"rmse"`
	// R is Pearson's correlation, or 0 if either side is constant.
	R float64 `json:"r"`
	// ConstantMAE is the MAE of always giving the targets' mean.
	ConstantMAE float64 `json:"constant_mae"`
}

// Report scores the predictions, of which there must be at least one.
func (p *Predictions) Report() Report {
	o := p.outcomes()
	r, sum := Report{Items: len(o.truth), Units: o.reportedUnits()}, o.sum
	sizes := sum(func(int) float64 { return 1 })
	var first, states []float64
	if p.Targets != nil {
		r.Errors = new(ScoreValues(p.Outputs, p.Targets))
		first = sum(func(i int) float64 { return math.Abs(float64(p.Outputs[i] - p.Targets[i])) })
	} else {
		r.Scores = new(o.score(p.Outputs))
		first = sum(o.correct)
		if states = first; p.States != nil {
			states = sum(func(i int) float64 { return indicator(p.States[i] == o.truth[i]) })
		}
		r.StateAccuracy = new(floats.Sum(states) / float64(r.Items))
	}
	for unit, name := range p.Names {
		score := UnitScore{Name: name, Items: int(sizes[unit])}
		if p.Targets != nil {
			score.MAE = quotient(first[unit], sizes[unit])
		} else {
			score.Accuracy, score.StateAccuracy = quotient(first[unit], sizes[unit]), quotient(states[unit], sizes[unit])
		}
		r.ByUnit = append(r.ByUnit, score)
	}
	return r
}

func (p *Predictions) outcomes() *outcomes {
	if p.Classes != nil {
		return newOutcomes(p.Classes, nil)
	}
	windows := max(len(p.Items), len(p.States), len(p.Targets))
	o := &outcomes{truth: make([]int16, 0, windows), units: make([]int32, 0, windows), unitCount: count(p.Units)}
	for i, item := range p.Items {
		repeats := int32(1)
		if p.Counts != nil {
			repeats = p.Counts[i]
		}
		for range repeats {
			o.truth, o.units = append(o.truth, int16(item.Class)), append(o.units, int32(p.Units[i]))
		}
	}
	return o
}

// ScoreValues judges a regression's values, of which there must be at least one.
func ScoreValues(values, targets []float32) Errors {
	n := float64(len(targets))
	var meanValue, meanTarget float64
	for i, target := range targets {
		meanValue += float64(values[i])
		meanTarget += float64(target)
	}
	meanValue, meanTarget = meanValue/n, meanTarget/n
	var e Errors
	var product, valueSquares, targetSquares float64
	for i, target := range targets {
		miss := float64(values[i]) - float64(target)
		v, t := float64(values[i])-meanValue, float64(target)-meanTarget
		e.MAE += math.Abs(miss) / n
		e.RMSE += miss * miss / n
		e.ConstantMAE += math.Abs(t) / n
		product += v * t
		valueSquares += v * v
		targetSquares += t * t
	}
	if e.RMSE = math.Sqrt(e.RMSE); valueSquares > 0 && targetSquares > 0 {
		e.R = product / math.Sqrt(valueSquares*targetSquares)
	}
	return e
}
