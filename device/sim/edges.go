package sim

import (
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/ready"
)

// A Converter is the source of a data-ready line's edges.
type Converter interface {
	// CatchUp performs the conversions that are due by now, and returns the
	// time of the next, or Never.
	CatchUp() time.Duration
}

// Never is the time of what will not happen.
const Never = time.Duration(math.MaxInt64)

// Edges is the kernel's queue for a data-ready line: it numbers and timestamps
// edges, keeps 16, and drops the oldest. It is a ready.Queue.
type Edges struct {
	bench     *Bench
	converter Converter
	sequence  uint32
	queue     []ready.Event
}

// NewEdges returns the queue for a converter's line.
func NewEdges(bench *Bench, converter Converter) *Edges {
	return &Edges{bench: bench, converter: converter, queue: make([]ready.Event, 0, ready.QueueLength)}
}

// Fall adds an edge, unless the wire is broken.
func (e *Edges) Fall(at time.Duration) {
	if e.bench.Has(Silence, at) {
		return
	}
	if len(e.queue) == ready.QueueLength {
		e.queue = slices.Delete(e.queue, 0, 1)
	}
	e.sequence++
	e.queue = append(e.queue, ready.Event{Sequence: e.sequence, Time: at})
}

func (e *Edges) wait(timeout time.Duration) {
	now := e.Now
	deadline := now() + timeout
	for next := e.converter.CatchUp(); len(e.queue) == 0 && now() < deadline; next = e.converter.CatchUp() {
		e.bench.Pass(min(next, deadline) - now())
	}
}

// Take empties the queue.
func (e *Edges) Take(timeout time.Duration) ([]ready.Event, error) {
	e.wait(timeout)
	events := e.queue
	e.queue = e.queue[:0]
	return events, nil
}

// Now is the bench's time.
func (e *Edges) Now() time.Duration { return e.bench.Clock.Now() }

// Pin returns the line as periph shows it on a Raspberry Pi: one edge for each
// wait, with no number and no time.
func (e *Edges) Pin() gpio.PinIn { return pin{gpio.INVALID, e} }

type pin struct {
	gpio.PinIn
	edges *Edges
}

func (pin) In(gpio.Pull, gpio.Edge) error { return nil }

func (p pin) WaitForEdge(timeout time.Duration) bool {
	switch {
	case timeout < 0:
		return false
	case timeout == 0:
		timeout = time.Hour // "for ever"
	}
	if p.edges.wait(timeout); len(p.edges.queue) == 0 {
		return false
	}
	p.edges.queue = slices.Delete(p.edges.queue, 0, 1)
	return true
}
