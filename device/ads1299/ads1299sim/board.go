// Package ads1299sim simulates ADS1299 chips at the level of their registers,
// behind periph's SPI and GPIO interfaces.
//
// Where the datasheet says what the chip does with a mistake, so does the
// simulator: it ignores register commands in continuous mode, for one. Where
// the outcome is unspecified, the transfer fails with an error that names the
// rule. It is written from the datasheet and shares no constants with the driver.
//
// Time is virtual, so a slow or busy machine loses no frames. A Board is used
// by one goroutine.
package ads1299sim

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"

	"github.com/spindle-eeg/spindle/device/ads1299"
	"github.com/spindle-eeg/spindle/device/ready"
	"github.com/spindle-eeg/spindle/device/sim"
)

// Options describe a board. The zero value is a PiEEG with nothing to measure.
type Options struct {
	// Chips is 1 by default. As on the PiEEG-16, each chip after the first has a
	// select pin that software drives and that idles low.
	Chips int
	// Chained makes the chips a daisy chain instead, with one select and one clock.
	Chained bool
	// Inputs is 4, 6 or 8 (the default) for each chip.
	Inputs int
	// Reference is how the electrodes are wired; to SRB1 by default.
	Reference ads1299.Reference
	// Drift is the error of each chip's oscillator, such as 0.005 for 0.5 % fast.
	Drift  []float64
	Signal sim.Signal
	Faults []sim.Fault
	Seed   uint64
}

// A Board is a set of chips on one SPI bus, which has just been given power.
type Board struct {
	sim.Bench
	options Options
	chips   []*chip
	noise   sim.Noise
}

// New returns a board.
func New(o Options) *Board {
	o.Chips, o.Inputs, o.Reference = cmp.Or(o.Chips, 1), cmp.Or(o.Inputs, 8), cmp.Or(o.Reference, ads1299.SRB1)
	b := &Board{Bench: sim.Bench{Faults: o.Faults}, options: o, noise: sim.Noise(o.Seed)}
	for i := range o.Chips {
		c := &chip{board: b, firstChannel: i * o.Inputs, tick: 1e9 / 2.048e6, selected: i > 0 && !o.Chained}
		if i < len(o.Drift) {
			c.tick /= 1 + o.Drift[i]
		}
		c.edges = sim.NewEdges(&b.Bench, c)
		c.reset()
		b.chips = append(b.chips, c)
	}
	return b
}

// Wiring opens the board's ports afresh, ready for ads1299.New.
func (b *Board) Wiring() []ads1299.Wiring {
	wiring := []ads1299.Wiring{{Port: &port{board: b}, Ready: ready.FromQueue(b.Edges(0))}}
	if b.options.Chained {
		wiring[0].Chained = len(b.chips) - 1
		return wiring
	}
	for i := 1; i < len(b.chips); i++ {
		wiring = append(wiring, ads1299.Wiring{
			Port: &port{board: b, spare: true}, Ready: ready.FromQueue(b.Edges(i)), Select: selectPin{b.chips[i]},
		})
	}
	return wiring
}

// Edges returns a chip's data-ready line.
func (b *Board) Edges(chip int) *sim.Edges { return b.chips[chip].edges }

// Register returns what a chip's register holds.
func (b *Board) Register(chip, address int) byte { return b.chips[chip].registers[address] }

type selectPin struct{ chip *chip }

func (p selectPin) Out(level gpio.Level) error {
	p.chip.selected = level == gpio.Low
	return nil
}

// A port is one spidev device. A spare one's own select leads nowhere.
type port struct {
	board    *Board
	spare    bool
	byteTime time.Duration
	ignored  []byte
}

func (p *port) String() string      { return "simulated SPI" }
func (p *port) Duplex() conn.Duplex { return conn.Full }

func (p *port) Connect(speed physic.Frequency, mode spi.Mode, bits int) (spi.Conn, error) {
	switch {
	case p.byteTime != 0:
		return nil, errors.New("a port can be connected only once")
	case mode != spi.Mode1 || bits != 8:
		return nil, fmt.Errorf("the ADS1299 needs SPI mode 1 and 8 bits, not %v and %d", mode, bits)
	case speed < physic.KiloHertz || speed > 20*physic.MegaHertz:
		return nil, fmt.Errorf("an SPI clock of %v is out of range", speed)
	}
	p.byteTime = 8 * speed.Period()
	return p, nil
}

func (p *port) TxPackets(packets []spi.Packet) error {
	for _, packet := range packets {
		if packet.KeepCS {
			return errors.New("KeepCS is not simulated")
		}
		if err := p.Tx(packet.W, packet.R); err != nil {
			return err
		}
	}
	return nil
}

// syscallTime passes before each transfer, so that a stall can fall between an edge and its read.
const syscallTime = 5 * time.Microsecond

func (p *port) Tx(out, in []byte) error {
	if len(out) == 0 || len(out) != len(in) {
		return errors.New("a transfer needs two buffers of one length")
	}
	b := p.board
	b.Pass(syscallTime)
	clear(in)
	err := p.exchange(out, in)
	if b.Has(sim.Garble, b.Clock.Now()) && out[0] == opRDATA && len(in) > 1 {
		in[1] ^= 0x50
	}
	b.Pass(time.Duration(len(out)) * p.byteTime)
	return err
}

func (p *port) exchange(out, in []byte) error {
	chips := p.board.chips
	if p.board.options.Chained {
		// Every chip hears the commands, and their frames follow one another.
		if len(p.ignored) < len(in) {
			p.ignored = make([]byte, len(in))
		}
		for i, c := range chips {
			answer := p.ignored[:len(in)]
			if i == 0 {
				answer = in
			}
			clear(answer)
			if err := c.transfer(out, answer, p.byteTime); err != nil {
				return err
			}
			// With DAISY_EN set, the first chip repeats its own frame instead.
			if chips[0].registers[config1]&0x40 != 0 {
				answer = in
			}
			if at := 1 + i*frameBytes; i > 0 && out[0] == opRDATA && at < len(in) {
				copy(in[at:], answer[1:])
			}
		}
		return nil
	}
	var listener *chip
	for i, c := range chips {
		if c.selected || i == 0 && !p.spare {
			if listener != nil {
				return errors.New("two chips are selected at once")
			}
			listener = c
		}
	}
	if listener == nil {
		return nil
	}
	return listener.transfer(out, in, p.byteTime)
}
