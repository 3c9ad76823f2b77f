// Package sim holds what the simulated sensors share: a wearer who makes
// plausible EEG, the playing of a recording, a timetable of faults, and the
// kernel's queue of data-ready edges. All of it follows from a seed.
package sim

// A Signal is the voltage at the electrodes.
type Signal interface {
	// Frame returns each electrode's microvolts at a frame index. Indexes repeat
	// and skip, but do not go back. The result is valid until the next call.
	Frame(index int64) []float32
}

// A Recording is a Signal that plays its samples round and round.
type Recording struct {
	// Samples are microvolts, frame by frame, at the converter's rate.
	Samples  []float32
	Channels int
}

// Frame returns one frame of the recording.
func (r Recording) Frame(index int64) []float32 {
	at := int(index%int64(len(r.Samples)/r.Channels)) * r.Channels
	return r.Samples[at : at+r.Channels]
}

// Noise is a fast seeded source of random numbers (SplitMix64).
type Noise uint64

func (n *Noise) bits() uint64 {
	*n += 0x9E3779B97F4A7C15
	z := uint64(*n)
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

// Uniform returns a number from 0 up to 1.
func (n *Noise) Uniform() float32 { return float32(n.bits()>>40) / (1 << 24) }

// Normal returns a number with mean 0 and variance 1. It is the sum of four
// uniform numbers, which is close enough to normal for noise, and much cheaper.
func (n *Noise) Normal() float32 {
	const lanes = 0x0000FFFF0000FFFF
	z := n.bits()
	z = z&lanes + z>>16&lanes
	return float32(int32(z)+int32(z>>32)-2*0xFFFF) * (1.7320508 / 0x10000)
}
