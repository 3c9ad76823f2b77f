package quality

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// Levels, in microvolts.
const (
	// A loose electrode on an ADS1299 was measured at 94 to 100 % of full scale.
	nearRail = 0.935
	// A narrower range may be one that a program fitted to the data, whose level
	// is then near its end with nothing wrong.
	leastConverterRange = 100e3
	// A converter with coarser steps needs an amplifier before it, whose output
	// may rest at any level.
	coarsestEEGStep = 10
	// No pair of electrodes makes a battery this strong.
	maxOffset = 1e6
	// A file that states no range most likely comes from an ADS1299 at its usual
	// gain. Its unit is less certain too, so only half of a 5 V supply counts as
	// an offset, and only under a signal too small to have been amplified.
	assumedRange     = 187500
	maxAssumedOffset = 2e6
	amplifiedSlope   = 2000
)

// floating reports whether a window's mean level is that of an input which touches nothing.
func floating(window []float32, level, slope float32, rails dataset.Rails) bool {
	level = max(level, -level)
	if isConverter(rails) {
		return level >= nearRail*rails.High || level > maxOffset && rails.Step <= coarsestEEGStep
	}
	atAssumedRail := rails.High <= rails.Low && level >= nearRail*assumedRange && level <= assumedRange
	offset := level > maxAssumedOffset && slope < amplifiedSlope
	// Whole numbers are a converter's counts, of unknown size.
	return (atAssumedRail || offset) && slices.ContainsFunc(window, hasFraction)
}

func isConverter(r dataset.Rails) bool {
	lopsided := max(r.High+r.Low, -r.High-r.Low)
	return r.High >= leastConverterRange && lopsided <= r.High/1000
}

func hasFraction(v float32) bool { return float64(v) != math.Trunc(float64(v)) }
