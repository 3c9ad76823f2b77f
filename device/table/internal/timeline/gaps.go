package timeline

import "math"

// longestGap bounds the frames in a gap, so that wild times cannot overflow an
// index. At 2 kHz it is still longer than Unix time has run.
const longestGap = 1 << 42

// A gapFinder finds the gaps in a series of times. Where times are those of
// arrival, a long step is a gap only if the rows after it never catch up: the
// least lateness must stay higher than it was.
type gapFinder struct {
	pace
	// recent holds a window of judged rows, and then those that wait for the rows
	// after them.
	recent  []arrival
	waiting int
	found   []Jump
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
		for n := len(f.found); n > 0 && f.recent[from].row < f.found[n-1].Row; {
			from++
		}
		before, after := leastLate(f.recent[from:i]), leastLate(f.recent[i:min(len(f.recent), i+window)])
		shift := after - before
		// The last rows have had no time to catch up, so there it takes a larger shift.
		lasting := f.even || f.waiting > window/4 || shift > 4*f.least
		switch {
		case step > 0 && shift > f.least && lasting:
			jump := Jump{Row: f.recent[i].row, Cause: "time gap"}
			if lost := math.Round(min(shift, step+f.jitter) / f.period); lost < longestGap {
				jump.Lost = int64(max(lost, 1))
			}
			f.found = append(f.found, jump)
		case step < 0 && (f.even || step < -1):
			f.found = append(f.found, Jump{Row: f.recent[i].row, Cause: "the clock went back"})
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

func (f *gapFinder) finish() []Jump {
	f.judge(0)
	return f.found
}
