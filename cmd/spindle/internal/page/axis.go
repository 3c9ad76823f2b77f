package page

import (
	"fmt"
	"math"
	"strconv"

	"gonum.org/v1/plot"
)

// An Axis takes in all its chart's points, and also Min to Max if those differ.
type Axis struct {
	Label    string
	Min, Max float64
	Log      bool
	// Whole keeps the ticks on whole numbers.
	Whole bool
	// Clock shows seconds as hours, minutes and seconds.
	Clock bool
	// Hidden leaves out the line and the ticks.
	Hidden bool
}

// clockMargin is the room left of a chart whose X axis is a clock.
const clockMargin = 110

func (a Axis) apply(to *plot.Axis) {
	to.Label.Text, to.Tick.Marker = a.Label, plot.TickerFunc(a.ticks)
	if a.Hidden {
		to.Width, to.Tick.Length, to.Tick.Marker = 0, 0, plot.ConstantTicks{}
	}
	if a.Min != a.Max {
		to.Min, to.Max = min(to.Min, a.Min), max(to.Max, a.Max)
	}
	if to.Min > to.Max {
		to.Min, to.Max = 1, 1
	}
	switch {
	case a.Log:
		to.Scale, to.Min, to.Max = plot.LogScale{}, to.Min/1.2, to.Max*1.2
	case to.Max-to.Min <= 1e-9*math.Abs(to.Max):
		to.Min, to.Max = to.Min-1, to.Max+1
	}
}

// ticks gives a handful of round values.
func (a Axis) ticks(low, high float64) []plot.Tick {
	if a.Log && high/low > 8 {
		return logTicks(low, high)
	}
	step := a.step(high - low)
	var ticks []plot.Tick
	for n := math.Ceil(low/step - 1e-9); n <= high/step+1e-9; n++ {
		value := n*step + 0 // never −0
		label := strconv.FormatFloat(value, 'g', 6, 64)
		if a.Clock {
			label = Clock(value)
		}
		ticks = append(ticks, plot.Tick{Value: min(max(value, low), high), Label: label})
	}
	return ticks
}

func (a Axis) step(span float64) float64 {
	if a.Clock {
		for _, step := range []float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600} {
			if span/step <= 12 {
				return step
			}
		}
		return 86400 * math.Ceil(span/86400/12)
	}
	decade := math.Pow(10, math.Floor(math.Log10(span/6)))
	step := 10 * decade
	for _, multiple := range []float64{5, 2, 1} {
		if span/(multiple*decade) <= 6 {
			step = multiple * decade
		}
	}
	if a.Whole {
		return max(step, 1)
	}
	return step
}

func logTicks(low, high float64) []plot.Tick {
	multiples, stride := []float64{1}, math.Ceil(math.Log10(high/low)/7)
	if high/low < 300 {
		multiples = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for exponent := math.Floor(math.Log10(low)); exponent <= math.Log10(high); exponent += stride {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, exponent); value >= low && value <= high {
				ticks = append(ticks, plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 4, 64)})
			}
		}
	}
	return ticks
}

// Clock spells out seconds as h:mm:ss.
func Clock(seconds float64) string {
	s := int64(math.Round(max(seconds, 0)))
	return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
}
