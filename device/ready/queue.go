package ready

import (
	"math"
	"time"
)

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
	// Now is the time on the events' clock. It may be a little behind, but never ahead.
	Now() time.Duration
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
	// Linux queues an edge from a thread of its own, so the converter can hold a new
	// sample before the queue shows it. That sample would then be read twice.
	if period := time.Duration(c.period); timeout < period && c.edge.Count > 0 && c.queue.Now()-c.edge.Time >= period {
		timeout = period
	}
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
