package kernel

import "encoding/binary"

// UnpackSlack is how many bytes Unpack needs after each signal's last sample.
// It loads them, and ignores them.
const UnpackSlack = 8

// Signals says where integer signals lie in a buffer, and what they stand for.
type Signals struct {
	// Width is the bytes in a sample, 2 or 3, little-endian and signed.
	Width int
	// Starts holds the offset of each signal's first sample.
	Starts []int
	// A count n of signal c has the value n × Steps[c] + Zeros[c].
	Steps, Zeros []float64
}

var unpack = unpackScalar

// Unpack turns signals that are stored one after another into frames, of counts
// and of their values. The product and the sum are each rounded to float64, so
// all forms agree bit for bit.
func Unpack(values []float32, counts []int32, data []byte, s *Signals) {
	mustMatch(len(values), len(counts))
	mustMatch(len(values)%len(s.Starts), 0)
	// Few enough frames at a time that they stay in cache until all signals are in.
	frames := max(16, 2048/len(s.Starts))
	for size := frames * len(s.Starts); len(values) >= 2*size; {
		unpack(values[:size], counts[:size], data, s)
		values, counts, data = values[size:], counts[size:], data[frames*s.Width:]
	}
	unpack(values, counts, data, s)
}

func unpackScalar(values []float32, counts []int32, data []byte, s *Signals) {
	channels, width, shift := len(s.Starts), s.Width, uint(32-8*s.Width)%32
	counts = counts[:len(values)]
	for c, at := range s.Starts {
		step, zero := s.Steps[c], s.Zeros[c]
		for i := c; i < len(values); i, at = i+channels, at+width {
			count := int32(binary.LittleEndian.Uint32(data[at:at+4])<<shift) >> shift
			counts[i], values[i] = count, float32(float64(float64(count)*step)+zero)
		}
	}
}
