package outputs

import (
	"context"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/cmd/spindle/internal/live"
)

// A sensor that falls silent makes no decision to say so.
const pinPoll = 100 * time.Millisecond

// A Pin is a GPIO pin that is active while the session is in one state.
type Pin struct {
	live.Tally
	pin     Line
	state   string
	active  gpio.Level
	decided chan struct{}
}

// A Line is a GPIO line that can be driven.
type Line interface{ Out(gpio.Level) error }

// NewPin takes a line that is inactive.
func NewPin(name string, pin Line, state string, active gpio.Level) *Pin {
	return &Pin{live.Tally{Name: name}, pin, state, active, make(chan struct{}, 1)}
}

// Decide wakes Serve.
func (p *Pin) Decide(*live.Decision) {
	select {
	case p.decided <- struct{}{}:
	default:
	}
}

// Serve makes the pin follow the state, and leaves it inactive.
func (p *Pin) Serve(ctx context.Context, s *live.Session) {
	ticker := time.NewTicker(pinPoll)
	defer ticker.Stop()
	defer func() { p.SetProblem(p.pin.Out(!p.active)) }()
	for level := !p.active; ; {
		select {
		case <-p.decided:
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		wanted := !p.active
		if s.State() == p.state {
			wanted = p.active
		}
		if wanted != level {
			err := p.pin.Out(wanted)
			if p.SetProblem(err); err == nil {
				level = wanted
			}
		}
	}
}
