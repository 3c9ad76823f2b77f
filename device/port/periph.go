package port

import (
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/gpio"
	"periph.io/x/conn/v3/physic"
	"periph.io/x/conn/v3/spi"
)

// FromSPI connects to any periph SPI port, as spireg.Open returns it. Its clock is
// limited to what each transfer asks for. Nothing of periph is raw, so it is read
// by the caller of Read, without real-time priority.
func FromSPI(p spi.PortCloser, mode spi.Mode) (Port, error) {
	const fastest = 20 * physic.MegaHertz
	c, err := p.Connect(fastest, mode, 8)
	if err != nil {
		return nil, err
	}
	limit := 0
	return Func(func(out, in []byte, hz int) error {
		if hz != limit {
			if err := p.LimitSpeed(physic.Frequency(hz) * physic.Hertz); err != nil {
				return err
			}
			limit = hz
		}
		return c.Tx(out, in)
	}), nil
}

// FromConn returns the port that is a periph connection with one speed, such as an i2c.Dev.
func FromConn(c conn.Conn) Port {
	return Func(func(out, in []byte, _ int) error { return c.Tx(out, in) })
}

// FromPin returns the one line that is any periph pin. Periph drops the kernel's
// timestamps, so a gap's length is only an estimate: prefer package gpioline where
// the pin is on a Linux GPIO chip.
func FromPin(pin gpio.PinIn) (Lines, error) {
	if err := pin.In(gpio.PullUp, gpio.FallingEdge); err != nil {
		return nil, err
	}
	return &pinLine{pin: pin, start: time.Now(), taken: true}, nil
}

// On a Raspberry Pi, periph takes a timeout of 0 to mean for ever, so a short wait stands in for a poll.
const shortestWait = 100 * time.Microsecond

type pinLine struct {
	pin   gpio.PinIn
	start time.Time
	edge  [1]Edge
	taken bool
}

func (p *pinLine) Now() time.Duration { return time.Since(p.start) }
func (p *pinLine) Raw() bool          { return false }

// Wait passes over edges that have queued up in a stall, since their times are
// unknown. The time of the next one then says how many there were.
func (p *pinLine) Wait(timeout time.Duration) (uint, error) {
	if p.taken && p.pin.WaitForEdge(max(timeout, shortestWait)) {
		at, behind := p.Now(), 0
		for behind < QueueLength && p.pin.WaitForEdge(shortestWait) {
			behind++
		}
		if behind == 0 {
			p.edge[0], p.taken = Edge{p.edge[0].Sequence + 1, at}, false
		}
	}
	if p.taken {
		return 0, nil
	}
	return 1, nil
}

func (p *pinLine) Take(int) ([]Edge, error) {
	p.taken = true
	return p.edge[:], nil
}
