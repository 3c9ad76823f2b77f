package history

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/cmd/spindle/internal/plots"
	"github.com/spindle-eeg/spindle/core/model"
)

// Page lays out runs, one below another.
func Page(title string, runs []*Run) *page.Page {
	p := &page.Page{Title: title, Lead: "Time counts from the start of each run. A decision is drawn from the start of its window. " +
		"Where a lane is partly filled, its height is the share of that moment."}
	for _, r := range runs {
		p.Notes, p.Sections = append(p.Notes, r.Notes...), append(p.Sections, r.section())
	}
	return p
}

// Summary describes the run in a sentence.
func (r *Run) Summary() string {
	text := fmt.Sprintf("%s of signal at %g Hz", page.Clock(r.Seconds), r.Rate)
	if !r.Start.IsZero() {
		text += ", from " + r.Start.Format(time.DateTime)
	}
	gaps, lost := 0, 0.0
	for _, t := range r.Gaps {
		gaps, lost = gaps+t.Times, lost+t.Seconds
	}
	return fmt.Sprintf("%s. Files: %d. Decisions: %d. Gaps: %d, of %.2f s in all.", text, len(r.Files), r.Decisions, gaps, lost)
}

func (r *Run) section() page.Section {
	s := page.Section{Title: filepath.Base(r.Files[0]), Columns: 1, Text: r.Summary() + " Channels: " + strings.Join(r.Channels, ", ") + "."}
	for _, chart := range []page.Chart{
		{Title: "State", Lanes: r.lanes(r.States, "", stateColour)},
		{Title: "Markers", Lanes: r.lanes(r.Markers, "", func(int, string) int { return page.Ink })},
		{Title: "Health and gaps", Lanes: slices.Concat(r.lanes(r.Health, "", healthColour), r.lanes(r.LeadOff, " off", healthColour), []page.Lane{r.gapLane()})},
		r.spectrogram.chart(), r.entropyChart(), r.distanceChart(),
	} {
		if chart.Lanes != nil || chart.Series != nil || chart.Heat != nil {
			chart.X = page.Axis{Clock: true, Min: r.grid.origin, Max: r.grid.edge(r.grid.used())}
			s.Charts = append(s.Charts, chart)
		}
	}
	s.Tables = slices.DeleteFunc([]page.Table{
		r.table("State", r.States), r.table("Health", r.Health), r.table("Cause of drift or fault", r.Causes),
		r.table("Cause of gap", r.Gaps), r.table("Electrode off", r.LeadOff), r.table("Marker", r.Markers),
	}, func(t page.Table) bool { return t.Rows == nil })
	return s
}

func stateColour(number int, name string) int {
	if name == model.Unknown {
		return page.Grey
	}
	return number
}

func healthColour(_ int, name string) int {
	switch name {
	case "ok":
		return page.Green
	case "drift":
		return page.Amber
	}
	return page.Red
}

func (r *Run) lanes(tallies Tallies, suffix string, colour func(number int, name string) int) (lanes []page.Lane) {
	for i, t := range tallies {
		lanes = append(lanes, page.Lane{Name: t.Name + suffix, Colour: colour(i, t.Name), Spans: r.grid.spans(t.track, t.Seconds == 0)})
	}
	return lanes
}

// gapLane draws every gap at full height, however short it is.
func (r *Run) gapLane() page.Lane {
	lane := page.Lane{Name: "gaps", Colour: page.Ink}
	for _, t := range r.Gaps {
		lane.Spans = append(lane.Spans, r.grid.spans(t.track, true)...)
	}
	return lane
}

// spans joins neighbouring columns that are about as full.
func (g *grid) spans(t *track, full bool) (spans []page.Span) {
	const steps = 8
	for i, seconds := range t[:g.used()] {
		share := min(math.Ceil(seconds/g.width*steps-1e-6)/steps, 1)
		if share <= 0 {
			continue
		} else if full {
			share = 1
		}
		if last := len(spans) - 1; last >= 0 && spans[last].End == g.edge(i) && spans[last].Share == share {
			spans[last].End = g.edge(i + 1)
		} else {
			spans = append(spans, page.Span{Start: g.edge(i), End: g.edge(i + 1), Share: share})
		}
	}
	return spans
}

func (r *Run) entropyChart() page.Chart {
	chart := page.Chart{Title: "Entropy, with its standard deviation", Y: page.Axis{Label: plots.EntropyLabel}}
	for i, layer := range r.entropy {
		chart.Series = append(chart.Series, r.grid.series(layer, fmt.Sprint("layer ", i+1), i)...)
	}
	return chart
}

func (r *Run) distanceChart() page.Chart {
	if r.distance == nil {
		return page.Chart{}
	}
	return page.Chart{Title: "Distance from the training data", Y: page.Axis{Label: "Distance", Log: true}, Series: r.grid.series(r.distance, "", page.Ink)[1:]}
}

// series gives a level's band and then its mean.
func (g *grid) series(l *level, name string, colour int) []page.Series {
	band := page.Series{Style: page.Band, Colour: colour}
	for i := range g.used() {
		mean, deviation := l.at(i)
		band.X, band.Y, band.Error = append(band.X, g.edge(i)+g.width/2), append(band.Y, mean), append(band.Error, deviation)
	}
	return []page.Series{band, {Name: name, X: band.X, Y: band.Y, Colour: colour}}
}

func (s *spectrogram) chart() page.Chart {
	g := s.grid
	heat := &page.Heat{X: [2]float64{g.origin, g.edge(g.used())}, Y: [2]float64{s.edges[0], s.edges[bands]}}
	var known []float64
	for i := range g.used() {
		column := make([]float64, bands)
		for band, sums := range s.decibels {
			column[band] = sums[i] / s.seconds[i]
		}
		if heat.Columns = append(heat.Columns, column); s.seconds[i] > 0 {
			known = append(known, column...)
		}
	}
	if known == nil {
		return page.Chart{}
	}
	// A fault's extremes must not take the colours from the rest.
	slices.Sort(known)
	heat.Low = math.Floor(known[len(known)*2/100])
	heat.High = max(math.Ceil(known[len(known)*99/100]), heat.Low+1)
	return page.Chart{
		Title: fmt.Sprintf("Spectrogram: the channels' mean, from %g (black) to %g (pale yellow) dB of 1 µV²/Hz", heat.Low+0, heat.High+0),
		Y:     page.Axis{Label: "Hz"}, Heat: heat,
	}
}

func (r *Run) table(name string, tallies Tallies) page.Table {
	table := page.Table{Head: []string{name, "Times", "First at", "Seconds", "Share, %"}}
	for _, t := range tallies {
		table.Add(t.Name, fmt.Sprint(t.Times), page.Clock(t.First), fmt.Sprintf("%.2f", t.Seconds), fmt.Sprintf("%.1f", 100*t.Seconds/r.Seconds))
	}
	return table
}
