package features

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/kernel"
)

// spatialTaper is the share of a window that is tapered.
const spatialTaper = 0.3

// spatial gives, for each rhythm, the logarithm of the channels' covariance in
// that band, less the mean of that over the rhythms. What the bands share is
// the head, the electrodes and the gain, so the rest carries over between
// people.
type spatial struct {
	channels int
	bands    []spatialBand

	taper, centred []float32
	fft            *fourier.FFT
	padded         []float64
	spectrum       []complex128
	matrix         *symmetric
	mean           []float32
}

// A spatialBand holds each channel's Fourier coefficients in one rhythm, as real
// and imaginary parts. Their inner products are the covariance in that band.
type spatialBand struct {
	name   string
	first  int // bin
	values []float32
}

// spatialRhythms returns the rhythms that start well inside the shape's band.
func spatialRhythms(s Shape) []rhythm {
	var kept []rhythm
	for _, r := range rhythms {
		if r.high = min(r.high, s.top()); r.high > 1.2*r.low {
			kept = append(kept, r)
		}
	}
	return kept
}

func newSpatial(s Shape) *spatial {
	size := 1 << bits.Len(uint(s.Window-1))
	v := &spatial{
		channels: s.Channels,
		taper:    dsp.Tukey(s.Window, spatialTaper),
		centred:  make([]float32, s.Window),
		fft:      fourier.NewFFT(size),
		padded:   make([]float64, size),
		spectrum: make([]complex128, size/2+1),
		matrix:   newSymmetric(s.Channels),
		mean:     make([]float32, triangle(s.Channels)),
	}
	// A unitary transform keeps the coefficients as small as the samples' sum of squares.
	kernel.Rescale(v.taper, v.taper, 0, float32(1/math.Sqrt(float64(size))))
	bin := func(hz float64) int { return int(math.Ceil(hz / s.Rate * float64(size))) }
	for _, r := range spatialRhythms(s) {
		bins := max(1, bin(r.high)-bin(r.low))
		v.bands = append(v.bands, spatialBand{r.name, bin(r.low), make([]float32, 2*bins*s.Channels)})
	}
	return v
}

func (v *spatial) names(channels []string) []string {
	var names []string
	for _, band := range v.bands {
		names = append(names, pairNames(band.name+" ", channels)...)
	}
	return names
}

func (v *spatial) extract(dst, window []float32) {
	for c := range v.channels {
		v.transform(c, window[c*len(v.taper):][:len(v.taper)])
	}
	width := len(v.mean)
	clear(v.mean)
	for b, band := range v.bands {
		part := dst[b*width:][:width]
		shrink(part, v.channels, covary(part, band.values, v.channels), leastShrinkage)
		v.matrix.unpack(part)
		v.matrix.apply(math.Log)
		v.matrix.pack(part)
		kernel.Axpy(v.mean, 1/float32(len(v.bands)), part)
	}
	for b := range v.bands {
		kernel.Axpy(dst[b*width:][:width], -1, v.mean)
	}
}

// transform shares channel c's spectrum out among the bands.
func (v *spatial) transform(c int, x []float32) {
	centre(v.centred, x)
	for i, w := range v.taper {
		v.padded[i] = float64(w * v.centred[i])
	}
	v.fft.Coefficients(v.spectrum, v.padded)
	for _, band := range v.bands {
		length := len(band.values) / v.channels
		to := band.values[c*length:][:length]
		for i, z := range v.spectrum[band.first:][:length/2] {
			to[2*i], to[2*i+1] = float32(real(z)), float32(imag(z))
		}
	}
}
