package quality

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A tone measures one frequency by correlation with a tapered wave.
type tone struct {
	hz           float32
	cosine, sine []float32
}

func mainsTones(rate float64, length int) []tone {
	var tones []tone
	for _, hz := range []float64{50, 60} {
		// Fewer than four cycles cannot be told from the EEG beside them.
		if hz < rate/2 && float64(length)*hz/rate >= 4 {
			step := 2 * math.Pi * hz / rate
			tones = append(tones, tone{float32(hz), probe(math.Cos, step, length), probe(math.Sin, step, length)})
		}
	}
	return tones
}

// probe returns a Hann-tapered wave that sums to zero, so that an electrode's
// offset does not read as hum.
func probe(wave func(float64) float64, step float64, length int) []float32 {
	n := float64(length)
	taper := func(i int) float64 { return (1 - math.Cos(2*math.Pi*(float64(i)+0.5)/n)) / n }
	var offset float64
	for i := range length {
		offset += taper(i) * wave(step*float64(i))
	}
	weights := make([]float32, length)
	for i := range weights {
		weights[i] = float32(math.Sqrt2 * taper(i) * (wave(step*float64(i)) - offset))
	}
	return weights
}

func (t *tone) rms(window []float32) float32 {
	re, im := float64(kernel.Dot(t.cosine, window)), float64(kernel.Dot(t.sine, window))
	return float32(math.Sqrt(re*re + im*im))
}
