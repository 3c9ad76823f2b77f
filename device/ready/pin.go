package ready

import (
	"math"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/clock"
)

// On a Raspberry Pi, periph takes a timeout of 0 to mean for ever and a
// negative one to mean not at all, so a short wait stands in for a poll.
const shortestWait = 100 * time.Microsecond

// FromPin returns the line that counts the falling edges of any periph pin. A
// nil clock is the system's.
//
// Periph drops the kernel's timestamps and sequence numbers, so the length of a
// long stall is an estimate, and each wait allocates. Prefer FromQueue and
// package gpioline where the pin is on a Linux GPIO chip.
func FromPin(pin gpio.PinIn, c clock.Clock) Line {
	return &pinLine{pin: pin, clock: clock.OrSystem(c)}
}

type pinLine struct {
	pin    gpio.PinIn
	clock  clock.Clock
	period time.Duration
	edge   Edge
}

func (p *pinLine) Reset(period time.Duration) error {
	if err := p.pin.In(gpio.PullUp, gpio.FallingEdge); err != nil {
		return err
	}
	p.drain(0) // In leaves the queue as it is.
	p.period, p.edge = period, Edge{Time: p.clock.Now()}
	return nil
}

func (p *pinLine) Latest(timeout time.Duration) (Edge, error) {
	passed := p.drain(timeout)
	if passed == 0 {
		return p.edge, nil
	}
	now := p.clock.Now()
	if passed >= QueueLength {
		passed = max(passed, int64(math.Floor(float64(now-p.edge.Time)/float64(p.period))))
	}
	p.edge = Edge{Count: p.edge.Count + passed, Time: now}
	return p.edge, nil
}

func (p *pinLine) drain(timeout time.Duration) (edges int64) {
	for edges <= 2*QueueLength && p.pin.WaitForEdge(max(timeout, shortestWait)) {
		edges, timeout = edges+1, 0
	}
	return edges
}
