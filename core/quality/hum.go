package quality

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A humMeter measures the mains tones by correlation with tapered waves.
type humMeter struct {
	hertz []float32
	// waves has a cosine and a sine for each frequency.
	waves *kernel.Packed
	sums  []float32
}

func newHumMeter(rate float64, length int) humMeter {
	var m humMeter
	var waves []float32
	for _, hz := range []float64{50, 60} {
		// Fewer than four cycles cannot be told from the EEG beside them.
		if hz < rate/2 && float64(length)*hz/rate >= 4 {
			step := 2 * math.Pi * hz / rate
			waves = slices.Concat(waves, probe(math.Cos, step, length), probe(math.Sin, step, length))
			m.hertz, m.sums = append(m.hertz, float32(hz)), append(m.sums, 0, 0)
		}
	}
	if waves != nil {
		m.waves = kernel.Pack(waves, nil, length, len(m.sums))
	}
	return m
}

// strongest returns the RMS and the frequency of the stronger tone.
func (m *humMeter) strongest(window []float32) (rms, hz float32) {
	if m.waves == nil {
		return 0, 0
	}
	m.waves.Dense(m.sums, window, kernel.Identity)
	var most float32
	for i, tone := range m.hertz {
		if power := m.sums[2*i]*m.sums[2*i] + m.sums[2*i+1]*m.sums[2*i+1]; power > most {
			most, hz = power, tone
		}
	}
	return float32(math.Sqrt(float64(most))), hz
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
