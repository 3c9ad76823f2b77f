package model

import (
	"cmp"
	"math"
)

// Unknown is the state while no class is sure enough, and during a fault.
const Unknown = "unknown"

// Smoothing says how windows' probabilities become a steady state. A field
// that is zero takes its default.
type Smoothing struct {
	// Windows is about how many recent windows are averaged. The default is 4,
	// and 1 turns averaging off.
	Windows int
	// Confidence is the averaged probability that a class needs to become the
	// state. The default is 0.6.
	Confidence float64
}

// hysteresis is how far below Confidence the state's class may sink, and how
// far another must lead it, before the state changes.
const hysteresis = 0.1

const noClass = -1

type smoother struct {
	weight, confidence float32
	mean               []float32
	started            bool
	state              int
}

func newSmoother(s Smoothing, classes int) smoother {
	return smoother{
		weight:     2 / float32(max(1, cmp.Or(s.Windows, 4))+1),
		confidence: float32(cmp.Or(s.Confidence, 0.6)),
		mean:       make([]float32, classes),
		state:      noClass,
	}
}

func (s *smoother) reset() { s.started, s.state = false, noClass }

// add takes a window's probabilities and returns the state's class, or noClass.
func (s *smoother) add(probabilities []float32) int {
	if !s.started {
		copy(s.mean, probabilities)
		s.started = true
	}
	for class, p := range probabilities {
		// The floor keeps a long-absent class from decaying into slow denormals.
		s.mean[class] = max(s.mean[class]+s.weight*(p-s.mean[class]), 1e-20)
	}
	leader := mostProbable(s.mean)
	held := float32(math.Inf(-1))
	if s.state != noClass {
		held = s.mean[s.state]
	}
	switch {
	case s.mean[leader] >= s.confidence && s.mean[leader] > held+hysteresis:
		s.state = leader
	case held < s.confidence-hysteresis:
		s.state = noClass
	}
	return s.state
}

func mostProbable(probabilities []float32) int {
	best := 0
	for class, p := range probabilities {
		if p > probabilities[best] {
			best = class
		}
	}
	return best
}
