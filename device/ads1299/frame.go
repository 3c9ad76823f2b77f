package ads1299

import (
	"math"

	"github.com/spindle-eeg/spindle/device"
)

const (
	maxInputs = 8
	// A block's LeadOff has 64 bits.
	maxChips = 8
	// FrameBytes is the length of an 8-channel frame: a status word, then the samples.
	FrameBytes = 3 + 3*maxInputs

	fullScaleCount      = 1<<23 - 1
	referenceMicrovolts = 4.5e6

	// TestSignalMicrovolts is the test signal's height from peak to peak.
	TestSignalMicrovolts = 2 * referenceMicrovolts / 2400
)

// Scale returns the conversion from counts to microvolts at a gain. It is the
// datasheet's to 0.12 parts in a million, with limits that a BDF header can
// state exactly. The PiEEG maker's software gives half as many microvolts.
func Scale(gain int) device.Scale {
	limit := referenceMicrovolts / float64(gain)
	return device.Scale{MinCount: -fullScaleCount, MaxCount: fullScaleCount, Min: -limit, Max: limit}
}

// TypicalNoise is the datasheet's RMS noise with shorted inputs, in microvolts.
// A real board has several times as much.
func TypicalNoise(scale device.Scale, rate float64) float64 {
	// The datasheet's table is, within 7 %, the converter's noise over the gain, with the amplifier's own.
	return math.Hypot(1.08*scale.Max/referenceMicrovolts, 0.135) * math.Sqrt(max(rate/250, 1))
}

// Counts fills dst from big-endian 24-bit samples, held within the limits of Scale.
func Counts(dst []int32, samples []byte) {
	for c := range dst {
		s := samples[3*c : 3*c+3]
		dst[c] = max(int32(uint32(s[0])<<24|uint32(s[1])<<16|uint32(s[2])<<8)>>8, -fullScaleCount)
	}
}

// decode fills dst from a frame, and returns its lead-off bits. A frame has no
// checksum, so its first four bits are the only test of it.
func decode(dst []int32, frame []byte) (offP, offN byte, ok bool) {
	Counts(dst, frame[3:])
	return frame[0]<<4 | frame[1]>>4, frame[1]<<4 | frame[2]>>4, frame[0]&0xF0 == 0xC0
}

// Ohms estimates an electrode's impedance from a second or more of one channel,
// taken with the Impedance input. It includes the board's series resistor, and
// is rough: the current is only specified to 20 %.
func Ohms(microvolts []float32, rate float64) float64 {
	const hz, microamps = 31.25, 0.006
	// Whole cycles of differences: neither an offset nor a slow drift then leaks in.
	cycle := int(rate / hz)
	n := (len(microvolts) - 1) / cycle * cycle
	var re, im float64
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(cycle))
		step := float64(microvolts[i+1] - microvolts[i])
		re, im = re+step*cos, im+step*sin
	}
	x := math.Pi * hz / rate
	peak := math.Hypot(re, im) / float64(n) / math.Sin(x)
	// The current is a square wave, seen through the chip's sinc³ filter.
	return peak / (4 / math.Pi * microamps * math.Pow(math.Sin(x)/x, 3))
}
