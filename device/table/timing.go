package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

const (
	// timingRows is the number of rows from which the rate is measured.
	timingRows = 1 << 14
	// How far a measured rate may lie from the nominal one, by the samples' own
	// clock and by a computer's.
	exactTolerance = 3e-4
	wallTolerance  = 0.02
)

var errNotTime = errors.New("is not a time")

// timing is what the counter and the clock of a signal say. Either may be nil.
type timing struct {
	counter *counter
	clock   *clock
	pace    pace
	rate    float64
	start   time.Time
	// origin is the time of the first row.
	origin float64
}

// measureTiming reads the first rows of a signal.
func (p *plan) measureTiming(opts Options) (*timing, error) {
	t := &timing{rate: p.rate, clock: p.newClock()}
	column := p.best(counterRole)
	if t.clock == nil && column < 0 {
		return t, nil
	}
	counts, times, err := p.firstTimes(t, column)
	if err != nil {
		return nil, err
	}
	t.counter = fitCounter(column, counts)
	var known []float64
	var indices []int64
	lost, follower := int64(0), t.freshCounter()
	for row, time := range times {
		if follower != nil {
			lost += follower.lost(counts[row])
		}
		if !math.IsNaN(time) {
			known, indices = append(known, time), append(indices, int64(row)+lost)
		}
	}
	if len(known) > 1 {
		t.pace, t.origin = measurePace(known, indices, t.counter != nil && (t.counter.modulus > 0 || p.wallClock)), known[0]
	}
	if t.pace.period < 0 {
		return nil, fmt.Errorf("%s: the times in %s run backwards; sort the rows oldest first", p.path, p.columnName(t.clock.column))
	}
	if !(t.pace.period > 0) || math.IsInf(t.pace.period, 0) {
		t.clock = nil
		return t, nil
	}
	return t, p.settleRate(t, opts)
}

func (t *timing) freshCounter() *counter {
	if t.counter == nil {
		return nil
	}
	fresh := *t.counter
	return &fresh
}

func (p *plan) firstTimes(t *timing, counter int) (counts, times []float64, err error) {
	r, err := p.openFrames()
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	clock := p.newClock()
	for len(times) < timingRows {
		cells, err := r.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, nil, err
		}
		if r.eventOnly {
			continue
		}
		time := math.NaN()
		if clock != nil {
			if time, err = clock.read(cells[clock.column]); err != nil {
				return nil, nil, r.cellError(cells, clock.column, err)
			}
			if len(times) == 0 {
				t.start = clock.date(cells[clock.column])
			}
		}
		times = append(times, time)
		if counter >= 0 {
			count, _ := p.notation.parse(cells[counter]) // a column of other things is no counter
			counts = append(counts, count)
		}
	}
	return counts, times, nil
}

// settleRate weighs the rate that the times give against the one stated.
func (p *plan) settleRate(t *timing, opts Options) error {
	tolerance := exactTolerance
	if p.wallClock || !t.pace.even || !t.start.IsZero() {
		tolerance = wallTolerance
	}
	measured := 1 / t.pace.period
	name := p.columnName(t.clock.column)
	if !t.clock.sure {
		// Steps this long are not in seconds, or not of a waveform.
		switch rate := nominalRate(1000*measured, tolerance); {
		case t.rate == 0 && measured != 1 && slices.Contains(usualRates, rate):
			opts.Warnf("%s: taking %s to be in milliseconds, which makes the rate %g Hz", p.path, name, rate)
		case max(t.rate, opts.Rate) == 0 || !near(1000*measured, max(t.rate, opts.Rate), wallTolerance):
			// The times still show gaps, but --rate must give the rate.
			t.pace.even = t.pace.even || t.pace.jitter < t.pace.period
			return nil
		}
		t.clock.scale, measured = 1e-3, 1000*measured
		t.pace.period, t.pace.jitter, t.origin = t.pace.period/1000, t.pace.jitter/1000, t.origin/1000
	}
	switch {
	case t.rate > 0:
	case near(measured, opts.Rate, tolerance) && !slices.Contains(usualRates, nominalRate(measured, tolerance)):
		t.rate = opts.Rate
	case p.slow != "" && measured < usualRates[0], opts.Rows == "" && measured < 0.5:
		return p.tooSlow(measured)
	case p.wallClock && !slices.Contains(usualRates, nominalRate(measured, tolerance)):
		opts.Warnf("%s: its rows arrived at %.4g a second, which is no device's rate, so --rate must give it", p.path, measured)
	case measured > fastestRate:
		return fmt.Errorf("%s: the times in %s give a rate of %.3g Hz, and the limit is %g", p.path, name, measured, fastestRate)
	default:
		t.rate = nominalRate(measured, tolerance)
	}
	return nil
}

func (p *plan) tooSlow(rate float64) error {
	pace := fmt.Sprintf("%.2g rows a second", rate)
	if near(rate, 1, 0.1) {
		pace = "one row a second"
	}
	if p.slow != "" {
		return fmt.Errorf("%s: "+p.slow, p.path, pace)
	}
	return fmt.Errorf("%s has %s, which is not a waveform; give --rows features to classify each row", p.path, pace)
}
