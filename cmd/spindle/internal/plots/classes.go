package plots

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/mlp"
)

// mostPairs is the most charts of class against class.
const mostPairs = 6

// Shares divides each row of a confusion matrix by its sum.
func Shares(confusion [][]int) [][]float64 {
	shares := make([][]float64, len(confusion))
	for i, row := range confusion {
		for _, n := range row {
			shares[i] = append(shares[i], float64(n))
		}
		floats.Scale(1/max(floats.Sum(shares[i]), 1), shares[i])
	}
	return shares
}

// Confusion shows the share of each true class that was given each label.
func Confusion(caption string, classes []string, shares [][]float64) page.Table {
	table := page.Table{Caption: caption, Head: slices.Concat([]string{"True ↓, %"}, classes)}
	for i, row := range shares {
		cells := []page.Cell{{Text: classes[i]}}
		for _, share := range row {
			cells = append(cells, page.Cell{Text: fmt.Sprintf("%.1f", 100*share), Shade: share})
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}

// MeanActivity returns, for each class, the mean output of each unit of the last hidden layer.
func MeanActivity(network *mlp.Network, x []float32, y []int) [][]float64 {
	hidden, in, runner := network.Hidden(), network.Inputs(), network.NewRunner()
	outputs := make([]float32, hidden[len(hidden)-1])
	means, counts := make([][]float64, network.Outputs()), make([]float64, network.Outputs())
	for class := range means {
		means[class] = make([]float64, len(outputs))
	}
	for row, class := range y {
		runner.Features(outputs, x[row*in:][:in], len(hidden))
		counts[class]++
		for unit, v := range outputs {
			means[class][unit] += float64(v)
		}
	}
	for class, n := range counts {
		floats.Scale(1/max(n, 1), means[class])
	}
	return means
}

// Activity draws MeanActivity class against class, with a point for each unit.
// Of many classes, it takes the first pairs.
func Activity(classes []string, means [][]float64) []page.Chart {
	var charts []page.Chart
	all := slices.Concat(means...)
	for j := range classes {
		for i := range min(j, mostPairs-len(charts)) {
			chart := Parity(classes[j]+" against "+classes[i], classes[i], classes[j], page.Series{X: means[i], Y: means[j]})
			chart.X.Min, chart.X.Max = floats.Min(all), floats.Max(all)
			chart.Y.Min, chart.Y.Max = chart.X.Min, chart.X.Max
			charts = append(charts, chart)
		}
	}
	return charts
}

// Parity draws points over the line on which X and Y are equal.
func Parity(title, x, y string, points ...page.Series) page.Chart {
	var all []float64
	for _, s := range points {
		all = slices.Concat(all, s.X, s.Y)
	}
	var ends []float64
	if len(all) > 0 {
		ends = []float64{floats.Min(all), floats.Max(all)}
	}
	chart := page.Chart{Title: title, X: page.Axis{Label: x}, Y: page.Axis{Label: y}}
	chart.Series = []page.Series{{X: ends, Y: ends, Style: page.Dashed, Colour: page.Grey}}
	for _, s := range points {
		s.Style = page.Dots
		chart.Series = append(chart.Series, s)
	}
	return chart
}
