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
	leastWindow   = 16
	// topHz takes in both mains frequencies.
	topHz = 65
	bands = 128
)

// A spectrogram averages the channels' spectra in decibels, so that one loud
// channel cannot hide the rest.
type spectrogram struct {
	grid     *grid
	rate     float64
	edges    []float64
	spectrum *dsp.Spectrum
	// A frame has a stride of samples, from which the channels are drawn.
	channels []dataset.Derivation
	stride   int
	// windows holds each channel's latest samples, of which filled are in.
	windows [][]float32
	filled  int
	power   []float32

	seconds  *track
	decibels [bands]*track
}

// newSpectrogram takes all the voltages if given no channels, or failing those all that there are.
func newSpectrogram(g *grid, info device.Info, channels []dataset.Derivation) *spectrogram {
	if channels == nil {
		anyVoltage := slices.ContainsFunc(info.Channels, func(c device.Channel) bool { return c.Unit == "" })
		for c, channel := range info.Channels {
			if channel.Unit == "" || !anyVoltage {
				channels = append(channels, dataset.Derivation{Plus: c, Minus: -1})
			}
		}
	}
	rate := info.Rate
	length, top := max(int(windowSeconds*rate), leastWindow), min(topHz, rate/2)
	s := &spectrogram{grid: g, rate: rate, channels: channels, stride: len(info.Channels), power: make([]float32, bands), seconds: g.newTrack()}
	// The lowest band starts above 0, where an electrode's drift would swamp it.
	for i := range bands + 1 {
		s.edges = append(s.edges, top*float64(i+2)/(bands+2))
	}
	s.spectrum = dsp.NewSpectrum(rate, length, s.edges)
	for range channels {
		s.windows = append(s.windows, make([]float32, length))
	}
	for band := range s.decibels {
		s.decibels[band] = g.newTrack()
	}
	return s
}

// write moves on by a column at a time, or by a whole window if columns are wider.
func (s *spectrogram) write(b *device.Block) {
	length := len(s.windows[0])
	for frame := range b.Frames {
		samples := b.Samples[frame*s.stride:]
		for i, c := range s.channels {
			s.windows[i][s.filled] = samples[c.Plus]
			if c.Minus >= 0 {
				s.windows[i][s.filled] -= samples[c.Minus]
			}
		}
		if s.filled++; s.filled < length {
			continue
		}
		hop := int(min(max(s.grid.width*s.rate, 1), float64(length)))
		from := (float64(b.Index+int64(frame)+1) - float64(length+hop)/2) / s.rate
		s.measure(from, from+float64(hop)/s.rate)
		for _, window := range s.windows {
			s.filled = copy(window, window[hop:])
		}
	}
}

// measure leaves out the channels that are flat.
func (s *spectrogram) measure(from, to float64) {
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
