package recorder

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
)

// ClockPrefix begins the annotation that gives the time, in RFC 3339, after the computer's clock was set.
const ClockPrefix = dataset.OwnPrefix + "clock "

// mostRateError is more than any oscillator's. A rate that is further out is a replay's, at another speed.
const mostRateError = 0.05

// A Clock gives the time of day of a recording's seconds, which count samples.
type Clock struct {
	// anchor is the time at the given seconds, or zero if it is unknown.
	anchor  time.Time
	seconds float64
	// pace is the true length of one of those seconds.
	pace float64
}

// ReadClock corrects a recording's start by the last setting of the clock, and
// the last measured rate, that its annotations hold.
func ReadClock(signal *device.Signal) Clock {
	c := Clock{anchor: signal.Info.Start, pace: 1}
	for _, e := range signal.Events {
		if text, found := strings.CutPrefix(e.Text, ratePrefix); found {
			if rate, _ := strconv.ParseFloat(text, 64); math.Abs(rate/signal.Info.Rate-1) < mostRateError {
				c.pace = signal.Info.Rate / rate
			}
		} else if text, found := strings.CutPrefix(e.Text, ClockPrefix); found {
			if at, err := time.Parse(time.RFC3339, text); err == nil {
				c.anchor, c.seconds = at, e.Onset
			}
		}
	}
	return c
}

// At returns the time to a millisecond, or the zero time if it is unknown.
func (c Clock) At(seconds float64) time.Time {
	if c.anchor.IsZero() {
		return time.Time{}
	}
	return c.anchor.Add(time.Duration((seconds - c.seconds) * c.pace * float64(time.Second))).Round(time.Millisecond)
}
