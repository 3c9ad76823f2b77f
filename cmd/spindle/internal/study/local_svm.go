package study

import (
	"math"
	"math/rand/v2"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// biasFeature is the constant feature that carries an SVM's bias. The slides do not
// penalise the bias, and at this size it costs a hundredth of what a weight does.
const biasFeature = 10

// A localSVM is a linear SVM in which each case has a margin of its own, which
// package svm has no use for:
//
//	minimise ½|w|² + c·Σ max(0, margin − y·(w·x + b))
type localSVM struct {
	cases []localCase
	c     float64
}

type localCase struct {
	x         []float32
	y, margin float64
}

type plane struct {
	w []float32
	b float64
}

func (p plane) at(x []float32) float64 { return float64(kernel.Dot(p.w, x)) + p.b }

func (p plane) penalty() float64 {
	return (float64(kernel.Dot(p.w, p.w)) + p.b*p.b/(biasFeature*biasFeature)) / 2
}

func (s localSVM) objective(p plane) float64 {
	sum := p.penalty()
	for _, c := range s.cases {
		sum += s.c * max(0, c.margin-c.y*p.at(c.x))
	}
	return sum
}

// solve is dual coordinate descent (Hsieh et al., 2008). It starts from zero, so
// that it knows nothing of the unit that it is compared with.
func (s localSVM) solve(width int) plane {
	const mostRounds, passesInRound, tolerance = 200, 20, 1e-3
	p, duals := plane{w: make([]float32, width)}, make([]float64, len(s.cases))
	squares := each(s.cases, func(c localCase) float64 { return float64(kernel.Dot(c.x, c.x)) + biasFeature*biasFeature })
	rng := rand.New(rand.NewPCG(0, 0))
	for range mostRounds {
		// After one pass over all the cases, a round keeps to those that still move.
		moving := rng.Perm(len(s.cases))
		for range passesInRound {
			still := moving[:0]
			for _, i := range moving {
				c := s.cases[i]
				step := min(max(duals[i]+(c.margin-c.y*p.at(c.x))/squares[i], 0), s.c) - duals[i]
				if step != 0 {
					duals[i], p.b = duals[i]+step, p.b+step*c.y*biasFeature*biasFeature
					kernel.Axpy(p.w, float32(step*c.y), c.x)
					still = append(still, i)
				}
			}
			moving = still
		}
		dual := -p.penalty()
		for i, c := range s.cases {
			dual += duals[i] * c.margin
		}
		if s.objective(p)-dual <= tolerance*math.Abs(p.penalty()) {
			break
		}
	}
	return p
}
