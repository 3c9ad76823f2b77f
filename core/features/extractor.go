package features

import (
	"fmt"
	"strconv"
)

// A Kind names a set of features.
type Kind string

// The kinds of features.
const (
	// Raw is the samples themselves.
	Raw Kind = "raw"
	// EEG is each channel's spectrum and waveform, summarised.
	EEG Kind = "eeg"
	// Spatial is the channels' covariance in each rhythm, relative to the other
	// rhythms. Of all the kinds it varies least from one person to the next.
	Spatial Kind = "spatial"
	// Covariance is the channels' covariance matrix, which a Transform maps to
	// the tangent space at the training windows' mean.
	Covariance Kind = "covariance"
)

const (
	// MinWindow is the fewest samples that any kind but Raw describes.
	MinWindow = 16
	// maxCovarianceChannels bounds Covariance and Spatial, whose cost is cubic in them.
	maxCovarianceChannels = 256
)

// A Shape describes the windows that an Extractor is given.
type Shape struct {
	// Rate is in samples a second. Only EEG and Spatial need it.
	Rate float64
	// Channels and Window are the number of channels and of samples in each.
	Channels, Window int
	// Top is the highest frequency to describe, or 0 for all that the rate allows.
	Top float64
}

// usableShare of the rate is what a resampler passes unchanged.
const usableShare = 0.46

func (s Shape) top() float64 {
	if s.Top > 0 {
		return min(s.Top, usableShare*s.Rate)
	}
	return usableShare * s.Rate
}

// Validate reports whether the kind exists and can describe such windows.
func (k Kind) Validate(s Shape) error {
	switch {
	case k != Raw && k != EEG && k != Spatial && k != Covariance:
		return fmt.Errorf("unknown features %q: choose eeg, spatial, covariance or raw", k)
	case s.Channels < 1 || s.Window < 1:
		return fmt.Errorf("a window of %d channels by %d samples is empty", s.Channels, s.Window)
	case k != Raw && s.Window < MinWindow:
		return fmt.Errorf("%s features need a window of at least %d samples, not %d", k, MinWindow, s.Window)
	case (k == EEG || k == Spatial) && !(s.Rate > 0):
		return fmt.Errorf("%s features need a sample rate", k)
	case (k == Covariance || k == Spatial) && s.Channels > maxCovarianceChannels:
		return fmt.Errorf("%s features take at most %d channels, not %d", k, maxCovarianceChannels, s.Channels)
	case k == Spatial && len(spatialRhythms(s)) < 2:
		return fmt.Errorf("%s features compare rhythms, and a band that ends at %g Hz has too few", k, s.top())
	}
	return nil
}

// Width is the number of features in a row, for a shape that is valid.
func (k Kind) Width(s Shape) int {
	switch k {
	case EEG:
		return eegWidth(s)
	case Spatial:
		return len(spatialRhythms(s)) * triangle(s.Channels)
	case Covariance:
		return triangle(s.Channels)
	default:
		return s.Channels * s.Window
	}
}

// LeastRate is the lowest rate of a recording that, once resampled, holds all the
// frequencies that the features depend on.
func (k Kind) LeastRate(s Shape) float64 {
	switch k {
	case EEG:
		// The autoregressive model sees the whole spectrum, even where it is faint.
		return planEEG(s).rate
	case Spatial:
		return min(s.top(), rhythms[len(rhythms)-1].high) / usableShare
	default:
		return s.top() / usableShare
	}
}

// An Extractor computes one kind of features.
type Extractor struct {
	shape Shape
	width int
	set   featureSet
}

type featureSet interface {
	extract(dst, window []float32)
	names(channels []string) []string
}

// NewExtractor returns an extractor for windows of the given shape.
func NewExtractor(kind Kind, shape Shape) (*Extractor, error) {
	if err := kind.Validate(shape); err != nil {
		return nil, err
	}
	e := &Extractor{shape: shape, width: kind.Width(shape)}
	switch kind {
	case EEG:
		e.set = newEEG(shape)
	case Spatial:
		e.set = newSpatial(shape)
	case Covariance:
		e.set = newCovariance(shape)
	default:
		e.set = raw{shape.Window}
	}
	return e, nil
}

// Width is the number of features in a row.
func (e *Extractor) Width() int { return e.width }

// Names names each feature after the channels, which are numbered if nil.
func (e *Extractor) Names(channels []string) []string {
	if channels == nil {
		for c := range e.shape.Channels {
			channels = append(channels, "ch"+strconv.Itoa(c+1))
		}
	}
	return e.set.names(channels)
}

// Extract writes one window's features. They are finite if no sample's
// magnitude exceeds MaxSample.
func (e *Extractor) Extract(dst, window []float32) {
	if len(dst) != e.width || len(window) != e.shape.Channels*e.shape.Window {
		panic("features: wrong length")
	}
	e.set.extract(dst, window)
}

// MaxSample is the largest magnitude that a sample may have: a megavolt.
const MaxSample = 1e12

type raw struct{ length int }

func (raw) extract(dst, window []float32) { copy(dst, window) }

func (r raw) names(channels []string) []string {
	var names []string
	for _, channel := range channels {
		for i := range r.length {
			names = append(names, channel+" sample "+strconv.Itoa(i))
		}
	}
	return names
}
