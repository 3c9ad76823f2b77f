package port

import (
	"time"

	"periph.io/x/conn/v3"
	"periph.io/x/conn/v3/gpio"
)

// FromConn returns the port that is any periph connection, such as an spi.Conn or
// an i2c.Dev. Its clock stays as it was connected, and an ADS1299's registers need
// 500 kHz or less. It is not raw, so it is read without real-time priority.
func FromConn(c conn.Conn) Port {
	return Func(func(out, in []byte, _ int) error { return c.Tx(out, in) })
}

// FromPin returns the one line that is any periph pin. Periph drops the kernel's
// timestamps and sequence numbers, so edges that overflow its queue go uncounted:
// prefer package gpioline where the pin is on a Linux GPIO chip.
func FromPin(pin gpio.PinIn) (Lines, error) {
	if err := pin.In(gpio.PullUp, gpio.FallingEdge); err != nil {
		return nil, err
	}
	return &pinLine{pin: pin, start: time.Now(), edges: make([]Edge, 0, QueueLength)}, nil
}

// On a Raspberry Pi, periph takes a timeout of 0 to mean for ever, so a short wait stands in for a poll.
const shortestWait = 100 * time.Microsecond

type pinLine struct {
	pin      gpio.PinIn
	start    time.Time
	sequence uint32
	edges    []Edge
}

func (p *pinLine) Now() time.Duration { return time.Since(p.start) }
func (p *pinLine) Raw() bool          { return false }

func (p *pinLine) Wait(timeout time.Duration) (uint, error) {
	if len(p.edges) > 0 {
		timeout = 0
	}
	for ; len(p.edges) < QueueLength && p.pin.WaitForEdge(max(timeout, shortestWait)); timeout = 0 {
		p.sequence++
		p.edges = append(p.edges, Edge{p.sequence, p.Now()})
	}
	return uint(min(len(p.edges), 1)), nil
}

func (p *pinLine) Take(int) ([]Edge, error) {
	taken := p.edges
	p.edges = p.edges[:0]
	return taken, nil
}
