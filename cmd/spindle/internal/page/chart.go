package page

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/console"
)

// A Chart is one plot.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Heat, if set, is drawn behind the series.
	Heat *Heat
	// Lanes, if set, are all that is drawn. They need their section's Time.
	Lanes []Lane
}

// A Series is a set of points. Those that are not finite break its line.
type Series struct {
	// Name is its entry in the legend, if it has one.
	Name string
	X, Y []float64
	// Error, if set, holds the half-height of each point's error bar, or NaN for none.
	Error []float64
	Style Style
	// Colour numbers a colour of the palette, or is Ink.
	Colour int
}

// A Style is a way to draw a series.
type Style int

// The styles.
const (
	Line   Style = iota
	Marked       // a line with its points
	Dashed
	Rings // open points, for figures that were not measured here
	Dots
	Band // a tint from Y − Error to Y + Error
)

// Colours with a meaning of their own.
const (
	Ink  = -1
	Grey = -2
)

// The first colours are Okabe and Ito's, which the colour-blind can tell apart.
const (
	Blue = iota
	Amber
	Green
	Red
)

// paletteSize is the number of colours in page.css.
const paletteSize = 10

func colourClass(number int) string {
	if number < 0 {
		return map[int]string{Ink: "ink", Grey: "grey"}[number]
	}
	return fmt.Sprint("c", number%paletteSize)
}

var styleClasses = [...]string{Line: "line", Marked: "line", Dashed: "dashed", Rings: "rings", Dots: "dots", Band: "band"}

// A plot's size in SVG units, which are whole numbers. A night's width has a unit for each 30 ms.
const (
	plotHeight    = 1000
	plotWidth     = 1000
	timelineWidth = 1_000_000
)

// A plot takes values to SVG units.
type plot struct {
	x, y  scale
	width int
}

func (p plot) across(x float64) int { return int(math.Round(p.x.place(x) * float64(p.width))) }

func (p plot) down(y float64) int { return int(math.Round((1 - p.y.place(y)) * plotHeight)) }

func (c Chart) plot(time *TimeAxis) plot {
	var xs, ys []float64
	for _, s := range c.Series {
		xs, ys = append(xs, s.X...), append(ys, s.Y...)
		for i, reach := range s.Error {
			ys = append(ys, s.Y[i]-reach, s.Y[i]+reach)
		}
	}
	if c.Heat != nil {
		xs, ys = append(xs, c.Heat.X[:]...), append(ys, c.Heat.Y[:]...)
	}
	if time != nil {
		return plot{scale{low: time.Start, high: time.End}, c.Y.scale(ys), timelineWidth}
	}
	return plot{c.X.scale(xs), c.Y.scale(ys), plotWidth}
}

func (w htmlWriter) chart(c Chart, time *TimeAxis) {
	p := c.plot(time)
	w.printf("<figure><figcaption>%s</figcaption>", c.Title)
	if c.Lanes != nil {
		w.lanes(p, c.Lanes)
	} else {
		w.area(p, c)
	}
	w.printf(`<div class="x">`)
	if time != nil {
		w.printf(`<span class="first">%s</span><span class="last">%s</span>`, console.Clock(time.Start), console.Clock(time.End))
	} else {
		for _, t := range p.x.ticks() {
			w.printf(`<span style="left: %.1f%%">%s</span>`, 100*p.x.place(t.value), t.label)
		}
	}
	w.printf("</div>")
	w.optional(`<div class="x-label">%s</div>`, c.X.Label)
	w.printf(`<div class="legend">`)
	for _, s := range c.Series {
		if s.Name != "" {
			w.printf(`<span><i class="%s %s"></i>%s</span>`, colourClass(s.Colour), styleClasses[s.Style], s.Name)
		}
	}
	w.printf("</div></figure>\n")
}

func (w htmlWriter) beginSVG(p plot, name string) {
	w.printf(`<svg viewBox="0 0 %d %d" preserveAspectRatio="none" role="img" aria-label="%s">`, p.width, plotHeight, name)
}

// area draws the Y axis and all that lies between the axes.
func (w htmlWriter) area(p plot, c Chart) {
	w.optional(`<div class="y-label">%s</div>`, c.Y.Label)
	w.printf(`<div class="area">`)
	for _, t := range p.y.ticks() {
		w.printf(`<div class="y" style="bottom: %.1f%%"><span>%s</span></div>`, 100*p.y.place(t.value), t.label)
	}
	w.beginSVG(p, c.Title)
	if c.Heat != nil {
		w.heat(p, c.Heat)
	}
	for _, s := range c.Series {
		w.series(p, s)
	}
	w.printf("</svg></div>")
}

// manyDots is the number above which dots are small and see-through.
const manyDots = 150

func (w htmlWriter) series(p plot, s Series) {
	runs := p.runs(s)
	path := func(class string, draw func(run []int)) {
		w.printf(`<path class="%s %s" d="`, colourClass(s.Colour), class)
		for _, run := range runs {
			draw(run)
		}
		w.printf(`"/>`)
	}
	// through passes a number of errors above each point.
	through := func(run []int, errors float64) {
		for _, i := range run {
			y := s.Y[i]
			if errors != 0 && !math.IsNaN(s.Error[i]) {
				y += errors * s.Error[i]
			}
			w.printf("%d,%d ", p.across(s.X[i]), p.down(y))
		}
	}
	// A line of no length is drawn as its round cap, which stays round however the plot is stretched.
	line := func(run []int) {
		w.printf("M")
		through(run, 0)
		w.printf("h0")
	}
	dots := func(run []int) {
		for point := range slices.Chunk(run, 1) {
			line(point)
		}
	}
	outline := func(run []int) {
		back := slices.Clone(run)
		slices.Reverse(back)
		w.printf("M")
		through(run, +1)
		through(back, -1)
	}
	if s.Error != nil && s.Style != Band {
		path("bars", func(run []int) {
			for point := range slices.Chunk(run, 1) {
				outline(point)
			}
		})
	}
	switch class := styleClasses[s.Style]; {
	case s.Style == Band:
		path(class, outline)
	case s.Style == Rings:
		path(class, dots)
		path("holes", dots)
	case s.Style == Dots && len(s.X) > manyDots:
		path("dots many", dots)
	case s.Style == Dots:
		path(class, dots)
	default:
		path(class, line)
		path("dots", func(run []int) {
			if s.Style == Marked || len(run) == 1 {
				dots(run)
			}
		})
	}
}

// runs lists a series' points by number, and breaks the list at those that cannot be drawn.
func (p plot) runs(s Series) (runs [][]int) {
	broken := true
	for i, y := range s.Y {
		shown := p.x.shows(s.X[i]) && p.y.shows(y)
		if shown && broken {
			runs = append(runs, nil)
		}
		if broken = !shown; shown {
			runs[len(runs)-1] = append(runs[len(runs)-1], i)
		}
	}
	return runs
}
