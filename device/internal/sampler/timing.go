package sampler

import (
	"time"

	"github.com/spindle-eeg/spindle/device/port"
)

// A timing follows one converter's conversions by their edges, and foresees the next.
// Its methods are raw. They divide only by powers of two, since on 32-bit ARM any
// other division is a call into the runtime.
type timing struct {
	period   time.Duration // as measured
	shortest time.Duration // that an oscillator can make it
	count    int64         // conversions up to the last edge
	at       time.Duration // of that edge
	sequence uint32
}

func newTiming(period time.Duration) timing {
	return timing{period: period, shortest: period - period/8}
}

// add trusts the kernel's numbering across a queue overflow. Between adjacent
// numbers it also consults the timestamps, because an edge that was too short, or
// came before the last had been handled, gets no number, and ringing gets one.
//
//go:nosplit
func (t *timing) add(edge port.Edge) {
	passed, elapsed := int64(edge.Sequence-t.sequence), edge.Time-t.at
	t.sequence = edge.Sequence
	switch {
	case t.count == 0:
		passed = 1
	case passed > 1:
	case elapsed < t.period>>2:
		return
	case elapsed > 2*t.period-t.period>>2:
		passed = t.within(elapsed + t.period>>1)
	default:
		// An interrupt can be late, but no oscillator is this slow.
		if longest := t.period + t.period>>3; elapsed > longest {
			elapsed, edge.Time = longest, t.at+longest
		}
		// Noise must not shorten it so far that each true edge passes for two ever after.
		t.period = max(t.period+(elapsed-t.period)>>6, t.shortest)
	}
	t.count, t.at = t.count+passed, edge.Time
}

// within counts the whole periods in a span.
//
//go:nosplit
func (t *timing) within(span time.Duration) (periods int64) {
	for ; span >= t.period; span -= t.period {
		periods++
	}
	return periods
}

// of is the time of a conversion, past or to come.
//
//go:nosplit
func (t *timing) of(number int64) time.Duration {
	return t.at + time.Duration(number-t.count)*t.period
}

// overdue is how long after a conversion's time its edge is given up on.
//
//go:nosplit
func (t *timing) overdue() time.Duration { return t.period >> 2 }

// possible is the last conversion that may have ended by a time.
//
//go:nosplit
func (t *timing) possible(now time.Duration) int64 {
	return t.count + t.within(now-t.at+t.period>>3)
}
