package model

import (
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/features"
	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/core/pipeline"
	"github.com/spindle-eeg/spindle/core/quality"
)

// A Model is the whole path from samples to a decision.
type Model struct {
	// Pipeline is nil if the model takes rows of a feature table.
	Pipeline *pipeline.Spec `json:"pipeline,omitempty"`
	// Columns names the features of such a row. It is nil if they had no names.
	Columns []string `json:"columns,omitempty"`
	// Transform takes features to the classifier's inputs.
	Transform  *features.Transform `json:"-"`
	Classifier Classifier          `json:"-"`
	// Classes names the classifier's outputs.
	Classes []string `json:"classes,omitempty"`
	// Target names what a regression estimates. The model then has no Classes,
	// and its classifier has one output, in the target's units.
	Target string `json:"target,omitempty"`
	// Smoothing holds the settings of the model's policy.
	Smoothing Smoothing `json:"policy,omitzero"`
	// Calibrated is set if the probabilities were fitted to held-out data.
	Calibrated bool `json:"calibrated,omitempty"`
	// Electrodes is nil if the model needs every channel, and cannot tell if two are swapped.
	Electrodes *Electrodes `json:"electrodes,omitempty"`
	// Baseline is nil if the model has none, and then drift goes unnoticed.
	Baseline *monitor.Baseline `json:"baseline,omitempty"`
	// Validation is nil if the model was not validated.
	Validation *Validation `json:"validation,omitempty"`
	// TrainedOn holds a hash of each recording or table that it was trained on.
	TrainedOn []int32 `json:"-"`
}

// Validation is how a model's recipe scored on data held out of training.
type Validation struct {
	// Split names the unit that was held out.
	Split    string  `json:"split"`
	Folds    int     `json:"folds"`
	Units    int     `json:"units"`
	Accuracy float64 `json:"accuracy"`
	// Interval is the accuracy's 95 % interval, counting units rather than windows.
	Interval         [2]float64 `json:"interval"`
	BalancedAccuracy float64    `json:"balanced_accuracy"`
	Chance           float64    `json:"chance"`
	// Confusion counts windows by true class, then by predicted class.
	Confusion [][]int `json:"confusion"`
	// Errors stands in for the accuracies in a regression, and is nil otherwise.
	*eval.Errors
}

// Width is the number of features in a row.
func (m *Model) Width() int { return m.Classifier.Inputs() }

// Channels names the channels that the model takes, by number if it has no
// names for them. It is empty for a model of table rows.
func (m *Model) Channels() []string {
	if m.Pipeline == nil {
		return nil
	}
	return quality.ChannelNames(*m.Pipeline)
}

// Validate reports the first way in which the model's parts do not fit together.
func (m *Model) Validate() error {
	if m.Transform == nil || kindOf(m.Classifier) == nil {
		return errors.New("the model needs a transform and a classifier of a known kind")
	}
	if err := m.validateClasses(); err != nil {
		return err
	}
	if _, err := m.Resolve(Smoothing{}); err != nil {
		return err
	}
	if err := m.Transform.Validate(); err != nil {
		return err
	}
	if m.Transform.Width() != m.Width() {
		return fmt.Errorf("the scaler gives %d features and the classifier takes %d", m.Transform.Width(), m.Width())
	}
	if m.Columns != nil && len(m.Columns) != m.Width() {
		return fmt.Errorf("the model names %d columns and its classifier takes %d", len(m.Columns), m.Width())
	}
	if m.Pipeline != nil {
		if err := m.Pipeline.Validate(); err != nil {
			return err
		}
		if err := m.Pipeline.ValidateLearnt(); err != nil {
			return err
		}
		if m.Pipeline.Width() != m.Width() {
			return fmt.Errorf("the pipeline gives %d features and the classifier takes %d", m.Pipeline.Width(), m.Width())
		}
	}
	if m.Electrodes != nil {
		if err := m.Electrodes.validate(len(m.Channels())); err != nil {
			return err
		}
	}
	if m.Baseline != nil {
		if err := m.Baseline.Validate(m.shape()); err != nil {
			return fmt.Errorf("the monitor's baseline does not fit: %w", err)
		}
	}
	return nil
}

// CheckClasses refuses names that a new model must not have. Validate lets a
// stored model keep them.
func CheckClasses(classes []string) error {
	if slices.Contains(classes, Unknown) {
		return fmt.Errorf("a class cannot be named %q, which is the state while no class is sure: rename it or leave it out", Unknown)
	}
	return nil
}

func (m *Model) validateClasses() error {
	if regresses(m.Classifier) != (m.Target != "") {
		return errors.New("the model must name a target if, and only if, its classifier is a regression")
	}
	if m.Target != "" {
		if len(m.Classes) > 0 || m.Classifier.Outputs() != 1 {
			return fmt.Errorf("a regression has no classes and one output, and this has %d and %d", len(m.Classes), m.Classifier.Outputs())
		}
		return nil
	}
	if len(m.Classes) < 2 || len(m.Classes) != m.Classifier.Outputs() {
		return fmt.Errorf("the model names %d classes and its classifier has %d outputs; it needs two or more of each",
			len(m.Classes), m.Classifier.Outputs())
	}
	seen := make(map[string]bool, len(m.Classes))
	for _, class := range m.Classes {
		if class == "" || seen[class] || !utf8.ValidString(class) {
			return fmt.Errorf("the class name %q is empty, repeated or not UTF-8", class)
		}
		seen[class] = true
	}
	return nil
}

// LayerWidths returns the number of units in each layer whose entropy is reported.
func (m *Model) LayerWidths() []int {
	runner := m.newRunner(1)
	runner.run(make([]float32, m.Classifier.Outputs()), make([]float32, m.Width()))
	var widths []int
	for _, layer := range runner.Layers() {
		widths = append(widths, len(layer))
	}
	return widths
}

func (m *Model) shape() monitor.Shape {
	return monitor.Shape{Inputs: m.Width(), Classes: m.Classifier.Outputs(), Channels: len(m.Channels()), Layers: m.LayerWidths()}
}

// Learnt returns the weights of the pipeline's features, if it has any. Like the
// Transform, they are no part of the model's JSON.
func (m *Model) Learnt() []float32 {
	if m.Pipeline == nil {
		return nil
	}
	return m.Pipeline.Learnt
}

// SetLearnt gives the pipeline, if there is one, the weights of its features.
func (m *Model) SetLearnt(weights []float32) {
	if m.Pipeline != nil {
		m.Pipeline.Learnt = weights
	}
}
