package timeline

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/device/internal/stats"
)

// usualRates are those that converters are built for.
var usualRates = []float64{100, 125, 128, 160, 200, 220, 250, 256, 300, 400, 500, 512, 600, 1000, 1024, 2000, 2048, 4000, 4096, 8000, 16000}

// A pace is how the times of a recording advance.
type pace struct {
	// period is the time from one row to the next.
	period float64
	// even is set if each time is that of its sample, so that one long step is a
	// gap. Otherwise times are those of arrival, and stray by up to jitter.
	even   bool
	jitter float64
	// least is the shortest time that counts as a gap.
	least float64
}

// roughPeriod is the typical time between rows, in any unit.
func roughPeriod(times []float64) float64 {
	steps := stats.Steps(times)
	if usual := stats.Median(steps); isEven(steps, usual) {
		return stat.Mean(slices.DeleteFunc(steps, func(d float64) bool { return !stats.Near(d, usual, 0.4) }), nil)
	}
	return bunchedPeriod(times)
}

// bunchedPeriod looks across many rows at once, since they may arrive in bunches.
func bunchedPeriod(times []float64) float64 {
	span := max(1, min(1024, len(times)/4))
	var periods []float64
	for i := span; i < len(times); i++ {
		periods = append(periods, (times[i]-times[i-span])/float64(span))
	}
	return stats.Median(periods)
}

// measurePace fits the first times of a recording. Each has the index that its
// row has by the counter. If least is not 0, shorter gaps are left to that counter.
func measurePace(times []float64, indices []int64, least float64) pace {
	steps := make([]float64, 0, len(times))
	for i := 1; i < len(times); i++ {
		steps = append(steps, (times[i]-times[i-1])/float64(indices[i]-indices[i-1]))
	}
	step := stats.Median(steps)
	p := pace{period: step, even: least == 0 && isEven(steps, step), least: least}
	if !p.even {
		p.period = bunchedPeriod(times)
	}
	if p.period <= 0 {
		return p
	}
	// Gaps bias the period and the period decides what is a gap, so go round twice.
	for range 2 {
		if !p.even {
			p.jitter = p.measureJitter(times, indices)
		}
		finder := newGapFinder(p)
		for i, t := range times {
			finder.add(int64(i), indices[i], t)
		}
		if period := pooledSlope(times, indices, finder.finish()); period > 0 {
			p.period = period
		}
	}
	// Over a gap of years, even the rounding of the times would add up.
	if rate := nominalRate(1/p.period, 0); stats.Near(1/p.period, rate, 1e-7) {
		p.period = 1 / rate
	}
	return p
}

// isEven tells samples with gaps between them from samples that arrived in bunches.
func isEven(steps []float64, usual float64) bool {
	var inLong, inOthers float64
	for _, step := range steps {
		if step > 1.4*usual {
			inLong += step
		} else if step > 0 {
			inOthers += step
		}
	}
	short := stats.Share(steps, func(d float64) bool { return d >= 0 && d < 0.6*usual })
	long := stats.Share(steps, func(d float64) bool { return d > 1.4*usual })
	// Steps that are equal, or equal but for rounding to milliseconds, are no computer's doing.
	exact := stats.Share(steps, func(d float64) bool { return stats.Near(d, usual, 0.01) || stats.Near(math.Abs(d-usual), 1e-3, 0.01) })
	return usual > 0 && short < 0.001 && long < 0.1 && (inLong < inOthers || exact > 0.9 && usual > 5e-5)
}

// measureJitter is the typical spread of lateness within short stretches.
func (p pace) measureJitter(times []float64, indices []int64) float64 {
	stretch := max(2, min(p.window(), len(times)/5))
	var spreads []float64
	for begin := 0; begin+stretch <= len(times); begin += stretch {
		low, high := math.Inf(1), math.Inf(-1)
		for i := begin; i < begin+stretch; i++ {
			late := times[i] - float64(indices[i])*p.period
			low, high = min(low, late), max(high, late)
		}
		spreads = append(spreads, high-low)
	}
	return stats.Median(spreads)
}

// window is the number of rows within which late ones are taken to catch up.
func (p pace) window() int { return int(min(max(2/p.period, 16), 1<<14)) }

// pooledSlope fits one slope to all the stretches between gaps.
func pooledSlope(times []float64, indices []int64, gaps []Jump) float64 {
	var xy, xx float64
	begin := 0
	for _, gap := range append(gaps, Jump{Row: int64(len(times))}) {
		end := int(gap.Row)
		var meanX, meanY float64
		for i := begin; i < end; i++ {
			meanX += float64(indices[i]) / float64(end-begin)
			meanY += (times[i] - times[begin]) / float64(end-begin)
		}
		for i := begin; i < end; i++ {
			x := float64(indices[i]) - meanX
			xy, xx = xy+x*(times[i]-times[begin]-meanY), xx+x*x
		}
		begin = end
	}
	return xy / xx
}

// nominalRate returns the rate that a measured one stands for: a usual rate within
// the tolerance, or else the measurement to five digits.
func nominalRate(measured, tolerance float64) float64 {
	nearest := slices.MinFunc(usualRates, func(a, b float64) int { return cmp.Compare(math.Abs(a-measured), math.Abs(b-measured)) })
	if stats.Near(measured, nearest, tolerance) {
		return nearest
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(measured, 'g', 5, 64), 64)
	return rounded
}

// IsUsualRate reports whether a measured rate is one that converters are built for.
func IsUsualRate(measured float64) bool {
	return slices.Contains(usualRates, nominalRate(measured, wallTolerance))
}
