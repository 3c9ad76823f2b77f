package gpioline

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"periph.io/x/conn/v3/gpio"

	"github.com/spindle-eeg/spindle/device/port"
)

// A contact changes level at each of its times, starting high.
type contact struct {
	origin  time.Time
	changes []time.Duration
	taken   int
}

func (c *contact) Now() time.Duration { return time.Since(c.origin) }
func (c *contact) Close() error       { return nil }

func (c *contact) Read() (gpio.Level, error) {
	passed, _ := slices.BinarySearch(c.changes, c.Now()+1)
	return passed%2 == 0, nil
}

func (c *contact) Take(timeout time.Duration) (edges []port.Edge, _ error) {
	if c.taken < len(c.changes) {
		timeout = min(timeout, c.changes[c.taken]-c.Now()+3*time.Millisecond) // The reader wakes late.
	}
	time.Sleep(timeout)
	for ; c.taken < len(c.changes) && c.changes[c.taken] <= c.Now(); c.taken += 2 {
		edges = append(edges, port.Edge{Time: c.changes[c.taken]})
	}
	return edges, nil
}

func TestButtonGivesEachPressAtItsFirstEdge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		line := &contact{origin: time.Now()}
		// A press that bounces at both ends, and then two trigger pulses.
		for _, ms := range []time.Duration{100, 101, 102, 105, 108, 900, 901, 904, 910, 911, 1000, 1001, 1100, 1101} {
			line.changes = append(line.changes, ms*time.Millisecond)
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var got []int64
		for button := (Button{line: line}); ; {
			at, err := button.Wait(ctx)
			if err != nil {
				break
			}
			got = append(got, at.Sub(line.origin).Milliseconds())
		}
		if !slices.Equal(got, []int64{100, 1000, 1100}) {
			t.Errorf("got presses at %v ms", got)
		}
	})
}
