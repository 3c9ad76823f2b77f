// Package ready counts a converter's data-ready edges.
//
// A converter holds only its newest sample, but the kernel queues edges. A loop
// that reads one sample for each edge therefore records duplicates after every
// stall, with a sample count that still looks right. A Line instead empties the
// queue and says how many conversions have passed, so that a stall is a gap.
package ready

import (
	"errors"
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
	// waits up to timeout, which may be 0, for another. It may wait about a period
	// for an edge that is overdue.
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
