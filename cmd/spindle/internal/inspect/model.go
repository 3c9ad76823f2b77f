package inspect

import (
	"fmt"
	"io"

	"github.com/spindle-eeg/spindle/core/model"
	"github.com/spindle-eeg/spindle/core/pipeline"
)

// A Model describes a model file.
type Model struct {
	Kind        string   `json:"kind"`
	Files       []string `json:"files"`
	Classifier  string   `json:"classifier"`
	Classes     []string `json:"classes"`
	Target      string   `json:"target,omitempty"`
	Features    int      `json:"features"`
	Layers      []int    `json:"layers"`
	WeightBytes int      `json:"weight_bytes"`
	// Channels is empty if the model takes rows of a table.
	Channels   []Input           `json:"channels"`
	Pipeline   *pipeline.Spec    `json:"pipeline,omitempty"`
	Monitored  bool              `json:"monitored"`
	Validation *model.Validation `json:"validation,omitempty"`
}

// An Input is a channel that a model takes.
type Input struct {
	Name string  `json:"name"`
	Rate float64 `json:"rate"`
	Unit string  `json:"unit"`
}

func describeModel(path string) (*Model, error) {
	m, err := model.Load(path)
	if err != nil {
		return nil, err
	}
	report := &Model{
		Kind: "model", Files: []string{path}, Classifier: m.Kind(), Classes: m.Classes, Target: m.Target, Features: m.Width(), Layers: m.LayerWidths(),
		WeightBytes: m.WeightBytes(), Channels: []Input{}, Pipeline: m.Pipeline, Monitored: m.Baseline != nil, Validation: m.Validation,
	}
	for _, name := range m.Channels() {
		report.Channels = append(report.Channels, Input{name, m.Pipeline.Rate, "uV"})
	}
	return report, nil
}

// Filters names those of a pipeline.
func Filters(p *pipeline.Spec) []string {
	var names []string
	for i, edge := range p.Band {
		if edge > 0 {
			names = append(names, fmt.Sprintf("%s-pass %g Hz", [...]string{"high", "low"}[i], edge))
		}
	}
	for _, mains := range p.Mains {
		names = append(names, fmt.Sprintf("notch %g Hz", mains))
	}
	return names
}

// Print implements Report.
func (m *Model) Print(w io.Writer) {
	printList(w, "File", m.Files)
	printField(w, "Model", "%s: %d features, layers %v, %d bytes of weights", m.Classifier, m.Features, m.Layers, m.WeightBytes)
	if m.Target != "" {
		printList(w, "Target", []string{m.Target})
	} else {
		printList(w, "Classes", m.Classes)
	}
	if p := m.Pipeline; p == nil {
		printField(w, "Input", "rows of a table")
	} else {
		var names []string
		for _, input := range m.Channels {
			names = append(names, input.Name)
		}
		printList(w, "Channels", names)
		if p.Locked() {
			printField(w, "Trials", "from %g to %g s after each marker, at %g Hz", p.Epoch.Start, p.Epoch.End, p.Rate)
		} else {
			printField(w, "Windows", "%d samples every %d, at %g Hz", p.Window, p.Hop, p.Rate)
		}
		printList(w, "Filters", Filters(p))
		printField(w, "Features", "%v", p.Features)
		if p.Flicker != nil {
			printField(w, "Flicker", "%v Hz", p.Flicker)
		}
		if p.Context > 0 {
			printField(w, "Context", "%d earlier windows", p.Context)
		}
	}
	if !m.Monitored {
		printField(w, "Monitor", "no baseline, so drift goes unnoticed")
	}
	if v := m.Validation; v == nil {
		printField(w, "Validation", "none")
	} else if v.Errors != nil {
		printField(w, "Validation", "mean absolute error %.4g, r %.3f, %d folds, split: %s", v.MAE, v.R, v.Folds, v.Split)
	} else {
		printField(w, "Validation", "%.1f%% (%.1f to %.1f; chance %.1f), %d folds, split: %s",
			100*v.Accuracy, 100*v.Interval[0], 100*v.Interval[1], 100*v.Chance, v.Folds, v.Split)
	}
}
