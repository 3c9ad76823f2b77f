package sim

import (
	"context"
	"time"

	"github.com/spindle-eeg/spindle/core/dataset"
	"github.com/spindle-eeg/spindle/device"
	"github.com/spindle-eeg/spindle/device/internal/clock"
)

// BlockSpan is how much of a simulation or a replay one Read should return at a
// speed: 20 ms of real time, or as much as the block holds.
func BlockSpan(speed float64) time.Duration {
	if speed == 0 || speed > 1000 {
		return 20 * time.Second
	}
	return max(1, time.Duration(speed*float64(20*time.Millisecond)))
}

// Pace holds a source on this bench back to speed times real time, from its first
// Read. At a speed of 0 it never waits.
func (b *Bench) Pace(source device.Source, speed float64) device.Source {
	return &paced{Source: source, clock: &b.Clock, speed: speed}
}

type paced struct {
	device.Source
	clock   *clock.Virtual
	speed   float64
	started bool
}

func (p *paced) Read(ctx context.Context, b *device.Block) error {
	if !p.started {
		p.started = true
		p.clock.Pace(p.speed)
	}
	if err := p.Source.Read(ctx, b); err != nil {
		return err
	}
	b.Time = p.clock.Due()
	// If the wait is cut short the frames are still good, and the next Read fails.
	_ = p.clock.Sleep(ctx, 0)
	return nil
}

// Replay plays a recording at speed times real time, or as fast as it is read at a
// speed of 0. Gaps take no time, since one may be hours long.
func Replay(recording device.Source, speed float64) device.Source {
	if speed == 0 {
		return recording
	}
	rate := recording.Info().Rate
	r := &replay{Source: recording, rate: rate, most: max(1, int(BlockSpan(speed).Seconds()*rate))}
	return &paced{Source: r, clock: &r.clock, speed: speed}
}

// A replay reads in short blocks, and moves a clock on by their length.
type replay struct {
	device.Source
	rate   float64
	most   int
	short  *device.Block
	played int64
	clock  clock.Virtual
}

func (r *replay) Read(ctx context.Context, b *device.Block) error {
	if room := min(r.most, b.Room()); r.short == nil || r.short.Room() != room {
		r.short = device.NewBlock(len(r.Info().Channels), room)
	}
	err := r.Source.Read(ctx, r.short)
	samples, counts := append(b.Samples[:0], r.short.Samples...), append(b.Counts[:0], r.short.Counts...)
	events := append(b.Events[:0], r.short.Events...)
	*b = *r.short
	b.Samples, b.Counts, b.Events = samples, counts, events
	r.played += int64(b.Frames)
	r.clock.Advance(clock.Span(r.played, r.rate) - r.clock.Now())
	return err
}

// A Schedule holds events that no block has had yet, by onset.
type Schedule []dataset.Event

// WithEvents puts each event of a schedule in the block that has its frame, or in
// the next if that frame is lost. The source may add to the schedule as it is read.
func WithEvents(source device.Source, schedule *Schedule) device.Source {
	return &scheduled{Source: source, schedule: schedule, rate: source.Info().Rate}
}

type scheduled struct {
	device.Source
	schedule *Schedule
	rate     float64
	sent     int
}

func (s *scheduled) Read(ctx context.Context, b *device.Block) error {
	if err := s.Source.Read(ctx, b); err != nil {
		return err
	}
	events, end := *s.schedule, (float64(b.End())-0.5)/s.rate
	for ; s.sent < len(events) && events[s.sent].Onset < end; s.sent++ {
		b.Events = append(b.Events, events[s.sent])
	}
	if s.sent == len(events) {
		*s.schedule, s.sent = events[:0], 0
	}
	return nil
}
