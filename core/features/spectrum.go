package features

import (
	"math"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// cospectra gives the channels' covariance in each of some bands, as the inner
// products of their Fourier coefficients.
type cospectra struct {
	*spectrum
	bands                 []binRange
	centred, coefficients []float32
	covariance            *gram
}

func newCospectra(s Shape, bands rhythms, size int, taper float64) *cospectra {
	c := &cospectra{bands: bands.bins(s.Rate, size)}
	c.spectrum = newSpectrum(s, taper, size, span(c.bands))
	c.centred, c.coefficients = make([]float32, s.Channels*s.Window), make([]float32, s.Channels*c.values())
	c.covariance = newGram(s.Channels)
	return c
}

// coefficientsOf returns a row for each channel.
func (c *cospectra) coefficientsOf(window []float32) kernel.Matrix {
	coefficients := kernel.View(c.coefficients, c.values())
	centreEach(c.centred, window, c.length)
	c.transform(coefficients, c.centred)
	return coefficients
}

func (c *cospectra) measure(dst, window []float32) {
	coefficients := c.coefficientsOf(window)
	channels := coefficients.Rows()
	for _, band := range c.bands {
		part := dst[:triangle(channels)]
		shrink(part, channels, c.covariance.of(part, coefficients.Columns(c.columns(band))), leastShrinkage)
		dst = dst[len(part):]
	}
}

// A binRange is the Fourier bins from first up to end.
type binRange struct{ first, end int }

// binsOf returns the bins of a band, of which there is at least one.
func binsOf(low, high, rate float64, size int) binRange {
	bin := func(hz float64) int { return int(math.Ceil(hz / rate * float64(size))) }
	return binRange{bin(low), max(bin(low)+1, bin(high))}
}

// span returns the least range that holds some others.
func span(ranges []binRange) binRange {
	all := ranges[0]
	for _, r := range ranges {
		all = binRange{min(all.first, r.first), max(all.end, r.end)}
	}
	return all
}

// A spectrum gives the Fourier coefficients of a window's channels, as real and
// imaginary parts. It has either a bank or a transform for one at a time.
type spectrum struct {
	binRange
	length  int
	bank    *dsp.FourierBank
	fourier *dsp.Fourier
}

func newSpectrum(s Shape, taper float64, size int, bins binRange) *spectrum {
	// A bank needs channels to fill its vectors, and tables that stay in the cache.
	const leastChannels, mostSamples = 6, 2048
	p, weights := &spectrum{binRange: bins, length: s.Window}, dsp.Tukey(s.Window, taper)
	if s.Channels >= leastChannels && size <= mostSamples {
		p.bank = dsp.NewFourierBank(weights, size, bins.first, bins.end, s.Channels)
	} else {
		p.fourier = dsp.NewFourier(weights, size, bins.first, bins.end)
	}
	return p
}

func (r binRange) values() int { return 2 * (r.end - r.first) }

// columns returns where some of the bins are among the values.
func (r binRange) columns(part binRange) (from, to int) {
	return 2 * (part.first - r.first), 2 * (part.end - r.first)
}

// transform writes a row for each channel.
func (s *spectrum) transform(dst kernel.Matrix, window []float32) {
	channels := kernel.View(window, s.length)
	if s.bank == nil {
		for c := range dst.Rows() {
			s.fourier.Transform(dst.Row(c), channels.Row(c))
		}
		return
	}
	for first := 0; first < dst.Rows(); first += dsp.BankWindows {
		n := min(dsp.BankWindows, dst.Rows()-first)
		for i := range n {
			s.bank.Load(i, channels.Row(first+i))
		}
		dst.Slice(first, first+n).Copy(s.bank.Transform(n).T())
	}
}
