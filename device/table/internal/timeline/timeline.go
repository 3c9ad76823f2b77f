// Package timeline recovers a signal's rate and its gaps from the times and the
// counter that were written beside its samples.
package timeline

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/device/internal/stats"
)

// The rates of a waveform.
const (
	SlowestRate = 16.0
	FastestRate = 1e6
)

// FitRows is the number of rows from which a timeline should be fitted.
const FitRows = 1 << 14

const (
	// How far a measured rate may lie from the nominal one, by the samples' own
	// clock and by a computer's.
	exactTolerance = 3e-4
	wallTolerance  = 0.02
	// A counter sees every loss but one of a whole number of turns, so a clock beside
	// it need only look for gaps of half a turn, or of this many seconds.
	countedGap = 0.45
)

// A Jump says that a row does not follow on from the one above.
type Jump struct {
	Row int64
	// Lost is the number of frames missing. If that cannot be known it is 0: a break.
	Lost  int64
	Cause string
}

// A Timeline follows the rows of one signal.
type Timeline struct {
	// Measured is the rate that the times give, negative if they run backwards and 0
	// if there are none.
	Measured float64

	counter    *counter
	finder     *gapFinder
	tolerance  float64
	rows, lost int64
	jumps      []Jump
}

// Fit learns from the first rows' times, in seconds, and their counts. Either may
// be all NaN. The times are a computer's if wallClock is set, and dated if they say
// which day it is.
func Fit(times, counts []float64, wallClock, dated bool) *Timeline {
	t := &Timeline{counter: fitCounter(counts), tolerance: wallTolerance}
	var known []float64
	var indices []int64
	trial := Timeline{counter: fitCounter(counts)}
	for row, time := range times {
		if trial.Add(counts[row], math.NaN()); !math.IsNaN(time) {
			known, indices = append(known, time), append(indices, int64(row)+trial.lost)
		}
	}
	if len(known) < 2 {
		return t
	}
	least := 0.0
	if t.counter != nil && t.counter.turn > 0 {
		least = min(countedGap, max(0, roughPeriod(known))*float64(t.counter.turn)/2)
	} else if t.counter != nil && wallClock {
		least = countedGap
	}
	pace := measurePace(known, indices, least)
	if rate := 1 / pace.period; rate-rate == 0 {
		t.Measured = rate
	}
	if t.Measured > 0 {
		t.finder = newGapFinder(pace)
	}
	if pace.even && !wallClock && !dated {
		t.tolerance = exactTolerance
	}
	return t
}

// Rate is the nominal rate that Measured stands for. That is the expected one, if it
// is near and no usual rate is.
func (t *Timeline) Rate(expected float64) float64 {
	rate := nominalRate(t.Measured, t.tolerance)
	if stats.Near(t.Measured, expected, t.tolerance) && !slices.Contains(usualRates, rate) {
		return expected
	}
	return rate
}

// Timed reports whether there is a clock that runs.
func (t *Timeline) Timed() bool { return t.finder != nil }

// Counted reports whether there is a counter that counts.
func (t *Timeline) Counted() bool { return t.counter != nil }

// Add takes the next row's count and time. Either may be NaN.
func (t *Timeline) Add(count, time float64) {
	if t.counter != nil {
		// Where the counter is at a loss, a clock knows better.
		if lost, follows := t.counter.next(count); follows && lost > 0 {
			t.jumps, t.lost = append(t.jumps, Jump{t.rows, lost, "counter jump"}), t.lost+lost
		} else if !follows && !t.Timed() {
			t.jumps = append(t.jumps, Jump{t.rows, 0, "the counter starts again"})
		}
	}
	if t.finder != nil && !math.IsNaN(time) {
		t.finder.add(t.rows, t.rows+t.lost, time)
	}
	t.rows++
}

// Found is the number of jumps so far.
func (t *Timeline) Found() int {
	if t.finder == nil {
		return len(t.jumps)
	}
	return len(t.jumps) + len(t.finder.found)
}

// Finish returns the jumps, in no order, once every row has been added.
func (t *Timeline) Finish() []Jump {
	if t.finder == nil {
		return t.jumps
	}
	return append(t.jumps, t.finder.finish()...)
}
