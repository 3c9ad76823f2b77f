// Package plots builds the charts and tables that describe a classifier. The
// studies and the report of spindle train share them. Rows are row-major, and
// no function changes its inputs unless it says so.
package plots

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

// EntropyLabel is the label of an axis of entropy.
const EntropyLabel = "Entropy, nats"

var epochAxis = page.Axis{Label: "Epoch", Whole: true}

func byEpoch(name string, colour int, values []float64) page.Series {
	return page.Series{Name: name, X: ordinals(len(values)), Y: values, Colour: colour}
}

func ordinals(n int) []float64 {
	numbers := make([]float64, n)
	for i := range numbers {
		numbers[i] = float64(i + 1)
	}
	return numbers
}

// Layers draws a figure of each layer by epoch, and their mean.
func Layers(title, label string, layers [][]float64) page.Chart {
	chart := page.Chart{Title: title, X: epochAxis, Y: page.Axis{Label: label}}
	mean := make([]float64, len(layers[0]))
	for i, values := range layers {
		chart.Series = append(chart.Series, byEpoch(fmt.Sprint("layer ", i+1), i, values))
		floats.AddScaled(mean, 1/float64(len(layers)), values)
	}
	if len(layers) > 1 {
		chart.Series = append(chart.Series, byEpoch("mean", page.Ink, mean))
	}
	return chart
}

// Learning draws a figure by epoch for the training rows and, unless nil, the held-out ones.
func Learning(title, label string, training, validation []float64) page.Chart {
	chart := page.Chart{Title: title, X: epochAxis, Y: page.Axis{Label: label}, Series: []page.Series{byEpoch("training", page.Blue, training)}}
	if validation != nil {
		chart.Series = append(chart.Series, byEpoch("validation", page.Red, validation))
	}
	return chart
}

// ShareY gives charts one range on their Y axes.
func ShareY(charts []page.Chart) {
	low, high := math.Inf(1), math.Inf(-1)
	for _, chart := range charts {
		for _, s := range chart.Series {
			low, high = min(low, floats.Min(s.Y)), max(high, floats.Max(s.Y))
		}
	}
	for i := range charts {
		charts[i].Y.Min, charts[i].Y.Max = low, high
	}
}
