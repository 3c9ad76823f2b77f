package sim

import (
	"time"

	"github.com/spindle-eeg/spindle/device/internal/clock"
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
