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
	// Fault means that there is hard evidence against an electrode or the sensor.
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
	// Findings holds the signal checks. It is zero for a row of a table.
	quality.Findings
	// Swapped holds two channels that seem to have changed places, unless they are equal.
	Swapped [2]int
	// AfterGap is set if samples were lost just before the window.
	AfterGap bool
}

// A Report is the verdict on one window.
type Report struct {
	Health Health
	// Cause says, unless all is well, what is wrong and where.
	Cause string
	// Contact names electrodes whose hum or level is unlike that in training. It
	// is advice, and has no bearing on Health.
	Contact string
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
	large    []bool
	// distances follows the inputs' distance, then each layer's.
	distances []distanceWatch
	// symptoms and contacts hold one for each electrode.
	symptoms, contacts []symptom
	describer          *describer
	report             Report
}

// New returns a monitor for the named electrodes, of which the model's channels
// come first. With a nil baseline it reports faults and swaps alone; any other
// must have passed [Baseline.Validate].
func New(baseline *Baseline, electrodes []string) *Monitor {
	m := &Monitor{
		baseline: baseline, describer: newDescriber(electrodes),
		symptoms: make([]symptom, len(electrodes)), contacts: make([]symptom, len(electrodes)),
	}
	if baseline != nil {
		m.inputs = newGauge(&baseline.Inputs)
		for i := range baseline.Layers {
			m.layers = append(m.layers, newLayerWatch(&baseline.Layers[i]))
		}
		m.channels = make([]channelWatch, min(len(electrodes), len(baseline.Channels)))
		m.large = largeClasses(baseline.Channels)
		m.distances = make([]distanceWatch, 1+len(m.layers))
		m.report.Layers = make([]Reading, len(m.layers))
	}
	return m
}

// Reset forgets the recent windows, as at the start of another recording.
func (m *Monitor) Reset() {
	clear(m.distances)
	clear(m.channels)
	for i := range m.layers {
		m.layers[i].reset()
	}
}

// Observe judges the next window. The report is valid until the next call.
func (m *Monitor) Observe(o *Observation) *Report {
	r := &m.report
	r.Health, r.Cause, r.Contact = OK, "", ""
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

// measure updates the statistics of the inputs and of each layer.
func (m *Monitor) measure(o *Observation) {
	m.report.Distance = m.inputs.distance(o.Inputs)
	for i := range m.layers {
		m.report.Layers[i] = m.layers[i].observe(o.Layers[i], o.Class)
	}
}

func (m *Monitor) fault(o *Observation) string {
	symptoms, found := m.symptoms[:len(o.Readings)], false
	for row := range o.Readings {
		switch reading := &o.Readings[row]; {
		case !o.Faulty(row):
			symptoms[row] = healthy
			continue
		case o.LeadOff>>row&1 != 0:
			symptoms[row] = leadOff
		case reading.Floating:
			symptoms[row] = floating
		case reading.Defect == quality.Railed:
			symptoms[row] = railed
		default:
			symptoms[row] = flat
		}
		found = true
	}
	switch {
	case found:
	case o.LooseReference:
		return referenceCause
	case o.AfterGap:
		return gapCause
	case o.BadCount == 0:
		return ""
	default:
		for c, bad := range o.Bad {
			if bad {
				symptoms[c] = settling
			}
		}
	}
	return m.describer.describe(symptoms, false)
}

// drift names the most specific sign of drift: a channel before the model as a whole.
func (m *Monitor) drift(o *Observation) string {
	// fault has left every symptom healthy.
	symptoms := m.symptoms[:len(o.Readings)]
	watched := min(len(m.channels), len(symptoms))
	for c := range watched {
		symptoms[c], m.contacts[c] = m.channels[c].observe(&o.Readings[c], o.Class, &m.baseline.Channels[c])
		// A seizure may grow in any channel, whether or not one did there in training.
		if symptoms[c] == rose && m.large != nil && m.large[o.Class] {
			symptoms[c] = healthy
		}
	}
	m.report.Contact = m.describer.describe(m.contacts[:watched], true)
	if a, b := o.Swapped[0], o.Swapped[1]; a != b {
		symptoms[a], symptoms[b] = swapped, swapped
	}
	cause := m.describer.describe(symptoms, true)
	if m.baseline != nil && m.isUnfamiliar() && cause == "" {
		return unfamiliarCause
	}
	return cause
}

func (m *Monitor) isUnfamiliar() bool {
	b, r := m.baseline, &m.report
	found := m.distances[0].observe(r.Distance, b.Distance)
	for i, reading := range r.Layers {
		found = m.distances[i+1].observe(reading.Distance, b.Layers[i].Distance) || found
	}
	return found
}

// A tally remembers which of the recent windows were unusual, a bit each.
type tally uint16

// add notes one more window, and reports whether most were unusual.
func (t *tally) add(unusual bool) bool {
	if *t == 0 && !unusual {
		return false
	}
	*t = *t << 1 & (1<<recent - 1)
	if unusual {
		*t |= 1
	}
	return bits.OnesCount16(uint16(*t)) >= quorum
}
