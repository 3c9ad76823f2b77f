package sampler

import (
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/device/port"
)

// longestWait is how long the loop takes to notice that it should stop.
const longestWait = 20 * time.Millisecond

// A record is the answer to one transfer.
type record struct {
	chip, check int
	// The conversion that was read is one of first to last, which differ only if the
	// computer stalled. at is the time of first.
	first, last int64
	at          time.Duration
	data        []byte
}

// A loop fills a ring with records. All its methods are raw, as package port
// defines that, and only head, tail and stop are shared with the reader. The
// linker limits their stack, so their calls are kept shallow.
type loop struct {
	lines port.Lines
	chips []chipState
	now   time.Duration

	ring             []record // a power of two long
	head, tail, stop uint32
}

type chipState struct {
	Chip
	timing
	read int64 // the last conversion that was fetched or given up on
	// The check after this one is done after conversion checkAt.
	checkAt int64
	check   int
}

//go:nosplit
func (l *loop) Run() error {
	err := l.skipQueued()
	for err == nil && atomic.LoadUint32(&l.stop) == 0 {
		if err = l.collect(l.patience()); err == nil {
			err = l.serve()
		}
	}
	return err
}

// skipQueued passes over the conversions from before the thread had its priority,
// which may be about to be overwritten.
//
//go:nosplit
func (l *loop) skipQueued() error {
	err := l.collect(0)
	for i := range l.chips {
		l.chips[i].read = l.chips[i].count
	}
	return err
}

// patience is how long to wait for an edge before a read is due without one.
//
//go:nosplit
func (l *loop) patience() time.Duration {
	_, due := l.next()
	return min(max(due-l.now, 0), longestWait)
}

// serve reads one conversion, if one is due.
//
//go:nosplit
func (l *loop) serve() error {
	chip, due := l.next()
	c := &l.chips[chip]
	if due > l.now || !c.claim(l.now) {
		return nil
	}
	if err := l.transfer(chip, Conversion, &c.Read); err != nil || len(c.Checks) == 0 || c.read < c.checkAt {
		return err
	}
	c.checkAt = c.read + c.CheckEvery
	if c.check++; c.check == len(c.Checks) {
		c.check = 0
	}
	return l.transfer(chip, c.check, &c.Checks[c.check])
}

//go:nosplit
func (l *loop) collect(timeout time.Duration) error {
	ready, err := l.lines.Wait(timeout)
	for i := 0; ready != 0 && err == nil; i, ready = i+1, ready>>1 {
		if ready&1 != 0 {
			var edges []port.Edge
			edges, err = l.lines.Take(i)
			for _, edge := range edges {
				l.chips[i].add(edge)
			}
		}
	}
	l.now = l.lines.Now()
	return err
}

const never = time.Duration(1<<63 - 1)

// next returns the chip to read next and when, unless an edge comes first.
//
//go:nosplit
func (l *loop) next() (chip int, due time.Duration) {
	due = never
	for i := range l.chips {
		if at := l.chips[i].due(); at < due {
			chip, due = i, at
		}
	}
	if due > l.now || len(l.chips) == 1 {
		return chip, due
	}
	// A transfer hides the edges that fall during it, so it is put off, by half a
	// period at most, while another chip is about to finish a conversion.
	c := &l.chips[chip]
	for i := range l.chips {
		other := &l.chips[i]
		imminent := other.count == 0 || other.of(other.read+1) < l.now+c.Read.Lasts+c.period>>4
		if at := other.due(); at > l.now && imminent {
			due = max(due, min(at, c.of(c.read+1)+c.period>>1))
		}
	}
	return chip, due
}

// due is when the next conversion is sure to be there.
//
//go:nosplit
func (c *chipState) due() time.Duration {
	switch {
	case c.read < c.count:
		return c.at
	case c.count == 0 || c.read-c.count >= c.Coast:
		return never
	}
	return c.of(c.read+1) + c.overdue()
}

// claim moves read on to the conversion that the chip holds, unless that takes a new edge to tell.
//
//go:nosplit
func (c *chipState) claim(now time.Duration) bool {
	number := c.count + c.within(now-c.at-c.overdue())
	c.read = min(number, c.count+c.Coast)
	return c.read == number
}

// transfer drops its record if the ring is full, which the reader sees as a gap.
//
//go:nosplit
func (l *loop) transfer(chip, check int, request *Request) error {
	if err := request.Transfer.Do(); err != nil {
		return err
	}
	l.now = l.lines.Now()
	if l.head-atomic.LoadUint32(&l.tail) == uint32(len(l.ring)) {
		return nil
	}
	c, r := &l.chips[chip], &l.ring[l.head&uint32(len(l.ring)-1)]
	r.chip, r.check, r.at = chip, check, c.of(c.read)
	r.first, r.last = c.read, max(c.read, c.possible(l.now-request.Lasts))
	copy(r.data, request.Answer)
	atomic.AddUint32(&l.head, 1)
	return nil
}
