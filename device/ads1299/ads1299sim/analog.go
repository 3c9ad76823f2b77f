package ads1299sim

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/sim"
)

const (
	frameBytes          = 27
	referenceMicrovolts = 4.5e6
	// An input with nothing on it floats to near the supply, 2.5 V from the middle.
	floating = 2.3e6

	goodContactOhms = 10e3
	poorContactOhms = 1e6
	poorContactHum  = 300 // µV at the peak
	// A closed bias loop divides the wearer's common-mode hum by this.
	biasLoopGain = 20
)

// By gain code.
var (
	gains = [8]float64{1, 2, 4, 6, 8, 12, 24}
	// The noise with shorted inputs at 250 samples a second, in µV RMS.
	noiseFloor = [8]float64{1.08, 0.57, 0.31, 0.23, 0.20, 0.16, 0.14}
)

// latest returns the frame of the newest conversion.
func (c *chip) latest() []byte {
	inputs := c.board.options.Inputs
	if c.frameAt != c.convertedAt || c.convertedAt == 0 {
		c.frameAt = c.convertedAt
		c.convert(inputs)
	}
	return c.frame[:3+3*inputs]
}

func (c *chip) convert(inputs int) {
	r := &c.registers
	var microvolts [8]float64
	off := c.electrodes(microvolts[:inputs])
	// The reference electrode must reach the pin that the board wires it to.
	wiring := c.board.options.Reference
	srb1Right := (r[misc1]&0x20 != 0) == (wiring == ads1299.SRB1)
	sign, wantSRB2 := 1.0, byte(0)
	if wiring == ads1299.SRB2 {
		sign, wantSRB2 = -1, 0x08
	}
	for i := 0; off>>i != 0; i++ {
		if off>>i&1 != 0 {
			microvolts[i] = c.loose(microvolts[i], gains[r[ch1set+i]>>4&7])
		}
	}
	hasReference := c.convertedAt >= c.referenceAt
	for i, v := range microvolts[:inputs] {
		setting := r[ch1set+i]
		switch {
		case setting&0x8F == wantSRB2 && srb1Right && hasReference:
			v *= sign
		case setting&0x80 != 0 || !hasReference:
			v = 0
		case setting&7 != 0:
			v = c.internal(setting)
		default:
			v = floating
		}
		binary.BigEndian.PutUint32(c.frame[3+3*i:], uint32(code(v*gains[setting>>4&7]))<<8)
	}
	r[loffStatP], r[loffStatN] = 0, 0
	if comparators := r[config4]&0x02 != 0; comparators && wiring == ads1299.SRB2 {
		r[loffStatN] = off & r[loffSensN]
	} else if comparators {
		r[loffStatP] = off & r[loffSensP]
	}
	status := 0xC<<20 | int(r[loffStatP])<<12 | int(r[loffStatN])<<4 | int(r[gpioPins]>>4)
	c.frame[0], c.frame[1], c.frame[2] = byte(status>>16), byte(status>>8), byte(status)
}

// code converts an amplified voltage.
func code(microvolts float64) int32 {
	switch counts := microvolts * ((1 << 23) / referenceMicrovolts); {
	case counts > 1<<23-1:
		return 1<<23 - 1
	case counts < -1<<23:
		return -1 << 23
	default:
		return int32(math.RoundToEven(counts))
	}
}

// loose is what a channel makes of an electrode that is off. It does not clip: the
// amplifier saturates a little short of full scale, and wanders there.
func (c *chip) loose(microvolts, gain float64) float64 {
	wander := 0.01 * math.Sin(2*math.Pi*0.05*c.convertedAt.Seconds())
	return min(floating, 0.955*referenceMicrovolts/gain)*(1+wander) + microvolts/8
}

// commonSignal is what all channels share, at a time from frame 0.
func (c *chip) commonSignal(t time.Duration) (microvolts float64) {
	b := c.board
	sine := func(hz float64) float64 { return math.Sin(2 * math.Pi * hz * t.Seconds()) }
	if b.options.CommonHum != 0 {
		microvolts = b.options.CommonHum * sine(50)
		if b.biasLoopClosed() {
			microvolts /= biasLoopGain
		}
	}
	// A loose reference drifts and picks up hum, and trips no comparator.
	if b.Has(sim.Reference, c.convertedAt) {
		microvolts += 6000*sine(0.07) + 900*sine(0.43) + 200*sine(1.7) + 60*sine(5.3) + 400*sine(50)
	}
	return microvolts
}

// biasLoopClosed needs one amplifier, since two fight, and it must sense both sides
// of its channels (datasheet, 10.1.2.2).
func (b *Board) biasLoopClosed() bool {
	amplifiers, sensed := 0, false
	for _, c := range b.chips {
		if r := &c.registers; r[config3]&0x04 != 0 {
			amplifiers, sensed = amplifiers+1, r[biasSensP] != 0 && r[biasSensP] == r[biasSensN]
		}
	}
	return amplifiers == 1 && sensed
}

// electrodes fills in the voltage at each of the chip's electrodes, and returns
// a bit for each one that is off.
func (c *chip) electrodes(microvolts []float64) (off byte) {
	b := c.board
	t := max(b.Since(c.convertedAt), 0)
	if b.options.Signal != nil {
		period := float64(c.periodTicks()) * b.chips[0].tick
		frame := b.options.Signal.Frame(int64(float64(t)/period + 0.5))
		for i := range min(len(microvolts), len(frame)-c.firstChannel) {
			microvolts[i] = float64(frame[c.firstChannel+i])
		}
	}
	if b.options.CommonHum != 0 || b.Has(sim.Reference, c.convertedAt) {
		common := c.commonSignal(t)
		for i := range microvolts {
			microvolts[i] += common
		}
	}
	var poor byte
	for _, f := range b.Faults {
		i := f.Channel - c.firstChannel
		if i < 0 || i >= len(microvolts) || !f.Covers(t) {
			continue
		}
		switch f.Kind {
		case sim.LeadOff:
			off |= 1 << i
		case sim.Flat:
			microvolts[i] = 0
		case sim.Hum:
			microvolts[i] += poorContactHum * math.Sin(2*math.Pi*50*t.Seconds())
			poor |= 1 << i
		}
	}
	if c.registers[loff]&3 == 2 {
		c.addCurrent(microvolts, poor, t)
	}
	return off
}

// addCurrent adds what the filter leaves of a square current at 31.25 Hz.
func (c *chip) addCurrent(microvolts []float64, poor byte, t time.Duration) {
	const cycleTicks = 1 << 16
	x := math.Pi * float64(c.periodTicks()) / cycleTicks
	microamps := [...]float64{0.006, 0.024}[c.registers[loff]>>2&1] * 4 / math.Pi * math.Pow(math.Sin(x)/x, 3) *
		math.Sin(2*math.Pi*float64(t)/c.tick/cycleTicks)
	for i := range microvolts {
		ohms := goodContactOhms
		if poor>>i&1 != 0 {
			ohms = poorContactOhms
		}
		if (c.registers[loffSensP]|c.registers[loffSensN])>>i&1 != 0 {
			microvolts[i] += microamps * ohms
		}
	}
}

// internal returns the voltage of a channel that is switched away from its electrode.
func (c *chip) internal(setting byte) float64 {
	const offset = 60 // µV
	rate := 2.048e6 / float64(c.periodTicks())
	v := offset + noiseFloor[setting>>4&7]*math.Sqrt(rate/250)*float64(c.board.noise.Normal())
	test := c.registers[config2]
	if setting&7 != 5 || test&0x10 == 0 {
		return v
	}
	level := referenceMicrovolts / 2400 * float64(1+test>>2&1)
	if test&3 == 3 || int64(float64(c.convertedAt)/c.tick)>>(20-test&3)&1 == 1 {
		return v - level
	}
	return v + level
}
