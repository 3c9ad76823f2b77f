package decisions

import (
	"errors"

	"github.com/spindle-eeg/spindle/core/model"
)

// Flags are the command-line flags that shape a decision's state.
type Flags struct {
	Smooth     int     `default:"4" placeholder:"N" help:"Average about N windows for the state; 1 turns that off."`
	Confidence float64 `default:"0.6" placeholder:"P" help:"The state is unknown until a class's averaged probability reaches P."`
}

// Validate checks the flags' ranges.
func (f Flags) Validate() error {
	if f.Smooth < 1 {
		return errors.New("--smooth must be 1 or more")
	}
	if !(f.Confidence > 0 && f.Confidence <= 1) {
		return errors.New("--confidence must be above 0 and at most 1")
	}
	return nil
}

// Smoothing returns what the flags ask for.
func (f Flags) Smoothing() model.Smoothing {
	return model.Smoothing{Windows: f.Smooth, Confidence: f.Confidence}
}
