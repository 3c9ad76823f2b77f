package pipeline

import (
	"fmt"
	"math"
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
	shape := s.Shape()
	enough := func() bool { return rate >= (1-rateShortfall)*s.Features.LeastRate(shape) }
	if enough() {
		return nil
	}
	err := fmt.Errorf("the input's rate of %g Hz lacks frequencies that the model uses at its %g Hz", rate, s.Rate)
	low, _ := s.edges()
	for shape.Top = math.Floor(rate / 2); shape.Top >= max(1, 2*low); shape.Top = math.Floor(0.98 * shape.Top) {
		if enough() {
			return fmt.Errorf("%w; train it again with Options.Band %g,%g for one that takes both rates", err, low, shape.Top)
		}
	}
	return err
}
