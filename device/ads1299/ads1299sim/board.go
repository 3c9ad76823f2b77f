// Package ads1299sim simulates ADS1299 chips at the level of their registers,
// behind the interfaces of package port.
//
// Where the datasheet says what the chip does with a mistake, so does the
// simulator: it ignores register commands in continuous mode, for one. Where
// the outcome is unspecified, the transfer fails with an error that names the
// rule. It is written from the datasheet and from measurements of PiEEG shields,
// and shares no constants with the driver.
//
// Time is virtual, so a slow or busy machine loses no frames. A Board is used
// by one goroutine.
package ads1299sim

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sim"
)

// Options describe a board. The zero value is a PiEEG with nothing to measure.
type Options struct {
	// Chips is 1 by default. Each has a select and a clock of its own, as on the PiEEG-16.
	Chips int
	// Chained makes the chips a daisy chain instead, with one select and one clock.
	Chained bool
	// Inputs is 4, 6 or 8 (the default) for each chip.
	Inputs int
	// Reference is how the electrodes are wired; to SRB1 by default.
	Reference ads1299.Reference
	// Drift is the error of each chip's oscillator, such as 0.005 for 0.5 % fast.
	Drift []float64
	// CommonHum is the peak of the mains hum on all channels, in microvolts, without a driven bias.
	CommonHum float64
	Signal    sim.Signal
	Faults    []sim.Fault
	Seed      uint64
}

// A Board is a set of chips on one SPI bus, which has just been given power.
type Board struct {
	sim.Bench
	// Ready has the DRDY line of each chip.
	Ready *sim.Lines
	// Swallowed counts the edges that SCLK hid, and Rereads the reads that found no new conversion.
	Swallowed, Rereads int

	options Options
	chips   []*chip
	noise   sim.Noise
	// The last transfer.
	busyFrom, busyTo, byteTime time.Duration
	chainAnswer                []byte
}

// New returns a board.
func New(o Options) *Board {
	o.Chips, o.Inputs, o.Reference = cmp.Or(o.Chips, 1), cmp.Or(o.Inputs, 8), cmp.Or(o.Reference, ads1299.SRB1)
	b := &Board{Bench: sim.Bench{Faults: o.Faults}, options: o, noise: sim.Noise(o.Seed)}
	var converters []sim.Converter
	for i := range o.Chips {
		c := &chip{board: b, line: i, firstChannel: i * o.Inputs, tick: 1e9 / 2.048e6}
		if i < len(o.Drift) {
			c.tick /= 1 + o.Drift[i]
		}
		c.reset()
		b.chips, converters = append(b.chips, c), append(converters, c)
	}
	if o.Chained {
		converters = converters[:1]
	}
	b.Ready = sim.NewLines(&b.Bench, converters...)
	return b
}

// Wiring returns the board's ports, ready for ads1299.New.
func (b *Board) Wiring() ads1299.Wiring {
	wiring := ads1299.Wiring{Ready: b.Ready}
	for i := range b.chips {
		if i > 0 && b.options.Chained {
			wiring.Chained++
			continue
		}
		wiring.Ports = append(wiring.Ports, port.Func(func(out, in []byte, hz int) error { return b.transfer(b.chips[i], out, in, hz) }))
	}
	return wiring
}

// Register returns what a chip's register holds.
func (b *Board) Register(chip, address int) byte { return b.chips[chip].registers[address] }

// LEDs reports whether each chip drives its GPIO4 high, which lights a PiEEG's LEDs.
func (b *Board) LEDs() bool {
	return !slices.ContainsFunc(b.chips, func(c *chip) bool { return c.registers[gpioPins]&0x88 != 0x80 })
}

// corruptsByte reports whether a register's byte goes wrong.
func (b *Board) corruptsByte() bool {
	return b.byteTime < reliableByteTime && b.noise.Uniform() < 0.125
}

// missesEdge reports whether the computer misses a chip's edge. SCLK raises DRDY again
// whichever chip is selected, which makes an edge during a transfer too short to see.
func (b *Board) missesEdge(c *chip, at time.Duration) bool {
	return b.busyFrom < at && at < b.busyTo || c.line > 0 && b.noise.Uniform() < strayShare
}

// syscallTime passes before each transfer, so that a stall can fall between an edge and its read.
const syscallTime = 5 * time.Microsecond

func (b *Board) transfer(c *chip, out, in []byte, hz int) error {
	if len(out) == 0 || len(out) != len(in) || hz < 1e3 || hz > 20e6 {
		return errors.New("a transfer needs two buffers of one length, and a clock of 1 kHz to 20 MHz")
	}
	b.Pass(syscallTime)
	b.catchUp()
	b.busyFrom, b.byteTime = b.Clock.Now(), 8*time.Second/time.Duration(hz)
	b.busyTo = b.busyFrom + time.Duration(len(out))*b.byteTime
	clear(in)
	err := c.transfer(out, in, b.byteTime)
	if b.options.Chained && err == nil {
		err = b.passAlongChain(out, in)
	}
	if b.Has(sim.Garble, b.Clock.Now()) && out[0] == opRDATA && len(in) > 1 {
		in[1] ^= 0x50
	}
	b.Pass(b.busyTo - b.busyFrom)
	return err
}

func (b *Board) catchUp() {
	for _, c := range b.chips {
		c.CatchUp()
	}
}

// passAlongChain lets the other chips hear a command. Their frames follow the first's.
func (b *Board) passAlongChain(out, in []byte) error {
	for i, c := range b.chips[1:] {
		b.chainAnswer = slices.Grow(b.chainAnswer[:0], len(in))[:len(in)]
		clear(b.chainAnswer)
		answer := b.chainAnswer
		if err := c.transfer(out, answer, b.byteTime); err != nil {
			return err
		}
		// With DAISY_EN set, the first chip repeats its own frame instead.
		if b.chips[0].registers[config1]&0x40 != 0 {
			answer = in
		}
		if at := 1 + (i+1)*frameBytes; out[0] == opRDATA && at < len(in) {
			copy(in[at:], answer[1:])
		}
	}
	return nil
}
