package history

import (
	"math"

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
	// windows holds each channel's latest samples, of which filled are in.
	windows [][]float32
	filled  int
	power   []float32

	seconds  *track
	decibels [bands]*track
}

func newSpectrogram(g *grid, rate float64, channels int) *spectrogram {
	length, top := max(int(windowSeconds*rate), leastWindow), min(topHz, rate/2)
	s := &spectrogram{grid: g, rate: rate, power: make([]float32, bands), seconds: g.newTrack()}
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

// restart keeps a window from spanning a gap.
func (s *spectrogram) restart() { s.filled = 0 }

// write moves on by a column at a time, or by a whole window if columns are wider.
func (s *spectrogram) write(b *device.Block) {
	length := len(s.windows[0])
	for frame := range b.Frames {
		for c, window := range s.windows {
			window[s.filled] = b.Samples[frame*len(s.windows)+c]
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
