package train

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// heldOutTruth is what a search's outputs are judged by.
type heldOutTruth struct {
	outputs int
	classes []int
	// values is nil unless the task is a regression, and then has this mean and deviation.
	values          []float32
	mean, deviation float64
	// weights holds each row's, and sums to 1.
	weights []float64
	// centred holds each row's ideal scores, with a mean of 0 and a deviation of 1.
	centred []float64
	// offsetPrior is how many rows' worth of evidence draws a link's offsets towards 0.
	offsetPrior float64
}

const offsetUnits = 4

func (t *trainer) newHeldOutTruth(rows []int, units int) *heldOutTruth {
	h := &heldOutTruth{outputs: t.outputs(), classes: t.truth(rows), values: pick(t.values, rows)}
	// A unit's rows share its bias, so they say no more about an offset than one row
	// does. Without balance, though, the offsets have to carry the classes' shares.
	if h.offsetPrior = offsetUnits; !t.Unbalanced {
		h.offsetPrior *= float64(len(rows)) / float64(units)
	}
	h.mean, h.deviation = moments(h.values)
	weights, ideal := t.classWeights(h.classes), make([]float32, len(rows)*h.outputs)
	for i, class := range h.classes {
		h.weights = append(h.weights, weights[class]/float64(len(rows)))
		ideal[i*h.outputs+class] = 1
	}
	copy(ideal, h.values)
	h.centred, _ = h.standardise(ideal)
	return h
}

// standardise takes from scores what no decision depends on: the mean of each
// output, and of each row of several. It then divides them by their deviation.
func (h *heldOutTruth) standardise(scores []float32) (standard []float64, deviation float64) {
	standard = make([]float64, len(scores))
	means := make([]float64, h.outputs)
	for i, weight := range h.weights {
		row, level := scores[i*h.outputs:][:h.outputs], 0.0
		if h.values == nil {
			level = float64(kernel.Mean(row))
		}
		for k, score := range row {
			standard[i*h.outputs+k] = float64(score) - level
			means[k] += weight * (float64(score) - level)
		}
	}
	for at := range standard {
		standard[at] -= means[at%h.outputs]
		deviation += h.weights[at/h.outputs] * standard[at] * standard[at]
	}
	if deviation = math.Sqrt(deviation); !(deviation > 1e-20) {
		return make([]float64, len(scores)), 1
	}
	for at := range standard {
		standard[at] /= deviation
	}
	return standard, deviation
}

func (h *heldOutTruth) correlate(scores []float32) (correlation, deviation float64) {
	standard, deviation := h.standardise(scores)
	for at, score := range standard {
		correlation += h.weights[at/h.outputs] * score * h.centred[at]
	}
	return correlation, deviation
}

// loss is a row's absolute error in deviations of the target or, with classes, the
// mean of its error and half its Brier score: errors alone tie too often on few rows.
func (h *heldOutTruth) loss(row int, outputs []float32) float64 {
	own := outputs[row*h.outputs:][:h.outputs]
	if h.values != nil {
		return math.Abs(float64(own[0]-h.values[row])) / h.deviation
	}
	brier := 1 - 2*float64(own[h.classes[row]])
	for _, p := range own {
		brier += float64(p) * float64(p)
	}
	if eval.Label(own) != h.classes[row] {
		return brier/4 + 0.5
	}
	return brier / 4
}

// A link takes scores to log-odds, or to a value.
type link struct {
	slope   float32
	offsets []float32
}

// apply replaces scores by probabilities or values.
func (l link) apply(scores []float32) []float32 {
	for at, score := range scores {
		scores[at] = l.slope*score + l.offsets[at%len(l.offsets)]
	}
	if len(l.offsets) > 1 {
		kernel.Softmax(scores, len(l.offsets))
	}
	return scores
}

// leastSlope keeps scores that are no better than chance in their order, with no confidence.
const leastSlope = 0.01

// fitLink fits a link to held-out scores whose deviation is about 1.
func (h *heldOutTruth) fitLink(scores []float32) link {
	if h.values == nil {
		return h.fitLogistic(scores)
	}
	correlation, deviation := h.correlate(scores)
	mean, _ := moments(scores)
	slope := max(correlation, leastSlope) * h.deviation / deviation
	return link{float32(slope), []float32{float32(h.mean - slope*mean)}}
}

// fitLogistic minimises the log loss by Newton's method. The offsets come first in
// its unknowns, and the slope last. Each is drawn towards 0 as if by a few rows
// more, since a handful of trials can support neither a bias nor certainty.
func (h *heldOutTruth) fitLogistic(scores []float32) link {
	const slopeRows, steps = 0.05, 12
	k, rows := h.outputs, float64(len(h.classes))
	l, probabilities := link{0, make([]float32, k)}, make([]float32, len(scores))
	for range steps {
		copy(probabilities, scores)
		l.apply(probabilities)
		gradient, hessian := make([]float64, k+1), make([]float64, (k+1)*(k+1))
		for i, class := range h.classes {
			addLogLoss(gradient, hessian, scores[i*k:][:k], probabilities[i*k:][:k], class, h.weights[i]*rows)
		}
		for j, value := range append(slices.Clone(l.offsets), l.slope) {
			prior := h.offsetPrior
			if j == k {
				prior = slopeRows
			}
			gradient[j] += prior * float64(value)
			hessian[j*(k+2)] += prior
		}
		var factor mat.Cholesky
		var step mat.VecDense
		if !factor.Factorize(mat.NewSymDense(k+1, hessian)) || factor.SolveVecTo(&step, mat.NewVecDense(k+1, gradient)) != nil {
			break
		}
		for j := range l.offsets {
			l.offsets[j] -= float32(step.AtVec(j))
		}
		l.slope -= float32(step.AtVec(k))
	}
	if !(l.slope > leastSlope) {
		return link{leastSlope, make([]float32, k)}
	}
	return l
}

// addLogLoss adds one row's part to a gradient and to the upper triangle of a Hessian.
func addLogLoss(gradient, hessian []float64, scores, probabilities []float32, class int, weight float64) {
	k := len(scores)
	expected := float64(kernel.Dot(scores, probabilities))
	gradient[class] -= weight
	gradient[k] += weight * (expected - float64(scores[class]))
	for a, p := range probabilities {
		mass, excess, row := weight*float64(p), float64(scores[a])-expected, hessian[a*(k+1):]
		gradient[a] += mass
		row[a] += mass
		for b := a; b < k; b++ {
			row[b] -= mass * float64(probabilities[b])
		}
		row[k] += mass * excess
		hessian[k*(k+2)] += mass * excess * excess
	}
}
