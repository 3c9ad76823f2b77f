package live

import (
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/ready"
)

// A contact has stopped bouncing after this long.
const settle = 20 * time.Millisecond

// A Button is a pulled-up GPIO line that a press connects to ground.
type Button interface {
	// Take yields the falling edges, as a ready.Queue does.
	Take(timeout time.Duration) ([]ready.Event, error)
	Read() (gpio.Level, error)
}

// MarkPresses sets a marker for each press, until the session ends.
func (s *Session) MarkPresses(button Button, text string) {
	for s.life.Err() == nil {
		if err := s.markPress(button, text); err != nil {
			s.Notef("the button for %q has stopped working: %v", text, err)
			return
		}
	}
}

// markPress believes the level rather than the edges, since a contact bounces
// when it opens too.
func (s *Session) markPress(button Button, text string) error {
	if edges, err := button.Take(upkeepPeriod); len(edges) == 0 {
		return err
	}
	for held := false; s.life.Err() == nil; held = true {
		time.Sleep(settle)
		if level, err := button.Read(); err != nil || level == gpio.High {
			return err
		}
		if !held {
			s.MarkOrNote(text)
		}
	}
	return nil
}
