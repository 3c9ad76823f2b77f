package dsp

import "github.com/spindle-eeg/spindle/core/kernel"

// burgFloor stops the fit once the prediction error has fallen to this share of
// the signal's energy, where what is left is rounding error.
const burgFloor = 1e-10

// A Burg fits autoregressive models by Burg's method, which needs no taper and
// so wastes none of a short window.
type Burg struct{ forward, backward []float32 }

// NewBurg returns a fitter for windows of the given length.
func NewBurg(length int) *Burg {
	return &Burg{
		forward:  make([]float32, length, length+kernel.LatticeSlack),
		backward: make([]float32, length, length+kernel.LatticeSlack),
	}
}

// Reflections writes the model's reflection coefficients, or partial
// autocorrelations, which lie between -1 and 1. dst must be shorter than the
// window, whose mean should be 0.
func (b *Burg) Reflections(dst, window []float32) {
	if len(window) != len(b.forward) {
		panic("dsp: wrong window length")
	}
	copy(b.forward, window)
	copy(b.backward, window)
	var k, floor float32
	for order := range dst {
		pairs := len(window) - order
		cross, energy := kernel.Lattice(b.forward[:pairs], b.backward[:pairs], k)
		if order == 0 {
			floor = burgFloor * energy
		}
		if energy <= floor {
			clear(dst[order:])
			return
		}
		k = 2 * cross / energy
		dst[order] = k
	}
}
