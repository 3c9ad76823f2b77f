package table

import (
	"math"
	"math/bits"
)

// longestGap bounds the frames in a gap, so that a wild time cannot overflow an index.
const longestGap = 1 << 36

// A jump says that frames are missing before a row.
type jump struct {
	row, lost int64
	cause     string
}

// A counter follows a column that counts samples, and may wrap.
type counter struct {
	column int
	step   int64
	// modulus is 0 if the count does not wrap.
	modulus int64
	last    int64
	started bool
}

// fitCounter learns a counter's step and range. It returns nil if the values do
// not count.
func fitCounter(column int, values []float64) *counter {
	steps := differences(values)
	step := median(steps, identity)
	if step < 1 || step > 16 || isFraction(step) || share(steps, func(d float64) bool { return d == step }) < 0.8 {
		return nil
	}
	k := &counter{column: column, step: int64(step)}
	// The wrap is the commonest fall. One seen only once may be a gap instead.
	falls, commonest, high := map[int64]int{}, int64(0), 0.0
	for i, d := range steps {
		high = max(high, values[i])
		if fall := k.step - int64(d); d < 0 && d > -longestGap {
			if falls[fall]++; falls[fall] > falls[commonest] {
				commonest = fall
			}
		}
	}
	switch {
	case falls[commonest] > 1 && float64(commonest) >= high, commonest == 200, commonest == 201:
		k.modulus = commonest
	case high < 1<<24 && commonest > 0:
		k.modulus = 1 << bits.Len64(uint64(high))
	}
	return k
}

// lost returns the number of samples that are missing before a count.
func (k *counter) lost(value float64) int64 {
	if !(math.Abs(value) < longestGap) {
		k.last += k.step
		return 0
	}
	count := int64(value)
	step, first := count-k.last, !k.started
	k.last, k.started = count, true
	switch {
	case first:
		return 0
	case step < 0 && k.modulus > 0:
		step += k.modulus
	case step < 0 && bits.OnesCount64(uint64(k.step-step)) == 1 && k.step-step >= 128:
		return 0 // the first wrap of a long counter
	}
	if step <= 0 || step%k.step != 0 {
		return 1 // how many is unknown, but the signal does not follow on
	}
	return step/k.step - 1
}

// A gapFinder finds the gaps in a series of times. Where times are those of
// arrival, a long step is a gap only if the rows after it never catch up: the
// least lateness must stay higher than it was.
type gapFinder struct {
	pace
	// recent holds a window of judged rows, and then those that wait for the rows
	// after them.
	recent  []arrival
	waiting int
	found   []jump
}

type arrival struct {
	row int64
	// late is the row's time less the time that its index implies.
	late float64
}

func newGapFinder(p pace) *gapFinder {
	p.least = max(p.least, p.period/2, p.jitter)
	return &gapFinder{pace: p}
}

func (f *gapFinder) add(row, index int64, time float64) {
	f.recent = append(f.recent, arrival{row, time - float64(index)*f.period})
	f.waiting++
	if window := f.reach(); len(f.recent) >= 4*window+1024 {
		f.judge(window)
		f.recent = f.recent[:copy(f.recent, f.recent[len(f.recent)-2*window:])]
	}
}

// reach is the number of rows on either side of a step that decide about it.
func (f *gapFinder) reach() int {
	if f.even {
		return 1
	}
	return f.window()
}

// judge decides about all waiting rows but the last few.
func (f *gapFinder) judge(keep int) {
	window := f.reach()
	for ; f.waiting > keep; f.waiting-- {
		i := len(f.recent) - f.waiting
		if i == 0 {
			continue
		}
		step := f.recent[i].late - f.recent[i-1].late
		if step <= f.least && step >= -f.least-f.period {
			continue
		}
		// The rows before an earlier gap say nothing about this one.
		from := max(0, i-window)
		for n := len(f.found); n > 0 && f.recent[from].row < f.found[n-1].row; {
			from++
		}
		before, after := leastLate(f.recent[from:i]), leastLate(f.recent[i:min(len(f.recent), i+window)])
		switch shift := after - before; {
		case step > 0 && shift > f.least && (f.even || f.waiting > window/4 || shift > 4*f.least):
			lost := math.Round(min(shift, step+f.jitter) / f.period)
			f.found = append(f.found, jump{f.recent[i].row, int64(min(max(lost, 1), longestGap)), "time gap"})
		case step < 0 && (f.even || step < -1):
			f.found = append(f.found, jump{f.recent[i].row, 1, "the clock went back"})
		}
	}
}

func leastLate(rows []arrival) float64 {
	least := math.Inf(1)
	for _, row := range rows {
		least = min(least, row.late)
	}
	return least
}

func (f *gapFinder) finish() []jump {
	f.judge(0)
	return f.found
}
