package features

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// MinWindow is the fewest samples that any kind but Raw describes.
	MinWindow = 16
	// MaxSample is the largest magnitude that a sample may have: a megavolt.
	MaxSample = 1e12
	// maxCovarianceChannels bounds the kinds whose cost is cubic in them.
	maxCovarianceChannels = 256
	// maxBasisValues bounds a matrix that a whole window is multiplied by.
	maxBasisValues = 1 << 22
	// maxContextValues bounds the measurements that are kept of past windows.
	maxContextValues = 1 << 22
	maxFlicker       = 256
	// usableShare of the rate is what a resampler passes unchanged.
	usableShare = 0.46
)

// A Shape describes the windows that an Extractor is given, and holds the kinds' parameters.
type Shape struct {
	// Rate is in samples a second. Only Raw and Covariance can do without it.
	Rate float64
	// Channels and Window are the number of channels and of samples in each.
	Channels, Window int
	// Top is the highest frequency to describe, or 0 for all that the rate allows.
	Top float64
	// Flicker lists the frequencies of CCA, SSVEP and Phase, in Hz.
	Flicker []float64
	// Context, unless 0, adds to each kind its mean over the window and so many before.
	Context int
}

func (s Shape) top() float64 {
	if s.Top > 0 {
		return min(s.Top, usableShare*s.Rate)
	}
	return usableShare * s.Rate
}

// copies counts the times that each kind stands in a row.
func (s Shape) copies() int { return 1 + min(s.Context, 1) }

func (s Shape) validate() error {
	switch {
	case s.Channels < 1 || s.Window < 1:
		return fmt.Errorf("a window of %d channels by %d samples is empty", s.Channels, s.Window)
	case s.Context < 0:
		return errors.New("the context cannot be negative")
	case len(s.Flicker) > maxFlicker:
		return fmt.Errorf("%d flicker frequencies are more than %d", len(s.Flicker), maxFlicker)
	}
	for i, hz := range s.Flicker {
		if !(hz >= 1 && hz < s.top()) {
			return fmt.Errorf("a flicker of %g Hz is outside 1 to %.4g Hz, which the rate and the band allow", hz, s.top())
		}
		if slices.Contains(s.Flicker[:i], hz) {
			return fmt.Errorf("the flicker of %g Hz is named twice", hz)
		}
	}
	return nil
}

// FlickerOf returns the index of the flicker frequency that names a class, as
// "7.5" or "7.50 Hz" does, or -1.
func (s Shape) FlickerOf(class string) int {
	// Stimuli at a screen's rate over a whole number are written to two places or so.
	const rounding = 0.011
	hz, err := strconv.ParseFloat(strings.TrimRight(class, " _HhZz"), 64)
	nearest, distance := -1, rounding
	for i, flicker := range s.Flicker {
		if d := math.Abs(flicker - hz); err == nil && d < distance {
			nearest, distance = i, d
		}
	}
	return nearest
}

// The checks that kinds share. Their errors continue a sentence that begins with the kind.

func needRate(s Shape) error {
	if !(s.Rate > 0) {
		return errors.New("need a sample rate")
	}
	return nil
}

func needFewChannels(s Shape) error {
	if s.Channels > maxCovarianceChannels {
		return fmt.Errorf("take at most %d channels, not %d", maxCovarianceChannels, s.Channels)
	}
	return nil
}

func needShortWindow(s Shape, basis int) error {
	if s.Window > maxBasisValues/basis {
		return fmt.Errorf("take a window of at most %d samples, not %d", maxBasisValues/basis, s.Window)
	}
	return nil
}

// crossNames names every second thing for each first one.
func crossNames(firsts, seconds []string) []string {
	names := make([]string, 0, len(firsts)*len(seconds))
	for _, first := range firsts {
		for _, second := range seconds {
			names = append(names, first+" "+second)
		}
	}
	return names
}

// numberedNames counts from first.
func numberedNames(noun string, first, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = noun + strconv.Itoa(first+i)
	}
	return names
}
