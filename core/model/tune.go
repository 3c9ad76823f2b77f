package model

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/eval"
)

const (
	// Longer averaging must clearly be right this much more often, or in a
	// regression take this share off the error, to be worth its delay.
	leastGain = 0.005
	// The state may be this much less often right for being unknown when in doubt.
	doubtCost = 0.0025
	// Training data seldom hold many changes of class, so they understate what a
	// delay costs. It is kept to this many seconds, or else to one window, and
	// to this share of the time that a class lasts.
	maxDelay      = 2
	maxDelayShare = 0.1
	// A value changes all the time, so there the held-out error shows the cost.
	maxValueWindows = 16
)

var (
	smoothings  = []int{2, 3, 4, 6, 8, 12, 16, 24, 32}
	confidences = []float64{0.6, 0.55, 0.5, 0.4, 0.3}
)

// HeldOut is what models of one recipe made of units that they had not seen.
type HeldOut struct {
	// Predictions, unless nil, are in order of time.
	*eval.Predictions
	// ModelOf, unless nil, returns the model that held out a window of one of the
	// set's recordings, or nil if none did.
	ModelOf func(recording int, start, end float64) *Model
}

// Tune fits all that follows the classifier: the calibration of its probabilities,
// the policy, the electrodes that it can spare and the monitor's baseline.
//
// set is what the model was trained on. Tune revises the held-out Outputs, and sets the
// States to what the tuned model would give. If heldOut is nil, the state is the
// label. Tune must not be called while the model is in use.
func (m *Model) Tune(ctx context.Context, set *dataset.Set, heldOut *HeldOut, threads int) error {
	m.Smoothing.Windows, m.Smoothing.Confidence, m.Calibrated = 1, m.leastConfidence(), false
	heldOut = cmp.Or(heldOut, &HeldOut{})
	if p := heldOut.Predictions; p != nil && len(p.Items) > 0 {
		if err := m.calibrate(p); err != nil {
			return err
		}
		m.tunePolicy(p)
	}
	if err := m.fitElectrodes(ctx, set, heldOut); err != nil {
		return err
	}
	return m.FitBaseline(ctx, set, threads)
}

// leastConfidence is what the leading class always reaches.
func (m *Model) leastConfidence() float64 {
	if m.Target != "" {
		return 0
	}
	return 1 / float64(len(m.Classes))
}

// tunePolicy departs from the label only where the held-out units show that it pays.
func (m *Model) tunePolicy(p *eval.Predictions) {
	best := Smoothing{Windows: m.chooseWindows(p)}
	if m.Target == "" {
		best.Confidence = m.chooseConfidence(p, best.Windows)
	}
	m.Smoothing.Windows, m.Smoothing.Confidence = best.Windows, best.Confidence
	if m.Target == "" {
		p.States = make([]int16, len(p.Items))
	}
	m.replay(p, Smoothing{}, func(i int, d *Decision) {
		if m.Target != "" {
			p.Outputs[i] = d.Value
		} else {
			p.States[i] = int16(slices.Index(m.Classes, d.State))
		}
	})
}

// chooseWindows takes a gain less its standard error. Averaging that makes a state
// one window late at most is cheap and seldom harms, so there the gain alone decides.
func (m *Model) chooseWindows(p *eval.Predictions) (best int) {
	best = 1
	recordings, stretches := countStretches(p.Items)
	if m.Pipeline == nil || m.locked() || 2*recordings > len(p.Items) {
		return best
	}
	label := m.policyLosses(p, Smoothing{Windows: 1, Confidence: m.leastConfidence()})
	needed, mostLate := leastGain, int(maxDelayShare*float64(len(p.Items))/float64(stretches))
	if m.Target != "" {
		needed *= floats.Sum(label) / float64(len(label))
		mostLate = lateWindows(maxValueWindows)
	}
	var bestGain float64
	for _, windows := range smoothings {
		longer, late := Smoothing{Windows: windows, Confidence: m.leastConfidence()}, lateWindows(windows)
		if late > mostLate || m.Target == "" && late > 1 && m.Delay(longer) > maxDelay {
			break
		}
		losses := m.policyLosses(p, longer)
		gain, doubt := gainOver(label, losses, p.Units)
		if m.Target == "" && late <= 1 {
			doubt = 0
		}
		if gain-doubt > needed && gain > bestGain+needed && m.sparesRareClasses(p, label, losses) {
			best, bestGain = windows, gain
		}
	}
	return best
}

// chooseConfidence returns the highest whose cost, with its standard error, is within doubtCost.
func (m *Model) chooseConfidence(p *eval.Predictions, windows int) float64 {
	least := m.leastConfidence()
	losses := m.policyLosses(p, Smoothing{Windows: windows, Confidence: least})
	for _, confidence := range confidences {
		if confidence <= least {
			break
		}
		surer := m.policyLosses(p, Smoothing{Windows: windows, Confidence: confidence})
		gain, doubt := gainOver(losses, surer, p.Units)
		// Few items cannot show that being unknown costs little, so one more error is imagined.
		if doubt-gain+1/float64(len(losses)) <= doubtCost && m.sparesRareClasses(p, losses, surer) {
			return confidence
		}
	}
	return least
}

// sparesRareClasses reports whether a change of losses takes no more from the balanced
// accuracy than it adds to the plain one. Otherwise a policy could gain by never
// showing something brief, such as a blink.
func (m *Model) sparesRareClasses(p *eval.Predictions, before, after []float64) bool {
	if m.Target != "" {
		return true
	}
	sizes := make([]float64, len(m.Classes))
	for _, item := range p.Items {
		sizes[item.Class]++
	}
	var cost float64
	for i, item := range p.Items {
		cost += (after[i] - before[i]) * (1/(sizes[item.Class]*float64(len(sizes))) + 1/float64(len(after)))
	}
	return cost <= leastGain
}

// countStretches counts the recordings, and the stretches of one class within them.
func countStretches(items []eval.Item) (recordings, stretches int) {
	for i, item := range items {
		if i == 0 || item.Recording != items[i-1].Recording {
			recordings++
			stretches++
		} else if item.Class != items[i-1].Class {
			stretches++
		}
	}
	return recordings, stretches
}

// policyLosses gives each item's absolute error, or 1 if its state is wrong.
func (m *Model) policyLosses(p *eval.Predictions, s Smoothing) []float64 {
	losses := make([]float64, len(p.Items))
	s.Alarms = []Alarm{}
	m.replay(p, s, func(i int, d *Decision) {
		if m.Target != "" {
			losses[i] = float64(abs(d.Value - p.Targets[i]))
		} else if d.State != m.Classes[p.Items[i].Class] {
			losses[i] = 1
		}
	})
	return losses
}

// gainOver returns the mean fall from some losses to others, and its standard error.
func gainOver(before, after []float64, units []int) (gain, standardError float64) {
	return eval.MeanByUnit(floats.SubTo(make([]float64, len(before)), before, after), units)
}

// replay takes predictions through a policy.
func (m *Model) replay(p *eval.Predictions, s Smoothing, each func(i int, d *Decision)) {
	policy, width := m.NewPolicy(s), m.Classifier.Outputs()
	var d Decision
	for i, item := range p.Items {
		isRow := item.End == item.Start
		if isRow || i > 0 && item.Recording != p.Items[i-1].Recording {
			policy.Reset()
		}
		d.Start, d.End, d.Probabilities, d.Value = item.Start, item.End, p.Outputs[i*width:][:width], p.Outputs[i*width]
		policy.Apply(&d)
		each(i, &d)
	}
}

// Delay is how many seconds the averaging makes the state, or the middle of a
// step in the value, follow a clear change in the label. It is 0 if the model's
// rate is unknown.
func (m *Model) Delay(s Smoothing) float64 {
	s, err := m.Resolve(s)
	if err != nil || m.Pipeline == nil || m.Pipeline.Rate == 0 {
		return 0
	}
	return float64(lateWindows(s.Windows)*m.Pipeline.Hop) / m.Pipeline.Rate
}

// lateWindows counts the windows after a step in which the average is not yet past half way.
func lateWindows(windows int) int {
	return int(math.Log(0.5)/math.Log(float64(windows-1)/float64(windows+1)) + 1e-9)
}
