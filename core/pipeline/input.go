package pipeline

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/spindle-eeg/spindle/core/dataset"
)

const (
	// Rates this close are one rate, as rounded in a header or measured by
	// another clock. The difference moves 10 Hz by 0.01 Hz.
	rateTolerance = 1e-3
	// rateShortfall is how far a rate may fall below what the features need, so
	// that 250 Hz serves for 256.
	rateShortfall = 0.05
	// maxRateRatio bounds the resampler's memory and work.
	maxRateRatio = 512
)

func needsResampling(from, to float64) bool {
	return from != 0 && to != 0 && math.Abs(from-to) > rateTolerance*to
}

// checkRate refuses a rate from which the spec's signal cannot be rebuilt.
func (s Spec) checkRate(rate float64) error {
	if !(rate >= 0) {
		return fmt.Errorf("the input's rate of %g Hz is not positive", rate)
	}
	if !needsResampling(rate, s.Rate) {
		return nil
	}
	if rate > maxRateRatio*s.Rate || s.Rate > maxRateRatio*rate {
		return fmt.Errorf("the input's rate of %g Hz is too far from the model's %g Hz to resample", rate, s.Rate)
	}
	shape := s.shape()
	enough := func() bool { return rate >= (1-rateShortfall)*s.Features.LeastRate(shape) }
	if enough() {
		return nil
	}
	err := fmt.Errorf("the input's rate of %g Hz lacks frequencies that the model uses at its %g Hz", rate, s.Rate)
	low, _ := s.edges()
	for shape.Top = math.Floor(rate / 2); shape.Top >= max(1, 2*low); shape.Top = math.Floor(0.98 * shape.Top) {
		if enough() {
			return fmt.Errorf("%w; train it again with --band %g,%g for one that takes both rates", err, low, shape.Top)
		}
	}
	return err
}

// pick returns the input's index for each of the spec's channels, followed by
// the reference channel's if it is not one of them. It also returns where in
// that list the reference channel is, or -1.
func (s Spec) pick(in dataset.Layout) (picks []int, reference int, err error) {
	if picks, err = s.pickChannels(in); err != nil || !s.referenced() || s.averaged() {
		return picks, -1, err
	}
	if own, err := MatchChannels([]string{s.Reference}, s.Names); err == nil {
		return picks, own[0], nil
	}
	labels := in.Names
	if labels == nil {
		labels = numbered(in.Channels)
	}
	other, err := MatchChannels([]string{s.Reference}, labels)
	if err != nil {
		return nil, -1, fmt.Errorf("the reference is not none, average or a channel: %w", err)
	}
	if i := slices.Index(picks, other[0]); i >= 0 {
		return picks, i, nil
	}
	return append(picks, other[0]), len(picks), nil
}

func (s Spec) pickChannels(in dataset.Layout) ([]int, error) {
	if s.Names != nil && in.Names != nil {
		picks, err := MatchChannels(s.Names, in.Names)
		// Labels that only count the channels say no more than no labels do.
		if err == nil || in.Channels != s.Channels || !onlyNumbered(s.Names) && !onlyNumbered(in.Names) {
			if err != nil {
				err = fmt.Errorf("the model needs %s and the input has %d: %w", channelCount(s.Channels), in.Channels, err)
			}
			return picks, err
		}
	}
	if in.Channels != s.Channels {
		return nil, fmt.Errorf("the model needs %s and the input has %d", channelCount(s.Channels), in.Channels)
	}
	picks := make([]int, s.Channels)
	for c := range picks {
		picks[c] = c
	}
	return picks, nil
}

func channelCount(n int) string {
	if n == 1 {
		return "1 channel"
	}
	return strconv.Itoa(n) + " channels"
}

func numbered(channels int) []string {
	labels := make([]string, channels)
	for c := range labels {
		labels[c] = strconv.Itoa(c + 1)
	}
	return labels
}

// onlyNumbered reports whether labels count up from 0 or 1.
func onlyNumbered(labels []string) bool {
	first, err := strconv.Atoi(canonical(labels[0]))
	if err != nil || first > 1 {
		return false
	}
	for c, label := range labels {
		if canonical(label) != strconv.Itoa(first+c) {
			return false
		}
	}
	return true
}
