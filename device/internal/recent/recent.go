// Package recent keeps the last second of a signal, and measures its band powers.
package recent

import (
	"math"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Band runs from Low up to High, in hertz.
type Band struct {
	Name      string
	Low, High float64
}

// Bands are the EEG's rhythms. A second of signal cannot show less than 1 Hz.
var Bands = [...]Band{{"delta", 1, 4}, {"theta", 4, 8}, {"alpha", 8, 13}, {"beta", 13, 30}, {"gamma", 30, 45}}

// A Second is a ring of the latest second's frames. It serves one goroutine.
type Second struct {
	channels int
	samples  []float32
	// Written counts the frames so far.
	Written int64
	// LeadOff is as in the latest block.
	LeadOff uint64
}

// NewSecond returns an empty ring.
func NewSecond(rate float64, channels int) *Second {
	return &Second{channels: channels, samples: make([]float32, max(1, int(math.Round(rate)))*channels)}
}

// Len is the number of frames that the ring holds when it is full.
func (s *Second) Len() int { return len(s.samples) / s.channels }

// Write adds whole frames.
func (s *Second) Write(samples []float32, leadOff uint64) {
	for rest := samples; len(rest) > 0; {
		n := copy(s.samples[s.next():], rest)
		rest, s.Written = rest[n:], s.Written+int64(n/s.channels)
	}
	s.LeadOff = leadOff
}

func (s *Second) next() int { return int(s.Written%int64(s.Len())) * s.channels }

// CopyFrom makes s the same as another ring of its size.
func (s *Second) CopyFrom(other *Second) {
	copy(s.samples, other.samples)
	s.Written, s.LeadOff = other.Written, other.LeadOff
}

// Channel fills dst, of length Len, with one channel's samples, oldest first.
func (s *Second) Channel(dst []float32, c int) {
	at := s.next() + c
	for i := range dst {
		dst[i] = s.samples[at]
		if at += s.channels; at >= len(s.samples) {
			at = c
		}
	}
}

// A Meter measures band powers by a periodogram with a Hann taper. It serves one goroutine.
type Meter struct {
	hertzPerBin    float64
	fft            *fourier.FFT
	taper, tapered []float64
	bins           []complex128
}

// NewMeter returns a meter for windows of a length.
func NewMeter(rate float64, length int) *Meter {
	m := &Meter{
		hertzPerBin: rate / float64(length), fft: fourier.NewFFT(length),
		taper: make([]float64, length), tapered: make([]float64, length), bins: make([]complex128, length/2+1),
	}
	// A Hann window's mean square is 3/8, and each bin stands for its mirror image too.
	scale := math.Sqrt(2/(3.0/8)) / float64(length)
	for i := range m.taper {
		m.taper[i] = scale * (1 - math.Cos(2*math.Pi*float64(i)/float64(length))) / 2
	}
	return m
}

// Powers returns the power in each of Bands, in the window's unit squared. An
// electrode's offset and drift are taken out first.
func (m *Meter) Powers(window []float32) (powers [len(Bands)]float32) {
	n := float64(len(window))
	middle := (n - 1) / 2
	var mean, slope float64
	for i, v := range window {
		mean += float64(v) / n
		slope += float64(v) * (float64(i) - middle)
	}
	slope /= max(n*(n*n-1)/12, 0.5)
	for i, v := range window {
		m.tapered[i] = m.taper[i] * (float64(v) - mean - slope*(float64(i)-middle))
	}
	m.fft.Coefficients(m.bins, m.tapered)
	for b, band := range Bands {
		var power float64
		for _, bin := range m.bins[m.bin(band.Low):m.bin(band.High)] {
			power += real(bin)*real(bin) + imag(bin)*imag(bin)
		}
		if !math.IsNaN(power) {
			powers[b] = float32(min(power, math.MaxFloat32))
		}
	}
	return powers
}

func (m *Meter) bin(hertz float64) int { return min(int(math.Round(hertz/m.hertzPerBin)), len(m.bins)) }
