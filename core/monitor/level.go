package monitor

import (
	"slices"

	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// Closing the eyes raises the slope but hardly the curve; gain moves both.
	stepRatio = 2.5
	// Classes whose levels differ by this much can account for a step.
	classRatio = 1.5
	// Gain leaves the balance of slow, middle and fast waves alone, to within these.
	fastBalance = 1.15
	slowBalance = 1.5
	// A level is the mean of about this many windows.
	levelMemory = 16
	// A step that lasts this many windows becomes the usual level.
	stepLifetime = 120
)

// A level is a running mean of a channel's size at the bottom, middle and top
// of its spectrum.
type level struct {
	rms, slope, curve float32
	// expected is the slope that the predicted classes had in training.
	expected float32
	windows  int
}

func (l *level) add(r *quality.Reading, expected float32) {
	l.windows++
	weight := 1 / float32(min(l.windows, levelMemory))
	l.rms += weight * (r.RMS - l.rms)
	l.slope += weight * (r.Slope - l.slope)
	l.curve += weight * (r.Curve - l.curve)
	l.expected += weight * (expected - l.expected)
}

func within(ratio, a, b float32) bool { return a <= ratio*b && b <= ratio*a }

func (l *level) sameShape(o *level) bool {
	return within(fastBalance, l.curve*o.slope, o.curve*l.slope) && within(slowBalance, l.rms*o.slope, o.rms*l.slope)
}

// A levelWatch compares a channel with its own recent past. People differ so
// much that a fourfold gain can stay inside the training data's range.
type levelWatch struct {
	// usual is the level being kept to, earlier the one before it, and step the
	// mean of the windows that have left it.
	usual, earlier, step level
	outside              tally
	// blamed is set once a step has been put down to the sensor.
	blamed bool
}

// observe reports whether the level has stepped in a way that the brain does not explain.
func (w *levelWatch) observe(r *quality.Reading, class int, classSlopes []float32) (stepped bool, direction symptom) {
	up := r.Slope > stepRatio*w.usual.slope && r.Curve > stepRatio*w.usual.curve
	down := stepRatio*r.Slope < w.usual.slope && stepRatio*r.Curve < w.usual.curve
	outside := (up || down) && w.usual.windows >= quorum
	sustained := w.outside.add(outside)
	if outside {
		w.step.add(r, classSlopes[class])
	} else if w.outside == 0 || w.blamed && !sustained {
		w.step, w.outside, w.blamed = level{}, 0, false
	}
	if !outside && !sustained {
		w.usual.add(r, classSlopes[class])
	}
	if !sustained {
		return false, 0
	}
	if w.blamed = w.blamed || w.sensorAtFault(classSlopes); !w.blamed || w.step.windows >= stepLifetime {
		*w = levelWatch{usual: w.step, earlier: w.usual}
		return false, 0
	}
	if w.step.slope > w.usual.slope {
		return true, rose
	}
	return true, fell
}

func (w *levelWatch) sensorAtFault(classSlopes []float32) bool {
	step, usual := &w.step, &w.usual
	if within(classRatio, step.slope, w.earlier.slope) {
		return false // back where it was, as after a seizure
	}
	if step.slope < usual.slope {
		return step.sameShape(usual)
	}
	largerClass := step.expected > classRatio*usual.expected || step.expected > stepRatio*slices.Min(classSlopes)
	noisier := step.curve*usual.slope > usual.curve*step.slope
	return !largerClass && (noisier || step.sameShape(usual))
}
