package page

import (
	"math"
	"strconv"
)

// An Axis takes in all its chart's points, and also Min to Max if those differ.
type Axis struct {
	Label    string
	Min, Max float64
	Log      bool
	// Whole keeps the ticks on whole numbers.
	Whole bool
	// Names, if set, are the ticks at 0, 1 and so on.
	Names []string
	// Hidden leaves out the ticks.
	Hidden bool
}

// A scale is an axis with its range settled.
type scale struct {
	Axis
	low, high float64
}

// shows reports whether a value has a place on the axis.
func (a Axis) shows(v float64) bool { return v-v == 0 && (v > 0 || !a.Log) }

func (a Axis) scale(values []float64) scale {
	low, high := math.Inf(1), math.Inf(-1)
	if a.Min != a.Max {
		low, high = a.Min, a.Max
	}
	for _, v := range values {
		if a.shows(v) {
			low, high = min(low, v), max(high, v)
		}
	}
	if low > high {
		low, high = 1, 1
	}
	switch {
	case a.Names != nil:
		return scale{a, -0.5, float64(len(a.Names)) - 0.5}
	case a.Log:
		return scale{a, low / 1.2, high * 1.2}
	case high-low <= 1e-9*math.Abs(high):
		margin := max(1, 1e-3*math.Abs(high))
		return scale{a, low - margin, high + margin}
	}
	return scale{a, low, high}
}

// place runs from 0 at the low end to 1 at the high end, where it stops.
func (s scale) place(v float64) float64 {
	v = min(max(v, s.low), s.high)
	if s.Log {
		return math.Log(v/s.low) / math.Log(s.high/s.low)
	}
	return (v - s.low) / (s.high - s.low)
}

type tick struct {
	value float64
	label string
}

// mostTicks is as many labels as fit under the narrowest chart.
const mostTicks = 5

// ticks gives a handful of round values.
func (s scale) ticks() (ticks []tick) {
	add := func(value float64) { ticks = append(ticks, tick{value, strconv.FormatFloat(value, 'g', 6, 64)}) }
	switch {
	case s.Hidden:
	case s.Names != nil:
		for i, name := range s.Names {
			ticks = append(ticks, tick{float64(i), name})
		}
	case s.Log && s.high/s.low > 8:
		multiples, stride := []float64{1}, math.Ceil(math.Log10(s.high/s.low)/mostTicks)
		if s.high/s.low < 300 {
			multiples = []float64{1, 2, 5}
		}
		for exponent := math.Floor(math.Log10(s.low)); exponent <= math.Log10(s.high); exponent += stride {
			for _, multiple := range multiples {
				if value := multiple * math.Pow(10, exponent); value >= s.low && value <= s.high {
					add(value)
				}
			}
		}
	default:
		step := s.step()
		for n := math.Ceil(s.low/step - 1e-9); n <= s.high/step+1e-9; n++ {
			add(n*step + 0) // never −0
		}
	}
	return ticks
}

func (s scale) step() float64 {
	least := (s.high - s.low) / mostTicks
	if s.Whole {
		least = max(least, 1)
	}
	decade := math.Pow(10, math.Floor(math.Log10(least)))
	for _, multiple := range []float64{1, 2, 5} {
		if multiple*decade >= least {
			return multiple * decade
		}
	}
	return 10 * decade
}
