// Package ads1115sim simulates an ADS1115 at the level of its registers, behind
// the interfaces of package port. It is written from the datasheet and shares no
// constants with the driver. Time is virtual, and a Chip is used by one goroutine.
package ads1115sim

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/device/port"
	"github.com/spindle-eeg/spindle/device/sim"
)

const (
	conversion = iota
	config
	lowThreshold
	highThreshold
)

const (
	singleShot = 0x0100
	byteTime   = 90 * time.Microsecond // nine clocks at 100 kHz
)

// Options describe a chip.
type Options struct {
	// Address is 0x48 by default.
	Address uint16
	// Signal gives the microvolts on A0 to A3, or on as many as are wired, for each conversion.
	Signal sim.Signal
	// Drift is the oscillator's error, such as -0.05 for 5 % slow.
	Drift float64
	// Faults are those of a whole sensor, timed from the first conversion.
	Faults []sim.Fault
}

// A Chip is an I²C bus with one ADS1115 on it.
type Chip struct {
	sim.Bench
	// Ready is the ALERT/RDY pin.
	Ready *sim.Lines

	options     Options
	registers   [4]uint16
	pointer     byte
	converting  uint16 // the settings of the conversion under way
	due         time.Duration
	conversions int64
	supply      sim.Supply
}

// New returns a chip as it is after power-up.
func New(o Options) *Chip {
	o.Address = cmp.Or(o.Address, 0x48)
	c := &Chip{Bench: sim.Bench{Faults: o.Faults}, options: o}
	c.Ready = sim.NewLines(&c.Bench, c)
	c.reset()
	return c
}

func (c *Chip) reset() {
	c.registers, c.pointer, c.due = [...]uint16{0, 0x8583, 0x8000, 0x7FFF}, conversion, sim.Never
}

// Port returns an address on the bus.
func (c *Chip) Port(address uint16) port.Func {
	return func(out, in []byte, _ int) error { return c.transfer(address, out, in) }
}

// Config returns the configuration register.
func (c *Chip) Config() uint16 { return c.registers[config] }

// transfer writes and then reads.
func (c *Chip) transfer(address uint16, out, in []byte) error {
	c.Pass(time.Duration(1+len(out)) * byteTime)
	c.CatchUp()
	badWrite := len(out) == 2 || len(out) > 3 || len(out) > 0 && out[0] > highThreshold
	badRead := len(in) != 0 && len(in) != 2
	switch {
	case address != c.options.Address || c.Clock.Now() < c.supply.Since:
		return errors.New("remote I/O error")
	case badWrite || badRead:
		return errors.New("the ADS1115 has four registers of two bytes")
	case len(out) > 0:
		c.pointer = out[0]
	}
	if len(out) == 3 && c.pointer != conversion {
		value := binary.BigEndian.Uint16(out[1:])
		c.registers[c.pointer] = value
		if starts := value&singleShot == 0 || value&0x8000 != 0; c.pointer == config && starts && c.due == sim.Never {
			c.begin(c.Clock.Now())
		}
	}
	if len(in) == 2 {
		binary.BigEndian.PutUint16(in, c.registers[c.pointer])
		c.Pass(2 * byteTime)
	}
	return nil
}

// begin starts a conversion, which keeps its settings whatever is written meanwhile.
func (c *Chip) begin(at time.Duration) {
	c.converting = c.registers[config]
	rate := [...]float64{8, 16, 32, 64, 128, 250, 475, 860}[c.converting>>5&7] * (1 + c.options.Drift)
	c.due = at + time.Duration(float64(time.Second)/rate)
	c.Begin(c.due)
}

// CatchUp performs the conversions that are due.
func (c *Chip) CatchUp() time.Duration {
	now := c.Clock.Now()
	for c.due <= now && !c.supply.Drops(&c.Bench, c.due, c.reset) {
		r := &c.registers
		r[conversion] = c.convert()
		if r[config]&3 != 3 && r[highThreshold]&0x8000 != 0 && r[lowThreshold]&0x8000 == 0 {
			c.Ready.Fall(0, c.due)
		}
		if r[config]&singleShot != 0 {
			c.due = sim.Never
		} else {
			c.begin(c.due)
		}
	}
	c.supply.Drops(&c.Bench, now, c.reset)
	return c.due
}

func (c *Chip) convert() uint16 {
	const ground = 4
	var pins [5]float32
	copy(pins[:ground], c.options.Signal.Frame(c.conversions))
	c.conversions++
	pair := [...][2]int{{0, 1}, {0, 3}, {1, 3}, {2, 3}, {0, ground}, {1, ground}, {2, ground}, {3, ground}}[c.converting>>12&7]
	fullScale := [...]float64{6144e3, 4096e3, 2048e3, 1024e3, 512e3, 256e3, 256e3, 256e3}[c.converting>>9&7]
	code := math.Round(float64(pins[pair[0]]-pins[pair[1]]) / fullScale * 0x8000)
	return uint16(int16(min(max(code, -0x8000), 0x7FFF)))
}
