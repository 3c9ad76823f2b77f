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
	precision   *kernel.Packed
	recent, fit []float32
	// contrasts holds P[a][a] + P[b][b] - 2·P[a][b], of the precision P.
	contrasts []float32
	// scales is a row of the channels' inverse deviations, latest the last window's
	// correlations, and diagonal that of fit.
	scales           kernel.Matrix
	latest, diagonal []float32
	windows          int
}

// NewSwapDetector returns a detector for filtered windows of the given number of
// channels and samples. The covariance must be valid.
func NewSwapDetector(covariance Covariance, channels, length int) *SwapDetector {
	size := len(covariance)
	d := &SwapDetector{
		meter: newStepMeter(channels, length), recent: make([]float32, size), fit: make([]float32, size), contrasts: make([]float32, size),
		scales: kernel.NewMatrix(1, channels), latest: make([]float32, size), diagonal: make([]float32, channels),
	}
	d.add(covariance)
	square, inverse := make([]float64, size), make([]float32, size)
	for i, v := range d.recent {
		square[i] = float64(v)
	}
	if invert(square, channels, swapRidge) {
		for i, v := range square {
			a, b := i/channels, i%channels
			inverse[i], d.contrasts[i] = float32(v), float32(square[a*channels+a]+square[b*channels+b]-2*v)
		}
	}
	d.precision = kernel.Pack(inverse, nil, channels, channels)
	d.Reset()
	return d
}

// Reset readies the detector for another signal.
func (d *SwapDetector) Reset() { d.windows = 0 }

// add takes products to correlations, and those into the running mean.
func (d *SwapDetector) add(products []float32) {
	n, scales := d.scales.Cols(), d.scales.Row(0)
	for c := range scales {
		if scales[c] = 0; products[c*n+c] > 0 {
			scales[c] = float32(1 / math.Sqrt(float64(products[c*n+c])))
		}
	}
	d.windows++
	weight := 1 / float32(min(d.windows, swapMemory))
	kernel.Mul(kernel.View(d.latest, n), d.scales.T(), d.scales, kernel.Matrix{})
	kernel.Multiply(d.latest, d.latest, products)
	kernel.Rescale(d.recent, d.recent, 0, 1-weight)
	kernel.Axpy(d.recent, weight, d.latest)
	for c := range n {
		d.recent[c*n+c] = 1
	}
}

// Check takes the next window, and returns two channels that seem swapped. They
// are equal if none do. The window starts advance samples after the last that
// Check took, in the same signal; an advance of 0 says nothing of that one.
func (d *SwapDetector) Check(window []float32, advance int) (pair [2]int) {
	d.add(d.meter.measure(window, advance))
	d.precision.Dense(d.fit, d.recent, kernel.Identity)
	// The misfit is the trace of that product, and a swap changes it by a few terms.
	n, fit, misfit := len(d.diagonal), d.fit, float32(0)
	for c := range n {
		d.diagonal[c] = fit[c*n+c]
		misfit += d.diagonal[c]
	}
	best := misfit/(1+max(swapGain, swapGainEach/float32(n))) - misfit
	for a, own := range d.diagonal {
		row, recent, contrasts := fit[a*n:][:a], d.recent[a*n:][:a], d.contrasts[a*n:][:a]
		for b, other := range d.diagonal[:a] {
			if change := 2 * (row[b] + fit[b*n+a] - own - other + contrasts[b]*(1-recent[b])); change < best {
				best, pair = change, [2]int{b, a}
			}
		}
	}
	return pair
}
