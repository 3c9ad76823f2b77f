package quality

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// swapRidge allows for heads and caps that differ from those in training.
	swapRidge = 0.02
	// The channels' correlations are the mean of about this many windows.
	swapMemory = 4
	// Two channels count as swapped if the correlations fit those of training better
	// by this share with the two exchanged, which new wearers seldom do. Among few
	// channels each one weighs more, so the share is then swapGainEach over their number.
	swapGain     = 0.075
	swapGainEach = 0.6
)

// A SwapDetector finds two leads that have changed places, from how each channel
// correlates with the others. Gain has no effect on it. It follows one signal.
type SwapDetector struct {
	meter stepMeter
	// precision is the inverse of training's correlations, and recent the
	// signal's own. fit is their product.
	precision           *kernel.Packed
	inverse             []float32
	recent, fit, scales []float32
	windows             int
}

// NewSwapDetector returns a detector for filtered windows of the given number of
// channels and samples. The covariance must be valid.
func NewSwapDetector(covariance Covariance, channels, length int) *SwapDetector {
	size := len(covariance)
	d := &SwapDetector{
		meter: newStepMeter(channels, length), inverse: make([]float32, size),
		recent: make([]float32, size), fit: make([]float32, size), scales: make([]float32, channels),
	}
	d.add(covariance)
	square := make([]float64, size)
	for i, v := range d.recent {
		square[i] = float64(v)
	}
	if invert(square, channels, swapRidge) {
		for i, v := range square {
			d.inverse[i] = float32(v)
		}
	}
	d.precision = kernel.Pack(d.inverse, nil, channels, channels)
	d.Reset()
	return d
}

// Reset readies the detector for another signal.
func (d *SwapDetector) Reset() { d.windows = 0 }

// add takes products to correlations, and those into the running mean.
func (d *SwapDetector) add(products []float32) {
	n := len(d.scales)
	for c := range n {
		if d.scales[c] = 0; products[c*n+c] > 0 {
			d.scales[c] = float32(1 / math.Sqrt(float64(products[c*n+c])))
		}
	}
	d.windows++
	weight := 1 / float32(min(d.windows, swapMemory))
	for a := range n {
		recent, row, scale := d.recent[a*n:][:n], products[a*n:][:n], d.scales[a]
		for b, other := range d.scales {
			recent[b] += weight * (row[b]*scale*other - recent[b])
		}
		recent[a] = 1
	}
}

// Check takes the next window, and returns two channels that seem swapped. They
// are equal if none do.
func (d *SwapDetector) Check(window []float32) (pair [2]int) {
	d.add(d.meter.measure(window))
	d.precision.Dense(d.fit, d.recent, kernel.Identity)
	// The misfit is the trace of that product, and a swap changes it by a few terms.
	n, misfit := len(d.scales), float32(0)
	for c := range n {
		misfit += d.fit[c*n+c]
	}
	best := misfit/(1+max(swapGain, swapGainEach/float32(n))) - misfit
	for a := range n {
		for b := range a {
			aa, ab, ba, bb := a*n+a, a*n+b, b*n+a, b*n+b
			change := 2*(d.fit[ab]+d.fit[ba]-d.fit[aa]-d.fit[bb]) + (d.inverse[aa]+d.inverse[bb]-2*d.inverse[ab])*(2-2*d.recent[ab])
			if change < best {
				best, pair = change, [2]int{b, a}
			}
		}
	}
	return pair
}
