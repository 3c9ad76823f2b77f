package decisions

import (
	"github.com/spindle-eeg/spindle/boards/config"
	"github.com/spindle-eeg/spindle/core/model"
)

// Flags are the command-line flags that shape a decision's state.
type Flags struct {
	Smooth     *int     `placeholder:"N" help:"Average about N windows for the state; 1 turns that off. By default, as stored in the model."`
	Confidence *float64 `placeholder:"P" help:"The state is unknown until a class's averaged probability reaches P. By default, as stored in the model."`
	Alarm      []string `sep:"none" placeholder:"CLASS=P[,LEAST[,HOLD]]" help:"Make a class the state once its averaged probability has reached P for LEAST, and until HOLD after, as in seizure=0.3,4s,10s. It replaces the model's alarms; none removes them."`
}

// Given reports whether any of the flags was.
func (f Flags) Given() bool { return f.Smooth != nil || f.Confidence != nil || len(f.Alarm) > 0 }

// Validate checks the flags' ranges.
func (f Flags) Validate() error {
	_, err := config.Smoothing(f.Smooth, f.Confidence, f.Alarm)
	return err
}

// Smoothing returns what the flags ask for.
func (f Flags) Smoothing() model.Smoothing {
	s, _ := config.Smoothing(f.Smooth, f.Confidence, f.Alarm) // Validate reports the error
	return s
}
