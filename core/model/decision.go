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
	// Channels holds the signal checks of the model's channels, and then of the
	// other electrodes that those depend on.
	Channels []quality.Reading
	// LeadOff has bit c set if the electrode of Channels[c] was reported off.
	LeadOff uint64
}

// accuracyMemory is about how many windows the expected accuracy is the mean of.
const accuracyMemory = 64

const overflowCause = "the features are NaN or too large for the model; check their units"

// A decider takes one row of features to a decision.
type decider struct {
	// fills is set if a row may hold NaN, which the scaler replaces.
	fills   bool
	classes []string
	runner  *Runner
	monitor *monitor.Monitor
	policy  Policy
	value   [1]float32
	// calibrated is set if the probabilities can be believed, and usable counts
	// the windows that the expected accuracy rests on.
	calibrated bool
	usable     int
	seen       monitor.Observation
	decision   Decision
}

func (m *Model) newDecider(smoothing Smoothing, electrodes []string) *decider {
	d := &decider{
		classes:    m.Classes,
		runner:     m.newRunner(1),
		monitor:    monitor.New(m.Baseline, electrodes),
		calibrated: m.Calibrated,
		policy:     m.NewPolicy(smoothing),
		decision: Decision{
			Model:         m.ID(),
			Probabilities: make([]float32, len(m.Classes)),
			Entropy:       make([]float32, len(m.LayerWidths())),
		},
	}
	d.fills = len(m.Transform.Fill) > 0
	d.seen = monitor.Observation{Inputs: d.runner.mapper.Unbounded(), Entropy: d.decision.Entropy}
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
	if d.fills {
		row = d.seen.Inputs
	}
	// Clipping and ReLU can turn NaN into a number, so the row is checked too.
	if finite = kernel.Dot(row, row)+0*outputs[0] <= math.MaxFloat32; !finite {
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

// decide takes a row, and whether the signal behind it was fit to decide on.
func (d *decider) decide(row []float32, usable bool) *Decision {
	out := &d.decision
	finite := d.classify(row)
	out.Report = *d.monitor.Observe(&d.seen)
	if !finite {
		out.Health, out.Cause = monitor.Fault, overflowCause
	}
	if out.Unusable = !usable || !finite; !out.Unusable && d.calibrated {
		d.usable = min(d.usable+1, accuracyMemory)
		out.ExpectedAccuracy += (out.Probabilities[out.Class] - out.ExpectedAccuracy) / float32(d.usable)
	}
	d.policy.Apply(out)
	return out
}

func (d *decider) reset() {
	d.usable, d.decision.ExpectedAccuracy = 0, 0
	d.monitor.Reset()
	d.policy.Reset()
}

// A RowStream decides on rows of features, on one goroutine. Rows are
// unrelated, so their states are not smoothed.
type RowStream struct {
	decider *decider
	rows    int64
}

// NewRowStream returns a row stream for a valid model.
func (m *Model) NewRowStream(smoothing Smoothing) *RowStream {
	return &RowStream{decider: m.newDecider(smoothing, nil)}
}

// Decide classifies the next row.
func (s *RowStream) Decide(row []float32) *Decision {
	s.decider.policy.Reset()
	decision := s.decider.decide(row, true)
	decision.Sample = s.rows
	s.rows++
	return decision
}

func (s *RowStream) reset() {
	s.rows = 0
	s.decider.reset()
}
