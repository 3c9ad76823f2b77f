package dsp

import (
	"math"
	"math/bits"

	"gonum.org/v1/gonum/dsp/fourier"
)

// A Spectrum estimates power spectra by Welch's method.
type Spectrum struct {
	length int
	taper  []float64
	fft    *fourier.FFT
	padded []float64
	coeffs []complex128
}

// NewSpectrum returns an estimator for windows of the given length, which it
// covers with segments that overlap by at least half.
func NewSpectrum(length, segment int) *Spectrum {
	size := 1 << bits.Len(uint(segment-1))
	s := &Spectrum{length: length, taper: make([]float64, segment), fft: fourier.NewFFT(size),
		padded: make([]float64, size), coeffs: make([]complex128, size/2+1)}
	for i := range s.taper {
		s.taper[i] = math.Sin(math.Pi * (float64(i) + 0.5) / float64(segment))
	}
	return s
}

// Bins is the number of frequencies, evenly spaced from 0 to half the rate.
func (s *Spectrum) Bins() int { return len(s.coeffs) }

// Power writes the power in each bin.
func (s *Spectrum) Power(dst, window []float32) {
	clear(dst)
	spare := s.length - len(s.taper)
	steps := (2*spare + len(s.taper) - 1) / len(s.taper)
	scale := 4 / float64(len(s.taper)) / float64(len(s.padded)) / float64(steps+1)
	for k := range steps + 1 {
		x := window[k*spare/max(steps, 1):]
		for i, w := range s.taper {
			s.padded[i] = w * float64(x[i])
		}
		for i, c := range s.fft.Coefficients(s.coeffs, s.padded) {
			dst[i] += float32(scale * (real(c)*real(c) + imag(c)*imag(c)))
		}
	}
}
