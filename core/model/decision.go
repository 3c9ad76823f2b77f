package model

import (
	"math"

	"github.com/spindle-eeg/spindle/core/entropy"
	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/kernel"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/quality"
)

// A Decision is what a model makes of one window or row. It and its slices are
// reused for the next one.
type Decision struct {
	// Sample is the index of the window's first frame, or of the row.
	Sample int64
	// Start and End are in seconds from frame 0. They are 0 for a row.
	Start, End float64
	// Marker is the text of the marker that a locked model's window was laid from.
	Marker string
	// Model is the [Model.ID] of the model that decided.
	Model string
	// Value is the answer of a regression, which has no class, probabilities or state.
	Value float32
	// Class is the most probable class, and Label its name.
	Class int
	Label string
	// Probabilities follows the order of the model's classes.
	Probabilities []float32
	// State is the class after smoothing, or Unknown.
	State string
	// ExpectedAccuracy estimates, without labels, the share of the recent labels
	// that were right. It is 0 unless the model was calibrated on held-out data.
	ExpectedAccuracy float32
	// Unusable is set if a fault leaves nothing to decide on.
	Unusable bool
	// Entropy holds each layer's entropy in nats.
	Entropy []float32
	// Report gives the health, its cause and each layer's statistics.
	monitor.Report
	// Channels holds the signal checks of the model's channels.
	Channels []quality.Reading
	// LeadOff has bit c set if the model's channel c was reported off.
	LeadOff uint64
}

const overflowCause = "the features are NaN or too large for the model; check their units"

// A decider takes one row of features to a decision.
type decider struct {
	classes  []string
	runner   *Runner
	monitor  *monitor.Monitor
	policy   Policy
	value    [1]float32
	seen     monitor.Observation
	decision Decision
}

func (m *Model) newDecider(smoothing Smoothing) *decider {
	channels := m.Channels()
	d := &decider{
		classes: m.Classes,
		runner:  m.NewRunner(),
		monitor: monitor.New(m.Baseline, channels),
		policy:  m.NewPolicy(smoothing),
		decision: Decision{
			Model:         m.ID(),
			Probabilities: make([]float32, len(m.Classes)),
			Entropy:       make([]float32, len(m.LayerWidths())),
			Channels:      make([]quality.Reading, len(channels)),
		},
	}
	d.seen = monitor.Observation{Inputs: d.runner.mapper.Unbounded(), Entropy: d.decision.Entropy, Channels: d.decision.Channels}
	return d
}

// classify fills in the part of the decision that depends on this row alone,
// and reports whether the arithmetic held.
func (d *decider) classify(row []float32) (finite bool) {
	out := &d.decision
	outputs := out.Probabilities
	if len(d.classes) == 0 {
		outputs = d.value[:]
	}
	d.runner.run(outputs, row)
	// Clipping and ReLU can turn NaN into a number, so the row is checked too.
	if finite = !math.IsNaN(float64(kernel.Dot(row, row) + 0*outputs[0])); !finite {
		d.value[0] = 0
		for class := range d.classes {
			outputs[class] = 1 / float32(len(d.classes))
		}
	}
	if out.Value = d.value[0]; len(d.classes) > 0 {
		out.Class = eval.Label(outputs)
		out.Label = d.classes[out.Class]
	}
	d.seen.Class, d.seen.Layers = out.Class, d.runner.Layers()
	for i, layer := range d.seen.Layers {
		out.Entropy[i] = entropy.Of(layer)
	}
	return finite
}

func (d *decider) decide(row []float32) *Decision {
	out := &d.decision
	finite := d.classify(row)
	out.Report = *d.monitor.Observe(&d.seen)
	if !finite {
		out.Health, out.Cause = monitor.Fault, overflowCause
	}
	out.Unusable = out.Health == monitor.Fault
	d.policy.Apply(out)
	return out
}

// A RowStream decides on rows of features, on one goroutine. Rows are
// unrelated, so their states are not smoothed.
type RowStream struct {
	decider *decider
	rows    int64
}

// NewRowStream returns a row stream for a valid model.
func (m *Model) NewRowStream(smoothing Smoothing) *RowStream {
	return &RowStream{decider: m.newDecider(smoothing)}
}

// Decide classifies the next row.
func (s *RowStream) Decide(row []float32) *Decision {
	s.decider.policy.Reset()
	decision := s.decider.decide(row)
	decision.Sample, decision.Channels = s.rows, nil
	s.rows++
	return decision
}

func (s *RowStream) reset() {
	s.rows = 0
	s.decider.monitor.Reset()
}
