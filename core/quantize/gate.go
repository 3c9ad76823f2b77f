package quantize

import (
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/core/eval"
	"github.com/spindle-eeg/spindle/core/model"
)

// A gate scores models on the part of a sample that calibration did not use.
type gate struct {
	*sample
	held []int
	// rows holds the features of those.
	rows []float32
}

// score returns a model's footprint, and its label for each row unless it is a regression.
func (g *gate) score(m *model.Model) (f Footprint, labels []int) {
	f = Footprint{Kind: m.Kind(), WeightBytes: m.WeightBytes()}
	if machine, ok := m.Classifier.(interface{ SupportVectors() int }); ok {
		f.Vectors = machine.SupportVectors()
	}
	width := m.Classifier.Outputs()
	outputs := make([]float32, len(g.held)*width)
	m.NewRunner().Probabilities(outputs, g.rows)
	if m.Target != "" {
		f.Fit = g.fit(outputs)
		return f, nil
	}
	// A window counts for as many as it was picked from.
	right, all := make([]float64, width), make([]float64, width)
	for i, row := range g.held {
		probabilities, class := outputs[i*width:][:width], g.items[row].Class
		label := 0 // As a live model gives where its arithmetic overflows.
		if !math.IsNaN(float64(slices.Max(probabilities))) {
			label = eval.Label(probabilities)
		}
		labels = append(labels, label)
		if all[class] += float64(g.strides[class]); label == class {
			right[class] += float64(g.strides[class])
		}
	}
	var hits, total, recalls, present float64
	for class, count := range all {
		if hits, total = hits+right[class], total+count; count > 0 {
			recalls, present = recalls+right[class]/count, present+1
		}
	}
	f.Accuracies = &Accuracies{hits / total, recalls / present}
	return f, labels
}

func (g *gate) fit(values []float32) *Fit {
	var targets []float32
	var mean, variance float64
	for _, row := range g.held {
		targets = append(targets, g.targets[row])
	}
	// The spread is that of all the data, since one unit's target may hardly vary.
	for _, target := range g.targets {
		mean += float64(target) / float64(len(g.targets))
	}
	for _, target := range g.targets {
		variance += (float64(target) - mean) * (float64(target) - mean) / float64(len(g.targets))
	}
	for i, v := range values {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			values[i] = float32(mean)
		}
	}
	errors := eval.ScoreValues(values, targets)
	return &Fit{R2: 1 - errors.RMSE*errors.RMSE/variance, MAE: errors.MAE}
}
