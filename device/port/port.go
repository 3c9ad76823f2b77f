// Package port is what a driver needs of a computer: a bus on which to repeat a
// transfer, and the data-ready lines that say when. It has Linux's SPI and I²C
// devices; package gpioline has the lines, and the simulators have all three. Any
// periph bus or pin can stand in for them.
//
// # Raw ports
//
// A converter holds only its newest sample, so a real one is read by a real-time
// thread that runs outside Go's scheduler. The methods of a raw port are called
// there. They, and all that they call, are marked go:nosplit, make only
// raw system calls, allocate nothing and store no pointer.
package port

import "time"

// A Port is one chip on a bus.
type Port interface {
	// Prepare returns the transfer that sends out and fills in, with the bus's clock
	// at hz if that can be chosen. On SPI the two are of one length and go together.
	// On I²C the read follows the write, and either may be empty.
	Prepare(out, in []byte, hz int) Transfer
}

// A Transfer can be done any number of times.
type Transfer interface {
	Do() error
	// Raw reports whether Do may be called outside the scheduler.
	Raw() bool
}

// A Func is a Port that is not raw, such as a simulated one.
type Func func(out, in []byte, hz int) error

// Prepare binds the function's arguments.
func (f Func) Prepare(out, in []byte, hz int) Transfer { return &call{f, out, in, hz} }

type call struct {
	f       Func
	out, in []byte
	hz      int
}

func (c *call) Do() error { return c.f(c.out, c.in, c.hz) }
func (c *call) Raw() bool { return false }

// QueueLength is the number of edges that Linux keeps for a line.
const QueueLength = 16

// An Edge is a fall of a line, as the kernel reports it.
type Edge struct {
	// Sequence numbers the line's edges from 1, those dropped from the queue too.
	Sequence uint32
	// Time is taken in the interrupt.
	Time time.Duration
}

// Lines are the data-ready lines of a sensor, one for each of its ports.
type Lines interface {
	// Now is the time on the edges' clock.
	Now() time.Duration
	// Wait returns a bit for each line that has edges in its queue. If none has, it
	// first waits for up to timeout, which is under a second.
	Wait(timeout time.Duration) (uint, error)
	// Take empties a queue that has edges. The result is valid until the next call.
	Take(line int) ([]Edge, error)
	// Raw reports whether the other methods may be called outside the scheduler.
	Raw() bool
}
