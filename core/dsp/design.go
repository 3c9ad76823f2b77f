package dsp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Section is a second-order filter.
type Section = kernel.Section

// LowPass designs a Butterworth low-pass filter of even order whose gain is
// -3 dB at hz, which must lie between 0 and half the rate.
func LowPass(order int, hz, rate float64) []Section {
	k := math.Tan(math.Pi * hz / rate)
	return butterworth(order, k, k*k, 2*k*k)
}

// HighPass is the high-pass counterpart of LowPass.
func HighPass(order int, hz, rate float64) []Section {
	return butterworth(order, math.Tan(math.Pi*hz/rate), 1, -2)
}

// butterworth applies the bilinear transform to each pair of analogue poles. k
// is the prewarped cut-off, and the numerator is outer, middle, outer.
func butterworth(order int, k, outer, middle float64) []Section {
	sections := make([]Section, order/2)
	for i := range sections {
		damping := 2 * math.Cos(math.Pi*float64(2*i+1)/float64(2*order))
		a0 := 1 + damping*k + k*k
		sections[i] = Section{
			B0: outer / a0, B1: middle / a0,
			A1: 2 * (k*k - 1) / a0, A2: (1 - damping*k + k*k) / a0,
		}
	}
	return sections
}

// Notch designs a filter that removes hz. Its -3 dB points are width Hz apart.
func Notch(hz, width, rate float64) Section {
	gain := 1 / (1 + math.Tan(math.Pi*width/rate))
	middle := -2 * gain * math.Cos(2*math.Pi*hz/rate)
	return Section{B0: gain, B1: middle, A1: middle, A2: 2*gain - 1}
}
