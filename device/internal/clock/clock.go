// Package clock is the time that sensors run on: the system's monotonic clock,
// which a step of the wall clock cannot move, or a virtual one that lets a
// simulation or a replay run at any speed.
package clock

import (
	"context"
	"time"
)

// A Clock tells and passes time. It is used by one goroutine.
type Clock interface {
	// Now is the time since an arbitrary origin. It never goes back.
	Now() time.Duration
	// Sleep lets d pass, or returns the context's error.
	Sleep(ctx context.Context, d time.Duration) error
}

// OrSystem returns c, or the system's monotonic clock if c is nil.
func OrSystem(c Clock) Clock {
	if c != nil {
		return c
	}
	return &system{origin: time.Now()}
}

type system struct {
	origin time.Time
	timer  *time.Timer
}

func (s *system) Now() time.Duration { return time.Since(s.origin) }

func (s *system) Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	if s.timer == nil {
		s.timer = time.NewTimer(d)
	} else {
		s.timer.Reset(d)
	}
	select {
	case <-s.timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Virtual is a clock that moves only when told to, so what runs on it gives the
// same result however busy the machine is. The zero value never waits.
type Virtual struct {
	now, pacedFrom time.Duration
	speed          float64
	real           system
}

// Pace ties the clock to real time from now on: Sleep holds it back to speed
// seconds a second. A speed of 0 unties it.
func (v *Virtual) Pace(speed float64) {
	v.speed, v.pacedFrom, v.real.origin = speed, v.now, time.Now()
}

// Now is the virtual time.
func (v *Virtual) Now() time.Duration { return v.now }

// Advance moves the clock on without waiting. The next Sleep makes up for it.
func (v *Virtual) Advance(d time.Duration) { v.now += d }

// Sleep moves the clock on, and waits until real time has caught up with it.
func (v *Virtual) Sleep(ctx context.Context, d time.Duration) error {
	v.now += d
	if v.speed == 0 {
		return ctx.Err()
	}
	return v.real.Sleep(ctx, time.Until(v.Due()))
}

// Due is the real time that goes with Now, or zero if the clock is not paced.
func (v *Virtual) Due() time.Time {
	if v.speed == 0 {
		return time.Time{}
	}
	const forever = 1 << 62
	return v.real.origin.Add(time.Duration(min(float64(v.now-v.pacedFrom)/v.speed, forever)))
}

// Span is the time that a number of frames take at a rate.
func Span(frames int64, rate float64) time.Duration {
	return time.Duration(float64(frames) * float64(time.Second) / rate)
}

// An Arrival turns the timestamps of another clock, with any origin, into times of
// this process. It goes by the one that has arrived with the least delay.
type Arrival struct {
	origin time.Time
	last   time.Duration
}

// Time converts a timestamp that has just arrived.
func (a *Arrival) Time(stamp time.Duration) time.Time {
	// The other clock may be slower, as a crystal is by up to 0.01 %.
	origin := time.Now().Add(-stamp)
	if known := a.origin.Add((stamp - a.last) / 8192); !a.origin.IsZero() && known.Before(origin) {
		origin = known
	}
	a.origin, a.last = origin, stamp
	return a.origin.Add(stamp)
}
