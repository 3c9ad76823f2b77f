package edf

import "math"

// A magnitudes counts values by their binary exponent.
type magnitudes struct {
	counts [256]int64
	total  int64
}

func (m *magnitudes) add(v float32) {
	m.counts[math.Float32bits(v)>>23&0xff]++
	m.total++
}

// bound returns a power of two that the given share of the values lie within.
func (m *magnitudes) bound(share float64) float64 {
	exponent, within := 0, m.counts[0]
	for float64(within) < share*float64(m.total) {
		exponent++
		within += m.counts[exponent]
	}
	return math.Ldexp(1, exponent-126)
}

// A spread is a sample of one channel's values, and of the changes between neighbours.
type spread struct{ values, changes magnitudes }

const (
	// spreadStride is the distance between the frames that a spread samples.
	spreadStride = 7
	// Values are wild only if the others are at least this share of them all,
	usualShare = 0.95
	// which takes this many to tell.
	fewestChanges = 20
)

func (s *spread) add(value, next float32) {
	if s.values.add(value); next != value {
		s.changes.add(next - value)
	}
}

// reach narrows a channel's extremes if a few values lie so far out that, in
// so many steps, the rest would be rounded away.
func (s *spread) reach(low, high float32, steps float64) (float32, float32) {
	change := s.changes.bound(0.5)
	if s.changes.total < fewestChanges || (float64(high)-float64(low))/steps < change/2 {
		return low, high
	}
	// Half of the bits go to the usual change, if the usual values allow.
	limit := float32(max(2*s.values.bound(usualShare), 2*math.Sqrt(steps)*change))
	return max(low, -limit), min(high, limit)
}
