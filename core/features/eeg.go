package features

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// A window whose range is below flatRange is flat. Others are scaled to a
	// range of 1, where tiny keeps every ratio finite.
	flatRange = 1e-9
	tiny      = 1e-12
)

var eegKind = definition{
	kind:  EEG,
	check: needRate,
	width: func(s Shape) int { return s.Channels * len(slices.Concat(planEEG(s).names())) },
	names: func(s Shape, channels []string) []string {
		return crossNames(channels, slices.Concat(planEEG(s).names()))
	},
	// The autoregressive model sees the whole spectrum, even where it is faint.
	top: func(s Shape) float64 { return usableShare * planEEG(s).rate },
	newMeasure: func(in *input) measure {
		e := newEEG(in.Shape)
		return func(dst []float32) { e.measure(dst, in.window) }
	},
	scaling: scaling{relevance: true, limit: true},
}

// eeg describes each channel on its own.
type eeg struct {
	*eegPlan
	window      int
	logs, width int // features of one channel
	spectrum    *dsp.Spectrum
	burg        *dsp.Burg
	// x is the channel with a mean of 0 and a range of 1. Its slopes are its
	// differences at some lag, and its bends are the slopes' differences.
	x, slopes, bends, zeros []float32
	shares, logShares       []float32
}

func newEEG(s Shape) *eeg {
	p := planEEG(s)
	logs, others := p.names()
	return &eeg{
		eegPlan: p, window: s.Window, logs: len(logs), width: len(logs) + len(others),
		spectrum: dsp.NewSpectrum(p.rate, p.length, p.edges), burg: dsp.NewBurg(p.length),
		x: make([]float32, p.length), slopes: make([]float32, p.length),
		bends: make([]float32, p.length), zeros: make([]float32, p.length),
		shares: make([]float32, len(p.edges)-1), logShares: make([]float32, len(p.edges)-1),
	}
}

func (e *eeg) measure(dst, window []float32) {
	for ; len(dst) > 0; dst, window = dst[e.width:], window[e.window:] {
		e.describe(dst[:e.width], e.decimate(window[:e.window]))
	}
}

// decimate averages each run of stride samples.
func (e *eeg) decimate(x []float32) []float32 {
	if e.stride == 1 {
		return x
	}
	origin, share := x[0], 1/float32(e.stride)
	for i := range e.x {
		var sum float32
		for _, v := range x[i*e.stride:][:e.stride] {
			sum += v - origin
		}
		e.x[i] = sum * share
	}
	return e.x
}

// A row collects one channel's features in place.
type row struct{ logs, others []float32 }

func (r *row) log(v float32) { r.logs = append(r.logs, v) }
func (r *row) add(v float32) { r.others = append(r.others, v) }

func (e *eeg) describe(dst, samples []float32) {
	mean := kernel.Mean(samples)
	low, high := kernel.Extremes(samples)
	size, scale := high-low, float32(0)
	if size >= flatRange {
		scale = 1 / size
	}
	size = max(size, flatRange)
	kernel.Rescale(e.x, samples, mean, scale)

	r := row{dst[:0:e.logs], dst[e.logs:e.logs]}
	e.describeSpectrum(&r, size)
	e.describeWaveform(&r, size, (high-mean)*scale, (low-mean)*scale)
	kernel.Log(r.logs, r.logs)
	// A rhythm stands above its neighbours whatever the background's level or slope.
	for b := range e.prominences() {
		r.add(r.logs[b+1] - (r.logs[b]+r.logs[b+2])/2)
	}
	e.burg.Reflections(dst[e.width-e.order:], e.x)
}

// describeSpectrum adds the absolute and relative powers and their entropy.
func (e *eeg) describeSpectrum(r *row, size float32) {
	power := e.shares
	e.spectrum.Power(power, e.x)
	var total float32
	for b, p := range power {
		if p < tiny {
			p = tiny
		}
		power[b] = p
		total += p
		r.log(p * size * size)
	}
	kernel.Rescale(e.shares, power, 0, 1/total)
	for i, end := range e.rhythms[1:] {
		var share float32
		for _, s := range e.shares[e.rhythms[i]:end] {
			share += s
		}
		r.log(share)
	}
	kernel.Log(e.logShares, e.shares)
	r.add(-kernel.Dot(e.shares, e.logShares))
}

// describeWaveform adds the moments of the signal, its slopes and its bends.
func (e *eeg) describeWaveform(r *row, size, peak, trough float32) {
	x := summarise(e.slopes, e.x, e.zeros)
	for _, lag := range e.lags {
		slopes := e.slopes[:e.length-lag]
		slope := summarise(slopes, e.x[lag:], e.x[:len(slopes)])
		bends := e.bends[:len(slopes)-lag]
		bend := summarise(bends, slopes[lag:], slopes[:len(bends)])
		if lag == 1 {
			complexity := bend.rms * x.rms / (slope.rms * slope.rms)
			r.log(x.rms * x.rms * size * size)
			r.log(x.kurtosis)
			r.log(slope.deviation * slope.rms * size)
			r.log(complexity)
			r.add(x.skewness)
			r.add(x.deviation)
			r.add(peak / x.rms)
			r.add(trough / x.rms)
		}
		r.log(slope.rms / x.rms)
		r.log(bend.kurtosis)
		r.add(slope.skewness)
		r.add(bend.skewness)
		r.add(bend.deviation)
	}
}

// A summary describes a series by its moments about 0. The deviation is the mean
// magnitude as a share of the RMS. Four fields are the most that stay in registers.
type summary struct{ rms, deviation, skewness, kurtosis float32 }

// summarise sets dst to x - y, and describes it.
func summarise(dst, x, y []float32) summary {
	m, share := kernel.Difference(dst, x, y), 1/float32(len(dst))
	variance := m.Square*share + tiny
	rms := float32(math.Sqrt(float64(variance)))
	inverse := 1 / variance
	return summary{
		rms:       rms,
		deviation: (m.Abs*share + tiny) * rms * inverse,
		skewness:  m.Cube * share * inverse * rms * inverse,
		kurtosis:  (m.Fourth*share + tiny*tiny) * inverse * inverse,
	}
}
