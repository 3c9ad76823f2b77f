package pin

import (
	"context"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/core/monitor"
	"github.com/spindle-eeg/spindle/device/live"
)

const (
	steadyPoll = time.Second
	// blink is how long a blinking LED is lit, and then dark.
	blink = 250 * time.Millisecond
)

// A StatusLED is steady while samples arrive and there is no fault, blinks
// during a fault, and is dark before and after the session. It needs no model.
type StatusLED struct{ driver }

// NewStatusLED takes a line that is low, and lights the LED with a high level.
func NewStatusLED(name string, line Line) *StatusLED {
	return &StatusLED{driver{Tally: live.Tally{Name: name}, line: line, active: gpio.High}}
}

// Decide does nothing: the LED follows the session's health.
func (*StatusLED) Decide(*live.Decision) {}

// Serve drives the LED until ctx is done.
func (l *StatusLED) Serve(ctx context.Context, s *live.Session) {
	defer func() { l.SetProblem(l.set(false)) }()
	for {
		lit, pause := true, steadyPoll
		if status := s.Brief(); status.Health == monitor.Fault {
			lit, pause = !l.isActive, blink
		} else if status.Frames == 0 {
			lit, pause = false, blink
		}
		l.SetProblem(l.set(lit))
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}
