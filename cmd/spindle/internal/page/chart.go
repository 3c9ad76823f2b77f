package page

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Chart is one plot.
type Chart struct {
	Title  string
	X, Y   Axis
	Series []Series
	// Heat, if set, is drawn behind the series.
	Heat *Heat
	// Lanes, if set, take the place of the Y axis.
	Lanes []Lane
}

// A Series is a set of points. Those that are not finite break its line.
type Series struct {
	// Name is its entry in the legend, if it has one.
	Name string
	X, Y []float64
	// Error, if set, holds the half-height of each point's error bar.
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

var palette = [...]color.NRGBA{
	{0x00, 0x72, 0xb2, 0xff}, {0xe6, 0x9f, 0x00, 0xff}, {0x00, 0x9e, 0x73, 0xff}, {0xd5, 0x5e, 0x00, 0xff},
	{0xcc, 0x79, 0xa7, 0xff}, {0x56, 0xb4, 0xe9, 0xff}, {0x6a, 0x3d, 0x9a, 0xff}, {0x8c, 0x56, 0x4b, 0xff},
	{0xb5, 0xb8, 0x22, 0xff}, {0x11, 0x4b, 0x5f, 0xff},
}

func colour(number int) color.NRGBA {
	switch number {
	case Ink:
		return color.NRGBA{0x1d, 0x23, 0x2a, 0xff}
	case Grey:
		return color.NRGBA{0x9a, 0xa3, 0xad, 0xff}
	}
	return palette[number%len(palette)]
}

// A figure is a chart as the template takes it.
type figure struct {
	Title  string
	SVG    template.HTML
	Legend []key
}

type key struct {
	Name, Colour string
	Dashed, Ring bool
}

// rowWidth is the width of a row of charts. Text has one size however many share it.
const rowWidth = 1020

func figures(s Section) ([]figure, error) {
	var all []figure
	for _, chart := range s.Charts {
		f, err := chart.draw(rowWidth / vg.Length(cmp.Or(s.Columns, 3)))
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return all, nil
}

func (c *Chart) draw(width vg.Length) (figure, error) {
	p, f := newPlot(), figure{Title: c.Title}
	height := min(0.78*width, 250)
	switch {
	case c.Lanes != nil:
		p.Add(lanes(c.Lanes))
		height = laneHeight*vg.Length(len(c.Lanes)) + 40
	case c.Heat != nil:
		p.Add(c.Heat.plotter())
	default:
		grid := plotter.NewGrid()
		grid.Vertical.Color, grid.Horizontal.Color = nil, color.Gray{0xc8}
		p.Add(grid)
	}
	for _, s := range c.Series {
		p.Add(s.plotters(c.Y.Log)...)
		if s.Name != "" {
			rgb := colour(s.Colour)
			f.Legend = append(f.Legend, key{s.Name, fmt.Sprintf("#%02x%02x%02x", rgb.R, rgb.G, rgb.B), s.Style == Dashed, s.Style == Rings})
		}
	}
	c.X.apply(&p.X)
	c.Y.apply(&p.Y)
	if c.Lanes != nil {
		lanes(c.Lanes).label(&p.Y)
	}
	canvas := vgsvg.New(width, height)
	area := draw.Crop(draw.New(canvas), 0, -8, 0, -4)
	if c.X.Clock {
		// Charts of one recording share their time axis, whatever their labels' widths.
		area = draw.Crop(area, max(0, clockMargin-p.DataCanvas(area).Min.X), 0, 0, 0)
	}
	p.Draw(area)
	var svg bytes.Buffer
	if _, err := canvas.WriteTo(&svg); err != nil {
		return f, err
	}
	// An image is stretched over its axes. vgsvg escapes all the text that it is given.
	element := svg.Bytes()[bytes.Index(svg.Bytes(), []byte("<svg")):]
	f.SVG = template.HTML(bytes.Replace(element, []byte("<image "), []byte(`<image preserveAspectRatio="none" `), 1))
	return f, nil
}

func newPlot() *plot.Plot {
	p := plot.New()
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		for _, style := range []*text.Style{&axis.Label.TextStyle, &axis.Tick.Label} {
			style.Font.Variant, style.Font.Size, style.Color = "Sans", 10, colour(Ink)
		}
		axis.Color, axis.Tick.Color, axis.Tick.Length = colour(Grey), colour(Grey), 4
	}
	return p
}

// errorBars is points as plotter.YErrorBars takes them.
type errorBars struct {
	plotter.XYs
	plotter.YErrors
}

// runs splits a series at the points that cannot be drawn.
func (s *Series) runs(logY bool) []errorBars {
	runs := make([]errorBars, 1)
	for i, y := range s.Y {
		if sum := s.X[i] + y; math.IsNaN(sum) || math.IsInf(sum, 0) || logY && y <= 0 {
			runs = append(runs, errorBars{})
			continue
		}
		var bar struct{ Low, High float64 }
		if s.Error != nil {
			bar.Low, bar.High = s.Error[i], s.Error[i]
		}
		if logY {
			bar.Low = min(bar.Low, 0.9*y)
		}
		last := &runs[len(runs)-1]
		last.XYs, last.YErrors = append(last.XYs, plotter.XY{X: s.X[i], Y: y}), append(last.YErrors, bar)
	}
	return slices.DeleteFunc(runs, func(run errorBars) bool { return len(run.XYs) == 0 })
}

func (s *Series) plotters(logY bool) []plot.Plotter {
	var all []plot.Plotter
	line := draw.LineStyle{Color: colour(s.Colour), Width: 1.3}
	if s.Style == Dashed {
		line.Dashes = []vg.Length{3, 2.5}
	}
	for _, run := range s.runs(logY) {
		if s.Style == Band {
			all = append(all, band(run, s.tint(0x40)))
			continue
		}
		if s.Error != nil {
			all = append(all, &plotter.YErrorBars{XYs: run.XYs, YErrors: run.YErrors, LineStyle: draw.LineStyle{Color: line.Color, Width: 0.8}, CapWidth: 4})
		}
		if s.Style != Rings && s.Style != Dots {
			all = append(all, &plotter.Line{XYs: run.XYs, LineStyle: line})
		}
		if s.Style != Line && s.Style != Dashed || len(run.XYs) == 1 {
			all = append(all, &plotter.Scatter{XYs: run.XYs, GlyphStyle: s.glyph()})
		}
	}
	return all
}

func (s *Series) glyph() draw.GlyphStyle {
	switch {
	case s.Style == Rings:
		return draw.GlyphStyle{Color: colour(s.Colour), Radius: 3.5, Shape: draw.RingGlyph{}}
	case s.Style == Dots && len(s.X) > 150:
		// A square takes a third of a circle's bytes.
		return draw.GlyphStyle{Color: s.tint(0x90), Radius: 1.4, Shape: draw.BoxGlyph{}}
	}
	return draw.GlyphStyle{Color: colour(s.Colour), Radius: 2, Shape: draw.CircleGlyph{}}
}

func (s *Series) tint(opacity uint8) color.Color {
	c := colour(s.Colour)
	c.A = opacity
	return c
}

func band(run errorBars, fill color.Color) plot.Plotter {
	outline := make(plotter.XYs, 2*len(run.XYs))
	for i, point := range run.XYs {
		outline[i] = plotter.XY{X: point.X, Y: point.Y + run.YErrors[i].High}
		outline[len(outline)-1-i] = plotter.XY{X: point.X, Y: point.Y - run.YErrors[i].Low}
	}
	return &plotter.Polygon{XYs: []plotter.XYs{outline}, Color: fill}
}
