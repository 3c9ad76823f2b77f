package timeline

import (
	"bytes"
	"cmp"
	"math"
	"time"

	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
)

const (
	// LongestBareStep is the step below which times without a unit are seconds.
	LongestBareStep = 0.1
	// Numbers that look like Unix times are a device's uptime if, as Unix times,
	// they would put rows further apart than this.
	longestEpochStep = 60
	// Spreadsheets count days from 30 December 1899.
	spreadsheetEpochDays = 25569
)

// A Basis is what a clock's unit rests on.
type Basis int

// The bases, from the weakest.
const (
	Unknown Basis = iota // the times show gaps, but give no rate
	Guessed              // the unit makes the rate a usual one
	Known                // from the heading, the size of the times, or a rate that is known
)

// A Clock turns the cells of a time column into numbers that do not wrap.
type Clock struct {
	Notation cell.Notation
	// Text is set if the cells are times of day.
	Text bool
	// Scale is the seconds in the column's unit, or 0 if that is not stated.
	Scale float64

	last, carried float64
}

// Read returns a time in the column's unit, or NaN for a cell that is empty.
func (k *Clock) Read(text []byte) (float64, error) {
	if !k.Text {
		return k.Notation.Parse(text)
	}
	seconds, ok := cell.TimeOfDay(text)
	if !ok && cell.IsMissing(bytes.TrimSpace(text)) {
		return math.NaN(), nil
	} else if !ok {
		return 0, cell.ErrNotTime
	}
	if k.last-seconds > cell.Day/2 {
		k.carried += cell.Day
	} else if k.last < 3600 && k.last-seconds > 3500 {
		k.carried += 3600 // Excel shows minutes and seconds only
	}
	k.last = seconds
	return seconds + k.carried, nil
}

// FindUnit sets Scale from the first times, none of them NaN, and the rate if that
// is known. It returns a rough rate.
func (k *Clock) FindUnit(times []float64, rate float64) (float64, Basis) {
	period, basis := roughPeriod(times), Known
	epoch := cell.EpochScale(stats.Median(times))
	switch {
	case k.Scale != 0:
	case k.Text || !(period > 0):
		k.Scale = 1
	case epoch != 0 && period*epoch < longestEpochStep:
		k.Scale = epoch
	case period < 1/FastestRate:
		k.Scale = cell.Day
	case period < LongestBareStep:
		k.Scale = 1
	default:
		k.Scale, basis = tickUnit(period, rate, epoch)
	}
	return 1 / (period * k.Scale), basis
}

// tickUnit finds the unit of times whose steps are too long to be a waveform's seconds.
func tickUnit(period, rate, epoch float64) (float64, Basis) {
	for _, scale := range []float64{1e-3, 1e-6, 1e-9} {
		measured := 1 / (period * scale)
		if rate > 0 && stats.Near(measured, rate, wallTolerance) {
			return scale, Known
		}
		// 1,000 Hz in one unit is one row a second in the next.
		if rate == 0 && IsUsualRate(measured) && !stats.Near(measured, 1000, wallTolerance) {
			return scale, Guessed
		}
	}
	if epoch != 0 && rate == 0 {
		return epoch, Known
	}
	// Any usual rate serves to find the gaps.
	return 1 / (period * cmp.Or(rate, 250)), Unknown
}

// Date returns the wall-clock time in a cell, or zero if it has none.
func (k *Clock) Date(text []byte) time.Time {
	if k.Text {
		when, _ := cell.Date(text, time.Local)
		return when
	}
	value, _ := k.Read(text) // an unreadable time has been reported already
	seconds := value * k.Scale
	if k.Scale == cell.Day {
		seconds -= spreadsheetEpochDays * cell.Day
	}
	if cell.EpochScale(seconds) != 1 {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}
