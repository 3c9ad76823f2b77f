package monitor

import "github.com/spindle-eeg/spindle/core/quality"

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
	// usualHum is the mean of the run's hum, over humWindows windows. risen counts
	// the windows since it has been far above that.
	usualHum          float32
	humWindows, risen int

	// usualSlope is the mean of those of the run's slopes that were in training's range.
	usualSlope   float32
	slopeWindows int

	humBegun, leftRange, glitching, humming, large, small tally
}

// observe returns what has changed within this run, which is drift, and what has
// merely differed from training all along, which says only how good the contact is.
func (w *channelWatch) observe(r quality.Reading, class int, baseline *Channel) (change, contact symptom) {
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
		if change = fell; r.Slope > w.usualSlope {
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
// from where the run had it. No class accounts for that.
func (w *channelWatch) stepsOutOfRange(slope float32, usual Band) bool {
	if slope < usual.Low || slope > usual.High {
		return w.slopeWindows >= leastHistory && !within(stepRatio, slope, w.usualSlope)
	}
	w.slopeWindows++
	w.usualSlope += (slope - w.usualSlope) / float32(min(w.slopeWindows, levelMemory))
	return false
}

// humRose reports whether a window hums far more than the run did before.
func (w *channelWatch) humRose(r quality.Reading, humming bool) bool {
	if r.Curve == 0 {
		return false
	}
	share := r.Hum / r.Curve
	if humming && w.humWindows >= leastHistory && share > humStep*w.usualHum {
		if w.risen++; w.risen < stepLifetime {
			return true
		}
		w.humWindows = 0
	}
	w.humWindows, w.risen = w.humWindows+1, 0
	w.usualHum += (share - w.usualHum) / float32(min(w.humWindows, levelMemory))
	return false
}
