package history

import (
	"fmt"
	"math"
	"slices"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/page"
	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/device"
)

const (
	windowSeconds = 2
	// topHz takes in both mains frequencies.
	topHz = 65
	bands = 128
)

// A spectrogram averages the channels' spectra in decibels, so that one loud
// channel cannot hide the rest.
type spectrogram struct {
	*cutter
	grid     *grid
	rate     float64
	edges    []float64
	spectrum *dsp.Spectrum
	power    []float32

	seconds  *track
	decibels [bands]*track
}

// newSpectrogram takes all the voltages if given no channels, or failing those all that there are.
func newSpectrogram(g *grid, info device.Info, channels []dataset.Derivation) *spectrogram {
	if channels == nil {
		anyVoltage := slices.ContainsFunc(info.Channels, func(c device.Channel) bool { return c.Unit == "" })
		channels = plainChannels(info, func(c device.Channel) bool { return c.Unit == "" || !anyVoltage })
	}
	s := &spectrogram{cutter: newCutter(info, channels, windowSeconds), grid: g, rate: info.Rate, power: make([]float32, bands), seconds: g.newTrack()}
	// The lowest band starts above 0, where an electrode's drift would swamp it.
	for i := range bands + 1 {
		s.edges = append(s.edges, min(topHz, s.rate/2)*float64(i+2)/(bands+2))
	}
	s.spectrum = dsp.NewSpectrum(s.rate, s.length(), s.edges)
	for band := range s.decibels {
		s.decibels[band] = g.newTrack()
	}
	return s
}

// measure leaves out the channels that are flat. It moves on by a column, or by a whole window if columns are wider.
func (s *spectrogram) measure(end int64) (hop int) {
	hop = int(min(max(s.grid.width*s.rate, 1), float64(s.length())))
	from := (float64(end) - float64(s.length()+hop)/2) / s.rate
	to := from + float64(hop)/s.rate
	var sums [bands]float64
	channels := 0.0
	for _, window := range s.windows {
		if s.spectrum.Power(s.power, window); !(s.power[0] > 0) {
			continue
		}
		channels++
		for band, power := range s.power {
			sums[band] += 10 * math.Log10(max(float64(power), math.SmallestNonzeroFloat32)/(s.edges[1]-s.edges[0]))
		}
	}
	s.grid.add(s.seconds, from, to, channels)
	for band, sum := range sums {
		s.grid.add(s.decibels[band], from, to, sum)
	}
	return hop
}

func (s *spectrogram) chart() page.Chart {
	g := s.grid
	heat := &page.Heat{
		Columns: g.used(), Rows: bands, X: [2]float64{g.origin, g.edge(g.used())}, Y: [2]float64{s.edges[0], s.edges[bands]},
		At: func(column, band int) float64 { return float64(s.decibels[band][column] / s.seconds[column]) },
	}
	var known []float32
	for column, seconds := range s.seconds[:g.used()] {
		for band := 0; seconds > 0 && band < bands; band++ {
			known = append(known, float32(heat.At(column, band)))
		}
	}
	if known == nil {
		return page.Chart{}
	}
	// A fault's extremes must not take the colours from the rest.
	slices.Sort(known)
	heat.Low = math.Floor(float64(known[len(known)*2/100]))
	heat.High = max(math.Ceil(float64(known[len(known)*99/100])), heat.Low+1)
	return page.Chart{
		Title: "Spectrogram", Heat: heat,
		Y: page.Axis{Label: fmt.Sprintf("Hz. The channels' mean, from %g (black) to %g (pale yellow) dB of 1 µV²/Hz", heat.Low+0, heat.High+0)},
	}
}
