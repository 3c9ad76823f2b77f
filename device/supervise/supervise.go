// Package supervise keeps a sensor going. It reports an outage while it lasts,
// reconnects with back-off, counts the frames that were missed so that indexes
// stay true to time, and measures the sensor's real rate.
//
// It uses only monotonic time, so a step of the wall clock changes nothing.
package supervise

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/clock"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
	// A connection that has lasted this long starts the back-off afresh when it fails.
	steadyAfter = 10 * time.Second
	// A driver that measures its rate finds it this much changed by temperature.
	sameRate = 0.02
)

// An Opener connects to the sensor.
type Opener func(context.Context) (device.Source, error)

// Options adjust a supervisor. All may be left out.
type Options struct {
	// Silence is how long a Read may block, in real time, before the sensor
	// counts as lost. Leave it 0 for a driver that notices by itself.
	Silence time.Duration
	// OnChange is called from within Read when an outage begins and ends. It must not block.
	OnChange func(Status)
	// Clock is the system's by default.
	Clock clock.Clock
	// SameClock says that the sensor's Block.Clock is read from Clock too, which
	// makes the length of an outage exact.
	SameClock bool
}

// Status is the state of the sensor.
type Status struct {
	// Outage is the cause of the outage under way, or empty while frames arrive.
	Outage string
	// Down is how long it had lasted at the latest attempt to reconnect, by Options.Clock.
	Down time.Duration
	// Lost counts all frames that were missed.
	Lost int64
	// Rate is the measured number of frames a second, or 0 until 5 s have been seen.
	Rate float64
}

// A Source is a sensor under supervision. Its Read fails only when the context ends.
type Source struct {
	open    Opener
	options Options
	info    device.Info

	sensor      device.Source // nil during an outage
	watchdog    watchdog
	connectedAt time.Duration
	pause       time.Duration
	// The shifts carry the sensor's index and clock on from earlier connections.
	indexShift int64
	clockShift time.Duration
	// The last block: where it ended, its Clock, and that time on our own clock.
	end               int64
	lastClock, lastAt time.Duration

	mu     sync.Mutex
	status Status
	meter  rateMeter
}

// New connects to the sensor. A failure to do so now is returned, since it is
// more likely a mistake than an outage.
func New(ctx context.Context, open Opener, o Options) (*Source, error) {
	o.Clock = clock.OrSystem(o.Clock)
	sensor, err := open(ctx)
	if err != nil {
		return nil, err
	}
	now := o.Clock.Now()
	return &Source{open: open, options: o, info: sensor.Info(), sensor: sensor, connectedAt: now, lastAt: now}, nil
}

// Info describes the sensor as it was first found.
func (s *Source) Info() device.Info { return s.info }

// Status may be called from any goroutine, also while Read is blocked.
func (s *Source) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.Rate = s.meter.rate()
	return status
}

// Read waits for frames, through any outage. The block that ends one counts the
// missed frames in Lost and gives the outage's Cause.
func (s *Source) Read(ctx context.Context, b *device.Block) error {
	for {
		if s.sensor == nil {
			if err := s.reconnect(ctx); err != nil {
				return err
			}
		}
		err := s.watchdog.read(ctx, s.sensor, b, s.options.Silence)
		if err == nil {
			s.accept(b)
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if s.options.Clock.Now()-s.connectedAt >= steadyAfter {
			s.pause = 0
		}
		if s.status.Outage == "" {
			s.announce(err.Error())
		}
		_ = s.Close() // A sensor that has failed seldom closes cleanly.
	}
}

var errChanged = errors.New("the sensor came back with other channels or another rate")

func (s *Source) reconnect(ctx context.Context) error {
	for {
		s.pause = min(max(2*s.pause, firstPause), longestPause)
		if err := s.options.Clock.Sleep(ctx, s.pause); err != nil {
			return err
		}
		s.mu.Lock()
		s.status.Down = s.options.Clock.Now() - s.lastAt
		s.mu.Unlock()
		sensor, err := s.open(ctx)
		if err != nil {
			continue
		}
		if info := sensor.Info(); math.Abs(info.Rate-s.info.Rate) <= sameRate*s.info.Rate &&
			slices.Equal(info.Channels, s.info.Channels) {
			s.sensor, s.connectedAt = sensor, s.options.Clock.Now()
			return nil
		}
		_ = sensor.Close() // It was never used.
		s.announce(errChanged.Error())
	}
}

func (s *Source) announce(outage string) {
	if outage == s.status.Outage {
		return
	}
	s.mu.Lock()
	s.status.Outage, s.status.Down = outage, 0
	s.mu.Unlock()
	if s.options.OnChange != nil {
		s.options.OnChange(s.Status())
	}
}

// accept moves a block from the connection's numbering to the whole run's.
func (s *Source) accept(b *device.Block) {
	now, outage := s.options.Clock.Now(), s.status.Outage
	if s.options.SameClock {
		now = b.Clock
	}
	if outage != "" {
		rate := s.Status().Rate
		if rate == 0 {
			rate = s.info.Rate
		}
		passed := int64(math.Round((now - s.lastAt).Seconds() * rate))
		b.Lost, b.Cause = max(1, passed-int64(b.Frames)), outage
		s.indexShift, s.clockShift = s.end+b.Lost-b.Index, s.lastClock+now-s.lastAt-b.Clock
	}
	b.Index += s.indexShift
	if b.Clock != 0 {
		b.Clock += s.clockShift
		// A driver may hand over its last frames only after it has waited in vain for
		// more, so the time of arrival is just a bound. The margin allows for drift.
		if span := b.Clock - s.lastClock; s.end > 0 {
			now = min(now, s.lastAt+span+span/4096)
		}
	}
	s.end, s.lastClock, s.lastAt = b.End(), b.Clock, now

	s.mu.Lock()
	s.status.Lost += b.Lost
	if b.Lost > 0 {
		s.meter.restart()
	}
	if b.Clock != 0 {
		s.meter.add(s.end, b.Clock)
	}
	s.mu.Unlock()
	s.announce("")
}

// Close releases the sensor.
func (s *Source) Close() error {
	s.watchdog.stop()
	if s.sensor == nil {
		return nil
	}
	sensor := s.sensor
	s.sensor = nil
	return sensor.Close()
}
