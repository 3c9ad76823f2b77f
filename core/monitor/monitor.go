package monitor

import (
	"math/bits"

	"github.com/spindle-eeg/spindle/core/quality"
)

const (
	// recent is the number of windows that statistics are pooled over.
	recent = 10
	// quorum is how many of them must be unusual for drift.
	quorum = 6
)

// Health says how far a decision can be trusted.
type Health uint8

// The states of health, from best to worst.
const (
	// OK means that the window is like those that the model was trained on.
	OK Health = iota
	// Drift means that the signal is unfamiliar, so the decision may be wrong.
	Drift
	// Fault means that the sensor is not giving a signal worth classifying.
	Fault
)

func (h Health) String() string { return [...]string{"ok", "drift", "fault"}[h] }

// MarshalText gives the name, for JSON.
func (h Health) MarshalText() ([]byte, error) { return []byte(h.String()), nil }

// An Observation is what there is to see of one classified window.
type Observation struct {
	// Inputs are the classifier's inputs, and Layers its hidden activations.
	Inputs []float32
	Layers [][]float32
	// Entropy holds each layer's entropy for this window.
	Entropy []float32
	// Class is the predicted class.
	Class int
	// Channels holds the signal checks. It is empty for a row of a table.
	Channels []quality.Reading
	// LeadOff has bit c set if the sensor reports channel c's electrode off.
	LeadOff uint64
	// AfterGap is set if samples were lost just before the window.
	AfterGap bool
}

// A Report is the verdict on one window.
type Report struct {
	Health Health
	// Cause says, unless all is well, what is wrong and where.
	Cause string
	// Distance is that of the classifier's inputs from the training data, in
	// the units of [Reading.Distance].
	Distance float32
	// Layers is empty without a baseline.
	Layers []Reading
}

// A Monitor follows one stream of windows.
type Monitor struct {
	baseline *Baseline
	inputs   gauge
	layers   []layerWatch
	channels []channelWatch
	// unfamiliar tallies the inputs' distance, then each layer's.
	unfamiliar []tally
	// turn is the next to be measured, in that order.
	turn    int
	started bool
	report  Report
}

// New returns a monitor for the named channels. With a nil baseline it reports
// faults alone; any other must have passed [Baseline.Validate].
func New(baseline *Baseline, channels []string) *Monitor {
	m := &Monitor{baseline: baseline, channels: make([]channelWatch, len(channels))}
	for c, name := range channels {
		m.channels[c].causes = causesFor(name)
	}
	if baseline != nil {
		m.inputs = newGauge(&baseline.Inputs)
		for i := range baseline.Layers {
			m.layers = append(m.layers, newLayerWatch(&baseline.Layers[i]))
		}
		m.unfamiliar = make([]tally, 1+len(m.layers))
		m.report.Layers = make([]Reading, len(m.layers))
	}
	return m
}

// Reset forgets the recent windows, as at the start of another recording.
func (m *Monitor) Reset() {
	m.turn, m.started = 0, false
	clear(m.unfamiliar)
	for i := range m.layers {
		m.layers[i].reset()
	}
	for c := range m.channels {
		m.channels[c] = channelWatch{causes: m.channels[c].causes}
	}
}

// Observe judges the next window. The report is valid until the next call.
func (m *Monitor) Observe(o *Observation) *Report {
	r := &m.report
	r.Health, r.Cause = OK, ""
	if m.baseline != nil {
		m.measure(o)
	}
	// A faulty window says nothing about drift, so it stays out of the tallies.
	if r.Cause = m.fault(o); r.Cause != "" {
		r.Health = Fault
	} else if r.Cause = m.drift(o); r.Cause != "" {
		r.Health = Drift
	}
	return r
}

// measure updates the statistics of the inputs and of each layer. The features
// of one channel cost about as much as five of these, so with few channels they
// take turns, and each keeps its last values in between.
func (m *Monitor) measure(o *Observation) {
	stages := 1 + len(m.layers)
	due := min(stages, len(o.Channels))
	if due == 0 || !m.started {
		due, m.started = stages, true
	}
	for range due {
		if i := m.turn - 1; i < 0 {
			m.report.Distance = m.inputs.distance(o.Inputs)
		} else {
			m.report.Layers[i] = m.layers[i].observe(o.Layers[i], o.Class)
		}
		if m.turn++; m.turn == stages {
			m.turn = 0
		}
	}
}

func (m *Monitor) fault(o *Observation) string {
	for c, reading := range o.Channels {
		causes := &m.channels[c].causes
		switch {
		case o.LeadOff>>c&1 != 0:
			return causes[leadOff]
		case reading.Defect == quality.Railed:
			return causes[railed]
		case reading.Defect == quality.Flat:
			return causes[flat]
		}
	}
	if o.AfterGap {
		return gapCause
	}
	return ""
}

// drift names the most specific sign of drift: a channel before the model as a whole.
func (m *Monitor) drift(o *Observation) string {
	b := m.baseline
	if b == nil {
		return ""
	}
	cause := ""
	if m.unfamiliar[0].add(m.report.Distance > b.Distance.High) {
		cause = unfamiliarCause
	}
	for i, reading := range m.report.Layers {
		if m.unfamiliar[i+1].add(reading.Distance > b.Layers[i].Distance.High) {
			cause = unfamiliarCause
		}
	}
	best := symptom(len(symptomText))
	for c, reading := range o.Channels {
		watch := &m.channels[c]
		if s, found := watch.observe(reading, o.Class, &b.Channels[c]); found && s < best {
			best, cause = s, watch.causes[s]
		}
	}
	return cause
}

// A tally remembers which of the recent windows were unusual, a bit each.
type tally uint16

// add notes one more window, and reports whether most were unusual.
func (t *tally) add(unusual bool) bool {
	*t = *t << 1 & (1<<recent - 1)
	if unusual {
		*t |= 1
	}
	return bits.OnesCount16(uint16(*t)) >= quorum
}
