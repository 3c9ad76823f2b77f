package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
)

// Unknown is the state while no class is sure enough, or the signal is unusable.
const Unknown = "unknown"

// A Policy turns one stream's decisions into something to act on. A stream has
// its model's own until [Stream.SetPolicy] replaces it.
type Policy interface {
	// Apply sets the decision's State, or in a regression revises its Value.
	Apply(*Decision)
	// Reset forgets the decisions so far.
	Reset()
}

// Smoothing holds the settings of the built-in policy. A field that is zero takes
// the value stored in the model, or its default if there is none.
type Smoothing struct {
	// Windows is about how many recent windows are averaged, and 1 turns
	// averaging off. The default is 4, or 1 in a regression.
	Windows int `json:"smooth,omitempty"`
	// Confidence is the averaged probability that a class needs to become the
	// state. The default is 0.6.
	Confidence float64 `json:"confidence,omitempty"`
	// Alarms gives classes rules of their own. If several are raised, the first is the state.
	Alarms []Alarm `json:"alarms,omitempty"`
}

const (
	defaultWindows    = 4
	defaultConfidence = 0.6
	// hysteresis is how far below Confidence the state's class may sink, and how
	// far another must lead it, before the state changes.
	hysteresis = 0.1
	// Times are sums of rounded steps, so this much less counts as equal.
	timeSlack = 1e-6
	noClass   = -1
)

// Resolve returns the settings that a stream would use, given these overrides,
// or says why they do not suit the model.
func (m *Model) Resolve(s Smoothing) (Smoothing, error) {
	s.Windows = cmp.Or(s.Windows, m.Smoothing.Windows)
	s.Confidence = cmp.Or(s.Confidence, m.Smoothing.Confidence)
	if s.Alarms == nil {
		s.Alarms = m.Smoothing.Alarms
	}
	lasts := slices.ContainsFunc(s.Alarms, func(a Alarm) bool { return a.MinDuration > 0 || a.Hold > 0 })
	if m.locked() {
		if s.Windows = cmp.Or(s.Windows, 1); s.Windows > 1 || lasts {
			return s, errors.New("a locked model decides each trial on its own, so no averaging, least duration or hold applies")
		}
	}
	if m.Target != "" {
		if s.Windows = cmp.Or(s.Windows, 1); s.Confidence != 0 || len(s.Alarms) > 0 {
			return s, fmt.Errorf("the model estimates %q and has no classes, so no confidence or alarm applies", m.Target)
		}
	} else {
		s.Windows, s.Confidence = cmp.Or(s.Windows, defaultWindows), cmp.Or(s.Confidence, defaultConfidence)
	}
	if s.Windows < 1 || !(s.Confidence >= 0 && s.Confidence <= 1) {
		return s, errors.New("the policy must average one window or more, and its confidence must be from 0 to 1")
	}
	for i, alarm := range s.Alarms {
		switch {
		case !slices.Contains(m.Classes, alarm.Class):
			return s, fmt.Errorf("there can be no alarm for %q: the model's classes are %q", alarm.Class, m.Classes)
		case slices.ContainsFunc(s.Alarms[:i], func(a Alarm) bool { return a.Class == alarm.Class }):
			return s, fmt.Errorf("there are two alarms for %q", alarm.Class)
		case !(alarm.Threshold > 0 && alarm.Threshold <= 1):
			return s, fmt.Errorf("the threshold for %q must be above 0 and at most 1", alarm.Class)
		case !(alarm.MinDuration >= 0 && alarm.Hold >= 0) || math.IsInf(alarm.MinDuration+alarm.Hold, 0):
			return s, fmt.Errorf("the least duration and the hold for %q must be 0 s or more", alarm.Class)
		case lasts && (m.Pipeline == nil || m.Pipeline.Rate == 0):
			return s, errors.New("the model takes rows that have no times, so an alarm can have no least duration or hold")
		}
	}
	return s, nil
}

func (m *Model) locked() bool { return m.Pipeline != nil && m.Pipeline.Locked() }

// NewPolicy returns the built-in policy for settings that [Model.Resolve] accepts.
func (m *Model) NewPolicy(s Smoothing) Policy {
	s, _ = m.Resolve(s)
	weight := 2 / float32(max(1, s.Windows)+1)
	if m.Target != "" {
		return &valuePolicy{weight: weight}
	}
	p := &classPolicy{
		classes: m.Classes, locked: m.locked(), weight: weight, confidence: float32(s.Confidence),
		mean: make([]float32, len(m.Classes)), rest: make([]float32, len(m.Classes)), state: noClass,
	}
	for _, alarm := range s.Alarms {
		if class := slices.Index(m.Classes, alarm.Class); class >= 0 {
			p.alarms = append(p.alarms, alarmState{Alarm: alarm, class: class})
		}
	}
	return p
}

// A valuePolicy averages a regression's values.
type valuePolicy struct {
	weight, mean float32
	started      bool
}

func (p *valuePolicy) Reset() { p.started = false }

func (p *valuePolicy) Apply(d *Decision) {
	if p.started && !d.Unusable && p.weight < 1 {
		d.Value = p.mean + p.weight*(d.Value-p.mean)
	}
	p.mean, p.started = d.Value, !d.Unusable
}

// A classPolicy averages probabilities, and follows the leading class unless an alarm is raised.
type classPolicy struct {
	classes            []string
	locked             bool
	weight, confidence float32
	alarms             []alarmState
	// rest is mean without the classes that have alarms.
	mean, rest []float32
	started    bool
	state      int
}

func (p *classPolicy) Reset() {
	p.started, p.state = false, noClass
	for i := range p.alarms {
		p.alarms[i].reached, p.alarms[i].raised = false, false
	}
}

func (p *classPolicy) Apply(d *Decision) {
	if p.locked {
		p.Reset()
	}
	d.State = Unknown
	if class := p.next(d); class != noClass {
		d.State = p.classes[class]
	}
}

// next returns the state's class, or noClass.
func (p *classPolicy) next(d *Decision) int {
	if d.Unusable {
		p.started, p.state = false, noClass
	} else {
		p.average(d.Probabilities)
		p.follow(p.withoutAlarms())
	}
	state := p.state
	for i := len(p.alarms) - 1; i >= 0; i-- {
		a := &p.alarms[i]
		if a.update(d.Start, d.End, !d.Unusable && p.mean[a.class] >= float32(a.Threshold)) {
			state = a.class
		}
	}
	return state
}

func (p *classPolicy) average(probabilities []float32) {
	if !p.started {
		copy(p.mean, probabilities)
		p.started = true
	}
	for class, latest := range probabilities {
		// The floor keeps a long-absent class from decaying into slow denormals.
		p.mean[class] = max(p.mean[class]+p.weight*(latest-p.mean[class]), 1e-20)
	}
}

// withoutAlarms returns the averaged probabilities, given that no alarm's class is present.
func (p *classPolicy) withoutAlarms() []float32 {
	if len(p.alarms) == 0 {
		return p.mean
	}
	copy(p.rest, p.mean)
	for _, a := range p.alarms {
		p.rest[a.class] = 0
	}
	total := float32(1e-30)
	for _, share := range p.rest {
		total += share
	}
	for class := range p.rest {
		p.rest[class] /= total
	}
	return p.rest
}

func (p *classPolicy) follow(mean []float32) {
	leader, held := eval.Label(mean), float32(math.Inf(-1))
	if p.state != noClass {
		held = mean[p.state]
	}
	// Some class always reaches a confidence this low, and the state is then simply the leader.
	alwaysSure := p.confidence <= float32(1/float64(len(mean)))
	switch {
	case mean[leader] >= p.confidence && mean[leader] > held+hysteresis, alwaysSure && mean[leader] > 0:
		p.state = leader
	case held < p.confidence-hysteresis:
		p.state = noClass
	}
}

type alarmState struct {
	Alarm
	class int
	// While reached, the windows from since up to until have all reached the threshold.
	since, until    float64
	reached, raised bool
}

// update takes a window, and reports whether the alarm is raised.
func (a *alarmState) update(start, end float64, reached bool) bool {
	if reached {
		if !a.reached {
			a.since = start
		}
		a.until = end
		a.raised = a.raised || end-a.since+timeSlack >= a.MinDuration
	} else {
		a.raised = a.raised && a.Hold > 0 && end-a.until <= a.Hold+timeSlack
	}
	a.reached = reached
	return a.raised
}
