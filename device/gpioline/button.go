package gpioline

import (
	"context"
	"errors"
	"time"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/port"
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
		Take(timeout time.Duration) ([]port.Edge, error)
		Now() time.Duration
		Read() (gpio.Level, error)
		Close() error
	}
	pressed bool
}

// OpenButton pulls a line up and starts to watch it.
func OpenButton(name string) (*Button, error) {
	line := new(input)
	if err := line.Add(name); err != nil {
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

// An input is one line that is waited on in the ordinary way.
type input struct{ Ready }

func (l *input) Take(timeout time.Duration) ([]port.Edge, error) {
	for {
		switch n, err := unix.Poll(l.requests, int(timeout.Milliseconds())); {
		case n > 0:
			return l.Ready.Take(0)
		case !errors.Is(err, unix.EINTR):
			return nil, err
		}
	}
}

func (l *input) Read() (gpio.Level, error) {
	values := uapi.LineValues{Mask: 1}
	err := uapi.GetLineValues(l.files[0].Fd(), &values)
	return values.Bits&1 == 1, err
}
