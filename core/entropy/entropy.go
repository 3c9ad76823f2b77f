// Package entropy measures how evenly a layer's outputs are spread, as
// Kulathunga et al. (2021, Algorithms 14, 51) do in their Equation 2.
//
// The measure is taken for one sample, across the layer's units, so it ignores
// the scale of the outputs. Inputs are left alone and nothing allocates.
package entropy

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// Bins is the number of equal bins that a layer's range is cut into. No entropy
// is more than its logarithm.
const Bins = 100

// Of returns the Shannon entropy, in nats, of a histogram of outputs from their
// least to their greatest. It is 0 if they are all equal or their range is not
// finite, and is always a number.
func Of(outputs []float32) float32 {
	if len(outputs) == 0 {
		return 0
	}
	low, high := kernel.Extremes(outputs)
	scale := Bins / (high - low)
	if !(scale > 0 && scale <= math.MaxFloat32) {
		return 0
	}
	// Only a NaN can land past the bins, and the mask keeps it in the array.
	var counts [128]uint32
	for _, v := range outputs {
		counts[int32((v-low)*scale)&127]++
	}
	counts[Bins-1] += counts[Bins] // The last bin includes its upper edge.

	var total int64
	for _, n := range counts[:Bins] {
		if n < uint32(len(smallNLogN)) {
			total += smallNLogN[n]
		} else {
			total += nLogN(n)
		}
	}
	n := len(outputs)
	return float32(float64(nLogN(uint32(n))-total) / (unit * float64(n)))
}

// Sums are in fixed point, since integers add in a cycle and exactly.
const unit = 1 << 24

var smallNLogN = func() (table [256]int64) {
	for n := 1; n < len(table); n++ {
		table[n] = nLogN(uint32(n))
	}
	return table
}()

func nLogN(n uint32) int64 { return int64(unit * float64(n) * math.Log(float64(n))) }
