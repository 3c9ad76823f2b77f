package pipeline

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/core/dsp"
	"github.com/spindle-eeg/spindle/core/features"
)

// Limits on a Spec, which bound the memory that a model file can ask for.
const (
	maxRate     = 1e6
	maxChannels = 1024
	// maxValues bounds a window's samples over all channels, and the hop.
	maxValues = 1 << 22
	// maxHistory bounds the samples that are kept for markers that come late.
	maxHistory = 1 << 25

	minRate  = 0.01
	maxMains = 8
	// Below this share of the rate, a filter's poles are too close to 1 to place.
	minCutoff = 1e-7
)

// The references that are not a channel's name.
const (
	NoReference      = "none"
	AverageReference = "average"
)

// DefaultWindowSeconds is the length of a window that slides, unless one is given.
const DefaultWindowSeconds = 2

const (
	notchWidth = 2 // Hz
	edgeOrder  = 4
	// A high-pass below driftEdge only removes drift, and a low order settles sooner.
	// One above it must hold back the far stronger slow rhythms and eye movements.
	driftEdge  = 4 // Hz
	driftOrder = 2
)

// A Spec describes the path from samples to features.
type Spec struct {
	// Rate is in frames a second. It may be 0, for unknown, only if nothing
	// needs it: no filter, and features other than EEG.
	Rate float64 `json:"rate"`
	// Channels is the number of channels.
	Channels int `json:"channels"`
	// Names names them, or is nil.
	Names []string `json:"names,omitempty"`
	// Band is empty, or the pass band's two edges in Hz. An edge of 0 is open.
	Band []float64 `json:"band,omitempty"`
	// Mains lists the frequencies to notch.
	Mains []float64 `json:"mains,omitempty"`
	// Reference is what to subtract from each channel: "" or NoReference,
	// AverageReference, or the name of any channel of the input.
	Reference string `json:"reference,omitempty"`
	// Window is a window's length, and Hop the step between two, in frames.
	Window int `json:"window"`
	Hop    int `json:"hop"`
	// Epoch is nil if windows slide along the signal. Otherwise they are laid
	// from each marker, a hop apart, for as long as they fit in the epoch.
	Epoch *dataset.Epoch `json:"epoch,omitempty"`
	// Features is the kind of features taken from each window.
	Features features.Kind `json:"features"`
	// Flicker lists the frequencies of an SSVEP task, in Hz.
	Flicker []float64 `json:"flicker,omitempty"`
	// Context is the number of earlier windows that a window's features take in.
	Context int `json:"context,omitempty"`
	// Learnt holds the weights that the features learnt in training, if any.
	Learnt []float32 `json:"-"`
}

// WithDefaults fills the fields that are zero or nil to suit a signal. To ask
// for no filter, set Band and Mains to empty slices that are not nil.
//
// precut is 0 for a continuous signal. For windows that someone else has cut it
// is their length. Those are too short for a filter to settle in, so by default
// they get none.
func (s Spec) WithDefaults(in dataset.Layout, precut int) Spec {
	if s.Rate == 0 {
		s.Rate = in.Rate
	}
	if s.Names == nil && s.Channels == 0 {
		s.Names, s.Channels = slices.Clone(in.Names), in.Channels
	}
	if s.Channels == 0 {
		s.Channels = len(s.Names)
	}
	if s.Features == "" {
		s.Features = features.EEG
	}
	if precut > 0 {
		return s.withPrecutDefaults(in.Rate, precut)
	}
	if s.Band == nil {
		s.Band = s.defaultBand()
	}
	if s.Mains == nil {
		s.Mains = slices.DeleteFunc([]float64{50, 60}, func(hz float64) bool { return !notchFits(hz, s.Rate) || s.flickersAt(hz) })
	}
	if s.Window == 0 && s.Epoch != nil {
		s.Window = s.epochFrames()
	}
	if s.Window == 0 {
		s.Window = max(features.MinWindow, int(math.Round(DefaultWindowSeconds*s.Rate)))
	}
	if s.Hop == 0 {
		s.Hop = max(1, s.Window/2)
	}
	return s
}

func (s Spec) withPrecutDefaults(rate float64, length int) Spec {
	if s.Window == 0 {
		s.Window = length
		if needsResampling(rate, s.Rate) {
			s.Window = int(float64(length) * s.Rate / rate)
		}
	}
	if s.Hop == 0 {
		s.Hop = s.Window
	}
	return s
}

// defaultBand keeps all that the features can use. Covariance does not tell
// frequencies apart, so it gets the mu and beta rhythms alone.
func (s Spec) defaultBand() []float64 {
	const aboveFlicker = 1.25
	low, high := 0.3, 80.0
	if s.Features == features.Covariance {
		low, high = 8, 30
	}
	for _, hz := range s.Flicker {
		high = max(high, aboveFlicker*hz)
	}
	if high >= 0.45*s.Rate {
		high = 0
	}
	if low >= 0.25*s.Rate {
		low = 0
	}
	return []float64{low, high}
}

// flickersAt reports whether a notch would remove a flicker.
func (s Spec) flickersAt(notch float64) bool {
	return slices.ContainsFunc(s.Flicker, func(hz float64) bool { return math.Abs(hz-notch) <= notchWidth/2 })
}

func notchFits(hz, rate float64) bool { return hz > notchWidth && hz+notchWidth/2 < rate/2 }

// Validate reports the first thing wrong with the spec.
func (s Spec) Validate() error {
	switch {
	case s.Rate != 0 && !(s.Rate >= minRate && s.Rate <= maxRate):
		return fmt.Errorf("a rate of %g Hz is outside %g to %.0f", s.Rate, minRate, maxRate)
	case s.Channels < 1 || s.Channels > maxChannels:
		return fmt.Errorf("%d channels is outside 1 to %d", s.Channels, maxChannels)
	case s.Names != nil && len(s.Names) != s.Channels:
		return fmt.Errorf("%d channels have %d names", s.Channels, len(s.Names))
	case s.Window < 1 || s.Window > maxValues/s.Channels:
		return fmt.Errorf("a window of %d samples is outside 1 to %d", s.Window, maxValues/s.Channels)
	case s.Hop < 1 || s.Hop > maxValues:
		return fmt.Errorf("a hop of %d samples is outside 1 to %d", s.Hop, maxValues)
	case s.Channels == 1 && s.isOwnReference():
		return fmt.Errorf("the reference %q would leave nothing of the only channel", s.Reference)
	}
	if err := cmp.Or(s.validateEpoch(), s.validateFilters()); err != nil {
		return err
	}
	return s.Features.Validate(s.Shape())
}

func (s Spec) validateEpoch() error {
	switch e := s.Epoch; {
	case e == nil:
	case s.Rate == 0:
		return errors.New("an epoch needs a sample rate")
	case !(e.Start < e.End && (math.Abs(e.Start)+math.Abs(e.End))*s.Rate <= maxValues):
		return fmt.Errorf("an epoch from %g to %g s is empty or too long", e.Start, e.End)
	case s.epochFrames() < s.Window:
		return fmt.Errorf("an epoch of %d samples is shorter than a window of %d", s.epochFrames(), s.Window)
	case float64(s.Channels)*s.lookBack()*s.Rate > maxHistory:
		return fmt.Errorf("an epoch that starts %g s from its marker needs too much of the past", e.Start)
	}
	return nil
}

func (s Spec) epochFrames() int { return int(math.Round((s.Epoch.End - s.Epoch.Start) * s.Rate)) }

// Locked reports whether the spec cuts one window for each marker.
func (s Spec) Locked() bool { return s.Epoch != nil && s.epochFrames() < s.Window+s.Hop }

// For returns the spec that cuts a labelled recording: where that has trials, a
// spec that slides lays its windows from their markers. One with a context
// does not, since the windows before each must be those that it has live.
func (s Spec) For(r *dataset.Recording) Spec {
	laid := s
	laid.Epoch = &r.Epoch
	if s.Epoch != nil || s.Context > 0 || laid.validateEpoch() != nil {
		return s
	}
	return laid
}

// Needs names what the spec uses beyond the first model format.
func (s Spec) Needs() []string {
	var needs []string
	if s.Epoch != nil {
		needs = append(needs, "epoch")
	}
	if s.Context != 0 {
		needs = append(needs, "context")
	}
	if s.Flicker != nil {
		needs = append(needs, "flicker")
	}
	kinds := s.Features.Split()
	for _, kind := range kinds {
		first := slices.Contains([]features.Kind{features.Raw, features.EEG, features.Spatial, features.Covariance}, kind)
		if (!first || len(kinds) > 1) && kind.Check() == nil {
			needs = append(needs, "features:"+string(kind))
		}
	}
	return needs
}

func (s Spec) validateFilters() error {
	low, high := s.edges()
	switch {
	case len(s.Band) != 0 && len(s.Band) != 2:
		return fmt.Errorf("a band has two edges, not %d", len(s.Band))
	case len(s.Mains) > maxMains:
		return fmt.Errorf("%d notches are more than %d", len(s.Mains), maxMains)
	case s.Rate == 0 && (low != 0 || high != 0 || len(s.Mains) > 0):
		return errors.New("filtering needs a sample rate")
	case high != 0 && low >= high:
		return fmt.Errorf("the band %g to %g Hz must run from low to high", low, high)
	}
	for _, edge := range s.Band {
		if edge != 0 && !(edge >= minCutoff*s.Rate && edge < s.Rate/2) {
			return fmt.Errorf("the band's edge at %g Hz must be above 0 and below %g Hz, half the rate", edge, s.Rate/2)
		}
	}
	for _, hz := range s.Mains {
		if !notchFits(hz, s.Rate) {
			return fmt.Errorf("mains at %g Hz cannot be notched at a rate of %g Hz", hz, s.Rate)
		}
	}
	return nil
}

// Width is the number of features that a window of a valid spec gives.
func (s Spec) Width() int { return s.Features.Width(s.Shape()) }

// NewExtractor returns an extractor for the spec's filtered windows.
func (s Spec) NewExtractor() (*features.Extractor, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	return features.NewExtractor(s.Features, s.Shape(), s.Learnt)
}

// ValidateLearnt checks that a valid spec has the weights that its features need.
// Only a spec that is still being trained may lack them.
func (s Spec) ValidateLearnt() error { return s.Features.ValidateLearnt(s.Shape(), s.Learnt) }

// Shape describes the spec's filtered windows.
func (s Spec) Shape() features.Shape {
	_, high := s.edges()
	return features.Shape{Rate: s.Rate, Channels: s.Channels, Window: s.Window, Top: high, Flicker: s.Flicker, Context: s.Context}
}

func (s Spec) edges() (low, high float64) {
	if len(s.Band) != 2 {
		return 0, 0
	}
	return s.Band[0], s.Band[1]
}

func (s Spec) referenced() bool {
	return s.Reference != "" && !strings.EqualFold(s.Reference, NoReference)
}

// isOwnReference reports whether a lone channel would be subtracted from itself.
func (s Spec) isOwnReference() bool {
	return s.averaged() || s.referenced() && len(s.Names) == 1 && dataset.SameChannel(s.Names[0], s.Reference)
}

func (s Spec) averaged() bool { return strings.EqualFold(s.Reference, AverageReference) }

// sections designs the filter. The high-pass comes first, so that the others
// never see an electrode's offset.
func (s Spec) sections() []dsp.Section {
	var sections []dsp.Section
	low, high := s.edges()
	if low >= driftEdge {
		sections = dsp.HighPass(edgeOrder, low, s.Rate)
	} else if low > 0 {
		sections = dsp.HighPass(driftOrder, low, s.Rate)
	}
	if high > 0 {
		sections = append(sections, dsp.LowPass(edgeOrder, high, s.Rate)...)
	}
	for _, hz := range s.Mains {
		sections = append(sections, dsp.Notch(hz, notchWidth, s.Rate))
	}
	return sections
}
