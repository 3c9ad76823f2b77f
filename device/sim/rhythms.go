package sim

import (
	"math"
	"math/cmplx"
)

// pink is 1/f noise, as a sum of low-pass filters whose corners rise by equal
// ratios. Its values are the filters' states.
type pink [3]float32

type pole struct{ keep, gain float32 }

func pinkPoles(rate float64) (poles [3]pole) {
	for i, hz := range []float64{0.5, 3.5, 24} {
		keep := math.Exp(-2 * math.Pi * hz / rate)
		// Equal variances give 1/f. The filters share an input, so the sum has about 2.3 times each one's RMS.
		poles[i] = pole{float32(keep), float32(backgroundRMS / 2.3 * math.Sqrt(1-keep*keep))}
	}
	return poles
}

func (p *pink) next(poles *[3]pole, white float32) float32 {
	p[0] = poles[0].keep*p[0] + poles[0].gain*white
	p[1] = poles[1].keep*p[1] + poles[1].gain*white
	p[2] = poles[2].keep*p[2] + poles[2].gain*white
	return p[0] + p[1] + p[2]
}

// A rhythm is an oscillation that waxes, wanes and wanders in phase, and is
// drawn back towards an amplitude of 1.
type rhythm struct {
	phasor, turn complex128
	pull, jitter float64
}

func newRhythm(hz, rate float64) rhythm {
	return rhythm{phasor: 1, turn: cmplx.Rect(1, 2*math.Pi*hz/rate), pull: 1.5 / rate, jitter: 0.6 / math.Sqrt(rate)}
}

func (r *rhythm) next(noise *Noise) float32 {
	p := r.phasor * r.turn
	grow := 1 + r.pull*(1-real(p)*real(p)-imag(p)*imag(p))
	r.phasor = complex(grow*real(p)+r.jitter*float64(noise.Normal()), grow*imag(p)+r.jitter*float64(noise.Normal()))
	return float32(real(r.phasor))
}
