package quality

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// Means over a tenth of a second cancel hum at 50 and 60 Hz, which good
	// electrodes also share.
	blockSeconds = 0.1
	// A loose reference gives every channel one slow wave of this RMS in
	// microvolts, and this many times what they do not share. Movement in a
	// seizure reaches that size, and quiet channels that ratio, but neither both.
	looseDrift = 500
	looseRatio = 25
	// The wave pauses as it turns, so the reference stays loose down to these.
	stillLooseDrift = 100
	stillLooseRatio = 8
)

// A ReferenceChecker recognises a loose reference electrode, which trips no
// lead-off detector. It follows one signal of two channels or more.
type ReferenceChecker struct {
	length, block int
	// means holds each channel's means of blocks, and shared their mean.
	means, shared []float32
	loose         bool
}

// NewReferenceChecker returns a checker for windows of the given number of samples.
func NewReferenceChecker(rate float64, length, channels int) *ReferenceChecker {
	block := max(1, int(math.Round(blockSeconds*rate)))
	blocks := length / block
	if rate == 0 || channels < 2 || blocks < 3 {
		return &ReferenceChecker{}
	}
	return &ReferenceChecker{length: length, block: block, means: make([]float32, channels*blocks), shared: make([]float32, blocks)}
}

// Loose judges the next window of unfiltered channels.
func (c *ReferenceChecker) Loose(window []float32) bool {
	if c.shared == nil {
		return false
	}
	blocks, channels := len(c.shared), len(c.means)/len(c.shared)
	clear(c.shared)
	for channel := range channels {
		means := c.means[channel*blocks:][:blocks]
		for b := range means {
			means[b] = kernel.Mean(window[channel*c.length+b*c.block:][:c.block])
		}
		kernel.Rescale(means, means, kernel.Mean(means), 1)
		if rms(means) < stillLooseDrift/2 {
			c.loose = false // this channel has no such wave, so the rest need not be read
			return false
		}
		kernel.Axpy(c.shared, 1/float32(channels), means)
	}
	for channel := range channels {
		kernel.Axpy(c.means[channel*blocks:][:blocks], -1, c.shared)
	}
	drift, own := rms(c.shared), rms(c.means)
	if c.loose {
		c.loose = drift > stillLooseDrift && drift > stillLooseRatio*own
	} else {
		c.loose = drift > looseDrift && drift > looseRatio*own
	}
	return c.loose
}

// mayBeLoose is false if no channel's RMS leaves room for a loose reference. The
// blocks cover most of a window, so their means have little more RMS than it has.
func (c *ReferenceChecker) mayBeLoose(largestRMS float32) bool {
	return c.loose || c.length < minSamples || largestRMS > looseDrift/2
}

// Reset readies the checker for another signal.
func (c *ReferenceChecker) Reset() { c.loose = false }

func rms(x []float32) float32 { return float32(math.Sqrt(float64(kernel.Dot(x, x)) / float64(len(x)))) }
