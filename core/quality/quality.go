package quality

import (
	"math"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// A shorter window is too short to judge.
	minSamples = 16
	// Living tissue never holds a converter at one value for this long.
	flatSeconds = 0.25
	flatSamples = 24
	// A seizure may graze the converter's limit, so a few clipped samples pass.
	// So does a flat stretch that is as small a share of a long window.
	railedShare = 0.1
	// A signal that spans only a few converter steps rests on its extremes by chance.
	plateauSteps = 16
	// Any window has two samples on its extremes, and a short one a few more by chance.
	plateauSamples = 8
	// Epileptic spikes reach about 25 times the mean step between samples.
	glitchRatio = 50
	humShare    = 0.5
)

// A Defect makes a window unfit to train on.
type Defect uint8

// The defects. Flat and Railed are hard evidence of a sensor fault.
const (
	None Defect = iota
	Glitch
	Flat
	Railed
)

func (d Defect) String() string { return [...]string{"ok", "glitch", "flat", "railed"}[d] }

// A Reading describes one window of one channel. Amplitudes are in the
// samples' unit.
type Reading struct {
	Defect Defect
	// Floating is set if the defect is Railed because the level lies near the
	// converter's limit, or is an offset that no electrode has.
	Floating bool
	// RMS is taken about the mean.
	RMS float32
	// Slope and Curve are the mean absolute first and second differences, which
	// measure the middle and the top of the spectrum.
	Slope, Curve float32
	// Hum is the RMS of the stronger mains tone, and HumHz its frequency. Both
	// are 0 if the sample rate is too low to show one.
	Hum, HumHz float32
}

// Humming reports whether mains hum holds most of the window's power.
func (r Reading) Humming() bool { return r.Hum*r.Hum > humShare*r.RMS*r.RMS }

// A Checker checks windows of one length and rate. It serves one goroutine.
type Checker struct {
	length  int
	flatRun int
	hum     humMeter
}

// NewChecker returns a checker for windows of the given number of samples.
func NewChecker(rate float64, length int) *Checker {
	return &Checker{
		length:  length,
		flatRun: min(length, max(flatSamples, int(flatSeconds*rate), int(railedShare*float64(length)))),
		hum:     newHumMeter(rate, length),
	}
}

// Check judges one window, and allocates nothing. The rails may be zero.
func (c *Checker) Check(window []float32, rails dataset.Rails) Reading {
	if len(window) != c.length {
		panic("quality: wrong window length")
	}
	if len(window) < minSamples {
		return Reading{}
	}
	s := kernel.SurveyOf(window)
	n := float32(len(window))
	r := Reading{RMS: deviation(s, len(window)), Slope: s.Steps / (n - 1), Curve: s.Bends / (n - 2)}
	r.Hum, r.HumHz = c.hum.strongest(window)
	// A spike makes two large steps, which must not count towards the usual one.
	if usualStep := (s.Steps - 2*s.LargestStep) / (n - 1); s.LargestStep > glitchRatio*usualStep {
		r.Defect = Glitch
	}
	if repeats := int(n - 1 - s.Moves); touchesRail(s, rails) || repeats >= min(c.flatRun-1, int(railedShare/2*n)) {
		r.Defect = max(r.Defect, c.stuck(window, s, rails))
	}
	if floating(window, window[0]+s.Sum/n, r.Slope, rails) {
		r.Defect, r.Floating = Railed, true
	}
	return r
}

func deviation(s kernel.Survey, samples int) float32 {
	n := float32(samples)
	return float32(math.Sqrt(float64(max(0, (s.Squares-s.Sum*s.Sum/n)/n))))
}

// stuck looks closely at a window that has many repeated values.
func (c *Checker) stuck(window []float32, s kernel.Survey, rails dataset.Rails) Defect {
	limit := max(3, int(railedShare*float64(len(window))))
	switch {
	case touchesRail(s, rails) && countOutside(window, rails.Low, rails.High) >= limit:
		return Railed
	case holdsOneValue(window, c.flatRun):
		return Flat
	case countOutside(window, s.Low, s.High) >= max(limit, plateauSamples) && s.High-s.Low >= plateauSteps*smallestStep(window):
		return Railed
	}
	return None
}

func touchesRail(s kernel.Survey, rails dataset.Rails) bool {
	return rails.High > rails.Low && (s.Low <= rails.Low || s.High >= rails.High)
}

// countOutside counts the samples that are not strictly between two values.
func countOutside(window []float32, low, high float32) (count int) {
	for _, v := range window {
		if v <= low || v >= high {
			count++
		}
	}
	return count
}

// holdsOneValue reports whether so many samples in a row are equal. Any such run
// has one of the samples that it looks around.
func holdsOneValue(window []float32, run int) bool {
	for at := run - 1; at < len(window); at += run {
		first, end := at, at+1
		for first > 0 && window[first-1] == window[at] {
			first--
		}
		for end < len(window) && window[end] == window[at] {
			end++
		}
		if end-first >= run {
			return true
		}
	}
	return false
}

func smallestStep(window []float32) float32 {
	smallest := float32(math.Inf(1))
	for i, v := range window[1:] {
		if step := max(v-window[i], window[i]-v); step > 0 {
			smallest = min(smallest, step)
		}
	}
	return smallest
}
