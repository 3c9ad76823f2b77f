// Package gather turns a driver that reads one frame at a time into the Read
// method of a device.Source.
package gather

import (
	"context"
	"errors"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/clock"
)

const (
	// Latency is how long a block's first frame waits for its last, by default.
	Latency = 20 * time.Millisecond
	// Silence is how long a driver waits for a good frame before it gives up.
	Silence = 500 * time.Millisecond
)

// CauseLate is the cause of frames that were overwritten before they were read.
const CauseLate = "the computer fell behind the sensor"

// ErrNotYet is how a driver that is asked not to wait says that it has no frame.
var ErrNotYet = errors.New("no frame has come yet")

// A Frame is one instant of all channels.
type Frame struct {
	// Number rises by one for each conversion, read or not, from any origin.
	Number int64
	// Cause explains the frames missing before this one, if there are any.
	Cause   string
	Time    time.Duration
	LeadOff uint64
	Counts  []int32
}

// A Reader gathers frames into blocks. The first frame gets index 0.
type Reader struct {
	next  func(_ *Frame, wait bool) error
	now   func() time.Duration
	lines []device.Line
	most  int

	frame       Frame
	held        bool // frame belongs to the next block
	started     bool
	origin, end int64
	arrival     clock.Arrival
	err         error // lasting, and returned once the frames before it have been
}

// NewReader returns a reader that gets frames from next, which is given the same
// Frame each time. A block spans at most latency. now reads the clock of the frames'
// times, and is nil if that cannot be read.
func NewReader(info device.Info, latency time.Duration, now func() time.Duration, next func(_ *Frame, wait bool) error) *Reader {
	r := &Reader{next: next, now: now, most: max(1, int(latency.Seconds()*info.Rate))}
	r.frame.Counts = make([]int32, len(info.Channels))
	for _, channel := range info.Channels {
		r.lines = append(r.lines, channel.Scale.Line())
	}
	return r
}

// Read fills b with consecutive frames.
func (r *Reader) Read(ctx context.Context, b *device.Block) error {
	b.Reset(r.end)
	if err := ctx.Err(); err != nil {
		return err
	}
	for most := min(r.most, b.Room()); b.Frames < most && r.hold(b.Frames == 0); {
		index := r.frame.Number - r.origin
		if b.Frames == 0 {
			b.Index, b.Lost, b.LeadOff = index, index-r.end, r.frame.LeadOff
			if b.Lost > 0 {
				b.Cause = r.frame.Cause
			}
		} else if index != r.end || r.frame.LeadOff != b.LeadOff {
			break
		}
		samples, counts := b.Grow(1)
		for c, count := range r.frame.Counts {
			samples[c], counts[c] = r.lines[c].Microvolts(count), count
		}
		b.Clock, r.end, r.held = r.frame.Time, index+1, false
	}
	if b.Frames == 0 {
		return r.err
	}
	if r.now != nil {
		b.Time = time.Now().Add(b.Clock - r.now())
	} else {
		b.Time = r.arrival.Time(b.Clock)
	}
	return nil
}

// hold makes sure that r.frame is a frame which no block has had yet.
func (r *Reader) hold(wait bool) bool {
	if !r.held && r.err == nil {
		err := r.next(&r.frame, wait)
		if errors.Is(err, ErrNotYet) {
			return false
		}
		r.err, r.held = err, err == nil
		if !r.started {
			r.started, r.origin = true, r.frame.Number
		}
	}
	return r.held
}
