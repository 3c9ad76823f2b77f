package schema

import (
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/device/internal/stats"
	"github.com/spindle-eeg/spindle/device/table/internal/cell"
	"github.com/spindle-eeg/spindle/device/table/internal/sheet"
	"github.com/spindle-eeg/spindle/device/table/internal/timeline"
)

const (
	// Sampled signals correlate from one value to the next by more than this.
	smoothCorrelation = 0.5
	shortestWindow    = 32
)

// judgeRows decides whether rows are consecutive samples or separate examples.
// The surer signs come first.
func (s *Schema) judgeRows(r Request) Rows {
	label, values := s.Best(Label), s.All(Value)
	if r.Width > 0 {
		return Features
	} else if label < 0 {
		return Samples
	}
	// A target may change with every sample, where a class cannot.
	shuffled := r.Target == "" && s.changesOften(label)
	if r.Target != "" {
		label = -1
	}
	hasRate := r.Rate > 0 || r.PreferRate > 0 || s.Rate > 0
	wide := hasRate && len(values) >= shortestWindow
	switch {
	case shuffled && wide && (r.Rate > 0 || s.smoothAcross(values)):
		return Windows
	case shuffled:
		return Features
	case wide && s.smoothAcross(values) && !s.smoothDown(values, label) && !s.namesChannels(values):
		return Windows
	case hasRate:
		return Samples
	}
	if rate, known := s.sampledRate(); known && rate >= timeline.SlowestRate {
		return Samples
	} else if known {
		return Features
	}
	if s.namesChannels(values) || s.smoothDown(values, label) {
		return Samples
	}
	return Features
}

// NewClock returns a reader of the best clock, or nil.
func (s *Schema) NewClock() *timeline.Clock {
	c := s.Best(Clock)
	if c < 0 {
		return nil
	}
	col := s.Columns[c]
	clock := &timeline.Clock{Notation: s.Notation, Text: col.Text}
	if !col.Text {
		clock.Scale = max(cell.Seconds(col.Unit), cell.Seconds(col.Name), longUnit(col.Name))
	}
	return clock
}

// longUnit returns the seconds in the unit that ends a clock's heading, or 0. These
// words are no units in other headings, such as alpha_min.
func longUnit(heading string) float64 {
	words := append([]string{""}, cell.Words(heading)...)
	return map[string]float64{"min": 60, "mins": 60, "minutes": 60, "h": 3600, "hours": 3600}[words[len(words)-1]]
}

// sampledRate is a rough rate from the sampled times, if their unit is known.
func (s *Schema) sampledRate() (float64, bool) {
	clock, c := s.NewClock(), s.Best(Clock)
	if clock == nil {
		return 0, false
	}
	var times []float64
	for _, row := range s.Sample {
		if t, err := clock.Read([]byte(row[c])); err == nil && !math.IsNaN(t) {
			times = append(times, t)
		}
	}
	rate, basis := clock.FindUnit(times, 0)
	return rate, basis == timeline.Known && rate > 0 && !math.IsInf(rate, 0)
}

// namesChannels reports whether most columns are named as channels are. Features
// called f1, f2… are not the electrodes F1 and F2.
func (s *Schema) namesChannels(values []int) bool {
	sites := map[string]bool{}
	for _, c := range values {
		sites[strings.Join(cell.Words(s.Columns[c].Name), "")] = true
	}
	return stats.Share(values, func(c int) bool {
		name := s.Columns[c].Name
		return IsNumberedChannel(name) || IsElectrode(name) && (len(sites) > 1 || len(values) < 3 && !sites["f"])
	}) > 0.5
}

// smoothDown reports whether the typical column follows on from row to row. It
// looks only at the first run of one label, as classes differ in their means.
func (s *Schema) smoothDown(columns []int, label int) bool {
	run := sheet.Sheet{Sample: s.Sample, Notation: s.Notation}
	if label >= 0 {
		if end := slices.IndexFunc(s.Sample, func(row []string) bool { return row[label] != s.Sample[0][label] }); end >= 0 {
			run.Sample = s.Sample[:end]
		}
	}
	return len(run.Sample) >= 2*ShortestRun &&
		stats.MedianOf(columns, func(c int) float64 { return stats.Autocorrelation(run.Numbers(c)) }) > smoothCorrelation
}

// smoothAcross reports whether the typical row follows on from column to column.
func (s *Schema) smoothAcross(columns []int) bool {
	return stats.MedianOf(s.Sample, func(row []string) float64 {
		var values []float64
		for _, c := range columns {
			if value, err := s.Notation.Parse([]byte(row[c])); err == nil && !math.IsNaN(value) {
				values = append(values, value)
			}
		}
		return stats.Autocorrelation(values)
	}) > smoothCorrelation
}
