package edf

import "github.com/spindle-eeg/spindle/device"

// A Quantizer turns values into the counts of a scale.
type Quantizer struct{ min, perUnit, steps, minCount float64 }

// NewQuantizer returns the Quantizer of a scale.
func NewQuantizer(s device.Scale) Quantizer {
	steps := float64(s.MaxCount) - float64(s.MinCount)
	return Quantizer{s.Min, steps / (s.Max - s.Min), steps, float64(s.MinCount)}
}

// Count returns the count nearest to a value, held within the scale's limits.
func (q Quantizer) Count(value float64) int32 {
	step := float64((value-q.min)*q.perUnit) + 0.5
	if !(step > 0) {
		step = 0
	} else if step > q.steps {
		step = q.steps
	}
	return int32(step) + int32(q.minCount)
}
