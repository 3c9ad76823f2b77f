package model

import (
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

// Tune fits all that follows the classifier: the calibration of its probabilities,
// the policy, the electrodes that it can spare and the monitor's baseline.
//
// set is what the model was trained on. heldOut, which may be nil, is what models
// of the same recipe made of units that they had not seen, in order of time. Tune
// revises its Outputs and sets its States to what the tuned model would give.
// Without it, the state is the label. Tune must not be called while the model is in use.
func (m *Model) Tune(ctx context.Context, set *dataset.Set, heldOut *eval.Predictions, threads int) error {
	m.Smoothing.Windows, m.Smoothing.Confidence, m.Calibrated = 1, m.leastConfidence(), false
	if heldOut != nil && len(heldOut.Items) > 0 {
		if err := m.calibrate(heldOut); err != nil {
			return err
		}
		m.tunePolicy(heldOut)
	}
	if err := m.fitElectrodes(ctx, set); err != nil {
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

// tunePolicy departs from the label only where the held-out units agree that it
// pays: a gain counts less its standard error, and a cost with it.
func (m *Model) tunePolicy(p *eval.Predictions) {
	best := Smoothing{Windows: 1, Confidence: m.leastConfidence()}
	label := m.policyLosses(p, best)
	needed, losses := leastGain, label
	if m.Target != "" {
		needed *= floats.Sum(label) / float64(len(label))
	}
	var bestGain float64
	for _, windows := range m.smoothingsFor(p) {
		longer := Smoothing{Windows: windows, Confidence: best.Confidence}
		own := m.policyLosses(p, longer)
		if gain, doubt := gainOver(label, own, p.Units); gain-doubt > needed && gain > bestGain+needed {
			best, losses, bestGain = longer, own, gain
		}
	}
	for _, confidence := range confidences {
		if m.Target != "" || confidence <= best.Confidence {
			break
		}
		surer := Smoothing{Windows: best.Windows, Confidence: confidence}
		// Few items cannot show that being unknown costs little, so one more error is imagined.
		if gain, doubt := gainOver(losses, m.policyLosses(p, surer), p.Units); doubt-gain+1/float64(len(label)) <= doubtCost {
			best = surer
		}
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

// smoothingsFor lists the numbers of windows that are worth trying beyond one.
func (m *Model) smoothingsFor(p *eval.Predictions) []int {
	recordings, stretches := 1, 1
	for i := 1; i < len(p.Items); i++ {
		if p.Items[i].Recording != p.Items[i-1].Recording {
			recordings++
			stretches++
		} else if p.Items[i].Class != p.Items[i-1].Class {
			stretches++
		}
	}
	if m.Pipeline == nil || m.locked() || 2*recordings > len(p.Items) {
		return nil
	}
	lasting := float64(len(p.Items)) / float64(stretches)
	return slices.DeleteFunc(slices.Clone(smoothings), func(windows int) bool {
		if m.Target != "" {
			return windows > maxValueWindows
		}
		late := lateWindows(windows)
		return float64(late) > maxDelayShare*lasting || late > 1 && m.Delay(Smoothing{Windows: windows}) > maxDelay
	})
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
