package study

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
)

// A curve holds an estimate for each α. The first is ReLU's.
type curve []estimate

// mostLeaky is the largest slope that is called leaky.
const mostLeaky = 0.5

// leaky averages those slopes. Taking the best of them instead would favour them by chance.
func (c curve) leaky(alphas []float64) estimate {
	end := 1
	for end < len(alphas) && alphas[end] <= mostLeaky {
		end++
	}
	return average(c[1:end])
}

// best is the α with the highest mean, once multiplied by sign, of those that diverged least.
func (c curve) best(alphas []float64, sign float64) float64 {
	best := 0
	for i, e := range c {
		if e.Diverged < c[best].Diverged || e.Diverged == c[best].Diverged && sign*e.Mean > sign*c[best].Mean {
			best = i
		}
	}
	return alphas[best]
}

func (c curve) times(factor float64) curve {
	return each(c, func(e estimate) estimate { return e.times(factor) })
}

// missingPoints explains series to the reader.
const missingPoints = " A point is missing if any of its runs diverged."

// series leaves out an α at which a run diverged, since the rest would flatter it.
func (c curve) series(name string, alphas []float64, colour int) page.Series {
	s := page.Series{Name: name, X: alphas, Style: page.Marked, Colour: colour}
	for _, e := range c {
		if e.Diverged > 0 {
			e.Mean = math.NaN()
		}
		s.Y, s.Error = append(s.Y, e.Mean), append(s.Error, e.Error)
	}
	return s
}

// level is a line to compare curves with.
func level(name string, alphas []float64, y float64) page.Series {
	return page.Series{Name: name, X: []float64{0, slices.Max(alphas)}, Y: []float64{y, y}, Style: page.Dashed, Colour: page.Grey}
}

// alphaAxis spans every α, drawn or not.
func alphaAxis(alphas []float64) page.Axis { return page.Axis{Label: "α", Max: slices.Max(alphas)} }

var accuracyAxis = page.Axis{Label: "Validation accuracy, %"}

// alphaTable has a column for each α, between the ones named.
func alphaTable(caption string, alphas []float64, first string, last ...string) page.Table {
	heads := each(alphas, func(alpha float64) string { return fmt.Sprint("α = ", alpha) })
	return page.Table{Caption: caption, Head: slices.Concat([]string{first}, heads, last)}
}

func (c curve) row(verb, first string, last ...string) []string {
	return slices.Concat([]string{first}, each(c, func(e estimate) string { return e.text(verb) }), last)
}

// rise is how much higher the loss is at the last α than at the first. It is
// infinite if only the last diverged.
func (c curve) rise() estimate {
	if last := c[len(c)-1]; last.known() || !c[0].known() {
		return last.minus(c[0])
	}
	return estimate{Mean: math.Inf(1)}
}

// relative divides a curve by its value at α = 0.
func (c curve) relative() curve { return c.times(1 / c[0].Mean) }

func (c curve) diverged() (runs int) {
	for _, e := range c {
		runs += e.Diverged
	}
	return runs
}

func (c curve) ends(verb string) string { return c[0].text(verb) + " to " + c[len(c)-1].text(verb) }

func (c curve) factor() string {
	if last := c.relative()[len(c)-1]; last.known() {
		return console.Figure(last.Mean, 2)
	}
	return "∞"
}
