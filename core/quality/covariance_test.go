package quality

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/spindle-eeg/spindle/core/kernel"
)

func TestStepProductsWhateverTheOverlap(t *testing.T) {
	const channels, frames = 5, 1000
	random, signal := rand.New(rand.NewPCG(1, 1)), make([]float32, channels*frames)
	for i := range signal {
		signal[i] = float32(random.NormFloat64())
	}
	for _, length := range []int{1, 2, 3, 16, 64, 101} {
		meter, window, start := newStepMeter(channels, length), make([]float32, channels*length), 0
		step := func(c, i int) float64 { return float64(window[c*length+i+1] - window[c*length+i]) }
		for _, advance := range []int{0, length / 2, length / 2, length/2 + 1, length / 2, length} {
			start += advance
			kernel.View(window, length).Copy(kernel.View(signal, frames).Columns(start, start+length))
			for at, got := range meter.measure(window, advance) {
				var want float64
				for i := range length - 1 {
					want += step(at/channels, i) * step(at%channels, i)
				}
				if math.Abs(float64(got)-want) > 1e-3 {
					t.Fatalf("%d samples from %d: product %d is %g, want %g", length, start, at, got, want)
				}
			}
		}
	}
}
