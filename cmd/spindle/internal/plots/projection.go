package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/train"
)

// mostPoints is about the most rows that a projection shows.
const mostPoints = 1200

// A cloud is one class's rows, as their first three components.
type cloud struct {
	class int
	axes  [3][]float64
}

// Projection draws a sample of the rows on their first three principal
// components: in space, from two sides, and with the variance that each holds.
func Projection(pca *train.PCA, x []float32, y []int, classes []string) []page.Chart {
	clouds := project(pca, x, y, len(classes))
	view := func(title string, across, up [3]float64) page.Chart {
		chart := page.Chart{Title: title}
		for _, c := range clouds {
			chart.Series = append(chart.Series, page.Series{Name: classes[c.class], X: c.along(across), Y: c.along(up), Style: page.Dots, Colour: c.class})
		}
		return chart
	}
	// The view is from 30° round and 25° up.
	across, up := [3]float64{0.87, -0.5, 0}, [3]float64{0.21, 0.37, 0.91}
	space := view("The first three components", across, up)
	space.X.Hidden, space.Y.Hidden = true, true
	edges := box(clouds)
	space.Series = slices.Insert(space.Series, 0, page.Series{X: edges.along(across), Y: edges.along(up), Style: page.Dashed, Colour: page.Grey})
	top, side := view("From above", [3]float64{1}, [3]float64{1: 1}), view("From the front", [3]float64{1}, [3]float64{2: 1})
	top.X.Label, top.Y.Label, side.X.Label, side.Y.Label = component(pca, 0), component(pca, 1), component(pca, 0), component(pca, 2)
	return []page.Chart{space, top, side, variance(pca)}
}

func component(pca *train.PCA, i int) string {
	if i >= len(pca.Variances) {
		return "No more components"
	}
	return fmt.Sprintf("Component %d (%.1f %%)", i+1, 100*pca.Variances[i]/floats.Sum(pca.Variances))
}

// project lists the widest cloud first, so that it hides no other.
func project(pca *train.PCA, x []float32, y []int, classes int) []cloud {
	clouds, counts, seen := make([]cloud, classes), make([]int, classes), make([]int, classes)
	for _, class := range y {
		counts[class]++
	}
	width := len(pca.Mean)
	for row, class := range y {
		if seen[class]++; (seen[class]-1)%(counts[class]*classes/mostPoints+1) != 0 {
			continue
		}
		var point [3]float64
		pca.Project(point[:min(width, len(point))], x[row*width:][:width])
		clouds[class].class = class
		clouds[class].add(point)
	}
	clouds = slices.DeleteFunc(clouds, func(c cloud) bool { return c.axes[0] == nil })
	slices.SortStableFunc(clouds, func(a, b cloud) int { return cmp.Compare(stat.Variance(b.axes[0], nil), stat.Variance(a.axes[0], nil)) })
	return clouds
}

func (c *cloud) add(point [3]float64) {
	for i, v := range point {
		c.axes[i] = append(c.axes[i], v)
	}
}

func (c *cloud) along(direction [3]float64) []float64 {
	values := make([]float64, len(c.axes[0]))
	for i, axis := range c.axes {
		floats.AddScaled(values, direction[i], axis)
	}
	return values
}

// box holds the ends of each edge of the box round some clouds, with NaN between edges.
func box(clouds []cloud) (edges cloud) {
	var low, high [3]float64
	for _, c := range clouds {
		for i, axis := range c.axes {
			low[i], high[i] = min(low[i], floats.Min(axis)), max(high[i], floats.Max(axis))
		}
	}
	corner := func(bits int) [3]float64 {
		point := low
		for i := range point {
			if bits>>i&1 == 1 {
				point[i] = high[i]
			}
		}
		return point
	}
	for from := range 1 << len(low) {
		for i := range low {
			if to := from | 1<<i; to != from {
				edges.add(corner(from))
				edges.add(corner(to))
				edges.add([3]float64{math.NaN()})
			}
		}
	}
	return edges
}

func variance(pca *train.PCA) page.Chart {
	held := floats.CumSum(make([]float64, len(pca.Variances)), pca.Variances)
	floats.Scale(100/held[len(held)-1], held)
	needed := pca.Components(train.PCAShare)
	return page.Chart{
		Title: "Variance held", X: page.Axis{Label: "Components", Whole: true}, Y: page.Axis{Label: "Share, %", Max: 100},
		Series: []page.Series{{X: ordinals(len(held)), Y: held, Colour: page.Ink}, {
			Name: fmt.Sprintf("%d hold %g %%", needed, 100*train.PCAShare), Style: page.Dashed, Colour: page.Grey,
			X: []float64{float64(needed), float64(needed)}, Y: []float64{0, 100},
		}},
	}
}
