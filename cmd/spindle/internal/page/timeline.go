package page

import (
	"image"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/moreland"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Lane is one row of a timeline.
type Lane struct {
	Name   string
	Colour int
	Spans  []Span
}

// A Span is a stretch of a lane, which it fills to a Share of its height.
type Span struct{ Start, End, Share float64 }

const (
	laneHeight = 20
	// laneName is the most letters of a name that fit beside a lane.
	laneName = 16
)

type lanes []Lane

// Plot draws the first lane at the top. No span is too short to be seen.
func (all lanes) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, lane := range all {
		floor := float64(len(all)-1-i) - 0.42
		fill := func(shade color.Color, s Span) {
			left, right := x(s.Start), max(x(s.End), x(s.Start)+0.8)
			low, high := y(floor), y(floor+0.84*max(s.Share, 0.15))
			c.FillPolygon(shade, []vg.Point{{X: left, Y: low}, {X: right, Y: low}, {X: right, Y: high}, {X: left, Y: high}})
		}
		fill(color.Gray{0xf3}, Span{p.X.Min, p.X.Max, 1})
		for _, span := range lane.Spans {
			fill(colour(lane.Colour), span)
		}
	}
}

func (all lanes) label(axis *plot.Axis) {
	var ticks plot.ConstantTicks
	for i, lane := range all {
		name := []rune(lane.Name)
		if len(name) > laneName {
			name = append(name[:laneName-1], '…')
		}
		ticks = append(ticks, plot.Tick{Value: float64(len(all) - 1 - i), Label: string(name)})
	}
	axis.Min, axis.Max, axis.Tick.Marker = -0.5, float64(len(all))-0.5, ticks
}

// A Heat is a grid of values, drawn from dark at Low to light at High.
type Heat struct {
	// Columns run from left to right, and each from the bottom up. NaN is left blank.
	Columns [][]float64
	// X and Y are the grid's edges on each axis.
	X, Y      [2]float64
	Low, High float64
}

func (h *Heat) plotter() plot.Plotter {
	const levels = 64 // few enough to compress well
	// The palette stops short of white, which is a blank.
	shades := slices.Concat(color.Palette{color.Transparent}, moreland.ExtendedBlackBody().Palette(levels + 4).Colors()[:levels])
	rows := len(h.Columns[0])
	picture := image.NewPaletted(image.Rect(0, 0, len(h.Columns), rows), shades)
	for x, column := range h.Columns {
		for y, value := range column {
			if level := (value - h.Low) / (h.High - h.Low) * levels; !math.IsNaN(level) {
				picture.SetColorIndex(x, rows-1-y, 1+uint8(min(max(level, 0), levels-1)))
			}
		}
	}
	return plotter.NewImage(picture, h.X[0], h.Y[0], h.X[1], h.Y[1])
}
