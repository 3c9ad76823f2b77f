// Package sampler fetches each conversion of some converters once, and numbers it.
//
// A converter holds only its newest sample, but the kernel queues edges. A loop
// that reads one sample for each edge therefore records duplicates after every
// stall, with a sample count that still looks right. A Sampler instead works out
// how many conversions have passed, so that a stall is a gap.
//
// With raw ports the fetching is done by a real-time thread, and nothing else is.
// With others, such as a simulator's, it is done by the caller of Next.
package sampler

import (
	"bytes"
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/gather"
	"github.com/spindle-eeg/spindle/device/port"
)

// backlog is how far the caller of Next may fall behind the thread.
const backlog = 2 * time.Second

// The ways in which Next fails, apart from a port's errors.
var (
	ErrSilent  = errors.New("the data-ready line is silent")
	ErrTooSlow = errors.New("reading a sample takes longer than converting one: lower the rate or speed up the bus")
)

var errStopped = errors.New("the sensor has been stopped")

// A Request is a transfer, the buffer that it fills, and the least time that it takes.
type Request struct {
	Transfer port.Transfer
	Answer   []byte
	Lasts    time.Duration
}

// A Chip says how to read a converter.
type Chip struct {
	Read Request
	// Spent reports whether an answer is what a second read of a conversion gives.
	// It is nil if the chip just repeats itself.
	Spent func(answer []byte) bool
	// Coast is how many conversions in a row may be read by the clock when their
	// edges fail to come.
	Coast int64
	// Checks are done in turn, one after every CheckEvery conversions.
	Checks     []Request
	CheckEvery int64
}

// Conversion stands in Sample.Check for the answer to Chip.Read.
const Conversion = -1

// A Sample is an answer from a chip.
type Sample struct {
	Chip, Check int
	// Number counts the chip's conversions, read or not, and Time is on the lines' clock.
	Number int64
	Time   time.Duration
	Data   []byte
}

// A Sampler is used by one goroutine.
type Sampler struct {
	loop loop
	// doubtful holds, for each chip, a record that its next will number.
	doubtful []record
	dropped  int
	sample   Sample

	latency time.Duration
	ended   chan error // nil without a thread
	err     error
}

// New returns a sampler for chips that convert once in about a period. It forgets
// all edges so far. Next wakes once in each latency, or gather.Latency if that is 0.
func New(lines port.Lines, period, latency time.Duration, chips ...Chip) (*Sampler, error) {
	s := &Sampler{loop: loop{lines: lines}, doubtful: make([]record, len(chips)), latency: cmp.Or(latency, gather.Latency)}
	raw, longest := lines.Raw(), 0
	for _, chip := range chips {
		s.loop.chips = append(s.loop.chips, chipState{Chip: chip, timing: newTiming(period), checkAt: chip.CheckEvery})
		for _, request := range append(slices.Clone(chip.Checks), chip.Read) {
			raw, longest = raw && request.Transfer.Raw(), max(longest, len(request.Answer))
		}
	}
	records := 2 // a conversion and a check
	if raw {
		s.ended, records = make(chan error, 1), 1<<bits.Len(uint(backlog/period)*uint(len(chips)))
	}
	// Writing to the memory now spares the thread the page faults.
	for data := range slices.Chunk(bytes.Repeat([]byte{1}, records*longest), longest) {
		s.loop.ring = append(s.loop.ring, record{data: data})
	}
	for i := range s.doubtful {
		s.doubtful[i].data = make([]byte, longest)
	}
	s.sample.Data = make([]byte, longest)

	ready, err := lines.Wait(0)
	for i := range chips {
		if ready>>i&1 != 0 && err == nil {
			_, err = lines.Take(i)
		}
	}
	return s, err
}

// Start begins the fetching. Nothing else may use the ports until Stop.
func (s *Sampler) Start() {
	s.loop.now = s.loop.lines.Now()
	if s.ended != nil {
		go func() { s.ended <- port.RunRealTime(&s.loop) }()
	}
}

// Stop ends the fetching for good. It may be called again, but only after Start.
func (s *Sampler) Stop() {
	atomic.StoreUint32(&s.loop.stop, 1)
	if s.ended != nil && s.err == nil {
		s.err = <-s.ended
	}
	s.err = cmp.Or(s.err, errStopped)
}

// Span is the longest time that a block should cover.
func (s *Sampler) Span() time.Duration {
	if s.ended != nil {
		return 2 * s.latency // so that one block holds all that a sleep brings
	}
	return s.latency
}

// Next returns the next answer, which is valid until the next call. If it would
// have to sleep for one and wait is not set, it returns gather.ErrNotYet.
func (s *Sampler) Next(wait bool) (*Sample, error) {
	for l := &s.loop; ; {
		if atomic.LoadUint32(&l.head) == l.tail {
			if err := s.fill(wait); err != nil {
				return nil, err
			}
		}
		r := &l.ring[l.tail&uint32(len(l.ring)-1)]
		found, done := s.resolve(r)
		if done {
			atomic.AddUint32(&l.tail, 1)
		}
		if found {
			return &s.sample, nil
		}
		if s.dropped > tooManyDoubts {
			return nil, ErrTooSlow
		}
	}
}

const tooManyDoubts = 256

// fill waits until the ring has a record.
func (s *Sampler) fill(wait bool) error {
	l := &s.loop
	for waited := time.Duration(0); atomic.LoadUint32(&l.head) == l.tail; {
		switch {
		case s.err != nil:
			return s.err
		case waited >= gather.Silence:
			return ErrSilent
		case s.ended == nil:
			before := l.now
			if s.err = l.collect(l.patience()); s.err == nil {
				s.err = l.serve()
			}
			waited += min(l.now-before, longestWait) // A stall is not the sensor's fault.
		case !wait:
			return gather.ErrNotYet
		case len(s.ended) > 0:
			s.err = <-s.ended
		default:
			time.Sleep(s.latency)
			waited += s.latency
		}
	}
	return nil
}

// resolve makes a sample of a record, or of the doubtful one before it. If a
// conversion ended during a stalled read, only the next read shows which was fetched.
func (s *Sampler) resolve(r *record) (found, done bool) {
	c, held := &s.loop.chips[r.chip], &s.doubtful[r.chip]
	if r.check != Conversion {
		s.give(r, r.data[:len(c.Checks[r.check].Answer)])
		return true, true
	}
	data, before := r.data[:len(c.Read.Answer)], held.data[:len(c.Read.Answer)]
	if held.last > held.first {
		first, last := held.first, held.last
		held.last = first
		switch again := c.Spent != nil && c.Spent(data) || bytes.Equal(data, before); {
		case again && r.first <= last:
			s.give(r, before)
			return true, true
		case again && c.Spent != nil:
			return false, true
		case last == first+1 && r.last == last:
			s.give(held, before)
			return true, false
		}
		s.dropped++
	}
	if r.last > r.first {
		held.chip, held.check, held.first, held.last, held.at = r.chip, r.check, r.first, r.last, r.at
		copy(held.data, data)
		return false, true
	}
	s.give(r, data)
	return true, true
}

func (s *Sampler) give(r *record, data []byte) {
	s.sample.Chip, s.sample.Check, s.sample.Number, s.sample.Time = r.chip, r.check, r.first, r.at
	s.sample.Data = append(s.sample.Data[:0], data...)
	s.dropped = 0
}
