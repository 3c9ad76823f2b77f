package recorder

import (
	"fmt"

	"github.com/spindle-eeg/spindle/core/dataset"
)

// ratePrefix begins the annotation that states the measured sample rate, in hertz.
const ratePrefix = dataset.OwnPrefix + "rate "

// A rateNoter stores the measured rate soon after each file begins, in case
// power fails, and then seldom.
type rateNoter struct {
	measure func() float64
	due     float64 // in seconds of the run
}

// note returns the annotation that is due at a time, if there is one.
func (n *rateNoter) note(onset float64) []dataset.Event {
	if n.measure == nil || onset < n.due {
		return nil
	}
	rate := n.measure()
	if rate == 0 {
		return nil
	}
	n.due = onset + 600
	return []dataset.Event{{Onset: onset, Text: fmt.Sprintf("%s%.7g", ratePrefix, rate)}}
}
