package features

import (
	"fmt"
	"math"

	"github.com/spindle-eeg/spindle/core/dsp"
)

var bandEdges = []float64{0, 2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 40, 50, 70}

const tiny = 1e-20

type eeg struct {
	shape    Shape
	spectrum *dsp.Spectrum
	x, power []float32
}

func eegWidth(s Shape) int { return s.Channels * (2*(len(bandEdges)-1) + 6) }

func newEEG(s Shape) *eeg {
	e := &eeg{shape: s, spectrum: dsp.NewSpectrum(s.Window, min(s.Window, max(MinWindow, int(1.1*s.Rate)))), x: make([]float32, s.Window)}
	e.power = make([]float32, e.spectrum.Bins())
	return e
}

func (e *eeg) names(channels []string) (names []string) {
	for _, c := range channels {
		for i := range eegWidth(e.shape) / len(channels) {
			names = append(names, fmt.Sprint(c, " ", i))
		}
	}
	return names
}

func (e *eeg) extract(dst, window []float32) {
	dst = dst[:0]
	n := float64(e.shape.Window)
	for c := range e.shape.Channels {
		centre(e.x, window[c*len(e.x):][:len(e.x)])
		m2, m3, m4, d1, d2, line := tiny, 0.0, 0.0, tiny, tiny, tiny
		for i, s := range e.x {
			v := float64(s)
			m2, m3, m4 = m2+v*v/n, m3+v*v*v/n, m4+v*v*v*v/n
			if i > 1 {
				a := v - float64(e.x[i-1])
				b := a - float64(e.x[i-1]-e.x[i-2])
				d1, d2, line = d1+a*a/n, d2+b*b/n, line+math.Abs(a)/n
			}
		}
		dst = append(dst, float32(math.Log(m2)), float32(math.Log(d1/m2)), float32(math.Log(d2/d1)),
			float32(math.Log(line)), float32(m3/m2/math.Sqrt(m2)), float32(math.Log(1+m4/m2/m2)))
		e.spectrum.Power(e.power, e.x)
		bin := func(hz float64) int { return min(len(e.power), int(2*hz/e.shape.Rate*float64(len(e.power)))) }
		for b, high := range bandEdges[1:] {
			sum := tiny
			for _, p := range e.power[bin(bandEdges[b]):bin(high)] {
				sum += float64(p)
			}
			dst = append(dst, float32(math.Log(sum)), float32(math.Log(sum/m2)))
		}
	}
}

// centre writes x less its mean.
func centre(dst, x []float32) {
	var sum float64
	for _, v := range x {
		sum += float64(v)
	}
	mean := float32(sum / float64(len(x)))
	for i, v := range x {
		dst[i] = v - mean
	}
}
