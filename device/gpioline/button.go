package gpioline

import (
	"context"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/ready"
)

const (
	// A contact has stopped bouncing after this long.
	settle = 20 * time.Millisecond
	// cancelCheck is how long a Button takes to notice the end of its context.
	cancelCheck = 500 * time.Millisecond
)

// A Button is a pulled-up line that a press, or a trigger pulse of any length,
// connects to ground. It is used by one goroutine.
type Button struct {
	line interface {
		Take(timeout time.Duration) ([]ready.Event, error)
		Now() time.Duration
		Read() (gpio.Level, error)
		Close() error
	}
	pressed bool
}

// OpenButton pulls a line up and starts to watch it.
func OpenButton(name string) (*Button, error) {
	line, err := OpenFalling(name)
	if err != nil {
		return nil, err
	}
	return &Button{line: line}, nil
}

// Wait returns when the next press began, by the timestamp of the kernel's
// interrupt handler. A press counts once the line has been at rest for 20 ms.
func (b *Button) Wait(ctx context.Context) (time.Time, error) {
	for wasHigh := false; ctx.Err() == nil; {
		timeout := cancelCheck
		if b.pressed {
			timeout = settle
		}
		edges, err := b.line.Take(timeout)
		switch {
		case err != nil:
			return time.Time{}, err
		case !b.pressed && len(edges) > 0:
			b.pressed = true
			return time.Now().Add(edges[0].Time - b.line.Now()), nil
		case b.pressed:
			// A contact bounces when it opens too, so it must stay open for a whole wait.
			level, err := b.line.Read()
			if err != nil {
				return time.Time{}, err
			}
			b.pressed = !wasHigh || len(edges) > 0
			wasHigh = level == gpio.High
		}
	}
	return time.Time{}, ctx.Err()
}

// Close releases the line. No Wait may be under way.
func (b *Button) Close() error { return b.line.Close() }
