package ads1299

import (
	"math"

	"github.com/spindle-eeg/spindle/device"
)

// TestSignalMicrovolts is the test signal's height from peak to peak.
const TestSignalMicrovolts = 2 * referenceMicrovolts / 2400

// TypicalNoise is the datasheet's RMS noise with shorted inputs, in microvolts.
// A real board has several times as much.
func TypicalNoise(scale device.Scale, rate float64) float64 {
	// The datasheet's table is, within 7 %, the converter's noise over the gain, with the amplifier's own.
	return math.Hypot(1.08*scale.Max/referenceMicrovolts, 0.135) * math.Sqrt(max(rate/250, 1))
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
