package page

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/png"
	"math"
	"time"
)

// A Span is a stretch of time, in seconds.
type Span struct{ Start, End float64 }

// A TimeAxis is shared by the charts of one recording.
type TimeAxis struct {
	Span
	// Clock holds the times of day at Start and at End, or zero if they are unknown.
	Clock [2]time.Time
}

func (w htmlWriter) beginTimeline(t *TimeAxis) {
	w.printf(`<div class="timeline" data-from="%.3f" data-to="%.3f"`, t.Start, t.End)
	if first := t.Clock[0]; !first.IsZero() {
		// The script counts from midnight where the recording was made, whatever the reader's zone.
		hour, minute, second := first.Clock()
		since := float64(3600*hour+60*minute+second) + float64(first.Nanosecond())/1e9
		w.printf(` data-clock-from="%.3f" data-clock-to="%.3f"`, since, since+t.Clock[1].Sub(first).Seconds())
	}
	w.printf(">")
}

// A Lane is one row of a timeline.
type Lane struct {
	Name   string
	Colour int
	Spans  []Span
	// Bold keeps every span in sight, however short. Otherwise those under a
	// pixel wide fade, so that a lane's shade is its share of the time.
	Bold bool
}

func (w htmlWriter) lanes(p plot, lanes []Lane) {
	for _, lane := range lanes {
		class := colourClass(lane.Colour)
		if lane.Bold {
			class += " bold"
		}
		w.printf(`<div class="lane"><span>%s</span>`, lane.Name)
		w.beginSVG(p, lane.Name)
		w.printf(`<path class="%s" d="`, class)
		for _, s := range lane.Spans {
			from := p.across(s.Start)
			w.printf("M%d,0v%dh%dV0z", from, plotHeight, p.across(s.End)-from)
		}
		w.printf(`"/></svg></div>`)
	}
}

// A Heat is a grid of values, drawn from dark at Low to light at High.
type Heat struct {
	Columns, Rows int
	// At counts rows from the bottom. NaN is left blank.
	At func(column, row int) float64
	// X and Y are the grid's edges on each axis.
	X, Y      [2]float64
	Low, High float64
}

// heatLevels are few enough to compress well.
const heatLevels = 64

// heatPalette begins with the blank, and then grows steadily lighter.
func heatPalette() color.Palette {
	stops := [][3]float64{{0, 0, 8}, {80, 20, 110}, {185, 55, 85}, {245, 140, 20}, {252, 250, 170}}
	palette := color.Palette{color.Transparent}
	for level := range heatLevels {
		stop, part := math.Modf(float64(level) / heatLevels * float64(len(stops)-1))
		mix := func(c int) uint8 { return uint8((1-part)*stops[int(stop)][c] + part*stops[int(stop)+1][c]) }
		palette = append(palette, color.NRGBA{mix(0), mix(1), mix(2), 0xff})
	}
	return palette
}

func (w htmlWriter) heat(p plot, h *Heat) {
	picture := image.NewPaletted(image.Rect(0, 0, h.Columns, h.Rows), heatPalette())
	for row := range h.Rows {
		for column := range h.Columns {
			if level := (h.At(column, row) - h.Low) / (h.High - h.Low) * heatLevels; !math.IsNaN(level) {
				picture.SetColorIndex(column, h.Rows-1-row, 1+uint8(min(max(level, 0), heatLevels-1)))
			}
		}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // it fails only for an empty grid, which then shows nothing
	// The last column may reach past the axis, and must not be squeezed into it.
	width := (h.X[1] - h.X[0]) / (p.x.high - p.x.low) * float64(p.width)
	w.printf(`<image preserveAspectRatio="none" x="%d" y="%d" width="%.0f" height="%d" href="data:image/png;base64,%s"/>`,
		p.across(h.X[0]), p.down(h.Y[1]), width, p.down(h.Y[0])-p.down(h.Y[1]), base64.StdEncoding.EncodeToString(file.Bytes()))
}
