// Package ready counts a converter's data-ready edges.
//
// A converter holds only its newest sample, but the kernel queues edges. A loop
// that reads one sample for each edge therefore records duplicates after every
// stall, with a sample count that still looks right. A Line instead empties the
// queue and says how many conversions have passed, so that a stall is a gap.
package ready

import (
	"errors"
	"math"
	"time"
)

// ErrTooSlow means that no read could be finished between two conversions.
var ErrTooSlow = errors.New("reading a sample takes longer than converting one: lower the rate or speed up the bus")

// An Edge is the end of one conversion.
type Edge struct {
	// Count is the number of conversions since the line was reset.
	Count int64
	// Time is on a monotonic clock with any origin.
	Time time.Duration
}

// A Line is a data-ready line. It is used by one goroutine.
type Line interface {
	// Reset forgets all edges so far, and states the nominal time between edges.
	Reset(period time.Duration) error
	// Latest returns the newest edge. If that has been returned before, it first
	// waits up to timeout, which may be 0, for another.
	Latest(timeout time.Duration) (Edge, error)
}

// Read waits up to timeout for a conversion after last, and calls fetch to read
// it. It returns the edge of the conversion that was fetched, or last if none came.
//
// If another conversion ends meanwhile, there is no telling which of the two
// was fetched, so Read fetches again.
func Read(line Line, last Edge, timeout time.Duration, fetch func() error) (Edge, error) {
	edge, err := line.Latest(timeout)
	if err != nil || edge.Count == last.Count {
		return last, err
	}
	for first := edge; edge.Time-first.Time <= timeout; {
		if err := fetch(); err != nil {
			return last, err
		}
		after, err := line.Latest(0)
		if err != nil || after.Count == edge.Count {
			return edge, err
		}
		edge = after
	}
	return last, ErrTooSlow
}

// QueueLength is the number of edges that Linux keeps for a line.
const QueueLength = 16

// An Event is an edge as the kernel reports it.
type Event struct {
	// Sequence numbers the line's edges from 1, those dropped from the queue too.
	Sequence uint32
	// Time is taken in the interrupt.
	Time time.Duration
}

// A Queue yields a line's events, oldest first.
type Queue interface {
	// Take empties the queue, waiting up to timeout if it is empty already. The
	// result is valid until the next call.
	Take(timeout time.Duration) ([]Event, error)
}

// FromQueue returns the line that counts a queue's events.
func FromQueue(queue Queue) Line { return &counter{queue: queue} }

type counter struct {
	queue    Queue
	period   float64 // measured, in nanoseconds
	sequence uint32
	edge     Edge
}

func (c *counter) Reset(period time.Duration) error {
	_, err := c.queue.Take(0)
	c.period, c.edge = float64(period), Edge{}
	return err
}

func (c *counter) Latest(timeout time.Duration) (Edge, error) {
	for before := c.edge.Count; ; {
		events, err := c.queue.Take(timeout)
		for _, event := range events {
			c.count(event)
		}
		if err != nil || len(events) == 0 || c.edge.Count != before {
			return c.edge, err
		}
	}
}

// count trusts the kernel's numbering across a queue overflow. Between adjacent
// numbers it also consults the timestamps, because an edge that arrives before
// the previous one has been handled gets no number, and ringing gets one.
func (c *counter) count(event Event) {
	passed := int64(event.Sequence - c.sequence)
	c.sequence = event.Sequence
	elapsed := float64(event.Time - c.edge.Time)
	switch {
	case c.edge.Count == 0:
		passed = 1
	case passed > 1:
	case elapsed < 0.25*c.period:
		return
	case elapsed > 1.75*c.period:
		passed = int64(math.Round(elapsed / c.period))
	default:
		c.period += (elapsed - c.period) / 64
	}
	c.edge = Edge{Count: c.edge.Count + passed, Time: event.Time}
}
