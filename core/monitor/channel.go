package monitor

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// Hum has begun if it is this many times what the run has had so far.
	humStep = 2
	// A run needs this many windows before anything can change within it.
	leastHistory = 2
)

// A Channel is the baseline of one channel's unfiltered signal.
type Channel struct {
	// Slope bounds [quality.Reading.Slope].
	Slope Band `json:"slope"`
	// Hum is the most mains hum that is usual, relative to [quality.Reading.Curve].
	Hum float32 `json:"hum"`
	// ClassSlopes holds each class's median slope.
	ClassSlopes []float32 `json:"class_slopes"`
}

type channelWatch struct {
	level levelWatch
	// The means of the run's hum, and of those of its slopes that were in training's range.
	usualHum, usualSlope runningMean
	// risen counts the windows since the hum has been far above its mean.
	risen int

	humBegun, leftRange, glitching, humming, large, small tally
}

// observe returns what has changed within this run, which is drift, and what has
// merely differed from training all along, which says only how good the contact is.
func (w *channelWatch) observe(r *quality.Reading, class int, baseline *Channel) (change, contact symptom) {
	change, contact = healthy, healthy
	humming := r.Hum > baseline.Hum*r.Curve
	if w.small.add(r.Slope < baseline.Slope.Low) {
		contact = small
	}
	if w.large.add(r.Slope > baseline.Slope.High) {
		contact = large
	}
	if w.humming.add(humming) {
		contact = hum
	}
	if w.leftRange.add(w.stepsOutOfRange(r.Slope, baseline.Slope)) {
		if change = fell; r.Slope > w.usualSlope.value {
			change = rose
		}
	}
	if stepped, direction := w.level.observe(r, class, baseline.ClassSlopes); stepped {
		change = direction
	}
	if w.glitching.add(r.Defect == quality.Glitch) {
		change = glitches
	}
	if w.humBegun.add(w.humRose(r, humming)) {
		change = hum
	}
	return change, contact
}

// stepsOutOfRange reports whether a level is beyond training's range, and also far
// from where the run had it.
func (w *channelWatch) stepsOutOfRange(slope float32, usual Band) bool {
	if slope < usual.Low || slope > usual.High {
		return w.usualSlope.windows >= leastHistory && !within(stepRatio, slope, w.usualSlope.value)
	}
	w.usualSlope.add(slope)
	return false
}

// largeClasses marks the classes whose signal, over the whole head, is well above
// another's. It is nil for one channel, whose own levels say all that there is.
func largeClasses(channels []Channel) (large []bool) {
	if len(channels) < 2 {
		return nil
	}
	head := make([]float32, len(channels[0].ClassSlopes))
	for _, channel := range channels {
		kernel.Axpy(head, 1, channel.ClassSlopes)
	}
	for _, level := range head {
		large = append(large, level > classRatio*slices.Min(head))
	}
	return large
}

// humRose reports whether a window hums far more than the run did before.
func (w *channelWatch) humRose(r *quality.Reading, humming bool) bool {
	if r.Curve == 0 {
		return false
	}
	share := r.Hum / r.Curve
	if humming && w.usualHum.windows >= leastHistory && share > humStep*w.usualHum.value {
		if w.risen++; w.risen < stepLifetime {
			return true
		}
		w.usualHum = runningMean{}
	}
	w.usualHum.add(share)
	w.risen = 0
	return false
}
