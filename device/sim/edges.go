package sim

import (
	"math"
	"slices"
	"time"

	"github.com/spindle-eeg/spindle/device/port"
)

// A Converter is the source of a data-ready line's edges.
type Converter interface {
	// CatchUp performs the conversions that are due by now, and returns the
	// time of the next, or Never.
	CatchUp() time.Duration
}

// Never is the time of what will not happen.
const Never = time.Duration(math.MaxInt64)

// Lines are the kernel's queues for data-ready lines, as a port.Lines. Each
// numbers and timestamps its edges, keeps 16, and drops the oldest.
type Lines struct {
	// Delay is how long an edge takes from its interrupt to its queue.
	Delay time.Duration

	bench  *Bench
	queues []queue
	taken  []port.Edge
}

type queue struct {
	converter Converter
	sequence  uint32
	edges     []port.Edge
}

// NewLines returns a line for each converter.
func NewLines(bench *Bench, converters ...Converter) *Lines {
	l := &Lines{bench: bench, taken: make([]port.Edge, 0, port.QueueLength)}
	for _, converter := range converters {
		l.queues = append(l.queues, queue{converter: converter, edges: make([]port.Edge, 0, port.QueueLength)})
	}
	return l
}

// Fall adds an edge to a line, unless the wire is broken.
func (l *Lines) Fall(line int, at time.Duration) {
	if l.bench.Has(Silence, at) {
		return
	}
	q := &l.queues[line]
	if len(q.edges) == port.QueueLength {
		q.edges = slices.Delete(q.edges, 0, 1)
	}
	q.sequence++
	q.edges = append(q.edges, port.Edge{Sequence: q.sequence, Time: at})
}

// Wait lets the bench's time pass until a line has edges.
func (l *Lines) Wait(timeout time.Duration) (ready uint, _ error) {
	for deadline := l.Now() + timeout; ; {
		next := deadline
		for i := range l.queues {
			q := &l.queues[i]
			next = min(next, q.converter.CatchUp())
			if len(q.edges) == 0 {
				continue
			}
			next = min(next, q.edges[0].Time+l.Delay)
			if q.edges[0].Time+l.Delay <= l.Now() {
				ready |= 1 << i
			}
		}
		if ready != 0 || l.Now() >= deadline {
			return ready, nil
		}
		l.bench.Pass(next - l.Now())
	}
}

// Take empties a line's queue.
func (l *Lines) Take(line int) ([]port.Edge, error) {
	q, n := &l.queues[line], 0
	for n < len(q.edges) && q.edges[n].Time+l.Delay <= l.Now() {
		n++
	}
	l.taken = append(l.taken[:0], q.edges[:n]...)
	q.edges = append(q.edges[:0], q.edges[n:]...)
	return l.taken, nil
}

// Now is the bench's time.
func (l *Lines) Now() time.Duration { return l.bench.Clock.Now() }

// Raw is false.
func (*Lines) Raw() bool { return false }
