package features

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/kernel"
)

// A Kind names a set of features, or several side by side, joined by "+".
type Kind string

// The kinds of features.
const (
	// Raw is the samples themselves.
	Raw Kind = "raw"
	// EEG is each channel's spectrum and waveform, summarised.
	EEG Kind = "eeg"
	// Bands is each channel's power in eight bands, absolute and relative.
	Bands Kind = "bands"
	// Pooled is Bands summarised over the channels, for what may happen on any of them.
	Pooled Kind = "pooled"
	// Spatial is the channels' covariance in each rhythm, relative to the other
	// rhythms. Of all the kinds it varies least from one person to the next.
	Spatial Kind = "spatial"
	// Covariance is the channels' covariance matrix, in the tangent space at the
	// training windows' mean.
	Covariance Kind = "covariance"
	// FilterBank is Covariance in each of five bands.
	FilterBank Kind = "filter-bank"
	// Motor is Covariance from 8 to 30 Hz, whatever the signal's band.
	Motor Kind = "motor"
	// Waveform is the signal below 20 Hz, with the window's own noise suppressed.
	Waveform Kind = "waveform"
	// Slow is Waveform below 4 Hz.
	Slow Kind = "slow"
	// XDawn is the covariance of spatial components of Waveform with the classes'
	// mean responses, in the tangent space.
	XDawn Kind = "xdawn"
	// CCA is the filter-bank canonical correlation with each flicker frequency.
	CCA Kind = "cca"
	// SSVEP is CCA after learnt spatial filters.
	SSVEP Kind = "ssvep"
	// Phase is the response at each flicker's harmonics, with its phase, which
	// tells more where every trial starts its flicker alike.
	Phase Kind = "phase"
)

// A definition is all that is particular to one kind.
type definition struct {
	kind Kind
	// check refuses a shape that the kind cannot describe. It may be nil.
	check func(Shape) error
	// width and names describe the features.
	width func(Shape) int
	names func(s Shape, channels []string) []string
	// top is the highest frequency that they depend on.
	top        func(Shape) float64
	newMeasure func(*input) measure
	// learner is nil if the measurements are the features.
	learner *learner
	scaling scaling
}

// A learner takes measurements to features, by weights that it fits to training rows.
type learner struct {
	// supervised is set if it looks at their classes.
	supervised bool
	// spatial is set if the weights are spatial filters, which may as well come before the measure.
	spatial           bool
	measured, weights func(Shape) int
	fit               func(Shape, Rows, eigenSolver) []float32
	newProject        func(s Shape, weights []float32) func(dst, measured []float32)
}

var definitions = []*definition{&eegKind, &bandsKind, &pooledKind, &spatialKind, &covarianceKind, &filterBankKind, &motorKind,
	&waveformKind, &slowKind, &xdawnKind, &ccaKind, &ssvepKind, &phaseKind, &rawKind}

// Kinds lists the single kinds.
func Kinds() []Kind {
	var kinds []Kind
	for _, d := range definitions {
		kinds = append(kinds, d.kind)
	}
	return kinds
}

// definition returns that of a single kind, or nil.
func (k Kind) definition() *definition {
	for _, d := range definitions {
		if d.kind == k {
			return d
		}
	}
	return nil
}

// Join returns the kind that has others side by side.
func Join(kinds ...Kind) Kind {
	var names []string
	for _, kind := range kinds {
		names = append(names, string(kind))
	}
	return Kind(strings.Join(names, "+"))
}

// Split is the inverse of Join.
func (k Kind) Split() []Kind {
	var kinds []Kind
	for name := range strings.SplitSeq(string(k), "+") {
		kinds = append(kinds, Kind(name))
	}
	return kinds
}

// Check reports whether the kind exists.
func (k Kind) Check() error {
	kinds := k.Split()
	for i, kind := range kinds {
		if kind.definition() == nil {
			return fmt.Errorf("unknown features %q: choose from %s, or join several with +", kind, strings.ReplaceAll(string(Join(Kinds()...)), "+", ", "))
		}
		if slices.Contains(kinds[:i], kind) {
			return fmt.Errorf("%s features are named twice", kind)
		}
	}
	return nil
}

// Validate reports whether the kind exists and can describe such windows.
func (k Kind) Validate(s Shape) error {
	if err := k.Check(); err != nil {
		return err
	}
	if err := s.validate(); err != nil {
		return err
	}
	for _, kind := range k.Split() {
		if kind != Raw && s.Window < MinWindow {
			return fmt.Errorf("%s features need a window of at least %d samples, not %d", kind, MinWindow, s.Window)
		}
		if check := kind.definition().check; check != nil {
			if err := check(s); err != nil {
				return fmt.Errorf("%s features %w", kind, err)
			}
		}
		if s.Context > maxContextValues/kind.definition().measured(s) {
			return fmt.Errorf("%s features are too many to keep for a context of %d windows", kind, s.Context)
		}
	}
	return nil
}

// Width is the number of features in a row, for a shape that is valid.
func (k Kind) Width(s Shape) (width int) {
	for _, kind := range k.Split() {
		width += s.copies() * kind.definition().width(s)
	}
	return width
}

// Measured is the number of values that the kinds' Measurer gives.
func (k Kind) Measured(s Shape) (count int) {
	for _, kind := range k.Split() {
		count += s.copies() * kind.definition().measured(s)
	}
	return count
}

func (d *definition) measured(s Shape) int {
	if d.learner != nil {
		return d.learner.measured(s)
	}
	return d.width(s)
}

// LeastRate is the lowest rate of a recording that, once resampled, holds all the
// frequencies that the features depend on.
func (k Kind) LeastRate(s Shape) (rate float64) {
	for _, kind := range k.Split() {
		rate = max(rate, kind.definition().top(s)/usableShare)
	}
	return rate
}

// Supervised reports whether a single kind learns from the classes.
func (k Kind) Supervised() bool {
	l := k.definition().learner
	return l != nil && l.supervised
}

// Learn fits a single kind's weights to rows of its measurements. It returns nil
// if the kind has none.
func (k Kind) Learn(s Shape, rows Rows) []float32 {
	if l := k.definition().learner; l != nil {
		return l.fit(s, rows, eigenLAPACK)
	}
	return nil
}

// Weights is the number of weights that the kinds learn, for a shape that is valid.
func (k Kind) Weights(s Shape) (count int) {
	for _, kind := range k.Split() {
		if l := kind.definition().learner; l != nil {
			count += l.weights(s)
		}
	}
	return count
}

// ValidateLearnt checks the weights of all the kinds, one after another.
func (k Kind) ValidateLearnt(s Shape, learnt []float32) error {
	if len(learnt) != k.Weights(s) || !finite(learnt) {
		return fmt.Errorf("%s features need %d finite weights that were learnt in training, and there are %d", k, k.Weights(s), len(learnt))
	}
	return nil
}

func finite(values []float32) bool { return kernel.FirstNonFinite(values) < 0 }
