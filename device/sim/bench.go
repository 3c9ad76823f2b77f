package sim

import (
	"math"
	"slices"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/clock"
	"github.com/spindle-eeg/spindle/device/ready"
)

// A Bench is the world around a simulated converter: its time, and what goes
// wrong when. It is used by one goroutine. The zero value has no faults.
type Bench struct {
	// Clock moves as the driver waits and transfers, and is the driver's clock too.
	Clock  clock.Virtual
	Faults []Fault

	origin    time.Duration
	begun     bool
	stalledTo time.Duration
}

// Begin says when frame 0 is due. Only the first call counts.
func (b *Bench) Begin(at time.Duration) {
	if !b.begun {
		b.origin, b.begun = at, true
	}
}

// Since returns a clock time as the time from frame 0, which is negative before it.
func (b *Bench) Since(t time.Duration) time.Duration {
	if !b.begun {
		return -1
	}
	return t - b.origin
}

// Has reports whether a fault of the whole sensor is present at a clock time. A
// fault that starts at 0 is there from power-up.
func (b *Bench) Has(kind FaultKind, t time.Duration) bool {
	for _, f := range b.Faults {
		if f.Kind == kind && f.Covers(max(b.Since(t), 0)) {
			return true
		}
	}
	return false
}

// A Supply is one converter's power.
type Supply struct {
	// Since is the clock time from which there is power, and may lie ahead.
	Since time.Duration
}

// Drops calls reset, and reports that it has, if a new loss of power has begun by t.
func (s *Supply) Drops(b *Bench, t time.Duration, reset func()) bool {
	before := s.Since
	for _, f := range b.Faults {
		absent := f == Fault{Kind: Unplug}
		if absent || (f.Kind == Unplug || f.Kind == Brownout) && f.At <= b.Since(t) {
			s.Since = max(s.Since, b.origin+f.End())
		}
	}
	if s.Since > before {
		reset()
	}
	return s.Since > before
}

// Pass lets time pass for the computer, and more of it if a stall begins.
func (b *Bench) Pass(d time.Duration) {
	b.Clock.Advance(d)
	for _, f := range b.Faults {
		if now := b.Since(b.Clock.Now()); f.Kind == Stall && f.At <= now && f.End() > b.stalledTo {
			b.stalledTo = f.End()
			b.Clock.Advance(max(f.End()-now, 0))
		}
	}
}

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
	now := e.bench.Clock.Now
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
