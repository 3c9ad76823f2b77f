package timeline

import (
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/spindle-eeg/spindle/device/internal/stats"
)

const (
	// A column must change this often, and reach as many values, to be known as a counter.
	fewestCounts = 16
	longestStep  = 16
	// This share of a counter's changes are its step. The rest are wraps and losses.
	steadyShare = 0.8
)

// A counter follows a column that counts samples or packets, and may wrap.
type counter struct {
	step float64
	// repeat is the usual number of rows with one count, and regular is set if
	// a shorter run means a loss.
	repeat  int64
	regular bool
	// cycle places each count within a turn of so many rows, if it has been seen to
	// wrap. The counts need not be evenly spaced, nor last as long as each other.
	cycle map[float64]place
	turn  int64

	last, highest float64
	run           int64
	changes       int
}

type place struct{ first, rows int64 }

// stepOf returns the step by which values count up, or 0 if they do not.
func stepOf(values []float64) float64 {
	changes := stats.Changes(values)
	step := stats.Median(changes)
	if step < 1 || step > longestStep || stats.IsFraction(step) || stats.Share(changes, func(d float64) bool { return d == step }) < steadyShare {
		return 0
	}
	return step
}

// Counts reports whether values are plainly a counter's, whatever their column is
// called. Longer steps that never wrap are a clock's.
func Counts(values []float64) bool {
	step := stepOf(values)
	return step > 0 && (step == 1 || !slices.IsSorted(values)) && !slices.ContainsFunc(values, stats.IsFraction) &&
		slices.Max(values)-slices.Min(values) >= step*(fewestCounts-1) && len(stats.Changes(values)) >= fewestCounts-1
}

// fitCounter learns a counter from its first values. It returns nil if they do not count.
func fitCounter(values []float64) *counter {
	values = slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	k := &counter{step: stepOf(values), repeat: 1}
	if k.step == 0 {
		return nil
	}
	var lengths []int
	runs := map[float64][]int{}
	var tops []float64
	for begin, i := 0, 1; i < len(values); i++ {
		if values[i] == values[begin] {
			continue
		}
		if lengths, runs[values[begin]] = append(lengths, i-begin), append(runs[values[begin]], i-begin); values[i] < values[begin] {
			tops = append(tops, values[begin])
		}
		begin = i
	}
	k.repeat = int64(stats.Median(lengths))
	k.regular = stats.Share(lengths, func(n int) bool { return int64(n) == k.repeat }) > 0.95
	// A counter wraps from one top. Falls from many are new starts.
	top := stats.Median(tops)
	if len(tops) < 2 || stats.Share(tops, func(v float64) bool { return v == top }) <= 0.5 {
		return k
	}
	k.cycle = map[float64]place{}
	for _, count := range slices.Sorted(maps.Keys(runs)) {
		// A count that most turns lack is a garbled one.
		if rows := int64(stats.Median(runs[count])); count <= top && 4*len(runs[count]) >= len(tops) {
			k.cycle[count] = place{k.turn, rows}
			k.turn += rows
		}
	}
	return k
}

// next returns the number of rows that are missing before a count. It reports
// false if the count does not follow on, by any number.
func (k *counter) next(count float64) (lost int64, follows bool) {
	if !(math.Abs(count) < longestGap) { // a row without a count is taken to be in its place
		if k.run == 0 {
			return 0, true
		}
		if count = k.last; k.run >= k.repeat {
			count += k.step
		}
	}
	last, run := k.last, k.run
	k.last, k.highest, k.run = count, max(k.highest, count), run+1
	if run == 0 || count == last {
		return 0, run == 0 || k.repeat > 1 || !k.regular
	}
	k.run, k.changes = 1, k.changes+1
	rows := k.repeat
	from, knowsLast := k.cycle[last]
	if to, known := k.cycle[count]; known && knowsLast {
		rows, lost = from.rows, (to.first-from.first-from.rows+k.turn)%k.turn
	} else if lost, follows = k.skipped(last, count); !follows {
		return 0, false
	}
	if k.regular && k.changes > 1 { // a file may begin within a packet
		lost += max(0, rows-run)
	}
	return lost, true
}

// skipped is the rows between two counts where no cycle is known. A fall is then
// a wrap only from near the top of so many bits.
func (k *counter) skipped(last, count float64) (int64, bool) {
	step := count - last
	if step < 0 {
		turn := math.Ldexp(1, bits.Len64(uint64(k.highest)))
		if step += turn; step <= 0 || step > max(k.step, min(turn/8, 256)) {
			return 0, false
		}
	}
	steps := step / k.step
	return (int64(steps) - 1) * k.repeat, !stats.IsFraction(steps) && steps*float64(k.repeat) < longestGap
}
