package dsp

import (
	"math"

	"github.com/spindle-eeg/spindle/core/kernel"
)

const (
	// lagSeconds is how much autocorrelation a Spectrum uses. It smooths the
	// estimate over about 3 Hz.
	lagSeconds = 0.55
	maxLags    = 1024
	// spectrumTaper is the share of a window that is tapered.
	spectrumTaper = 0.15
	// spectrumFloor is added to every band as a share of the total, so that an
	// empty band does not report rounding error.
	spectrumFloor = 1e-6
)

// A Spectrum estimates the power in bands by the Blackman-Tukey method. Each
// band is a weighted sum of the autocorrelation, so windows of any length and
// bands with any edges cost the same.
//
// EEG's power falls by orders of magnitude from its lowest frequencies to its
// highest, and would leak upwards. The estimate is therefore made on the
// signal's first difference, which is far flatter, and each band is then divided
// by the difference's gain at its centre.
type Spectrum struct {
	taper   []float32
	tapered []float32 // followed by zeros
	lags    []float32
	bands   *kernel.Packed
}

// NewSpectrum returns an estimator for windows of the given length. Band i runs
// from edges[i] to edges[i+1] Hz.
func NewSpectrum(rate float64, length int, edges []float64) *Spectrum {
	used := max(2, min(int(lagSeconds*rate), length-1, maxLags))
	lags := wholeTiles(used)
	s := &Spectrum{
		taper:   Tukey(length-1, spectrumTaper),
		tapered: make([]float32, wholeTiles(length)+kernel.CorrelateTile),
		lags:    make([]float32, lags),
	}
	energy := float64(kernel.Dot(s.taper, s.taper))
	weights := make([]float32, (len(edges)-1)*lags)
	for band := range len(edges) - 1 {
		low, high := edges[band]/rate, edges[band+1]/rate
		gain := 2 * math.Sin(math.Pi*(low+high)/2)
		for lag := range used {
			w := bohman(float64(lag)/float64(used)) * bandWeight(low, high, lag)
			weights[band*lags+lag] = float32(w / (energy * gain * gain))
		}
	}
	s.bands = kernel.Pack(weights, nil, lags, len(edges)-1)
	return s
}

func wholeTiles(n int) int {
	return (n + kernel.CorrelateTile - 1) / kernel.CorrelateTile * kernel.CorrelateTile
}

// bandWeight integrates a lag's part of the spectrum between two frequencies,
// given in cycles a sample.
func bandWeight(low, high float64, lag int) float64 {
	if lag == 0 {
		return 2*(high-low) + spectrumFloor
	}
	turn := 2 * math.Pi * float64(lag)
	return 4 * (math.Sin(turn*high) - math.Sin(turn*low)) / turn
}

// bohman is a lag window whose transform is never negative, so that no power is.
func bohman(t float64) float64 { return (1-t)*math.Cos(math.Pi*t) + math.Sin(math.Pi*t)/math.Pi }

// Power writes each band's power, in the window's unit squared.
func (s *Spectrum) Power(dst, window []float32) {
	slope := s.tapered[:len(s.taper)]
	kernel.Difference(slope, window[1:], window[:len(window)-1])
	kernel.Multiply(slope, slope, s.taper)
	kernel.Autocorrelate(s.lags, s.tapered)
	s.bands.Dense(dst, s.lags, kernel.Identity)
}

// Tukey returns a flat window whose ends, which together take the given share of
// it, fall away as a cosine.
func Tukey(length int, share float64) []float32 {
	w := make([]float32, length)
	for i := range w {
		fromEnd := float64(min(i+1, length-i)) / float64(length+1)
		w[i] = float32(0.5 - 0.5*math.Cos(math.Pi*min(1, 2*fromEnd/share)))
	}
	return w
}
